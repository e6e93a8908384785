"""The driver for `manual`: an item that a person marks."""

from dataclasses import dataclass
from typing import Self

from grader.groups.context import BuiltSubmission, Checks, Digests, ParseContext, PlanContext
from grader.groups.kind import Case, CaseOutcome, GroupKind, only_case
from grader.groups.lookups import find_function
from grader.model.assignment import Group, ScoringMode
from grader.model.observation import Answer
from grader.model.result import Evidence, Feedback, Judgement, Picture, RubricLine, Verdict
from grader.model.submission import Submission
from grader.model.text import format_points
from grader.parsing import values
from grader.parsing.nodes import Node, Problems, peek_fields

RUBRIC_KEYS = ("points", "text")


@dataclass(frozen=True)
class ManualKind(GroupKind[None]):
    key = "manual"
    other_keys = ("evidence", "rubric")
    worths = (ScoringMode.POINTS, ScoringMode.BONUS)
    is_manual = True
    runs_code = False

    description: str  # of what the marker should look for
    function: str  # in evidence.py, if there is one
    lines: tuple[RubricLine, ...]

    @classmethod
    def read(cls, fields: dict[str, Node], group: Group, reader: ParseContext) -> Self:
        problems = reader.problems
        problems.warn_ignored_keys(fields, ("all_or_nothing",), "it is for a group with `tests`")
        problems.warn_ignored_keys(fields, ("hint",), "a manual item never fails. Put the advice into `manual`")
        lines = _read_rubric(fields["rubric"], group, problems) if "rubric" in fields else ()
        function = ""
        if "evidence" not in fields:
            problems.warn_ignored_keys(fields, ("limits",), "this group runs no code")
        else:
            problems.warn_ignored_keys(
                peek_fields(fields.get("limits")), ("timeouts",), "it is for a group with `tests`"
            )
            if reader.has_staff_files:
                find_function(reader.code, "evidence.py", fields["evidence"])
                function = fields["evidence"].word()
        return cls(fields["manual"].word(), function, lines)

    def task(self) -> str:
        return self.description

    def rubric(self) -> tuple[RubricLine, ...]:
        return self.lines

    def cases(self, group: Group, planner: PlanContext) -> list[Case[None]]:
        return [only_case(group)]

    def run(self, case: Case[None], program: BuiltSubmission, answer: Answer, slot: int) -> CaseOutcome:
        return self._pending()

    def depends_on(self, case: Case[None], digests: Digests) -> tuple[object, ...]:
        return (self.description,)

    def evidence_depends_on(self, digests: Digests) -> tuple[object, ...] | None:
        return (self.function, digests.own_code) if self.function else None

    def without_running(self, finding: CaseOutcome) -> CaseOutcome:
        return self._pending()

    def _pending(self) -> CaseOutcome:
        return CaseOutcome(Judgement(Verdict.PENDING, Feedback(self.description)))

    def evidence(
        self, group: Group, submission: Submission, program: BuiltSubmission | None, checks: Checks
    ) -> list[Evidence | Picture]:
        if not self.function:
            return []
        from grader.groups.manual.evidence import gather

        return gather(self.function, submission, program, checks, group.limits)


def _read_rubric(node: Node, group: Group, problems: Problems) -> tuple[RubricLine, ...]:
    lines: dict[str, RubricLine] = {}
    for item in node.items():
        with problems.collect():
            given = problems.fields(item, RUBRIC_KEYS)
            if given.keys() != set(RUBRIC_KEYS):
                raise item.error("A line of a rubric needs `points` and `text`, like {points: -5, text: No undo}.")
            line = RubricLine(values.parse_signed_points(given["points"]), " ".join(given["text"].word().split()))
            if abs(line.points) > group.amount:
                raise given["points"].error(
                    f"The whole group is worth only {format_points(group.amount)}. Make this less."
                )
            if lines.setdefault(line.text, line) is not line:
                raise given["text"].error("Another line has the same text. Change one.")
    return tuple(lines.values())

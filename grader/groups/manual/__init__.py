"""The kind for `manual`: an item that a person marks."""

from dataclasses import dataclass
from typing import Self

from grader.groups.context import Digests, ParseContext, RunContext
from grader.groups.kind import Case, CaseOutcome, GroupKind, GroupNeeds, GroupSyntax
from grader.groups.lookups import find_function
from grader.model.assignment import Group, ManualItem, ScoringMode
from grader.model.result import RubricLine
from grader.model.text import format_points
from grader.parsing import values
from grader.parsing.nodes import Node, Problems, peek_fields

RUBRIC_KEYS = ("points", "text")


@dataclass(frozen=True)
class ManualKind(GroupKind[None]):
    syntax = GroupSyntax("manual", ("evidence", "rubric"), scoring_modes=(ScoringMode.POINTS, ScoringMode.BONUS))

    needs: GroupNeeds

    @classmethod
    def parse(cls, fields: dict[str, Node], group: Group, ctx: ParseContext) -> Self:
        """Parse the task, the rubric and the name of the evidence function, and warn of keys without effect."""
        problems = ctx.problems
        problems.warn_ignored_keys(fields, ("all_or_nothing",), "it is for a group with `tests`")
        problems.warn_ignored_keys(fields, ("hint",), "a manual item never fails. Put the advice into `manual`")
        rubric = _parse_rubric(fields["rubric"], group, problems) if "rubric" in fields else ()
        evidence = ""
        if "evidence" not in fields:
            problems.warn_ignored_keys(fields, ("limits",), "this group runs no code")
        else:
            problems.warn_ignored_keys(
                peek_fields(fields.get("limits")), ("timeouts",), "it is for a group with `tests`"
            )
            if ctx.has_staff_files:
                find_function(ctx.hooks, "evidence.py", fields["evidence"])
                evidence = fields["evidence"].word()
        item = ManualItem(fields["manual"].word(), rubric, evidence)
        return cls(GroupNeeds(runs_code=False, manual=item))

    def run(self, case: Case[None], ctx: RunContext) -> CaseOutcome:
        """Return the verdict `pending`, as only a person can give the points."""
        assert self.needs.manual
        return CaseOutcome.pending(self.needs.manual)

    def cache_key(self, case: Case[None], digests: Digests) -> tuple[object, ...]:
        return (self.needs.manual,)


def _parse_rubric(node: Node, group: Group, problems: Problems) -> tuple[RubricLine, ...]:
    """Parse the lines of a `rubric`, whose texts must differ and whose points must fit within the group's."""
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
            if line.text in lines:
                raise given["text"].error("Another line has the same text. Change one.")
            lines[line.text] = line
    return tuple(lines.values())

"""The driver for `manual`: an item that a person marks."""

from dataclasses import dataclass
from typing import Self

from grader.drivers.context import Checks, Digests, Planner, Program, Reader
from grader.drivers.driver import Case, Driver, Finding, only_case
from grader.model.assignment import Group, Worth
from grader.model.observation import Answer
from grader.model.result import Evidence, Feedback, Judgement, Picture, Verdict
from grader.model.submission import Submission
from grader.reading.functions import find_function
from grader.reading.nodes import Node, inner_fields


@dataclass(frozen=True)
class ManualDriver(Driver[None]):
    key = "manual"
    other_keys = ("evidence",)
    worths = (Worth.POINTS, Worth.BONUS)
    is_manual = True
    runs_code = False

    description: str  # of what the marker should look for
    function: str  # in evidence.py, if there is one

    @classmethod
    def read(cls, fields: dict[str, Node], group: Group, reader: Reader) -> Self:
        problems = reader.problems
        problems.ignored_keys(fields, ("all_or_nothing",), "it is for a group with `tests`")
        problems.ignored_keys(fields, ("hint",), "a manual item never fails. Put the advice into `manual`")
        if "evidence" not in fields:
            problems.ignored_keys(fields, ("limits",), "this group runs no code")
            return cls(fields["manual"].word(), "")
        problems.ignored_keys(inner_fields(fields.get("limits")), ("timeouts",), "it is for a group with `tests`")
        if not reader.has_staff_files:
            return cls(fields["manual"].word(), "")
        find_function(reader.code, "evidence.py", fields["evidence"])
        return cls(fields["manual"].word(), fields["evidence"].word())

    def cases(self, group: Group, planner: Planner) -> list[Case[None]]:
        return [only_case(group)]

    def run(self, case: Case[None], program: Program, answer: Answer, lane: int) -> Finding:
        return self._pending()

    def depends_on(self, case: Case[None], digests: Digests) -> tuple[object, ...]:
        return (self.description,)

    def evidence_depends_on(self, digests: Digests) -> tuple[object, ...] | None:
        return (self.function, digests.own_code) if self.function else None

    def without_running(self, finding: Finding) -> Finding:
        return self._pending()

    def _pending(self) -> Finding:
        return Finding(Judgement(Verdict.PENDING, Feedback(self.description)))

    def evidence(
        self, group: Group, submission: Submission, program: Program | None, checks: Checks
    ) -> list[Evidence | Picture]:
        if not self.function:
            return []
        from grader.drivers.manual.evidence import gather

        return gather(self.function, submission, program, checks, group.limits)

"""The stage that runs a plan's cases, and looks again at those that fail."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from grader.drivers.context import Program
from grader.drivers.driver import Case, Finding
from grader.engine.options import Options
from grader.engine.plan import Plan
from grader.engine.schedule import run_cases
from grader.model.errors import CodeTimeout, GraderError
from grader.model.result import Feedback, Judgement, Verdict

_MOST_SHRUNK = 3


@dataclass(eq=False)
class Run:
    """One submission's way through the cases. `findings` fills up as they end, by the key of each."""

    plan: Plan
    program: Program
    options: Options
    lanes: int
    reference: Callable[[], Program]  # in a sandbox of its own, to take turns with the submission
    findings: dict[str, Finding] = field(default_factory=dict)
    _failed_groups: set[int] = field(default_factory=set, init=False)

    def run(self, tick: Callable[[], None]) -> None:
        """Calls `tick` after each case."""
        for case in self.plan.cases:
            if not case.driver.runs_code:  # First, as they are quick, and a run may be cut short.
                self.findings[case.key] = self._attempt(case, 0)
                tick()
        cancelled = self.program.runner.sandbox.cancelled
        # Every public case is over before a hidden one starts, so nothing that a hidden case learns can reach one.
        for hidden in (False, True):
            cases = [case for case in self.plan.cases if case.driver.runs_code and case.group.hidden is hidden]
            run_cases(cases, self._attempt, self.findings, self.lanes, cancelled, tick)
            if self.options.shrink:
                self._shrink(cases)

    def _attempt(self, case: Case[Any], lane: int) -> Finding:
        if self.options.fail_fast and case.group.number in self._failed_groups:
            return Finding(Judgement(Verdict.SKIPPED, Feedback("Not run: another case of this group has failed.")))
        try:
            return self._stages(case, lane)
        except (GraderError, OSError) as error:
            if self.program.runner.sandbox.cancelled.is_set() or isinstance(error, CodeTimeout):
                raise
            return Finding(Judgement(Verdict.GRADER_ERROR, Feedback(str(error), "the sandbox failed")))

    def _stages(self, case: Case[Any], lane: int) -> Finding:
        driver, answer = case.driver, self.plan.answer_for(case)
        finding = driver.run(case, self.program, answer, lane)
        if finding.judgement.verdict in (Verdict.PASSED, Verdict.PENDING, Verdict.GRADER_ERROR):
            return finding._replace(observation=None)
        self._failed_groups.add(case.group.number)
        if self.options.allow and self.plan.assignment.allowances:
            finding = driver.try_allowances(case, finding, self.program, answer, lane)
        if self.options.diagnose and not finding.allowed_by:
            finding = driver.diagnose(case, finding, self.program, answer, lane)
        return finding._replace(observation=None)

    def _shrink(self, cases: list[Case[Any]]) -> None:
        """Shrink the first case for each of the first few causes."""
        firsts: dict[str, Case[Any]] = {}
        for case in cases:
            finding = self.findings[case.key]
            if not finding.allowed_by and case.driver.can_shrink(case, finding):
                firsts.setdefault(finding.judgement.feedback.cause, case)
        for case in list(firsts.values())[:_MOST_SHRUNK]:
            self.findings[case.key] = case.driver.shrink(case, self.findings[case.key], self.program, self.reference)

"""The stage that runs a plan's cases, and looks again at those that fail."""

import itertools
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from grader.engine.cache.results import CacheMiss, ResultCache
from grader.engine.options import Options
from grader.engine.plan import Plan
from grader.engine.schedule import SlotCount, run_parallel
from grader.engine.skip_rules import SkipRules
from grader.groups.context import BuiltSubmission
from grader.groups.kind import Case, CaseOutcome
from grader.model.assignment import ScoringMode
from grader.model.budget import ONE_IN, Budget
from grader.model.errors import CodeTimeout, GraderError
from grader.model.result import Feedback, Judgement, Verdict

_MAX_SHRUNK = 3
_NO_FAILURES = (Verdict.PASSED, Verdict.PENDING, Verdict.HELD)


@dataclass(eq=False)
class CaseRunner:
    """One submission's way through the cases. `findings` fills up as they end, by the key of each."""

    plan: Plan
    program: BuiltSubmission | None  # Without one, a case that is not in `memory` raises `CacheMiss`.
    options: Options
    slots: SlotCount
    reference: Callable[[], BuiltSubmission]  # in a sandbox of its own, to take turns with the submission
    memory: ResultCache
    findings: dict[str, CaseOutcome] = field(default_factory=dict)
    _failed_groups: set[int] = field(default_factory=set, init=False)
    _is_stopped: bool = field(default=False, init=False)
    _first: dict[str, CaseOutcome] = field(default_factory=dict, init=False)  # of each case's first run, by key
    _second: dict[str, CaseOutcome] = field(default_factory=dict, init=False)  # after its retry for allowances
    _retries_all: bool = field(default=False, init=False)

    def run(self, tick: Callable[[], None]) -> None:
        """Calls `tick` when `findings` changes. If it stops at a failure, `plan` loses the cases after that."""
        for case in self.plan.cases:
            if not case.driver.runs_code:  # First, as they are quick, and a run may be cut short.
                self.findings[case.key] = self._finding(case, 0)
                tick()
        self._stop_at_failure([case for case in self.plan.cases if not case.driver.runs_code])
        shortcuts = SkipRules(self.plan.assignment, self.plan.cases)
        # Every public case is over before a hidden one starts, so nothing that a hidden case learns can reach one.
        for hidden in (False, True):
            cases = [case for case in self.plan.cases if case.driver.runs_code and case.group.hidden is hidden]
            cases.sort(key=lambda case: (case.group.name, case.name) not in self.options.first)
            self._run_with_allowances(cases, shortcuts, tick)
            self._stop_at_failure(cases)
            if self.options.shrink:
                self._shrink([case for case in self.plan.cases if case.group.hidden is hidden])
        self.plan = self.plan._replace(cases=tuple(case for case in self.plan.cases if case.key in self.findings))

    def _run_with_allowances(self, cases: list[Case[Any]], shortcuts: SkipRules, tick: Callable[[], None]) -> None:
        """The findings are the same whether or not it goes group by group."""
        done: list[Case[Any]] = []
        for _, members in itertools.groupby(cases, lambda case: self.options.group_by_group and case.group.number):
            batch = list(members)
            self._run_cases(batch, shortcuts, tick)
            done += batch
            if not self._retries_all and self._cures_a_sample(done, shortcuts):
                self._retries_all = True
                shortcuts.forget(done)
                self._run_cases(done, shortcuts, tick)

    def _run_cases(self, cases: list[Case[Any]], shortcuts: SkipRules, tick: Callable[[], None]) -> None:
        if self._is_stopped:
            return
        failed: list[int] = []  # positions in `cases`

        def work(position: int, slot: int) -> None:
            if self.options.stop_at_failure and failed and min(failed) < position:
                return
            case = cases[position]
            finding = shortcuts.finding(case) or self._finding(case, slot)
            shortcuts.note(case, finding)
            self.findings[case.key] = finding
            if _is_failure(case, finding):
                failed.append(position)
            tick()

        run_parallel(range(len(cases)), work, self.slots, self._cancelled())
        for case in cases:  # It may have run before those above it had ended.
            if case.key in self.findings and (finding := shortcuts.finding(case)):
                self.findings[case.key] = finding

    def _cancelled(self) -> threading.Event:
        return self.program.runner.sandbox.cancelled if self.program else threading.Event()

    def _cures_a_sample(self, cases: list[Case[Any]], shortcuts: SkipRules) -> bool:
        """Retry every fourth failure that each allowance may cure. A score depends on it, so it goes by no clock."""
        keys = {case.key for case in cases if case.key in self._first and self._first[case.key].untried}
        untried = [case for case in self.plan.cases if case.key in keys and not shortcuts.finding(case)]
        uncured = [case for case in untried if not self._first[case.key].allowed_by]
        sample: dict[str, Case[Any]] = {}
        for allowance in self.plan.assignment.allowances:
            curable = [case for case in uncured if allowance in self._first[case.key].untried]
            sample |= {case.key: case for case in curable[::ONE_IN]}

        def work(case: Case[Any], slot: int) -> None:
            self.findings[case.key] = self._retried(case, slot)

        run_parallel(list(sample.values()), work, self.slots, self._cancelled())
        return any(self.findings[key].allowed_by for key in sample)

    def _stop_at_failure(self, cases: list[Case[Any]]) -> None:
        for case in cases if self.options.stop_at_failure else ():
            if self._is_stopped:
                self.findings.pop(case.key, None)
            else:
                self._is_stopped = _is_failure(case, self.findings[case.key])

    def _finding(self, case: Case[Any], slot: int) -> CaseOutcome:
        if self.options.fail_fast and case.group.number in self._failed_groups:
            return CaseOutcome(Judgement(Verdict.SKIPPED, Feedback("Not run: another case of this group has failed.")))
        if case.key not in self._first:
            self._first[case.key] = self._first_finding(case, slot)
        first = self._first[case.key]
        return self._retried(case, slot) if self._retries_all and first.untried else first

    def _first_finding(self, case: Case[Any], slot: int) -> CaseOutcome:
        if finding := self.memory.finding(case):
            if self.program:
                _earn(self.program.budget, finding)
            return finding
        return self._made(case, lambda program: self._stages(case, program, slot), self.memory.keep_finding)

    def _retried(self, case: Case[Any], slot: int) -> CaseOutcome:
        first = self._first[case.key]

        def retry(program: BuiltSubmission) -> CaseOutcome:
            return case.driver.retry(case, first, program, self.plan.answer_for(case), slot)

        if case.key not in self._second:
            self._second[case.key] = self.memory.retried(case) or self._made(case, retry, self.memory.keep_retried)
        return self._second[case.key]

    def _made(
        self,
        case: Case[Any],
        make: Callable[[BuiltSubmission], CaseOutcome],
        keep: Callable[[Case[Any], CaseOutcome], None],
    ) -> CaseOutcome:
        """A finding for which the submission's code must run."""
        if not self.program:
            raise CacheMiss
        try:
            finding = make(self.program)._replace(observation=None)
        except (GraderError, OSError) as error:
            if self._cancelled().is_set() or isinstance(error, CodeTimeout):
                raise
            return CaseOutcome(Judgement(Verdict.GRADER_ERROR, Feedback(str(error), "the sandbox failed")))
        if not self._cancelled().is_set():
            keep(case, finding)
        return finding

    def _stages(self, case: Case[Any], program: BuiltSubmission, slot: int) -> CaseOutcome:
        driver, answer = case.driver, self.plan.answer_for(case)
        finding = driver.run(case, program, answer, slot)
        if self.options.audit:
            finding = driver.audit(case, finding, program, slot)
        has_failed = finding.judgement.verdict not in (*_NO_FAILURES, Verdict.GRADER_ERROR)
        if has_failed:
            self._failed_groups.add(case.group.number)
        if has_failed and self.options.allow and self.plan.assignment.allowances:
            finding = driver.try_allowances(case, finding, program, answer)
        _earn(program.budget, finding)
        if has_failed and self.options.diagnose and not finding.allowed_by and program.budget.left:
            finding = driver.diagnose(case, finding, program, answer, slot)
        return finding

    def _shrink(self, cases: list[Case[Any]]) -> None:
        """Shrink the first case for each of the first few causes."""
        firsts: dict[str, Case[Any]] = {}
        for case in cases:
            finding = self.findings.get(case.key)
            if finding and not finding.allowed_by and case.driver.can_shrink(case, finding):
                firsts.setdefault(finding.judgement.feedback.cause, case)
        for case in list(firsts.values())[:_MAX_SHRUNK]:
            if not (finding := self.memory.shrunk(case)):
                if not self.program:
                    raise CacheMiss
                finding = case.driver.shrink(case, self.findings[case.key], self.program, self.reference)
                self.memory.keep_shrunk(case, finding)
            self.findings[case.key] = finding


def _earn(budget: Budget, finding: CaseOutcome) -> None:
    """The share of a case that an allowance may cure is set aside for the sample of such cases."""
    budget.earn(finding.cpu_seconds)
    if finding.untried and not finding.allowed_by:
        budget.spend(finding.cpu_seconds / ONE_IN)


def _is_failure(case: Case[Any], finding: CaseOutcome) -> bool:
    return finding.judgement.verdict not in _NO_FAILURES and case.group.scoring_mode is not ScoringMode.NOTE

"""The stage that runs a plan's cases, and audits, retries and explains them."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from grader.engine.cache.results import CacheMiss, ResultCache
from grader.engine.options import GradingOptions
from grader.engine.parallel import run_parallel
from grader.engine.plan import Plan
from grader.engine.skip_rules import SkipRules
from grader.groups.context import BuiltSubmission, RunContext
from grader.groups.kind import Allowing, Auditing, Case, CaseOutcome, Diagnosing, Shrinking
from grader.model.assignment import ScoringMode
from grader.model.errors import CodeTimeout, GraderError
from grader.model.result import Feedback, Judgement, Verdict

_MAX_SHRUNK = 3
_NOT_FAILURES = (Verdict.PASSED, Verdict.PENDING, Verdict.HELD)


@dataclass(eq=False)
class CaseRunner:
    """Runs one submission's cases. `outcomes` fills up as they end, by the key of each case."""

    plan: Plan
    built: BuiltSubmission | None  # If None, a case that is not in `cache` raises `CacheMiss`.
    options: GradingOptions
    slot_count: Callable[[], int]
    reference: Callable[[], BuiltSubmission]  # in a sandbox of its own, for shrinking
    cache: ResultCache
    outcomes: dict[str, CaseOutcome] = field(default_factory=dict, init=False)

    def run(self, on_progress: Callable[[], None]) -> None:
        """Run all cases, calling `on_progress` after each. Those after a `stop_at_failure` get no outcome."""
        skip_rules = SkipRules(self.plan.cases)
        ordered = sorted(self.plan.cases, key=lambda case: (case.group.name, case.name) not in self.options.first)
        # Rules and linters go first, as they are quick and a run may be cut short.
        static = [case for case in self.plan.cases if not case.kind.needs.runs_code]
        # All runs of public cases end before a hidden case starts, so no hidden input can reach public feedback.
        public = [case for case in ordered if case.kind.needs.runs_code and not case.group.hidden]
        hidden = [case for case in ordered if case.kind.needs.runs_code and case.group.hidden]
        for cases, slot_count in ((static, lambda: 1), (public, self.slot_count), (hidden, self.slot_count)):
            self._run_in_parallel(cases, slot_count, skip_rules, on_progress)
            is_stopped = self.options.stop_at_failure and self._drop_after_first_failure(cases)
            if self.options.shrink:
                self._shrink_failures(cases)
            if is_stopped:
                return

    def _run_in_parallel(
        self, cases: list[Case[Any]], slots: Callable[[], int], skip_rules: SkipRules, on_progress: Callable[[], None]
    ) -> None:
        """Run `cases` on several slots. The outcomes are those that running them one by one would give."""
        failed: list[int] = []  # positions in `cases`

        def run_at(position: int, slot: int) -> None:
            """Run or skip the case at this position, and store its outcome."""
            if self.options.stop_at_failure and failed and min(failed) < position:
                return
            case = cases[position]
            outcome = skip_rules.outcome_if_skipped(case) or self._get_outcome(case, slot)
            skip_rules.record(case, outcome)
            self.outcomes[case.key] = outcome
            if _is_scored_failure(case, outcome):
                failed.append(position)
            on_progress()

        cancelled = self.built.runner.sandbox.cancelled if self.built else threading.Event()
        run_parallel(range(len(cases)), run_at, slots, cancelled)
        for case in cases:  # It may have started before the cases that make it skipped had ended.
            skipped = skip_rules.outcome_if_skipped(case)
            if skipped and case.key in self.outcomes:
                self.outcomes[case.key] = skipped

    def _drop_after_first_failure(self, cases: list[Case[Any]]) -> bool:
        """Discard the outcomes of those of `cases` that come after the first failure. Return whether one failed."""
        has_failed = False
        for case in cases:
            if has_failed:
                self.outcomes.pop(case.key, None)
            else:
                has_failed = _is_scored_failure(case, self.outcomes[case.key])
        return has_failed

    def _get_outcome(self, case: Case[Any], slot: int) -> CaseOutcome:
        """Return a case's cached outcome, or run the case and cache it. A sandbox failure becomes a `grader_error`."""
        if outcome := self.cache.get_outcome(case):
            if self.built:
                self.built.budget.earn(outcome.cpu_seconds)
            return outcome
        if not self.built:
            raise CacheMiss
        cancelled = self.built.runner.sandbox.cancelled
        try:
            outcome = self._run_stages(case, RunContext(self.built, self.plan.answer_for(case), slot))
        except (GraderError, OSError) as error:
            if cancelled.is_set() or isinstance(error, CodeTimeout):
                raise
            return CaseOutcome(Judgement(Verdict.GRADER_ERROR, Feedback(str(error), "the sandbox failed")))
        if not cancelled.is_set():
            self.cache.put_outcome(case, outcome)
        return replace(outcome, observation=None)  # It can be large.

    def _run_stages(self, case: Case[Any], ctx: RunContext) -> CaseOutcome:
        """Run a case and audit it. If it fails, try the allowances, and diagnose it unless one makes it pass."""
        kind = case.kind
        outcome = kind.run(case, ctx)
        # `isinstance` is slow to say no for a protocol, and this is asked for every case.
        if self.options.audit and hasattr(kind, "audit") and isinstance(kind, Auditing):
            outcome = kind.audit(case, outcome, ctx)
        ctx.built.budget.earn(outcome.cpu_seconds)
        verdict = outcome.judgement.verdict
        if outcome.judgement.claims_pass or verdict in (Verdict.PENDING, Verdict.GRADER_ERROR):
            return outcome
        if self.options.allow and self.plan.assignment.allowances and isinstance(kind, Allowing):
            outcome = kind.apply_allowances(case, outcome, ctx)
        if verdict is Verdict.HELD:  # with partial credit
            return outcome
        if self.options.diagnose and not outcome.allowed_by and ctx.built.budget.left and isinstance(kind, Diagnosing):
            outcome = kind.diagnose(case, outcome, ctx)
        return outcome

    def _shrink_failures(self, cases: list[Case[Any]]) -> None:
        """For each of the first few causes of failure, show its first case on a smaller input."""
        causes: set[str] = set()
        for case in cases:
            outcome = self.outcomes.get(case.key)
            if not outcome or outcome.allowed_by or outcome.judgement.verdict in _NOT_FAILURES:
                continue
            cause = outcome.judgement.feedback.cause
            if cause in causes or not isinstance(case.kind, Shrinking) or not case.kind.can_shrink(case, outcome):
                continue
            shrunk = self.cache.get_shrunk(case)
            if not shrunk:
                if not self.built:
                    raise CacheMiss
                shrunk = case.kind.shrink(case, outcome, self.built, self.reference)
                self.cache.put_shrunk(case, shrunk)
            self.outcomes[case.key] = shrunk
            causes.add(cause)
            if len(causes) == _MAX_SHRUNK:
                return


def _is_scored_failure(case: Case[Any], outcome: CaseOutcome) -> bool:
    """Return whether the case failed, in a group that affects the score."""
    return outcome.judgement.verdict not in _NOT_FAILURES and case.group.scoring_mode is not ScoringMode.NOTE

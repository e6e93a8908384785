"""The rules by which earlier cases that went over a limit save running later ones.

"Earlier" is by the plan's order, so the outcome is the same however many cases run at once.
"""

from collections.abc import Sequence
from typing import Any

from grader.groups.kind import Case, CaseOutcome
from grader.model.assignment import Limits
from grader.model.result import Feedback, Judgement, Verdict
from grader.model.text import pluralize

_SETUP_TRIES = 2


class SkipRules:
    """Decides which of one submission's cases need not run. Any slot may use it."""

    def __init__(self, cases: Sequence[Case[Any]]) -> None:
        self._positions = {case.key: position for position, case in enumerate(cases)}
        self._timed_out: dict[int, list[int]] = {case.group.number: [] for case in cases}  # positions, by group
        self._stuck: list[tuple[Case[Any], CaseOutcome]] = []  # Loading the code or `setup` went over a limit.

    def record(self, case: Case[Any], outcome: CaseOutcome) -> None:
        """Remember a case that timed out or got stuck in its setup, as later cases may be skipped for that."""
        if outcome.is_stuck:
            self._stuck.append((case, outcome))
        if outcome.judgement.verdict is Verdict.TIME_LIMIT and not outcome.allowed_by:
            self._timed_out[case.group.number].append(self._positions[case.key])

    def outcome_if_skipped(self, case: Case[Any]) -> CaseOutcome | None:
        """Return the outcome that earlier cases give this one without running it, or None if it must run."""
        return self._skip_for_stuck_setup(case) or self._skip_for_timeouts(case)

    def _skip_for_stuck_setup(self, case: Case[Any]) -> CaseOutcome | None:
        """Return the failure of an earlier case, if the same setup has gone over a limit twice already.

        A case with higher limits than all of those still runs, as the code may be merely slow.
        """
        if not self._stuck or case.setup_key is None:
            return None
        earlier = [
            (other, outcome)
            for other, outcome in sorted(self._stuck, key=lambda pair: self._positions[pair[0].key])
            if self._positions[other.key] < self._positions[case.key] and other.setup_key == case.setup_key
        ]
        if len(earlier) >= _SETUP_TRIES:
            for other, outcome in earlier:
                if _is_within(case.limits, other.limits):
                    return CaseOutcome(outcome.judgement)
        return None

    def _skip_for_timeouts(self, case: Case[Any]) -> CaseOutcome | None:
        """Return a `skipped` outcome if `limits.timeouts` earlier cases of the group have run out of time."""
        max_timeouts = case.group.limits.timeouts
        earlier = [each for each in self._timed_out[case.group.number] if each < self._positions[case.key]]
        if len(earlier) < max_timeouts:
            return None
        reason = f"Not run: {pluralize(max_timeouts, 'earlier case')} of this group ran out of time."
        return CaseOutcome(Judgement(Verdict.SKIPPED, Feedback(reason, "skipped after time-outs")))


def _is_within(limits: Limits, ceiling: Limits) -> bool:
    """Return whether no resource limit is above the same one of `ceiling`."""
    return all(one <= other for one, other in zip(limits._replace(timeouts=0), ceiling, strict=True))

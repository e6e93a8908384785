"""What earlier cases settle about later ones, which then need not run.

"Earlier" is by the plan's order, so the outcome is the same however many cases run at once.
"""

from collections.abc import Sequence
from typing import Any

from grader.groups.kind import Case, CaseOutcome
from grader.model.assignment import Assignment, Limits
from grader.model.result import Feedback, Judgement, Verdict
from grader.model.text import pluralize

_TRIES = 2  # of loading and `setup`


class SkipRules:
    def __init__(self, assignment: Assignment, cases: Sequence[Case[Any]]) -> None:
        self._assignment = assignment
        self._positions = {case.key: position for position, case in enumerate(cases)}
        self._timed_out: dict[int, list[int]] = {case.group.number: [] for case in cases}  # positions, by group
        self._stuck: list[tuple[Case[Any], CaseOutcome]] = []

    def note(self, case: Case[Any], finding: CaseOutcome) -> None:
        if finding.is_stuck:
            self._stuck.append((case, finding))
        if finding.judgement.verdict is Verdict.TIME_LIMIT and not finding.allowed_by:
            self._timed_out[case.group.number].append(self._positions[case.key])

    def forget(self, cases: Sequence[Case[Any]]) -> None:
        """These are whole groups, and will be noted again."""
        self._timed_out |= {case.group.number: [] for case in cases}
        forgotten = {case.key for case in cases}
        self._stuck = [(case, finding) for case, finding in self._stuck if case.key not in forgotten]

    def finding(self, case: Case[Any]) -> CaseOutcome | None:
        return self._after_being_stuck(case) or self._after_timeouts(case)

    def _after_being_stuck(self, case: Case[Any]) -> CaseOutcome | None:
        """A case with higher limits than any that was stuck still runs, as the code may be merely slow."""
        prelude = self._stuck and case.driver.prelude(case, self._assignment)
        if not prelude:
            return None
        alike = [
            (other, finding)
            for other, finding in sorted(self._stuck, key=lambda pair: self._positions[pair[0].key])
            if self._positions[other.key] < self._positions[case.key]
            and other.driver.prelude(other, self._assignment) == prelude
        ]
        if len(alike) < _TRIES:
            return None
        covering = (finding for other, finding in alike if _covers(other.limits, case.limits))
        return next((CaseOutcome(finding.judgement) for finding in covering), None)

    def _after_timeouts(self, case: Case[Any]) -> CaseOutcome | None:
        most, position = case.group.limits.timeouts, self._positions[case.key]
        if sum(earlier < position for earlier in self._timed_out[case.group.number]) < most:
            return None
        reason = f"Not run: {pluralize(most, 'earlier case')} of this group ran out of time."
        return CaseOutcome(Judgement(Verdict.SKIPPED, Feedback(reason, "skipped after time-outs")))


def _covers(wide: Limits, narrow: Limits) -> bool:
    return all(one >= other for one, other in zip(wide._replace(timeouts=narrow.timeouts), narrow, strict=True))

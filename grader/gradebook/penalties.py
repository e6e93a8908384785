"""Computing the late penalty of work whose time is known only within a range."""

from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from grader.model.policy import Policy
from grader.model.time_ranges import DelayRange, TimeRange
from grader.sheets import zones

_UNBOUNDED = timedelta(days=3650)
_CLOCK_CHANGE = timedelta(hours=1)
_PLACEHOLDER_DATE = datetime(2000, 1, 1, tzinfo=UTC)  # stands for a due date that only the platform knows


class DueDates(NamedTuple):
    """One student's due dates."""

    platform: datetime | None  # The platform counts a delay from it: their own date there, or else the assignment's.
    final: datetime | None  # The penalty counts from it: the date after all extensions.


class LateOutcome(NamedTuple):
    is_late: bool
    penalty: Fraction


class Assessment(NamedTuple):
    """The late penalties that one piece of work could get."""

    outcomes: frozenset[LateOutcome]  # all that are possible
    needs_zone: bool = False  # There would be only one if the assignment had a `timezone`.

    @property
    def is_late(self) -> bool:
        return all(each.is_late for each in self.outcomes)

    @property
    def penalty(self) -> Fraction | None:
        """The penalty if all outcomes agree on it, or else None."""
        penalties = {each.penalty for each in self.outcomes}
        return penalties.pop() if len(penalties) == 1 else None


def assess(policy: Policy, points: Fraction, submitted: TimeRange | DelayRange, due: DueDates) -> Assessment:
    """Return the late penalties that are possible for work worth `points`, handed in within `submitted`.

    Without a `timezone`, work within an hour of a deadline is assessed in every zone that fits the offset of `due`.
    """
    if isinstance(submitted, DelayRange) and due.final and not due.platform:
        submitted = TimeRange()  # A delay after an unknown date cannot be compared with an extension.
    outcomes = _possible_outcomes(policy, points, submitted, due)
    if policy.timezone or not policy.due or len({each.penalty for each in outcomes}) > 1:
        return Assessment(outcomes)

    # An offset does not say when the clocks change. That matters only within an hour of a deadline.
    nearby = [_possible_outcomes(policy, points, submitted, due, shift) for shift in (-_CLOCK_CHANGE, _CLOCK_CHANGE)]
    if all(each == outcomes for each in nearby):
        return Assessment(outcomes)
    latest_time = submitted.latest if isinstance(submitted, TimeRange) else None
    in_zones: frozenset[LateOutcome] = frozenset()
    for name in zones.possible_zones(policy.due, latest_time):
        in_zones |= _possible_outcomes(policy._replace(timezone=name), points, submitted, due)
    return Assessment(in_zones or outcomes, needs_zone=True)


def _possible_outcomes(
    policy: Policy, points: Fraction, submitted: TimeRange | DelayRange, due: DueDates, shift: timedelta = timedelta()
) -> frozenset[LateOutcome]:
    """Return the lateness and penalty at both ends of the range, after adding `shift` to them.

    A penalty never falls with time, so if the two agree, so do all times between.
    """
    if isinstance(submitted, DelayRange):
        submitted = submitted.after(policy.to_utc(due.platform or _PLACEHOLDER_DATE))
    deadline = policy.to_utc(due.final or _PLACEHOLDER_DATE)
    earliest = policy.to_utc(submitted.earliest) + shift if submitted.earliest else deadline - _UNBOUNDED
    latest = policy.to_utc(submitted.latest) + shift if submitted.latest else deadline + _UNBOUNDED

    own_policy = policy._replace(due=deadline)
    return frozenset(
        LateOutcome(own_policy.is_late(end), own_policy.penalty(end, points)) for end in (earliest, latest)
    )

"""Computing the late penalty of work whose time is known only within a range."""

from collections.abc import Iterable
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


class Assessment(NamedTuple):
    """What is certain about the lateness of one piece of work."""

    penalty: Fraction | None  # None if several are possible
    is_late: bool
    needs_zone: bool = False  # The penalty would be known if the assignment had a `timezone`.


def assess(policy: Policy, points: Fraction, submitted: TimeRange | DelayRange, due: DueDates) -> Assessment:
    """Return the late penalty for work worth `points`, if it is the same for all times within `submitted`.

    Without a `timezone`, work within an hour of a deadline is assessed in every zone that fits the offset of `due`.
    """
    if isinstance(submitted, DelayRange) and due.final and not due.platform:
        submitted = TimeRange()  # A delay after an unknown date cannot be compared with an extension.

    def assess_in(zone_names: Iterable[str], margin: timedelta = timedelta()) -> Assessment:
        """Assess both ends of the range, widened by `margin`, in each zone. A penalty never falls between them."""
        ends = []
        for own in (policy._replace(timezone=name) for name in zone_names):
            start = own.to_utc(due.platform or _PLACEHOLDER_DATE)
            earliest, latest, _ = submitted.after(start) if isinstance(submitted, DelayRange) else submitted
            deadline = own.to_utc(due.final or _PLACEHOLDER_DATE)
            first = own.to_utc(earliest) - margin if earliest else deadline - _UNBOUNDED
            last = own.to_utc(latest) + margin if latest else deadline + _UNBOUNDED
            ends += [(own._replace(due=deadline), first), (own._replace(due=deadline), last)]
        penalties = {own.penalty(time, points) for own, time in ends}
        is_late = all(own.is_late(time) for own, time in ends)
        return Assessment(penalties.pop() if len(penalties) == 1 else None, is_late)

    assessment = assess_in([policy.timezone])
    if policy.timezone or not policy.due or assessment.penalty is None or assess_in([""], _CLOCK_CHANGE) == assessment:
        return assessment
    latest_time = submitted.latest if isinstance(submitted, TimeRange) else None
    return assess_in(zones.possible_zones(policy.due, latest_time) or [""])._replace(needs_zone=True)

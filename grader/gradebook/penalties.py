"""Computing the late penalty of work whose time is known only within a range."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from grader.gradebook.late_bank import Days
from grader.model.policy import Policy
from grader.model.result import ZERO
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

    penalty: Fraction | None = ZERO  # None if several are possible
    is_late: bool = False
    is_closed: bool | None = False  # It is too late to count. None if it may be.
    days: Days = Days()  # the free days that it takes, if the student has them
    needs_zone: bool = False  # The penalty would be known if the assignment had a `timezone`.


def assess(
    policy: Policy, points: Fraction, submitted: TimeRange | DelayRange, due: DueDates, balance: Days
) -> Assessment:
    """Return the late penalty for work worth `points`, if it is the same for all times within `submitted`.

    `balance` is what the student's bank has before it. Without a `timezone`, work within an hour of a deadline is
    assessed in every zone that fits the offset of `due`.
    """
    if isinstance(submitted, DelayRange) and due.final and not due.platform:
        submitted = TimeRange()  # A delay after an unknown date cannot be compared with an extension.
    most_free = policy.free_days if policy.has_penalty else 0

    def assess_in(zone_names: Iterable[str], margin: timedelta = timedelta()) -> Assessment:
        """Assess the best and the worst case, widened by `margin`, in each zone. A penalty never falls between them."""
        ends = []
        for own in (policy._replace(timezone=name) for name in zone_names):
            start = own.to_utc(due.platform or _PLACEHOLDER_DATE)
            earliest, latest, _ = submitted.after(start) if isinstance(submitted, DelayRange) else submitted
            deadline = own.to_utc(due.final or _PLACEHOLDER_DATE)
            first = own.to_utc(earliest) - margin if earliest else deadline - _UNBOUNDED
            last = own.to_utc(latest) + margin if latest else deadline + _UNBOUNDED
            own = own._replace(due=deadline)
            ends += [(own, first, balance.most), (own, last, balance.least)]
        if not any(own.is_late(time) for own, time, _ in ends):
            return Assessment()
        penalties = {own.penalty(time, points, min(free, most_free)) for own, time, free in ends}
        closed = {own.is_closed(time) for own, time, _ in ends}
        days = [min(own.days_late(time), most_free) for own, time, _ in ends]
        return Assessment(
            penalty=penalties.pop() if len(penalties) == 1 else None,
            is_late=all(own.is_late(time) for own, time, _ in ends),
            is_closed=closed.pop() if len(closed) == 1 else None,
            days=Days(min(days), max(days)),
        )

    assessment = assess_in([policy.timezone])
    if policy.timezone or not policy.due or assess_in([""], _CLOCK_CHANGE) == assessment:
        return assessment
    latest_time = submitted.latest if isinstance(submitted, TimeRange) else None
    in_any_zone = assess_in(zones.possible_zones(policy.due, latest_time) or [""])
    return in_any_zone._replace(needs_zone=assessment.penalty is not None)

"""An assignment's rules about attempts and late work."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from fractions import Fraction
from typing import NamedTuple, TypeVar
from zoneinfo import ZoneInfo

T = TypeVar("T")


class Cost(NamedTuple):
    """A deduction: points, or with `is_share` a fraction of the assignment's points."""

    amount: Fraction
    is_share: bool = False

    def of(self, points: Fraction) -> Fraction:
        """Return the deduction in points, for an assignment that is worth `points`."""
        return self.amount * points if self.is_share else self.amount


class Policy(NamedTuple):
    """The due date, the late penalty and the limit on attempts. Gradebooks store it by these field names."""

    attempts: int | None = None  # the maximum number
    counts: str = "last"  # which attempt is graded: last, first or best
    due: datetime | None = None
    cost: Cost = Cost(Fraction(0))  # of being late
    per: float = 0  # seconds; each such period that has begun costs `cost` again
    grace: float = 0  # seconds
    most: Cost = Cost(Fraction(1), is_share=True)  # the maximum penalty
    hidden_results: str = "visible"  # or until when Gradescope keeps them from students
    timezone: str = ""  # an IANA name

    @property
    def zone(self) -> tzinfo | None:
        """The named time zone, or else the fixed offset of `due`."""
        if not self.timezone:
            return self.due.tzinfo if self.due else None
        return ZoneInfo(self.timezone)

    @property
    def has_penalty(self) -> bool:
        return bool(self.cost.amount and self.most.amount)

    @property
    def limits_attempts(self) -> bool:
        """Whether an attempt other than the latest may count."""
        return bool(self.attempts) or self.counts != "last"

    @property
    def keys(self) -> list[str]:
        """The keys of assignment.yaml that this policy uses, in backticks for a message."""
        given = {"`due`": self.due, "`late`": self.has_penalty, "`attempts`": self.limits_attempts}
        return [key for key, value in given.items() if value]

    @property
    def counts_days(self) -> bool:
        """Whether the penalty counts calendar days, so that daylight saving time can change it."""
        return self.has_penalty and any(map(_is_whole_days, (self.per, self.grace)))

    def counted(self, attempts: Sequence[T]) -> list[T]:
        """Return the attempts that are eligible to be graded, out of all of a student's, oldest first."""
        allowed = list(attempts[: self.attempts])
        return {"last": allowed[-1:], "first": allowed[:1], "best": allowed}[self.counts]

    def to_utc(self, time: datetime) -> datetime:
        """Convert a time to UTC. A naive time is taken to be in the policy's zone."""
        return time.replace(tzinfo=time.tzinfo or self.zone or UTC).astimezone(UTC)

    def is_late(self, time: datetime) -> bool:
        """Return whether `time` is after the due date and its grace period."""
        return bool(self.due and self.to_utc(time) > self._end_of_periods(self.due, self.grace, 1))

    def penalty(self, time: datetime, points: Fraction) -> Fraction:
        """Return the late penalty for work handed in at `time`, in an assignment that is worth `points`."""
        if not self.due or not self.is_late(time):
            return Fraction(0)
        periods = 1
        if self.per:
            time = self.to_utc(time)
            # The elapsed time gives the count or up to two less, as calendar days differ in length.
            periods = max(1, int((time - self.to_utc(self.due)).total_seconds() // self.per))
            while time > self._end_of_periods(self.due, self.per, periods):
                periods += 1
        return min(periods * self.cost.of(points), self.most.of(points))

    def _end_of_periods(self, start: datetime, seconds: float, count: int) -> datetime:
        """Return the UTC time at which `count` periods of `seconds` from `start` end.

        Whole days are calendar days, which end at the same local time even if the clocks change.
        """
        zone = self.zone if _is_whole_days(seconds) else UTC
        return self.to_utc(self.to_utc(start).astimezone(zone) + count * timedelta(seconds=seconds))


def _is_whole_days(seconds: float) -> bool:
    return seconds > 0 and seconds % timedelta(days=1).total_seconds() == 0

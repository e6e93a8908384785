"""An assignment's rules about attempts and late work."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from fractions import Fraction
from typing import NamedTuple, TypeVar
from zoneinfo import ZoneInfo

T = TypeVar("T")
DAY = 86_400  # seconds
NEVER = datetime.max.replace(tzinfo=UTC)  # sorts a missing date last
REVEALS = ("none", "failed", "all")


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
    free_days: int = 0  # the most that a student can spend on this assignment, out of their bank for the term
    closes: float | None = None  # seconds after the due date; later work does not count
    reveal: str = "none"  # which hidden cases a release shows in full: one of `REVEALS`
    # Only the course's site applies these.
    opens: datetime | None = None  # Without it, the site does not show the assignment.
    per_day: int | None = None  # the maximum number of attempts on one calendar day
    partners: bool = False  # Students work in the roster's teams, or with a partner whom they name.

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
    def has_late_rules(self) -> bool:
        """Whether being late can change a grade."""
        return self.has_penalty or self.closes is not None

    @property
    def limits_attempts(self) -> bool:
        """Whether an attempt other than the latest may count."""
        return bool(self.attempts) or self.counts != "last"

    @property
    def keys(self) -> list[str]:
        """The keys of assignment.yaml that this policy uses, in backticks for a message."""
        given = {"`due`": self.due, "`late`": self.has_late_rules, "`attempts`": self.limits_attempts}
        return [key for key, value in given.items() if value]

    @property
    def counts_days(self) -> bool:
        """Whether the policy counts calendar days, so that daylight saving time can change a grade."""
        return self.has_late_rules and any(map(_is_whole_days, (self.per, self.grace, self.closes or 0)))

    def counted(self, attempts: Sequence[T]) -> list[T]:
        """Return the attempts that are eligible to be graded, out of all of a student's, oldest first."""
        allowed = list(attempts[: self.attempts])
        return {"last": allowed[-1:], "first": allowed[:1], "best": allowed}[self.counts]

    def to_utc(self, time: datetime) -> datetime:
        """Convert a time to UTC. A naive time is taken to be in the policy's zone."""
        return time.replace(tzinfo=time.tzinfo or self.zone or UTC).astimezone(UTC)

    def to_local(self, time: datetime) -> datetime:
        """Convert a time to the policy's zone, with the fixed offset that the zone has then."""
        local = self.to_utc(time).astimezone(self.zone or time.tzinfo or UTC)
        return local.astimezone(timezone(local.utcoffset() or timedelta()))

    def is_late(self, time: datetime) -> bool:
        """Return whether `time` is after the due date and its grace period."""
        return bool(self.due and self.to_utc(time) > self.shift(self.due, self.grace))

    def is_closed(self, time: datetime) -> bool:
        """Return whether work that is handed in at `time` is too late to count."""
        if not self.due or self.closes is None:
            return False
        return self.is_late(time) and self.to_utc(time) > self.shift(self.due, self.closes)

    def days_late(self, time: datetime) -> int:
        """Return how many days have begun between the due date and `time`; 0 unless that is late."""
        return self._periods_begun(time, DAY, free_days=0)

    def penalty(self, time: datetime, points: Fraction, free_days: int = 0) -> Fraction:
        """Return the late penalty for work handed in at `time`, in an assignment that is worth `points`.

        The first `free_days` days cost nothing. No second grace period follows them.
        """
        periods = self._periods_begun(time, self.per or DAY, free_days)
        return min((periods if self.per else min(periods, 1)) * self.cost.of(points), self.most.of(points))

    def shift(self, start: datetime, seconds: float) -> datetime:
        """Return the UTC time that is `seconds` after `start`.

        Whole days are calendar days, which end at the same local time even if the clocks change.
        """
        zone = self.zone if _is_whole_days(seconds) else UTC
        return self.to_utc(self.to_utc(start).astimezone(zone) + timedelta(seconds=seconds))

    def _periods_begun(self, time: datetime, period: float, free_days: int) -> int:
        """Count the periods of so many seconds that have begun by `time`, after the due date and the free days."""
        if not self.due or not self.is_late(time):
            return 0
        due, time = self.due, self.to_utc(time)
        start = self.shift(due, free_days * DAY)

        def end_of(count: int) -> datetime:
            if _is_whole_days(period):
                return self.shift(due, free_days * DAY + count * period)
            return start + timedelta(seconds=count * period)

        # The elapsed time gives the count or up to two less, as calendar days differ in length.
        count = max(0, int((time - start).total_seconds() // period))
        while time > end_of(count):
            count += 1
        return count


def _is_whole_days(seconds: float) -> bool:
    return seconds > 0 and seconds % DAY == 0

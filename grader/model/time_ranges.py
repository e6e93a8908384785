"""Bounds on when work was handed in, for sources that give no exact time."""

from datetime import datetime, timedelta
from typing import NamedTuple

SECOND = timedelta(seconds=1)


class TimeRange(NamedTuple):
    """The times between which work was handed in. None is no bound."""

    earliest: datetime | None = None
    latest: datetime | None = None
    explanation: str = "no time is known"  # for staff, if the range is too wide to tell the penalty


class DelayRange(NamedTuple):
    """Like `TimeRange`, but counted from the platform's due date."""

    earliest: timedelta | None = None
    latest: timedelta | None = None
    explanation: str = "no time is known"

    def after(self, due: datetime) -> TimeRange:
        """Return the range of times that these delays give when they are counted from `due`."""
        earliest = None if self.earliest is None else due + self.earliest
        latest = None if self.latest is None else due + self.latest
        return TimeRange(earliest, latest, self.explanation)

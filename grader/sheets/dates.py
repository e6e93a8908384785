"""Dates and times, as people type them and spreadsheets save them.

A lenient parser fills in what is missing, and so reads `3`, `3.5` and `March 2027` as dates. Here they are errors, as a
wrong date changes a grade. The text is rewritten to a common form, and then its clock, its zone and the names of its
month and weekday are taken out. The numbers that remain are the date.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from enum import Enum
from typing import NamedTuple

from grader.model.normalization import normalize_text
from grader.model.policy import Policy
from grader.sheets import zones

_EXAMPLE = "2027-03-04 22:00"
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MAX_DISTANCE = timedelta(days=366)  # from `due`; a date beyond it has the wrong year

# Applied in this order, these leave a date, a clock and a zone with spaces between them.
_REWRITES = (
    (r"−", "-"),  # a typographic minus
    (r"\b(\d{4})(\d\d)(\d\d)(?=\b|t\d)", r"\1-\2-\3"),  # 20270304
    (r"(?<=\d)t(\d\d)(\d\d)(\d\d)", r" \1:\2:\3"),  # T180000
    (r"(?<=\d)t(\d\d)(\d\d)", r" \1:\2"),  # T1800
    (r"(?<=\d)t(?=\d)", " "),  # T18:00
    (r"(\d+) ?[年년] ?(\d+) ?[月월] ?(\d+) ?[日일]", r"\1-\2-\3 "),  # 2027年3月4日
    (r"(?<![a-z])([ap])\. ?m\b\.?", r"\1m"),  # p.m.
    (r"(?<=\d)(st|nd|rd|th)\b", ""),  # 4th
    (r"\b(12(:00)? ?)?noon\b", "12:00"),  # noon, 12 noon
    (r"(?<=\d) \([a-z ]+ time\)$", ""),  # GMT-0500 (Eastern Standard Time)
    (r"\b(at|of|on|by|the|uhr|time)\b|[@()]", " "),  # words that add nothing
    (r" +", " "),
)
_CLOCK = re.compile(
    r"""
    (?<![^ ,]) (?P<hour>\d{1,2})
    (?= [:h]\d\d | \.\d\d(?![.\d]) | [ ]?[ap]m\b )  # 18:00, 18h00, 18.00 or 6pm, but not the date 4.03.27
    (?: [:h.] (?P<minute>\d\d) )?
    (?: : (?P<second>\d\d) (?:[.,]\d+)? )?
    (?: [ ]? (?P<half>[ap]m)\b )?
    """,
    re.VERBOSE,
)
_OFFSET = re.compile(r"(?<![^ ])(?:(?:utc|gmt) ?)?[-+]\d[\d:]*(?![^ ])")
_WORD = re.compile(r"[a-z]+(?:/[-+\w]+)*")
_SERIAL = re.compile(r"[4-7]\d{4}([.,]\d+)?(?![^ ])")  # days since the start of a spreadsheet's calendar
_SERIAL_START = datetime(1899, 12, 30)
_UNIX_TIME = re.compile(r"[12]\d{9}")


class _FieldOrder(Enum):
    DAY_FIRST = "day first"
    MONTH_FIRST = "month first"
    FIXED = "fixed"  # The spelling allows only one order.


class _DateParts(NamedTuple):
    days: dict[_FieldOrder, date]  # for each order that gives a valid date
    clock: timedelta | None = None  # since midnight
    zone: str = ""


class DateParser:
    """Parses the dates of one column. If some of them can only have the day first, or the month, all have."""

    def __init__(self, policy: Policy, column: Iterable[str] = ()) -> None:
        """Look through the `column` for dates like 3/14/2027, which show whether the day or the month comes first."""
        self._policy = policy
        self._due = policy.due.astimezone(policy.zone).replace(tzinfo=None) if policy.due else None
        self._orders: set[_FieldOrder] = set()
        for text in column:
            with suppress(ValueError):
                days = self._split(text).days
                if len(days) == 1:
                    self._orders |= days.keys() - {_FieldOrder.FIXED}

    def parse(self, text: str, needs_time: bool = False) -> datetime:
        """Parse a date and time, which is naive if `text` names no zone. Raise ValueError with advice.

        A date alone gets the time of day of `due`, unless it `needs_time`.
        """
        parts = self._split(text)
        clock, zone = parts.clock, parts.zone
        day = self._choose_day(parts.days, text)
        if not zone and not self._policy.zone:
            raise ValueError(
                f"`{text}` needs a time and a zone, like {_EXAMPLE} -05:00, as the assignment has no `due`."
            )
        if clock is not None:
            local = datetime.combine(day, time()) + clock
        elif self._due and not needs_time:
            local = datetime.combine(day, self._due.time())
        else:
            raise ValueError(f"`{text}` has no time of day. Write it like {_EXAMPLE}.")
        if self._due and abs(local - self._due) > _MAX_DISTANCE:
            raise ValueError(f"`{text}` is in {local.year}, more than a year from `due`. Write it like {_EXAMPLE}.")
        if not zone:
            return local
        offset = zones.parse_zone(zone, local, self._policy).utcoffset(local)
        return local.replace(tzinfo=timezone(offset or timedelta()))

    def is_date(self, text: str) -> bool:
        """Whether `text` spells a date, though perhaps an ambiguous one."""
        try:
            self._split(text)
        except ValueError:
            return False
        return True

    def _choose_day(self, days: dict[_FieldOrder, date], text: str) -> date:
        """Return the only possible date, or the one in the column's field order. Raise ValueError if ambiguous."""
        readings = set(days.values())
        if len(readings) == 1:
            return readings.pop()
        if len(self._orders) == 1:
            [order] = self._orders
            return days[order]
        choices = " or ".join(f"{day.day} {day:%B %Y}" for day in sorted(readings))
        raise ValueError(f"`{text}` is ambiguous: it could be {choices}. Write it like {_EXAMPLE}.")

    def _split(self, written: str) -> _DateParts:
        """Normalize a written date, and split it into its possible days, time and zone. Raise ValueError."""
        text = normalize_text(written)
        if serial := _SERIAL.match(text):
            moment = _SERIAL_START + timedelta(seconds=round(float(serial[0].replace(",", ".")) * 86400))
            text = (moment.isoformat(" ") if serial[1] else moment.date().isoformat()) + text[serial.end() :]
        if _UNIX_TIME.fullmatch(text):
            text = datetime.fromtimestamp(int(text), UTC).isoformat(" ")
        if "midnight" in text:
            raise ValueError(f"`{written}` could mean either end of that day. Write 23:59 or 00:00.")
        for pattern, replacement in _REWRITES:
            text = re.sub(pattern, replacement, text)
        try:
            return self._split_normalized(text.strip())
        except ValueError:
            advice = f"Write it like {_EXAMPLE}, or with a zone, {_EXAMPLE} -05:00."
            raise ValueError(f"Cannot read the date `{written}`. {advice}") from None

    def _split_normalized(self, text: str) -> _DateParts:
        """Take the time, zone, month and weekday out of normalized text, and read the rest as a date's numbers."""
        clock, zone = None, ""
        if found := _CLOCK.search(text):
            clock = _time_of_day(found)
            text = f"{text[: found.start()]} {text[found.end() :]}"
        if found := _OFFSET.search(text):
            zone = found[0]
            text = f"{text[: found.start()]} {text[found.end() :]}"

        month = weekday = None
        for word in _WORD.findall(text):
            if not month and (number := _name_number(word, _MONTHS)):
                month = number
            elif not weekday and (number := _name_number(word, _WEEKDAYS)):
                weekday = number
            elif not zone:
                zone = word
            elif word not in ("utc", "gmt"):
                raise ValueError(word)
        if re.fullmatch(r"[a-z]+-\d\d", text.strip()):
            raise ValueError(text)  # That is how a spreadsheet shows a month and a year.

        days = {}
        for order, fields in _field_orders(_WORD.sub(" ", text), month).items():
            with suppress(ValueError):
                day = self._make_date(*fields)
                if weekday in (None, day.isoweekday()):
                    days[order] = day
        if not days:
            raise ValueError(text)
        return _DateParts(days, clock, zone)

    def _make_date(self, day: str, month: str, year: str = "") -> date:
        """Build a date from digits, or raise ValueError. Without a year, use the one that is nearest to `due`."""
        if len(day) > 2 or len(month) > 2:
            raise ValueError(day, month)
        if len(year) == 2:
            year = f"20{year}"
        if len(year) == 4 and 1970 <= int(year) < 2200:
            return date(int(year), int(month), int(day))
        if year or not self._due:
            raise ValueError(year)
        due = self._due.date()
        dates = []
        for number in (due.year - 1, due.year, due.year + 1):
            with suppress(ValueError):
                dates.append(date(number, int(month), int(day)))
        return min(dates, key=lambda each: abs(each - due))


def format_time(moment: datetime | None) -> str:
    return moment.isoformat(" ", "minutes") if moment else "none"


def _field_orders(text: str, month: int | None) -> dict[_FieldOrder, tuple[str, ...]]:
    """Return the day, the month and perhaps the year, for each order that the numbers in `text` may have."""
    if not re.fullmatch(r"[-/., 0-9]+", text):
        return {}
    numbers = re.findall(r"\d+", text)
    if len(numbers) not in ((1, 2) if month else (2, 3)):
        return {}
    if len(numbers[0]) == 4:
        numbers.reverse()
    elif not month and not re.search(r"\d\. ?\d+\.", text):
        if not re.search("[-/]", text):
            return {}  # A number like 3.5 is no date.
        first, second, *year = numbers
        return {_FieldOrder.DAY_FIRST: (first, second, *year), _FieldOrder.MONTH_FIRST: (second, first, *year)}
    if month:
        numbers.insert(1, str(month))
    return {_FieldOrder.FIXED: tuple(numbers)}


def _name_number(word: str, names: Sequence[str]) -> int | None:
    """Return the position, from 1, of the name that `word` abbreviates with three letters or more."""
    for number, name in enumerate(names, 1):
        if len(word) >= 3 and name.startswith(word):
            return number
    return None


def _time_of_day(found: re.Match[str]) -> timedelta:
    """Convert a match of `_CLOCK` to the time since midnight. Raise ValueError if it is out of range."""
    hour, minute, second = (int(found[name] or 0) for name in ("hour", "minute", "second"))
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] == "pm" else 0)
    clock = timedelta(hours=hour, minutes=minute, seconds=second)
    if minute > 59 or second > 59 or clock > timedelta(hours=24):
        raise ValueError(found[0])
    return clock

"""Dates and times, as people type them and spreadsheets save them.

A lenient parser fills in what is missing, and so reads `3`, `3.5` and `March 2027` as dates. Here they are errors, as a
wrong date changes a grade.
"""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from grader.model.normalization import normalize_text
from grader.model.policy import Policy
from grader.sheets import zones

_ADVICE = "Write it like 2027-03-04 22:00, or with a zone, 2027-03-04 22:00 -05:00."
_MAX_DISTANCE = timedelta(days=366)  # from `due`; a date beyond it has the wrong year
_MONTHS = [f"{date(2000, number, 1):%B}".lower() for number in range(1, 13)]

_REWRITES = (
    (r"−", "-"),  # a typographic minus
    (r"(?<=\d)t(?=\d)", " "),  # T18:00
    (r"(?<![a-z])([ap])\. ?m\b\.?", r"\1m"),  # p.m.
    (r"(?<=\d)(st|nd|rd|th)\b", ""),  # 4th
    (r"(?<=utc|gmt) (?=[-+])", ""),  # UTC +2
    (r"\b(at|of|on|the|uhr)\b|[,()]", " "),  # These add nothing.
)
_SERIAL = re.compile(r"[4-7]\d{4}([.,]\d+)?(?![^ ])")  # days since the start of a spreadsheet's calendar
_SERIAL_START = datetime(1899, 12, 30)
_CLOCK = re.compile(r"(?<![^ ])(\d\d?)(?=:| ?[ap]m\b)(?::(\d\d))?(?::(\d\d)(?:\.\d+)?)? ?([ap]m\b)?")
_WEEKDAY = re.compile(r"(?<![^ ])(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?(?= |$)")
_DAY, _MONTH, _MONTH_NAME = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", r"(?P<month>[a-z]{3,9})\.?"
_YEAR = r"(?P<year>\d\d|20\d\d)"
_SPELLINGS = (
    rf"(?P<year>20\d\d)[-/.]{_MONTH}[-/.]{_DAY}",
    rf"{_DAY}\. ?{_MONTH}\. ?{_YEAR}?",
    rf"{_DAY}[-/]{_MONTH}([-/]{_YEAR})?",
    rf"{_MONTH}[-/]{_DAY}([-/]{_YEAR})?",
    rf"{_DAY}\.?[- ]{_MONTH_NAME}([- ]{_YEAR})?",
    rf"{_MONTH_NAME} {_DAY}( {_YEAR})?",
)


def parse_date(text: str, policy: Policy, needs_time: bool = False) -> datetime:
    """Parse a date and time, which is naive if `text` names no zone. Raise ValueError with advice.

    A date alone gets the time of day of the policy's `due`, unless it `needs_time`.
    """
    due = policy.due.astimezone(policy.zone).replace(tzinfo=None) if policy.due else None
    days, clock, zone = _split_date(text, due)
    if not days:
        raise ValueError(f"Cannot read the date `{text}`. {_ADVICE}")
    if len(days) > 1:
        choices = " or ".join(f"{day.day} {day:%B %Y}" for day in sorted(days))
        raise ValueError(f"`{text}` is ambiguous: it could be {choices}. {_ADVICE}")
    if not zone and not policy.zone:
        raise ValueError(f"`{text}` needs a time and a zone, as the assignment has no `due`. {_ADVICE}")
    if clock is None:
        if needs_time or not due:
            raise ValueError(f"`{text}` has no time of day. {_ADVICE}")
        clock = due.time()
    local = datetime.combine(days.pop(), clock)
    if due and abs(local - due) > _MAX_DISTANCE:
        raise ValueError(f"`{text}` is in {local.year}, more than a year from `due`. {_ADVICE}")
    return local.replace(tzinfo=zones.parse_zone(zone, local, policy)) if zone else local


def is_date(text: str, policy: Policy) -> bool:
    """Whether `text` spells a date, though perhaps an ambiguous one."""
    days, _, _ = _split_date(text, policy.due)
    return bool(days)


def format_time(moment: datetime | None) -> str:
    return moment.isoformat(" ", "minutes") if moment else "none"


def _split_date(written: str, due: datetime | None) -> tuple[set[date], time | None, str]:
    """Return the days that a written date could mean (none if it is unreadable), its time of day, and its zone."""
    text = normalize_text(written)
    if serial := _SERIAL.match(text):
        moment = _SERIAL_START + timedelta(seconds=round(float(serial[0].replace(",", ".")) * 86400))
        text = f"{moment if serial[1] else moment.date()}{text[serial.end() :]}"
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)

    clock = None
    if found := _CLOCK.search(text):
        hour, minute, second = (int(number or 0) for number in found.groups()[:3])
        if found[4] and hour <= 12:
            hour = hour % 12 + (12 if found[4] == "pm" else 0)
        try:
            clock = time(hour, minute, second)
        except ValueError:
            return set(), None, ""
    weekday = _WEEKDAY.search(text)
    words = _WEEKDAY.sub(" ", _CLOCK.sub(" ", text, count=1), count=1).split()
    ends_in_zone = words and not words[-1][0].isdigit() and not _possible_days(" ".join(words), due)
    zone = words.pop() if ends_in_zone else ""
    days = _possible_days(" ".join(words), due)
    return {day for day in days if not weekday or f"{day:%a}".lower() == weekday[1]}, clock, zone


def _possible_days(text: str, due: datetime | None) -> set[date]:
    """Return each date that `text` spells, so two for 3/4/2027. Without a year, take the one nearest to `due`."""
    days = set()
    for found in filter(None, (re.fullmatch(spelling, text) for spelling in _SPELLINGS)):
        names = [number for number, name in enumerate(_MONTHS, 1) if name.startswith(found["month"])]
        with suppress(ValueError):
            month, day = names[0] if names else int(found["month"]), int(found["day"])
            if found["year"]:
                days.add(date(2000 + int(found["year"]) % 100, month, day))
            elif due:
                distances = {
                    year: abs(date(year, month, 1) + timedelta(day - 1) - due.date())
                    for year in (due.year - 1, due.year, due.year + 1)
                }
                days.add(date(min(distances, key=distances.__getitem__), month, day))
    return days

"""What the `Status` column of a Moodle worksheet says: "Submitted for grading - 2 days 3 hours late - Graded"."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from grader.model.normalization import normalize_text
from grader.model.people import WorksheetStatus
from grader.model.policy import Policy
from grader.model.time_ranges import SECOND, DelayRange, TimeRange
from grader.sheets.dates import DateParser

_UNITS = {
    "year": timedelta(days=365),
    "day": timedelta(days=1),
    "hour": timedelta(hours=1),
    "min": timedelta(minutes=1),
    "sec": SECOND,
}
_AMOUNT = re.compile(rf"(\d{{1,3}}) ({'|'.join(_UNITS)})[a-z]*")
_LATE = re.compile(rf"(?P<delay>(?:{_AMOUNT.pattern} ){{1,2}})late")
_EXTENSION = re.compile(r"extension granted until:? (?P<date>.+?)(?= - |$)")
_DRAFT = ("draft", "entwurf", "brouillon", "borrador", "rascunho", "bozza")
REST_OF_MINUTE = timedelta(seconds=59)  # The worksheet's times have no seconds.


class ParsedStatus(NamedTuple):
    submitted: TimeRange | DelayRange
    remarks: tuple[str, ...] = ()
    extension: datetime | None = None  # granted in Moodle


def parse_status(status: WorksheetStatus | None, policy: Policy) -> ParsedStatus | None:
    """Work out when a student submitted, as a range of times or of delays; None if there is no status.

    Moodle counts a delay from its own due date, which is taken to be `due`, or from an extension given there.
    """
    if not status:
        return None
    text = normalize_text(status.text)
    remarks = ("a draft, never submitted",) if text.startswith(_DRAFT) else ()
    found = _EXTENSION.search(text)
    extension = parse_time(found["date"], policy) if found else None
    if text.startswith("no submission"):
        explanation = "the worksheet says `No submission`, so it is older than the work"
        return ParsedStatus(TimeRange(explanation=explanation), extension=extension)

    if found and extension:
        text = text.replace(found[0], "")
    late = _LATE.search(text)
    if re.search(r"\d", _LATE.sub("", text)):  # In any language, only a delay or an extension has digits.
        explanation = "the worksheet's status has a delay or a date that cannot be read (one in English can)"
        return ParsedStatus(TimeRange(explanation=explanation), remarks, extension)

    modified = parse_time(status.modified, policy) if policy.due else None
    if not late:
        explanation = "the worksheet does not call the work late, but its last change is after `due`"
        submitted = TimeRange(None, modified, explanation) if modified else DelayRange(None, timedelta(), explanation)
        return ParsedStatus(submitted, remarks, extension)

    earliest, latest = _parse_delay(late["delay"])
    explanation = "Moodle cuts the delay too short to tell the penalty"
    start = extension or policy.due
    if modified and start:
        first = policy.to_utc(modified) - policy.to_utc(start)
        last = first + REST_OF_MINUTE
        if first <= latest and earliest <= last:
            earliest, latest = max(earliest, first), min(latest, last)
        else:
            earliest, latest = min(earliest, first), max(latest, last)
            explanation = (
                "the worksheet's delay does not fit its last change, so Moodle's due date is not `due`, "
                "or its clock is not that of `timezone`"
            )
    return ParsedStatus(DelayRange(earliest, latest, explanation), remarks, extension)


def _parse_delay(text: str) -> tuple[timedelta, timedelta]:
    """Return the shortest and the longest delay that "2 days 3 hours" may mean: Moodle drops the smaller units."""
    amounts = _AMOUNT.findall(text)
    stated = sum((int(number) * _UNITS[unit] for number, unit in amounts), timedelta())
    precision = next((size for size in _UNITS.values() if size < _UNITS[amounts[0][1]]), SECOND)
    return stated, stated + precision - SECOND


def parse_time(text: str, policy: Policy) -> datetime | None:
    """Parse a worksheet's time, or return None. The downloader's time zone is taken to be the course's."""
    with suppress(ValueError):
        return DateParser(policy if policy.zone else policy._replace(timezone="UTC")).parse(text, needs_time=True)
    return None

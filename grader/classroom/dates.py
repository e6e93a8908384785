"""Dates and times, as people type them and spreadsheets save them."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone, tzinfo

from grader.classroom.sheets import plain

_EXAMPLE = "2027-03-04 22:00"
_TIME = re.compile(
    r"[ t,]+(?:at )?(?P<hour>\d{1,2})(?=:| ?[ap]m)(?::(?P<minute>\d\d))?(?::(?P<second>\d\d)(?:\.\d+)?)? ?"
    r"(?P<half>[ap]m)? ?(?P<zone>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?$"
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_SERIAL = re.compile(r"[4-7]\d{4}([.,]\d+)?")  # days since the start of a spreadsheet's calendar
_SERIAL_START = datetime(1899, 12, 30)
_FORMATS = (
    *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
    *(
        f"{one}{mark}{other}{mark}{year}"
        for one, other in (("%m", "%d"), ("%d", "%m"))
        for mark in "-/"
        for year in ("%Y", "%y")
    ),
    *(f"%d{mark}{month}{mark}{year}" for month in ("%b", "%B") for mark in " -" for year in ("%Y", "%y")),
    *("%d.%m.%Y", "%d.%m.%y", "%b %d %Y", "%B %d %Y"),
)


def parse(text: str, usual: datetime | None) -> datetime:
    """The zone and the time of day, if `text` lacks them, are those of `usual`. Raises ValueError with advice."""
    day, clock, zone = _parts(text)
    if usual is None and (clock is None or zone is None):
        raise ValueError(f"`{text}` needs a time and a zone, like {_EXAMPLE} -05:00, as the assignment has no `due`.")
    if usual:
        clock, zone = usual.time() if clock is None else clock, zone or usual.tzinfo
    assert clock is not None
    return datetime.combine(day, clock, zone)


def _parts(written: str) -> tuple[date, time | None, tzinfo | None]:
    text = _WEEKDAY.sub("", plain(written).replace("−", "-").replace("a.m.", "am").replace("p.m.", "pm"))
    if serial := _SERIAL.fullmatch(text):
        moment = _SERIAL_START + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
        return moment.date(), moment.time() if serial[1] else None, None
    if found := _TIME.search(text):
        return _day(text[: found.start()], written), _clock(found, written), _zone(found["zone"], written)
    return _day(text, written), None, None


def _day(text: str, written: str) -> date:
    days = set()
    for form in _FORMATS:
        with suppress(ValueError):
            days.add(datetime.strptime(text.replace(",", ""), form).date())
    if len(days) > 1:
        readings = " or ".join(f"{day.day} {day:%B %Y}" for day in sorted(days))
        raise ValueError(f"`{written}` is ambiguous: it could be {readings}. Write it like {_EXAMPLE}.")
    if not days:
        raise _unreadable(written)
    return days.pop()


def _clock(found: re.Match[str], written: str) -> time:
    hour = int(found["hour"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + 12 * (found["half"] == "pm")
    try:
        return time(hour, int(found["minute"] or 0), int(found["second"] or 0))
    except ValueError:
        raise _unreadable(written) from None


def _zone(text: str | None, written: str) -> tzinfo | None:
    if not text:
        return None
    digits = re.sub(r"\D", "", text).ljust(4, "0")
    offset = timedelta(hours=int(digits[:2]), minutes=int(digits[2:]))
    if offset >= timedelta(days=1):
        raise _unreadable(written)
    return timezone(-offset if text.startswith("-") else offset)


def _unreadable(written: str) -> ValueError:
    return ValueError(f"Cannot read the date `{written}`. Write it like {_EXAMPLE}, or with a zone, {_EXAMPLE} -05:00.")

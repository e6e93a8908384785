"""Time zones by name, abbreviation or offset."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from grader.model.policy import Policy

_OFFSET = re.compile(r"(?:utc|gmt)? ?(?P<sign>[-+])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?")
_ABBREVIATIONS = {
    "UTC": ("z", "utc", "gmt"),
    "Etc/GMT+12": ("aoe",),
    "America/New_York": ("et", "est", "edt", "eastern"),
    "America/Chicago": ("ct", "cst", "cdt", "central"),
    "America/Denver": ("mt", "mst", "mdt", "mountain"),
    "America/Phoenix": ("mst",),
    "America/Los_Angeles": ("pt", "pst", "pdt", "pacific"),
    "Europe/London": ("bst",),
    "Europe/Berlin": ("cet", "cest", "mez", "mesz"),
    "Europe/Athens": ("eet", "eest"),
    "Europe/Dublin": ("ist",),
    "Asia/Jerusalem": ("ist", "idt"),
    "Asia/Kolkata": ("ist",),
    "Asia/Shanghai": ("cst",),
    "Asia/Singapore": ("sgt",),
    "Asia/Hong_Kong": ("hkt",),
    "Asia/Seoul": ("kst",),
    "Asia/Tokyo": ("jst",),
    "Australia/Brisbane": ("aest",),
    "Australia/Sydney": ("aest", "aedt"),
    "Pacific/Auckland": ("nzst", "nzdt"),
}


def parse_zone(name: str, time: datetime, policy: Policy) -> tzinfo:
    """Parse a lower-case offset, zone name or abbreviation at the naive `time`. Raise ValueError if it is ambiguous.

    An abbreviation means its region's clock, as people write EST all year.
    """
    if found := _OFFSET.fullmatch(name):
        offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        return timezone(-offset if found["sign"] == "-" else offset)
    if "/" in name and name in _zones_by_name():
        return _zones_by_name()[name]
    if policy.timezone and name not in _ABBREVIATIONS["UTC"]:
        own = ZoneInfo(policy.timezone)
        if name in {str(own.tzname(datetime(time.year, month, 1))).lower() for month in (1, 7)}:
            return own

    regions = [ZoneInfo(zone) for zone, names in _ABBREVIATIONS.items() if name in names]
    regions = [zone for zone in regions if policy.due and _has_offset_of(zone, policy.due)] or regions
    if len({zone.utcoffset(time) for zone in regions}) != 1:
        raise ValueError(f"It is not clear which time zone `{name.upper()}` is. Write its offset, like -05:00.")
    return regions[0]


def possible_zones(due: datetime, seen: datetime | None) -> list[str]:
    """Return the names of the zones that a course may be in, if only the offset of `due` is known.

    A time that was `seen` with another offset shows a change of the clocks, if some zone has both.
    """
    zones = [zone for zone in _zones_by_name().values() if _has_offset_of(zone, due)]
    if seen and seen.utcoffset() and seen.utcoffset() != due.utcoffset():
        zones = [zone for zone in zones if _has_offset_of(zone, seen)] or zones
    return [zone.key for zone in zones]


@cache
def _zones_by_name() -> dict[str, ZoneInfo]:
    return {name.lower(): ZoneInfo(name) for name in available_timezones() if "/" in name}


def _has_offset_of(zone: ZoneInfo, time: datetime) -> bool:
    """Whether the zone's UTC offset at that instant is the one that `time` carries."""
    return time.astimezone(zone).utcoffset() == time.utcoffset()

"""Time zones by name, abbreviation or offset."""

import re
from datetime import datetime, timedelta, timezone
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from grader.model.policy import Policy

_OFFSET = re.compile(r"z|utc|gmt|(?:utc|gmt)?(?P<sign>[-+])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?")


def parse_zone(name: str, time: datetime, policy: Policy) -> timezone:
    """Return the offset that a lower-case offset, IANA name or abbreviation means at the naive `time`.

    An abbreviation means a zone's clock on that day, as people write EST all year. Raise ValueError unless the course's
    own zone has it, or all zones that have it agree.
    """
    if found := _OFFSET.fullmatch(name):
        offset = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
        return timezone(-offset if found["sign"] == "-" else offset)
    if name in _zones_by_name():
        zones = [_zones_by_name()[name]]
    else:
        zones = [zone for zone in _zones_by_name().values() if name in _abbreviations(zone, time.year)]
        zones = [zone for zone in zones if zone.key == policy.timezone] or zones
    offsets = {zone.utcoffset(time) or timedelta() for zone in zones}
    if len(offsets) != 1:
        raise ValueError(f"It is not clear which time zone `{name.upper()}` is. Write its offset, like -05:00.")
    return timezone(offsets.pop())


def possible_zones(due: datetime, seen: datetime | None) -> list[str]:
    """Return the names of the zones that a course may be in, if only the offset of `due` is known.

    A time that was `seen` with another offset shows a change of the clocks, if some zone has both.
    """
    zones = [zone for zone in _zones_by_name().values() if _has_offset_of(zone, due)]
    if seen and seen.utcoffset() and seen.utcoffset() != due.utcoffset():
        zones = [zone for zone in zones if _has_offset_of(zone, seen)] or zones
    return [zone.key for zone in zones]


def _abbreviations(zone: ZoneInfo, year: int) -> set[str]:
    """Return the zone's abbreviations in winter and in summer, in lower case. With `est` or `edt` comes `et`."""
    names = {str(zone.tzname(datetime(year, month, 1))).lower() for month in (1, 7)}
    return names | {re.sub(r"^([ecmp])[sd]t$", r"\1t", name) for name in names}


@cache
def _zones_by_name() -> dict[str, ZoneInfo]:
    """Return every IANA zone like America/New_York, by its name in lower case."""
    return {name.lower(): ZoneInfo(name) for name in available_timezones() if "/" in name}


def _has_offset_of(zone: ZoneInfo, time: datetime) -> bool:
    """Whether the zone's UTC offset at that instant is the one that `time` carries."""
    return time.astimezone(zone).utcoffset() == time.utcoffset()

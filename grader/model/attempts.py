"""What a download holds: who handed in which files, and when."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from grader.model.people import Person

FOLDER = "folder"  # the `platform` of a download that is a plain folder
SITE = "site"  # the `platform` of what was handed in on the course's site


class EarlierAttempt(NamedTuple):
    """An attempt that is known to have been made, but whose files the download lacks."""

    time: datetime | None = None
    score: Fraction | None = None  # the automatic one, as the platform recorded it
    needs_penalty: bool = True  # False if any late penalty has been taken off the score
    if_accepted: Fraction | None = None  # the score with its held cases, if it has any


@dataclass(frozen=True, eq=False)
class Attempt:
    owners: tuple[Person, ...]
    parts: Mapping[str, Path] = field(default_factory=dict)  # by the names that the student gave them
    version: int = 0  # from 1, where the download has every attempt
    history: tuple[EarlierAttempt, ...] = ()  # oldest first
    time: datetime | None = None
    late: bool | None = None  # where the download says only that
    due: datetime | None = None  # the owners' date on the platform, unless it was the assignment's or earlier
    early_due: datetime | None = None  # their date if it was earlier, as for another section
    read_error: str = ""  # why its files cannot be read, through no fault of the student's
    serial: int = 0  # the platform's number for the upload, which grows with each one; 0 if it has none
    platform: str = FOLDER  # that it was downloaded from
    arrival: int = 0  # A later download has a higher number.
    names: tuple[str, ...] = ()  # of its parts and of what lies directly in them, which may name partners
    id: str = ""  # in the gradebook


@dataclass
class Download:
    platform: str
    attempts: list[Attempt]
    warnings: list[str]


def sort_attempts(times: Mapping[Attempt, datetime | None]) -> list[Attempt]:
    """Sort a student's attempts by their versions, or else by their `times`, which have zones.

    One without a time follows all that came before it: by their serial numbers, or else by their downloads.
    """
    if all(attempt.version for attempt in times):
        return sorted(times, key=lambda attempt: (attempt.version, attempt.arrival))
    has_serials = all(attempt.serial for attempt in times)
    positions: dict[Attempt, tuple[datetime, int]] = {}
    latest = datetime.min.replace(tzinfo=UTC)
    for attempt in sorted(times, key=lambda attempt: (attempt.serial if has_serials else 0, attempt.arrival)):
        latest = max(latest, times[attempt] or latest)
        positions[attempt] = times[attempt] or latest, len(positions)
    return sorted(times, key=positions.__getitem__)

"""People, as a download or a roster names them."""

import re
from dataclasses import dataclass
from enum import StrEnum

NO_ROW = -1  # of a course's student whom the sheet does not list


@dataclass(frozen=True)
class Person:
    key: str  # what the `student` column says
    name: str = ""
    ids: tuple[str, ...] = ()  # the platform's own first

    @property
    def has_numeric_id(self) -> bool:
        return bool(self.ids) and self.ids[0].isdigit()


@dataclass(frozen=True)
class WorksheetStatus:
    """What a Moodle worksheet says of a submission, as it is written there."""

    text: str
    modified: str = ""


@dataclass(frozen=True, eq=False)
class RosterEntry:
    person: Person
    row: int  # an index into the sheet's rows, or `NO_ROW`
    group: str = ""
    status: WorksheetStatus | None = None
    canvas_id: str = ""  # only if a heading says that it is one
    section: str = ""
    course_id: str = ""  # their one id in all of a course's outputs; empty outside a course
    is_dropped: bool = False  # They were on the course's roster once.


class Role(StrEnum):
    STUDENT = "student"
    TA = "ta"
    INSTRUCTOR = "instructor"


@dataclass(frozen=True)
class Account:
    """Somebody who can sign in to the course's site."""

    id: str
    name: str
    email: str
    role: Role
    sections: tuple[str, ...] = ()  # that a student is in, or that a marker's share comes from
    logins: tuple[str, ...] = ()  # by which the school's sign-on may name them

    @property
    def is_staff(self) -> bool:
        return self.role is not Role.STUDENT


def section_names(cell: str) -> list[str]:
    """Return a section's name and, if that is a list like Canvas's `001 and 002`, each of its parts."""
    return [name for name in dict.fromkeys((cell, *re.split(r",? and |[,;] ?", cell))) if name]

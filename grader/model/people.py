"""People, as a download or a roster names them."""

from dataclasses import dataclass

from grader.sheets.sheet import plain


@dataclass(frozen=True)
class Person:
    key: str  # what the `student` column says
    name: str = ""
    ids: tuple[str, ...] = ()  # the platform's own first


@dataclass(frozen=True)
class Status:
    """What a Moodle worksheet says of a submission, as it is written there."""

    text: str
    modified: str = ""


@dataclass(frozen=True, eq=False)
class RosterEntry:
    """A person on the roster."""

    person: Person
    row: int  # an index into the sheet's rows
    group: str = ""
    status: Status | None = None
    canvas_id: str = ""  # only if a heading says that it is one


def squeezed(name: str) -> str:
    """Return only the letters and digits of a name, in lower case, as Canvas writes it into file names."""
    return "".join(filter(str.isalnum, plain(name)))

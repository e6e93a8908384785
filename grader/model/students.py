"""A student of a class, with the attempts that may count for them."""

from dataclasses import dataclass, field

from grader.model.attempts import Attempt
from grader.model.people import Person, RosterEntry


@dataclass(eq=False)
class Student:
    person: Person
    member: RosterEntry | None = None
    attempts: list[Attempt] = field(default_factory=list)  # The best of them counts.
    remarks: list[str] = field(default_factory=list)
    versions: tuple[int, ...] = ()  # of all their attempts, where the download has every one

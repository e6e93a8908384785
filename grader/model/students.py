"""A student of a class, with the attempts that may count for them."""

from dataclasses import dataclass, field

from grader.model.attempts import Attempt
from grader.model.people import Person, RosterEntry, WorksheetStatus


@dataclass(eq=False)
class Student:
    person: Person
    member: RosterEntry | None = None
    attempts: list[Attempt] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    versions: tuple[int, ...] = ()  # of all their attempts, where the download has every one
    uploader: Person | None = None  # as the download names them, if they handed in something themselves
    doubt: str = ""  # why some work may be theirs, although they have none

    @property
    def is_enrolled(self) -> bool:
        """Whether they are on the roster now."""
        return self.member is not None and not self.member.is_dropped

    @property
    def is_dropped(self) -> bool:
        return self.member is not None and self.member.is_dropped

    @property
    def status(self) -> WorksheetStatus | None:
        """What the class's Moodle worksheet says of them, if there is one."""
        return self.member.status if self.member else None

    @property
    def sort_key(self) -> tuple[str, str]:
        return self.person.key.casefold(), self.person.key

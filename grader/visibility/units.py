"""A source file as a tree of the parts that can be cut from it, whatever its language."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

WILDCARD = "\0"  # in a string of a source, a part that the code fills in
COMPUTED_MARK = "?"  # a visibility that is not written out, so that only running the file tells it


def instance_name(name: str) -> str:
    """Return a pseudo-name that code uses when it instantiates the class `name`, and that its methods define.

    That retains all methods of an object that a test makes, as the code under test may call any.
    """
    return f"new {name}"


class Retention(Enum):
    """When a unit must stay in a redacted file, given that the class or file around it does."""

    ALWAYS = auto()  # The framework or the language uses it implicitly, like `setUp`.
    UNLESS_HIDDEN = auto()  # It may be used implicitly, so it stays unless only hidden tests name it.
    BY_NAME = auto()  # It stays if a public test names it.


@dataclass(eq=False)
class Unit:
    """A file, an import, a class, a function, a variable or another statement."""

    file: str
    names: set[str]  # that it defines or changes
    retention: Retention = Retention.BY_NAME
    span: tuple[int, int] = (0, 0)  # offsets in the text, with its comments
    lines: tuple[int, int] = (0, 0)  # the first and the last, without comments
    local_uses: set[str] = field(default_factory=set)  # names that only its own file can define
    uses: set[str] = field(default_factory=set)  # names that any file can define
    is_private: bool = False  # Only its own file can name it.
    mark: str = ""  # the visibility that it declares
    text_alone: str = ""  # what to write for it if it stays, while another with the same span goes
    empty_body: str = ""  # what to write if all its members go
    parent: "Unit | None" = None
    members: list["Unit"] = field(default_factory=list)

    def with_members(self, members: list["Unit"]) -> "Unit":
        """Make `members` this unit's children, and return this unit."""
        self.members = members
        for member in members:
            member.parent = self
        return self

    def members_named(self, name: str) -> list["Unit"]:
        return [member for member in self.members if name in member.names]

    def walk(self) -> Iterator["Unit"]:
        yield self
        for member in self.members:
            yield from member.walk()

    def with_ancestors(self) -> list["Unit"]:
        """Return this unit, the classes around it, and its file."""
        return [self, *self.parent.with_ancestors()] if self.parent else [self]

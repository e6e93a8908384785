"""A table as a tree of rows, whatever it is written in, and the rows that only hidden tests pick from it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

ADVICE = "Give the hidden rows a table of their own, which nothing public uses."

Keys = tuple[object, ...]  # `("a", 0)` for `TABLE["a"][0]`; empty for a use of the whole table


@dataclass(eq=False)
class RowTree:
    """A table, or a row of one, which may be a table again."""

    file: str
    line: int
    rows: "dict[object, RowTree]" = field(default_factory=dict)  # by key, or by position
    is_sequence: bool = False
    has_data: bool = True  # An empty list has none, nor has an object that a fixture only passes on.

    def pick(self, keys: Keys) -> "set[RowTree]":
        """Return the innermost rows that these keys lead to. There are none if a key is missing."""
        if not self.rows:
            return {self}
        rows = list(self.rows.values())
        match keys:
            case ():
                return {each for row in rows for each in row.pick(())}
            case (slice() as part, *_):
                return {each for row in rows[part] for each in row.pick(())}
            case (int(position), *_) if self.is_sequence and position < 0:
                row = self.rows.get(position + len(rows))
            case _:
                row = self.rows.get(keys[0])
        return row.pick(keys[1:]) if row else set()


def sequence_table(file: str, line: int, rows: Iterable[RowTree]) -> RowTree:
    """Return a table whose rows are picked by position."""
    return RowTree(file, line, dict(enumerate(rows)), is_sequence=True)


def first_hidden_row(table: RowTree, public: Collection[Keys], every: Collection[Keys]) -> RowTree | None:
    """Return the first row that some test picks, but no public one. `public` and `every` are the table's uses.

    A table that lacks a key of a public test is not the one which that test reads, so it has no such row.
    """
    shown = [table.pick(keys) for keys in public]
    if not shown or not all(shown):
        return None
    hidden = {row for keys in every for row in table.pick(keys) if row.has_data}.difference(*shown)
    return min(hidden, key=lambda row: (row.file, row.line), default=None)

"""What a student handed in, and what building it showed."""

from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from grader.model.errors import Location
from grader.model.notebook import file_of
from grader.model.text import compose_accents


class Submission(NamedTuple):
    name: str
    files: Mapping[str, bytes] = {}  # by relative path, with forward slashes
    notes: tuple[str, ...] = ()
    problem: str = ""  # why it cannot be opened


def missing_files(patterns: Iterable[str], files: Collection[str]) -> list[str]:
    """Return the patterns that match no path in `files`, ignoring folders, letter case and the form of accents."""
    paths = [compose_accents(f"/{file}").lower() for file in files]
    return [pattern for pattern in patterns if not any(fnmatchcase(path, f"*/{pattern}".lower()) for path in paths)]


class Function(NamedTuple):
    """A function or method that the submission defines."""

    id: str
    name: str
    where: Location
    lines: int  # of code: neither blank lines nor comments
    calls: tuple[tuple[str, int], ...]  # the id of a function that it surely calls, and the line
    may_call: tuple[str, ...] = ()
    owner: str = ""  # the class that it is defined in


class Use(NamedTuple):
    """A call or a construct in the source."""

    names: tuple[str, ...]  # all that a rule may call it, the most exact first; a method's starts with a dot
    where: Location
    inside: tuple[str, ...]  # the functions that enclose it
    own: bool = False  # a call of the student's own function


class Build(NamedTuple):
    """What building a submission showed: why it cannot run, or what its source defines and uses."""

    problem: str = ""  # why it is `not_built`
    notes: tuple[str, ...] = ()
    # The files that the entry needs, itself first. Each code cell of a notebook is one, like `lab.ipynb cell 3`.
    sources: Mapping[str, str] = {}
    functions: tuple[Function, ...] = ()
    uses: tuple[Use, ...] = ()
    imports: tuple[Use, ...] = ()
    header: str = ""  # the comments at the top of the entry
    unread_uses: frozenset[str] = frozenset()  # what source that could not be read may use, by undotted name
    entry_class: str = ""  # whose static methods count as the entry's functions
    left_out: Mapping[str, str] = {}  # a name, and why nothing has it
    not_run: Mapping[str, str] = {}  # a name that stands where it has no effect, as in a text cell, and why
    below_cut: frozenset[str] = frozenset()  # the sources that lie wholly below the line of `cut_at`
    staff_notes: tuple[str, ...] = ()
    is_partial: bool = False  # Code with a syntax error was left out.

    def why_undefined(self, name: str) -> str:
        """Return why a name that is in the student's source is not defined at run time; empty if that is unknown."""
        return self.left_out.get(name) or self.not_run.get(name, "")

    def may_use_unread(self, name: str) -> bool:
        """Return whether source that could not be parsed may use `name`, or hold the import that it needs."""
        parts = name.split(".")
        return parts[-1] in self.unread_uses or {"import", parts[0]} <= self.unread_uses

    def definition(self, name: str) -> Function | None:
        """Find the definition of a name like `area` or `Tree.size`: the last one in the first file that has any.

        A method that its own class lacks may be inherited, so any other function of that name is taken instead.
        """
        owner, _, bare = name.rpartition(".")
        owners = [owner] if owner else ["", self.entry_class]
        named = [function for function in self.functions if function.name == bare]
        found = [function for function in named if function.owner in owners] or named
        in_first_file = [function for function in found if file_of(function.where.file) == file_of(found[0].where.file)]
        return in_first_file[-1] if in_first_file else None

    def source_line(self, where: Location) -> str:
        """Return the stripped line of source at `where`; empty if there is none."""
        lines = self.sources.get(where.file, "").split("\n")
        return lines[where.line - 1].strip() if 0 < where.line <= len(lines) else ""

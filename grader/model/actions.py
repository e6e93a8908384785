"""What can be asked of student code."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader.model.api import Attribute, Signature, bare_name
from grader.model.text import clip, escape_unprintable
from grader.model.values import NONE, ValueType, show

FAILS_HERE = "    ← fails here"  # follows the last of several calls that a message shows
_LINE, _MAX_ROWS = 70, 16
_LEAST_FOR_GRID = 1000  # A call that is described in fewer characters is a name, or an earlier step.


@dataclass(frozen=True)
class Call:
    signature: Signature
    args: Mapping[str, Any] = field(default_factory=dict)  # in the signature's order
    receiver: str = ""  # the `s` of `s.push`
    stdin: str = ""

    @property
    def title(self) -> str:
        return self.signature.name

    @property
    def result_type(self) -> ValueType:
        return self.signature.returns

    @property
    def by_keyword(self) -> list[str]:
        """The arguments that follow one that is left out, and so cannot be passed by position."""
        for position, parameter in enumerate(self.signature.parameters):
            if parameter.name not in self.args:
                return list(self.args)[position:]
        return []

    def describe(self, length: int = 1200) -> str:
        """As a student would type it, with each value cut to about `length` characters."""
        by_keyword = self.by_keyword
        shown = []
        for name, value in self.args.items():
            label = f"{name}=" if name in by_keyword else ""
            shown.append(label + (_as_grid(value, length) or show(value, length)))
        call = f"{_as_typed(self.signature, self.receiver)}({', '.join(shown)})"
        return _with_input(call, self.stdin, length)


@dataclass(frozen=True)
class Get:
    attribute: Attribute
    receiver: str = ""

    @property
    def title(self) -> str:
        return self.attribute.name

    @property
    def result_type(self) -> ValueType:
        return self.attribute.type

    def describe(self, length: int = 1200) -> str:
        return _as_typed(self.attribute, self.receiver)


@dataclass(frozen=True)
class RunProgram:
    argv: tuple[str, ...] = ()
    stdin: str = ""
    writes: tuple[str, ...] = ()  # the files to read when it has ended
    input_file: Path | None = None  # in place of `stdin`
    typed: tuple[str | None, ...] | None = None  # the lines of a dialogue, in place of either; None ends the input
    command: tuple[str, ...] = ()  # in place of the entry's `run`
    memcheck: bool = False
    may_exit: bool = False  # The student's code may end the course's test driver.
    traces_crash: bool = False  # It has crashed before, and is run only to see where.

    title = "the program"
    result_type = NONE

    @property
    def has_input(self) -> bool:
        return bool(self.stdin or self.input_file or None in (self.typed or ()))

    def describe(self, length: int = 1200) -> str:
        if self.command:
            start = self.command_line((), length)
        elif self.argv:
            arguments = ", ".join(show(word, length) for word in self.argv)
            start = f"{self.title} with argument{'s' * (len(self.argv) > 1)} {arguments}"
        else:
            start = self.title
        given = self.describe_input(length)
        return f"{start} {'and' if self.argv and not self.command else 'with'} {given}" if given else start

    def describe_input(self, length: int = 1200) -> str:
        if self.typed:
            lines = ", ".join("Ctrl-D" if line is None else show(line, length) for line in self.typed)
            return f"input {clip(lines, length)}"
        return f"input {show(self.stdin, length)}" if self.stdin else ""

    def command_line(self, usual: tuple[str, ...], length: int = 1200) -> str:
        """Return what to type into a shell. The `usual` command starts the program, unless it has its own."""
        return " ".join(
            clip(escape_unprintable(shlex.quote(word)), length) for word in (*(self.command or usual), *self.argv)
        )


@dataclass(frozen=True)
class Load:
    """Running the code's top level, which an instance does before anything else."""

    title = "loading the file"

    def describe(self, length: int = 1200) -> str:
        return self.title


@dataclass(frozen=True)
class Execute:
    """Running a statement, as the interactive prompt would."""

    source: str
    title: str = ""  # the function that it tests

    def describe(self, length: int = 1200) -> str:
        return ">>> " + clip(self.source.rstrip("\n"), length).replace("\n", "\n... ")


Action = Call | Get | RunProgram


def _as_grid(value: object, length: int) -> str:
    """A row a line, for a table of short values that would not fit on one. Otherwise nothing."""
    if length < _LEAST_FOR_GRID or not isinstance(value, list) or not 1 < len(value) <= _MAX_ROWS:
        return ""
    if not all(isinstance(row, list) and 1 < len(row) == len(value[0]) <= _MAX_ROWS for row in value):
        return ""
    cells = [[show(cell, _LINE) for cell in row] for row in value]
    width = max(len(cell) for row in cells for cell in row)
    rows = [f"[{', '.join(cell.rjust(width) for cell in row)}]" for row in cells]
    if not len(rows[0]) <= _LINE < len(rows[0]) * len(rows):
        return ""
    return "[\n" + "".join(f"  {row},\n" for row in rows) + "]"


def _as_typed(member: Signature | Attribute, receiver: str) -> str:
    if receiver:
        return f"{receiver}.{bare_name(member.name)}"
    return f"{member.module}.{member.name}" if member.module else member.name


def _with_input(text: str, stdin: str, length: int) -> str:
    return f"{text} with input {show(stdin, length)}" if stdin else text

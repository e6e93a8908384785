"""The actions that the grader can ask of student code, and how messages show them."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from grader.model.api import Attribute, Signature, bare_name
from grader.model.text import clip, escape_unprintable
from grader.model.values import NONE, ValueType, show

FAILS_HERE = "    ← fails here"  # follows the last of several calls that a message shows
_MAX_GRID_WIDTH = 70  # characters
_MAX_GRID_SIDE = 16  # rows, or columns
_MIN_LENGTH_FOR_GRID = 1000  # A call that is described in fewer characters is a name, or an earlier step.


@dataclass(frozen=True)
class Call:
    """A call of a function, constructor or method that `api` declares."""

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
        """The names of the arguments that follow an omitted one, and so cannot be passed by position."""
        for position, parameter in enumerate(self.signature.parameters):
            if parameter.name not in self.args:
                return list(self.args)[position:]
        return []

    def describe(self, length: int = 1200) -> str:
        """Format the call as a student would type it, with each value cut to about `length` characters."""
        by_keyword = self.by_keyword
        shown = []
        for name, value in self.args.items():
            label = f"{name}=" if name in by_keyword else ""
            shown.append(label + (_format_grid(value, length) or show(value, length)))
        call = f"{_qualified_name(self.signature, self.receiver)}({', '.join(shown)})"
        return f"{call} with input {show(self.stdin, length)}" if self.stdin else call


class Get(NamedTuple):
    """A read of an attribute or constant that `api` declares."""

    attribute: Attribute
    receiver: str = ""

    @property
    def title(self) -> str:
        return self.attribute.name

    @property
    def result_type(self) -> ValueType:
        return self.attribute.type

    def describe(self, length: int = 1200) -> str:
        """Format the read as code, like `jar.size`."""
        return _qualified_name(self.attribute, self.receiver)


@dataclass(frozen=True)
class RunProgram:
    """A run of the whole program, with its arguments and input."""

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
        """Whether the program is given text to read, or is sent the end of its input."""
        return bool(self.stdin or self.input_file or None in (self.typed or ()))

    def describe(self, length: int = 1200) -> str:
        """Describe the run in words, like `the program with argument "-v" and input "3"`."""
        if self.command:
            start = self.command_line((), length)
        elif self.argv:
            arguments = ", ".join(show(word, length) for word in self.argv)
            noun = "arguments" if len(self.argv) > 1 else "argument"
            start = f"{self.title} with {noun} {arguments}"
        else:
            start = self.title
        given = self.describe_input(length)
        conjunction = "and" if self.argv and not self.command else "with"
        return f"{start} {conjunction} {given}" if given else start

    def describe_input(self, length: int = 1200) -> str:
        """Describe the standard input, like `input "3"`; empty if there is none."""
        if self.typed:
            lines = ", ".join("Ctrl-D" if line is None else show(line, length) for line in self.typed)
            return f"input {clip(lines, length)}"
        return f"input {show(self.stdin, length)}" if self.stdin else ""

    def command_line(self, default_command: tuple[str, ...], length: int = 1200) -> str:
        """Return the shell command for this run: its own command, or else `default_command`, then its arguments."""
        return " ".join(
            clip(escape_unprintable(shlex.quote(word)), length)
            for word in (*(self.command or default_command), *self.argv)
        )


class Load:
    """The execution of a file's top level, which an instance does before anything else."""

    title = "loading the file"

    def describe(self, length: int = 1200) -> str:
        return self.title


class Execute(NamedTuple):
    """The execution of one statement, as at the interactive prompt."""

    source: str
    title: str = ""  # the function that it tests

    def describe(self, length: int = 1200) -> str:
        """Format the statement as at Python's prompt, cut to about `length` characters."""
        return ">>> " + clip(self.source.rstrip("\n"), length).replace("\n", "\n... ")


Action = Call | Get | RunProgram


def _format_grid(value: object, length: int) -> str:
    """Format a small rectangular list of lists with a row on each line; empty if `value` is none, or fits on one."""
    if length < _MIN_LENGTH_FOR_GRID or not isinstance(value, list) or not 1 < len(value) <= _MAX_GRID_SIDE:
        return ""
    if not all(isinstance(row, list) and 1 < len(row) == len(value[0]) <= _MAX_GRID_SIDE for row in value):
        return ""
    cells = [[show(cell, _MAX_GRID_WIDTH) for cell in row] for row in value]
    width = max(len(cell) for row in cells for cell in row)
    rows = [f"[{', '.join(cell.rjust(width) for cell in row)}]" for row in cells]
    if not len(rows[0]) <= _MAX_GRID_WIDTH < len(rows[0]) * len(rows):
        return ""
    return "[\n" + "".join(f"  {row},\n" for row in rows) + "]"


def _qualified_name(member: Signature | Attribute, receiver: str) -> str:
    """Return a member's name as code would write it: after the receiver's variable, or else after its module."""
    if receiver:
        return f"{receiver}.{bare_name(member.name)}"
    return f"{member.module}.{member.name}" if member.module else member.name

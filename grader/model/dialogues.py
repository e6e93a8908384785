"""The steps of a dialogue with a program."""

from typing import NamedTuple

from grader.model.matches import TextMatch


class Send(NamedTuple):
    """Type a line into the program."""

    line: str | None  # None ends the input, as Ctrl-D does.


class Expect(NamedTuple):
    """Require that the program's output since the last line matches."""

    match: TextMatch


class Waits(NamedTuple):
    """Require that the program asks for more input here, or else that it has ended."""

    for_input: bool


Turn = Send | Expect | Waits

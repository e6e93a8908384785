"""The steps of a dialogue with a program."""

from typing import NamedTuple

from grader.model.matches import TextMatch


class Send(NamedTuple):
    line: str | None  # None ends the input, as Ctrl-D does.


class Expect(NamedTuple):
    match: TextMatch


class Waits(NamedTuple):
    """Whether the program must ask for more input here, or must have ended."""

    for_input: bool


Turn = Send | Expect | Waits

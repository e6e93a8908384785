"""Expected text with how to compare output with it, and the turns of an expected dialogue."""

import re
from enum import StrEnum
from typing import NamedTuple

from grader.model.assignment import Tolerance


class MatchKind(StrEnum):
    """How to compare a text. The values are the YAML keys."""

    TEXT = "text"
    CONTAINS = "contains"
    REGEX = "regex"
    TOKENS = "tokens"


class TextMatch(NamedTuple):
    """An expected text or pattern, with the options for comparing."""

    text: str
    kind: MatchKind = MatchKind.TEXT
    ignore_case: bool = False
    tolerance: Tolerance | None = None  # for tokens that are numbers
    file: str = ""  # where the text came from, in the assignment's folder
    exact_spaces: bool = False  # The white space around tokens counts too.
    example: str = ""  # a text that a regular expression finds, to show in its place


def regex_flags(match: TextMatch) -> int:
    """Return the `re` flags with which to search for a match's text."""
    return re.MULTILINE | re.IGNORECASE if match.ignore_case else re.MULTILINE


class Send(NamedTuple):
    """Type a line into the program."""

    line: str | None  # None ends the input, as Ctrl-D does.


class Waits(NamedTuple):
    """Require that the program asks for more input here, or else that it has ended."""

    for_input: bool


Turn = Send | Waits | TextMatch  # The last is what the program must have printed since the previous line.

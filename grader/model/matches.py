"""What a text must be like."""

from enum import StrEnum
from typing import NamedTuple


class MatchKind(StrEnum):
    """The values are the YAML keys."""

    TEXT = "text"
    CONTAINS = "contains"
    REGEX = "regex"
    TOKENS = "tokens"


class TextMatch(NamedTuple):
    text: str
    kind: MatchKind = MatchKind.TEXT
    ignore_case: bool = False
    tolerance: float | None = None  # for tokens that are numbers, both absolute and relative
    file: str = ""  # where the text came from, in the assignment's folder

"""The arguments of Kattis's default output validator."""

import math
from collections.abc import Sequence

from grader.model.assignment import Tolerance
from grader.model.matches import MatchKind, TextMatch

DEFAULT_MATCH = TextMatch("", MatchKind.TOKENS, ignore_case=True)
_BOUNDS = {
    "float_tolerance": ("absolute", "relative"),
    "float_absolute_tolerance": ("absolute",),
    "float_relative_tolerance": ("relative",),
}


def parse_validator_args(args: Sequence[str]) -> TextMatch:
    """Convert the validator's arguments to a `TextMatch` with no text. Raises `ValueError` if they are invalid."""
    match = DEFAULT_MATCH
    bounds: dict[str, float] = {}
    words = iter(args)
    for word in words:
        if word == "case_sensitive":
            match = match._replace(ignore_case=False)
        elif word == "space_change_sensitive":
            match = match._replace(exact_spaces=True)
        elif word in _BOUNDS:
            bounds |= dict.fromkeys(_BOUNDS[word], _parse_tolerance_value(word, next(words, "")))
        else:
            known = ", ".join(["case_sensitive", "space_change_sensitive", *_BOUNDS])
            raise ValueError(f"The default validator has no argument `{word}`. It has: {known}.")
    return match._replace(tolerance=Tolerance(**bounds) if bounds else None)


def _parse_tolerance_value(flag: str, text: str) -> float:
    """Parse the number that follows a tolerance `flag`. Raises `ValueError` unless it is finite, and from 0 up."""
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise ValueError(f"`{flag}` must be followed by a number from 0 up, not `{text}`.")
    return number

"""Texts that look the same, but are not."""

import unicodedata
from itertools import takewhile
from typing import NamedTuple

_LONGEST = 10_000  # characters
_CONTROLS = {"\t": "TAB", "\n": "LINE FEED", "\r": "CARRIAGE RETURN"}


class Lookalike(NamedTuple):
    sentence: str
    culprit: str  # what the text has in the wrong place


def lookalike(expected: str, got: str) -> Lookalike | None:
    """The code points at the first difference, if an eye would miss it and it is not a plain space."""
    if expected == got or max(len(expected), len(got)) > _LONGEST or not _look_alike(expected, got):
        return None
    position = common_length(expected, got)
    wanted, found = _sign_at(expected, position), _sign_at(got, position)
    if (wanted + found).isascii() and (wanted + found).isprintable():
        return None
    return Lookalike(
        f"At character {position + 1} it has {_named(found)}, but it must have {_named(wanted)}.", _named(found)
    )


def common_length(one: str, other: str) -> int:
    for index, (mine, theirs) in enumerate(zip(one, other, strict=False)):
        if mine != theirs:
            return index
    return min(len(one), len(other))


def _look_alike(one: str, other: str) -> bool:
    one, other = _shape(one), _shape(other)
    return len(one) == len(other) and all(
        a == b or _are_of_other_scripts(a, b) for a, b in zip(one, other, strict=True)
    )


def _shape(text: str) -> str:
    signs = unicodedata.normalize("NFKC", text)
    return "".join(sign for sign in signs if sign.isprintable() and not sign.isspace())


def _are_of_other_scripts(one: str, other: str) -> bool:
    """Like a Latin a and a Cyrillic one, or a straight quote and a curly one."""
    scripts = {unicodedata.name(sign, "").partition(" ")[0] for sign in (one, other)}
    if one.isalpha() and other.isalpha():
        return len(scripts) == 2 and scripts <= {"LATIN", "CYRILLIC", "GREEK"}
    return not one.isalnum() and not other.isalnum() and not (one + other).isascii()


def _sign_at(text: str, position: int) -> str:
    """One character, with the accents that follow it."""
    return text[position : position + 1] + "".join(takewhile(unicodedata.combining, text[position + 1 : position + 4]))


def _named(sign: str) -> str:
    names = (f"U+{ord(each):04X} {unicodedata.name(each, _CONTROLS.get(each, ''))}".strip() for each in sign)
    return " and ".join(names) or "nothing"

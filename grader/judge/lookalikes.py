"""Explaining texts that look the same, but have different characters."""

import unicodedata
from itertools import takewhile
from typing import NamedTuple

_MAX_LENGTH = 10_000  # characters
_CONTROLS = {"\t": "TAB", "\n": "LINE FEED", "\r": "CARRIAGE RETURN"}


class Lookalike(NamedTuple):
    sentence: str
    culprit: str  # what the text has in the wrong place


def lookalike(expected: str, got: str) -> Lookalike | None:
    """Name the code points at the first difference of two texts that look alike; None if the difference is plain to
    see.
    """
    if expected == got or max(len(expected), len(got)) > _MAX_LENGTH or not _look_alike(expected, got):
        return None
    position = common_length(expected, got)
    wanted, found = _character_at(expected, position), _character_at(got, position)
    if (wanted + found).isascii() and (wanted + found).isprintable():
        return None
    return Lookalike(
        f"At character {position + 1} it has {_name_code_points(found)}, but it must have {_name_code_points(wanted)}.",
        _name_code_points(found),
    )


def common_length(one: str, other: str) -> int:
    """Return the length of the prefix that two texts share."""
    for index, (mine, theirs) in enumerate(zip(one, other, strict=False)):
        if mine != theirs:
            return index
    return min(len(one), len(other))


def _look_alike(one: str, other: str) -> bool:
    """Return whether two texts differ only in invisible or confusable characters."""
    one, other = _visible_characters(one), _visible_characters(other)
    return len(one) == len(other) and all(a == b or _are_confusable(a, b) for a, b in zip(one, other, strict=True))


def _visible_characters(text: str) -> str:
    """Return the text in NFKC, without white space and unprintable characters."""
    normalized = unicodedata.normalize("NFKC", text)
    return "".join(character for character in normalized if character.isprintable() and not character.isspace())


def _are_confusable(one: str, other: str) -> bool:
    """Return whether two characters may look alike: a Latin a and a Cyrillic one, or a straight and a curly quote."""
    scripts = {unicodedata.name(character, "").partition(" ")[0] for character in (one, other)}
    if one.isalpha() and other.isalpha():
        return len(scripts) == 2 and scripts <= {"LATIN", "CYRILLIC", "GREEK"}
    return not one.isalnum() and not other.isalnum() and not (one + other).isascii()


def _character_at(text: str, position: int) -> str:
    """Return the character at `position`, with the combining accents that follow it; empty past the end."""
    return text[position : position + 1] + "".join(takewhile(unicodedata.combining, text[position + 1 : position + 4]))


def _name_code_points(character: str) -> str:
    """Name each code point, like "U+00A0 NO-BREAK SPACE"; "nothing" for an empty text."""
    names = (f"U+{ord(each):04X} {unicodedata.name(each, _CONTROLS.get(each, ''))}".strip() for each in character)
    return " and ".join(names) or "nothing"

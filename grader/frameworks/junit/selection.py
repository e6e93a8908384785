"""`select`, in the words of pytest's `-k`: parts of names, joined by `and`, `or`, `not` and brackets."""

import re
from collections.abc import Callable

Matcher = Callable[[str], bool]
_WORD = re.compile(r"[()]|[^\s()]+")
_MAX_WORDS = 200


def matcher(expression: str) -> Matcher:
    """Raises `ValueError` with what is wrong."""
    words = _WORD.findall(expression)[::-1]
    if not words:
        return lambda name: True
    if len(words) > _MAX_WORDS:
        raise ValueError(f"`select` has over {_MAX_WORDS} words")
    matches = _alternatives(words)
    if words:
        raise ValueError(f"`select` cannot have `{words[-1]}` there. Join names with `and` or `or`")
    return matches


def _skip(words: list[str], word: str) -> bool:
    """`words` has the next one last."""
    is_next = words[-1:] == [word]
    if is_next:
        words.pop()
    return is_next


def _alternatives(words: list[str]) -> Matcher:
    parts = [_conditions(words)]
    while _skip(words, "or"):
        parts.append(_conditions(words))
    return lambda name: any(part(name) for part in parts)


def _conditions(words: list[str]) -> Matcher:
    parts = [_condition(words)]
    while _skip(words, "and"):
        parts.append(_condition(words))
    return lambda name: all(part(name) for part in parts)


def _condition(words: list[str]) -> Matcher:
    if _skip(words, "not"):
        opposite = _condition(words)
        return lambda name: not opposite(name)
    if _skip(words, "("):
        inner = _alternatives(words)
        if not _skip(words, ")"):
            raise ValueError("`select` is missing a `)`")
        return inner
    if not words or words[-1] in ("and", "or", ")"):
        raise ValueError("`select` is missing a name")
    part = words.pop().casefold()
    return lambda name: part in name.casefold()

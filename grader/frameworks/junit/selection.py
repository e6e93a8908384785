"""A parser for `select`, which is written like pytest's `-k`: parts of names with `and`, `or`, `not` and brackets."""

import re
from collections.abc import Callable

Matcher = Callable[[str], bool]
_WORD = re.compile(r"[()]|[^\s()]+")
_MAX_WORDS = 200


def matcher(expression: str) -> Matcher:
    """Parse an expression into a function that says whether a name matches. Raise `ValueError` if it is malformed."""
    words = _WORD.findall(expression)[::-1]
    if not words:
        return lambda name: True
    if len(words) > _MAX_WORDS:
        raise ValueError(f"`select` has over {_MAX_WORDS} words")
    matches = _parse_or(words)
    if words:
        raise ValueError(f"`select` cannot have `{words[-1]}` there. Join names with `and` or `or`")
    return matches


def _accept(words: list[str], word: str) -> bool:
    """Consume the next word if it is `word`, and return whether it was. `words` is a stack, with the next one last."""
    is_next = words[-1:] == [word]
    if is_next:
        words.pop()
    return is_next


def _parse_or(words: list[str]) -> Matcher:
    """Consume terms that are joined by `or`, and return their matcher."""
    parts = [_parse_and(words)]
    while _accept(words, "or"):
        parts.append(_parse_and(words))
    return lambda name: any(part(name) for part in parts)


def _parse_and(words: list[str]) -> Matcher:
    """Consume terms that are joined by `and`, and return their matcher."""
    parts = [_parse_term(words)]
    while _accept(words, "and"):
        parts.append(_parse_term(words))
    return lambda name: all(part(name) for part in parts)


def _parse_term(words: list[str]) -> Matcher:
    """Consume a negation, an expression in brackets, or a part of a name, and return its matcher."""
    if _accept(words, "not"):
        opposite = _parse_term(words)
        return lambda name: not opposite(name)
    if _accept(words, "("):
        inner = _parse_or(words)
        if not _accept(words, ")"):
            raise ValueError("`select` is missing a `)`")
        return inner
    if not words or words[-1] in ("and", "or", ")"):
        raise ValueError("`select` is missing a name")
    part = words.pop().casefold()
    return lambda name: part in name.casefold()

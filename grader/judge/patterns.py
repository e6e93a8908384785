"""Describing a regular expression as text that a beginner can read."""

import importlib
from typing import Any

from grader.model.values import show

_PARSER: Any = importlib.import_module("re._parser")  # The standard library has no public one.
_MAX_EXAMPLES, _MAX_REPEATS = 4, 80
# Characters for private use stand for anchors, and for optional white space, until an example is whole.
_LINE_START, _LINE_END, _START, _END, _BOUNDARY, _GAP = map(chr, range(0xE000, 0xE006))
_ANCHORS = {
    "AT_BEGINNING": _LINE_START,
    "AT_END": _LINE_END,
    "AT_BEGINNING_STRING": _START,
    "AT_END_STRING": _END,
    "AT_BOUNDARY": _BOUNDARY,
}
# The members of a set, as the parser gives them, with the words for one such character and for several.
_DIGIT, _LETTER = ("a digit", "digits"), ("a letter", "letters")
_ANYTHING = ("any character", "characters")
_SETS = {
    frozenset({"CATEGORY_DIGIT"}): _DIGIT,
    frozenset({"0-9"}): _DIGIT,
    frozenset({"a-z"}): ("a small letter", "small letters"),
    frozenset({"A-Z"}): ("a capital letter", "capital letters"),
    frozenset({"a-z", "A-Z"}): _LETTER,
    frozenset({"CATEGORY_WORD"}): ("a letter or digit", "letters or digits"),
    frozenset({"CATEGORY_NOT_SPACE"}): ("any character but a space", "characters without spaces"),
}


class _UnsupportedPattern(Exception):
    """The pattern has a part that plain text cannot show, like a lookahead."""


def describe_pattern(pattern: str) -> str:
    """Return words like `"Total: ‹digits›" on a line of its own`, or "" if there are none for this pattern."""
    try:
        examples = _sequence_examples(_PARSER.parse(pattern))
    except (_UnsupportedPattern, RecursionError):
        return ""
    described = list(dict.fromkeys(map(_describe_example, examples)))
    return " or ".join(described) if all(described) else ""


def _sequence_examples(parts: Any) -> list[str]:
    """Return a few example texts that match a sequence of parsed regex nodes."""
    examples = [""]
    for operation, value in parts:
        endings = _node_examples(str(operation), value)
        examples = [start + end for start in examples for end in endings][:_MAX_EXAMPLES]
    return examples


def _node_examples(operation: str, value: Any) -> list[str]:
    """Return example texts that match one parsed regex node. Raises `_UnsupportedPattern`."""
    if words := _character_words(operation, value):
        return [f"‹{words[0]}›"]
    match operation:
        case "LITERAL":
            return [chr(value)]
        case "AT" if str(value) in _ANCHORS:
            return [_ANCHORS[str(value)]]
        case "IN" if _set_members(value) == {"CATEGORY_SPACE"}:
            return [" "]
        case "IN" if all(str(kind) == "LITERAL" for kind, _ in value):
            return list({chr(code).casefold(): chr(code) for _, code in reversed(value)}.values())[::-1]
        case "IN" if len(value) == 1 and str(value[0][0]) == "RANGE":
            return ["‹{} to {}›".format(*map(chr, value[0][1]))]
        case "SUBPATTERN":
            return _sequence_examples(value[-1])
        case "BRANCH":
            return [example for branch in value[1] for example in _sequence_examples(branch)]
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            return _repeat_examples(*value)
    raise _UnsupportedPattern


def _repeat_examples(minimum: int, maximum: int, parts: Any) -> list[str]:
    """Return example texts for `parts` repeated from `minimum` to `maximum` times, like "‹2 or more digits›"."""
    words = _character_words(str(parts[0][0]), parts[0][1]) if len(parts) == 1 else None
    if not minimum:
        if words == _ANYTHING:
            return ["…"]
        is_set = len(parts) == 1 and str(parts[0][0]) == "IN"
        return [_GAP] if is_set and _set_members(parts[0][1]) == {"CATEGORY_SPACE"} else [""]
    if words and maximum > 1:
        if maximum == _PARSER.MAXREPEAT:
            number = f"{minimum} or more " if minimum > 1 else ""
        else:
            number = f"{minimum} " if minimum == maximum else f"{minimum} to {maximum} "
        return [f"‹{number}{words[1]}›"]
    if minimum > _MAX_REPEATS:
        raise _UnsupportedPattern
    return [example * minimum for example in _sequence_examples(parts)]


def _character_words(operation: str, value: Any) -> tuple[str, str] | None:
    """Return the singular and plural words for a well-known character class, like `\\d`; None for any other node."""
    if operation == "ANY":
        return _ANYTHING
    return _SETS.get(_set_members(value)) if operation == "IN" else None


def _set_members(members: Any) -> frozenset[str]:
    """Return the members of a parsed character class as strings, like "a-z" or "CATEGORY_DIGIT"."""
    return frozenset("-".join(map(chr, value)) if str(kind) == "RANGE" else str(value) for kind, value in members)


def _describe_example(example: str) -> str:
    """Quote an example text, and turn its anchors into words like "at the start of a line"; empty if it has no text."""
    inner = example.strip(f"{_LINE_START}{_LINE_END}{_START}{_END}{_BOUNDARY}{_GAP}…")
    text = inner.translate({ord(anchor): "" for anchor in _ANCHORS.values()} | {ord(_GAP): " "})
    if not text:
        return ""
    before, _, after = example.partition(inner)
    before, after = before.rpartition("…")[2], after.partition("…")[0]
    if _START in before and _END in after:
        place = " and nothing else"
    elif _START in before or _END in after:
        place = " at its very start" if _START in before else " at its very end"
    elif _LINE_START in before and _LINE_END in after:
        place = " on a line of its own"
    elif _LINE_START in before or _LINE_END in after:
        place = " at the start of a line" if _LINE_START in before else " at the end of a line"
    else:
        place = " apart from other letters and digits" if _BOUNDARY in before + after else ""
    return show(text, 200) + place

"""Where a value or a text first differs from the expected one, in a beginner's words."""

import math
from collections.abc import Collection
from itertools import zip_longest
from typing import Any, NamedTuple

from grader.model.assignment import Tolerance
from grader.model.text import count, unix_lines
from grader.model.values import ANY, Foreign, Kind, ValueType, misfit, ordered, show, type_name


class Difference(NamedTuple):
    reason: str
    cause: str


def wrong_type(value: object, declared: ValueType) -> Difference | None:
    if not (found := misfit(value, declared)):
        return None
    subject = f"result{found.path}" if found.path else "The result"
    what = type_name(found.found)
    if found.wanted.kind is Kind.TUPLE and isinstance(found.found, tuple):
        what = f"a tuple of {count(len(found.found), 'item')}"
    wanted = "plain data" if found.wanted.kind is Kind.ANY else f"of type {found.wanted}"
    value_shown = "" if found.found is None or isinstance(found.found, Foreign) else f" ({show(found.found, 60)})"
    return Difference(f"{subject} is {what}{value_shown}, but it must be {wanted}.", f"gives {what} for {found.wanted}")


def difference(expected: Any, got: Any, declared: ValueType, tolerance: Tolerance, path: str = "") -> Difference | None:
    if declared.kind is Kind.OPTIONAL:
        declared = declared.items[0]
    subject = f"result{path}" if path else "The result"
    if type(got) is int and type(expected) in (int, float) and declared.kind is Kind.FLOAT:
        got = float(got) if got.bit_length() < 1000 else math.inf
    if type(expected) is int and type(got) is float and declared.kind is Kind.FLOAT:
        expected = float(expected)
    if type_name(expected) != type_name(got) or isinstance(got, Foreign):
        cause = f"gives {type_name(got)} for {type_name(expected)}"
        return Difference(f"{subject} is {type_name(got)}, but it must be {type_name(expected)}.", cause)
    if isinstance(expected, dict):
        if found := _membership(expected, got, subject, "key", declared, tolerance):
            return found
        inner = declared.items[1] if declared.items else ANY
        parts = [(expected[key], got[key], inner, f"{path}[{show(key, 40)}]") for key in expected]
    elif isinstance(expected, set | frozenset):
        return _membership(expected, got, subject, "member", declared, tolerance)
    elif isinstance(expected, list | tuple):
        if len(expected) != len(got):
            cause = "too few items" if len(got) < len(expected) else "too many items"
            return Difference(f"{subject} has {count(len(got), 'item')}, but it must have {len(expected):,}.", cause)
        pairs = enumerate(zip(expected, got, strict=True))
        parts = [
            (one, other, declared.item(at) if declared.items else ANY, f"{path}[{at}]") for at, (one, other) in pairs
        ]
    elif _same_scalar(expected, got, tolerance):
        return None
    else:
        return _scalar_difference(expected, got, subject if path else "")
    for one, other, inner, inner_path in parts:
        if found := difference(one, other, inner, tolerance, inner_path):
            if isinstance(expected, list | tuple) and repr(expected[::-1]) == repr(got):
                return Difference(f"{subject} has the right items in reverse order.", "the order is reversed")
            return found
    return None


def _same_scalar(expected: Any, got: Any, tolerance: Tolerance) -> bool:
    if isinstance(expected, float):
        both_nan = math.isnan(expected) and math.isnan(got)
        return both_nan or tolerance.accepts(expected, got)
    return bool(expected == got)


def _scalar_difference(expected: object, got: object, subject: str) -> Difference:
    reason = f"{subject} is {show(got, 80)}, but it must be {show(expected, 80)}." if subject else ""
    if isinstance(expected, str) and isinstance(got, str) and (near := near_miss(expected, got)):
        return Difference(f"{reason} The difference is only {near}.".lstrip(), f"text differs {near}")
    return Difference(reason, f"gives {got} for {expected}" if isinstance(expected, bool) else "gives a wrong value")


def _membership(
    expected: Collection[Any], got: Collection[Any], subject: str, noun: str, declared: ValueType, tolerance: Tolerance
) -> Difference | None:
    inner = declared.items[0] if declared.items else ANY
    twins = {member: member for member in got}  # Python takes 1 for True, so equal members are compared again.
    missing = [one for one in ordered(expected) if one not in twins or difference(one, twins[one], inner, tolerance)]
    matched = set(expected) - set(missing)
    extra = [other for other in ordered(got) if other not in matched]
    if noun == "member" and 0 < len(missing) == len(extra) <= 500:  # Floats are equal within the tolerance.
        for one in list(missing):
            if near := [other for other in extra if not difference(one, other, inner, tolerance)]:
                missing.remove(one)
                extra.remove(near[0])
    lacks = f"lacks the {noun}{'s' * (len(missing) > 1)} {show(missing, 120)[1:].removesuffix(']')}"
    has = f"has the {noun}{'s' * (len(extra) > 1)} {show(extra, 120)[1:].removesuffix(']')}, which it must not have"
    if missing and extra:
        return Difference(f"{subject} {lacks}, and {has}.", f"has wrong {noun}s")
    if missing and isinstance(expected, dict) and all(expected[key] in (set(), [], {}) for key in missing):
        empty = type(expected[missing[0]]).__name__
        return Difference(f"{subject} {lacks}. A key stays even if its {empty} is empty.", f"drops empty {empty}s")
    if missing:
        return Difference(f"{subject} {lacks}.", f"lacks {noun}s")
    return Difference(f"{subject} {has}.", f"has extra {noun}s") if extra else None


def near_miss(expected: str, got: str) -> str:
    """How two texts differ, if it is in something that is easy to overlook."""
    if expected.lstrip() == got.lstrip():
        return "in the indentation"
    if expected.rstrip(".") == got.rstrip("."):
        return "a missing period at the end" if len(got) < len(expected) else "an extra period at the end"
    if expected.casefold() == got.casefold():
        return "in letter case"
    if "".join(expected.split()) == "".join(got.split()):
        return "in white space"
    letters = ["".join(filter(str.isalnum, text)).casefold() for text in (expected, got)]
    return "in punctuation, spacing or letter case" if letters[0] == letters[1] and letters[0].isalpha() else ""


def lines_of(text: str) -> list[str]:
    """Printed text, without the style of line ends, spaces at line ends, or blank lines at the very end."""
    lines = [line.rstrip(" \t") for line in unix_lines(text).split("\n")]
    while lines and not lines[-1]:
        lines.pop()
    return lines


def text_difference(expected: str, got: str, subject: str = "the output") -> Difference | None:
    wanted, printed = lines_of(expected), lines_of(got)
    if wanted and not printed:
        return Difference(f"There is nothing in {subject}.", f"{subject} is empty")
    for number, (one, other) in enumerate(zip_longest(wanted, printed), 1):
        if other is None:
            return Difference(f"Line {number} of {subject} is missing: {show(one, 200)}", f"{subject} ends early")
        if one is None:
            return Difference(f"Line {number} of {subject} is extra: {show(other, 200)}", f"{subject} has extra lines")
        if one != other:
            near = near_miss(one, other)
            same = next(
                (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other))
            )
            start = max(0, same - 40) if same > 150 else 0
            shown = ["…" * bool(start) + show(line[start:], 200) for line in (one, other)]
            rows = f"\n  expected  {shown[0]}\n  but got   {shown[1]}"
            how = f"differs {near}" if near.startswith("in ") else f"has {near}" if near else "differs"
            return Difference(f"Line {number} of {subject} {how}:{rows}", f"{subject} {how}")
    return None

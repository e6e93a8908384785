"""Finding where a text first differs from the expected one, and saying so in a beginner's words."""

import math
import re
import unicodedata
from collections.abc import Callable
from itertools import zip_longest
from typing import Any, NamedTuple

from grader.judge.patterns import describe_pattern
from grader.model.hints import hint_keys_of
from grader.model.matches import MatchKind, TextMatch, regex_flags
from grader.model.result import Feedback, Judgement, Verdict
from grader.model.text import clip, compose_accents, normalize_newlines
from grader.model.values import show

Search = Callable[[str, str, int], int | None]  # like `re.search`, but with a time limit; it gives the match's end
_MAX_SPLIT = 2**16  # characters of a long text that an excerpt splits into lines
_WORD = re.compile(r"\S+")
_GAP = re.compile(r"\A\s*|\s+")
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)


class Difference(NamedTuple):
    """How a value or a text is wrong."""

    reason: str
    mistake: str  # its kind, without the details
    is_near_miss: bool = False

    def to_judgement(self, is_vague: bool = False, **parts: Any) -> Judgement:
        """Return the verdict `wrong` for this reason. The arguments are further fields of its `Feedback`."""
        feedback = Feedback(self.reason, self.mistake, is_vague=is_vague and not self.is_near_miss, **parts)
        return Judgement(Verdict.WRONG, feedback, hint_keys_of(Verdict.WRONG, self.is_near_miss))


def describe_near_miss(expected: str, got: str) -> str:
    """Return a phrase like "in letter case" if two texts differ only in something easy to overlook; otherwise empty."""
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


def output_lines(text: str) -> list[str]:
    """Split printed text into lines, ignoring the style of line ends, trailing spaces and final blank lines."""
    lines = [line.rstrip(" \t") for line in normalize_newlines(text).split("\n")]
    while lines and not lines[-1]:
        lines.pop()
    return lines


def excerpt(text: str, max_lines: int = 12) -> str:
    """Return the first lines of a text, each cut short, and the number of lines if there are more."""
    lines = output_lines(text[:_MAX_SPLIT])
    total = len(lines) if len(text) <= _MAX_SPLIT else text.rstrip().count("\n") + 1
    shown = [clip(line, 160) for line in lines[:max_lines]]
    if total > max_lines:
        shown.append(f"… {total:,} lines in all")
    return "\n".join(shown)


def with_composed(match: TextMatch) -> TextMatch:
    """Return the match with its text in Unicode NFC."""
    return match._replace(text=compose_accents(match.text))


def check_match(match: TextMatch, got: str, subject: str, search: Search) -> Difference | None:
    """Describe how `got` fails to satisfy `match`; None if it satisfies it. `subject` names it, like "the output".

    Composed and decomposed accents count as the same.
    """
    match, got = with_composed(match), compose_accents(got)
    if match.kind is MatchKind.TEXT:
        return compare_texts(match.text, got, subject, match.ignore_case)
    if match.kind is MatchKind.TOKENS:
        return _token_difference(match, got, subject)
    text = normalize_newlines(got)
    if match.kind is MatchKind.REGEX:
        if search(match.text, text, regex_flags(match)) is not None:
            return None
        return Difference(_pattern_reason(match, subject), f"{subject} does not fit a pattern")
    if _fold_case(normalize_newlines(match.text), match.ignore_case) in _fold_case(text, match.ignore_case):
        return None
    reason = f"{subject[0].upper()}{subject[1:]} must contain {show(match.text, 200)}."
    differs_in_case = match.text.casefold() in text.casefold()
    if differs_in_case:
        reason += " Check the letter case."
    return Difference(reason, f"{subject} is missing a text", differs_in_case)


def _pattern_reason(match: TextMatch, subject: str) -> str:
    """Say what text a regular expression failed to find: the author's example, a description, or else the pattern."""
    wanted = show(match.example, 200) if match.example else describe_pattern(match.text)
    if not wanted:
        return f"Nothing in {subject} fits the regular expression `{match.text}`."
    return f"{subject[0].upper()}{subject[1:]} must contain text like {wanted}."


def compare_texts(expected: str, got: str, subject: str = "the output", ignore_case: bool = False) -> Difference | None:
    """Describe the first line that is missing, extra or different, as `output_lines` splits them; None if none is."""
    wanted, printed = output_lines(expected), output_lines(got)
    if wanted and not printed:
        return Difference(f"There is nothing in {subject}.", f"{subject} is empty")
    for number, (one, other) in enumerate(zip_longest(wanted, printed), 1):
        if other is None:
            return Difference(f"Line {number} of {subject} is missing: {show(one, 200)}", f"{subject} ends early")
        if one is None:
            return Difference(f"Line {number} of {subject} is extra: {show(other, 200)}", f"{subject} has extra lines")
        if _fold_case(one, ignore_case) != _fold_case(other, ignore_case):
            return _line_difference(one, other, number, subject)
    return None


def _line_difference(expected: str, got: str, number: int, subject: str) -> Difference:
    """Describe two unequal lines, showing both from a little before their first difference."""
    near = describe_near_miss(expected, got)
    if not near:
        how = "differs"
    elif near.startswith("in "):
        how = f"differs {near}"
    else:
        how = f"has {near}"
    same = _common_length(expected, got)
    start = same - 40 if same > 150 else 0
    dots = "…" if start else ""
    rows = f"\n  expected  {dots}{show(expected[start:], 200)}\n  but got   {dots}{show(got[start:], 200)}"
    found = Difference(f"Line {number} of {subject} {how}:{rows}", f"{subject} {how}", bool(near))
    return with_code_points(found, expected, got)


def _common_length(one: str, other: str) -> int:
    """Return the length of the prefix that two texts share."""
    shared = min(len(one), len(other))
    return next((index for index in range(shared) if one[index] != other[index]), shared)


def with_code_points(found: Difference, expected: str, got: str) -> Difference:
    """Name the first characters in which two texts differ, if only one of them is ASCII: they may look the same."""
    at = _common_length(expected, got)
    if at == min(len(expected), len(got)) or expected[at].isascii() == got[at].isascii():
        return found
    sentence = f"At character {at + 1} it has {_code_point(got[at])}, but it must have {_code_point(expected[at])}."
    return found._replace(reason=f"{found.reason}\n{sentence}".strip())


def _code_point(character: str) -> str:
    """Name a character, like "U+00A0 NO-BREAK SPACE"."""
    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()


def _token_difference(match: TextMatch, got: str, subject: str) -> Difference | None:
    """Compare word by word, with the match's tolerance for numbers, and describe the first difference."""
    if match.text == got:
        return None
    wanted = (word[0] for word in _WORD.finditer(match.text))  # A list of all words would take ten times the memory.
    for number, (expected, word) in enumerate(zip_longest(wanted, _WORD.finditer(got)), 1):
        if word is None:
            return Difference(f"Word {number} of {subject} is missing: {show(expected, 200)}", f"{subject} ends early")
        if expected is None or not _tokens_match(expected, word[0], match):
            line = got.count("\n", 0, word.start()) + 1
            place = f", on line {line}," if line > 1 else ""
            return _describe_wrong_token(expected, word[0], f"Word {number} of {subject}{place}", match, subject)
    return _space_difference(match.text, normalize_newlines(got), subject) if match.exact_spaces else None


def _space_difference(expected: str, got: str, subject: str) -> Difference | None:
    """Describe the first difference in white space between two texts that have the same number of words."""
    line = 1
    expected_gaps = (gap[0] for gap in _GAP.finditer(expected))
    got_gaps = (gap[0] for gap in _GAP.finditer(got))
    for one, other in zip_longest(expected_gaps, got_gaps, fillvalue=""):
        if one != other:
            reason = (
                f"On line {line} of {subject}, the white space is {show(other, 40)}, but it must be {show(one, 40)}."
            )
            return Difference(reason, f"{subject} differs in white space", is_near_miss=True)
        line += one.count("\n")
    return None


def _describe_wrong_token(expected: str | None, got: str, word: str, match: TextMatch, subject: str) -> Difference:
    """Describe a word that is wrong, or extra if `expected` is None. `word` says which one it is."""
    if expected is None:
        return Difference(f"{word} is extra: {show(got, 200)}", f"{subject} has extra words")
    reason = f"{word} is {show(got, 200)}, but it must be {show(expected, 200)}"
    if match.tolerance and _NUMBER.fullmatch(expected):
        absolute, relative = match.tolerance.absolute, match.tolerance.relative
        reason += f", to within {absolute:g}" if absolute or not relative else f", to within {100 * relative:g}%"
    return with_code_points(
        Difference(f"{reason}.", f"{subject} differs", bool(describe_near_miss(expected, got))), expected, got
    )


def _tokens_match(expected: str, got: str, match: TextMatch) -> bool:
    """Return whether two words are equal, or are numbers within the match's tolerance."""
    if expected == got or (match.ignore_case and expected.casefold() == got.casefold()):
        return True
    if match.tolerance is None or not (_NUMBER.fullmatch(expected) and _NUMBER.fullmatch(got)):
        return False
    wanted = float(expected)
    if math.isinf(wanted):  # Every number that is too large for a float would be equal to it.
        return False
    return match.tolerance.accepts(wanted, float(got))


def _fold_case(text: str, ignore_case: bool) -> str:
    return text.casefold() if ignore_case else text

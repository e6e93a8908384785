"""The markup in a message: code between backticks, and references to lines of source."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from grader.model.errors import Location
from grader.model.result import CaseResult, Feedback, Result

# What a message quotes is data, whose backticks are its own: an indented line, a line of source, or a string.
_CODE = re.compile(
    r"""
    ^(?:[ \t]|\d+\ *\|).* | :\ {4}.* | "(?:\\.|[^"\\\n])*" | (?<!\w)'(?:\\.|[^'\\\n])*'
    | (?<![`\w])`(?P<code>[^`\n]+)`(?![`\w])
    """,
    re.MULTILINE | re.VERBOSE,
)
_MAX_LINKS = 10


def split_code(text: str) -> Iterator[tuple[str, bool]]:
    """Split a message into pieces, each with whether it is code. The backticks around code are dropped."""
    start = 0
    for found in _CODE.finditer(text):
        if found["code"]:
            yield text[start : found.start()], False
            yield found["code"], True
            start = found.end()
    yield text[start:], False


def with_quotes(result: Result) -> Result:
    """Return the result with ‘quotes’ for backticks, which a beginner would take for a part of the code."""
    return replace(
        result, cases=tuple(map(_case_with_quotes, result.cases)), notes=tuple(map(backticks_to_quotes, result.notes))
    )


def backticks_to_quotes(text: str) -> str:
    """Replace the backticks around code with ‘quotes’, except inside quoted data."""
    return "".join(f"‘{piece}’" if is_code else piece for piece, is_code in split_code(text))


def _case_with_quotes(case: CaseResult) -> CaseResult:
    """Apply `backticks_to_quotes` to a case's reason, advice and hint."""
    feedback = case.feedback
    feedback = feedback._replace(
        reason=backticks_to_quotes(feedback.reason), advice=backticks_to_quotes(feedback.advice)
    )
    return replace(case, feedback=feedback, hint=backticks_to_quotes(case.hint))


def referenced_lines(feedback: Feedback, sources: Mapping[str, str]) -> list[Location]:
    """Return the source lines that feedback points to: its `lines`, or else those like `main.c:3` in its reason."""
    if feedback.lines:
        return list(feedback.lines)
    found = []
    for name, text in sources.items():
        file = re.escape(PurePosixPath(name).name)
        for place in re.finditer(rf'(?<![\w.-]){file}(?: line |:|", line )(\d{{1,7}})', feedback.reason):
            if 0 < int(place[1]) <= text.count("\n") + 1:
                found.append(Location(name, int(place[1])))
    return list(dict.fromkeys(found))[:_MAX_LINKS]

"""The result as one self-contained page."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from grader.model.errors import Location
from grader.model.grouping import group_pairs
from grader.model.result import Feedback, LineComment, Result, sum_max_scores, sum_scores
from grader.model.text import escape_controls, format_duration, format_points, format_signed_points, pluralize
from grader.reports import causes, groups, markup

TEMPLATES = Path(__file__).with_name("templates")
MAX_FAILURES = 50
MAX_LINES = 3000
Pieces = list[tuple[str, bool]]


class StaffHeader(NamedTuple):
    """The student's name and status, for the staff's copy of a page in a class's folder."""

    name: str
    status: str


class _Line(NamedTuple):
    number: int
    text: str
    is_marked: bool
    comments: list[str]


class _Listing(NamedTuple):
    lines: list[_Line]
    left_out: int
    is_open: bool


@cache
def templates() -> Environment:
    """Return the Jinja environment of the reports. It escapes HTML and control characters in every value."""
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=lambda value: escape_controls(value) if type(value) is str else value,
    )
    environment.filters.update(
        points=format_points, signed=format_signed_points, duration=format_duration, counted=pluralize, diff=_diff
    )
    environment.filters.update(split_code=markup.split_code, referenced_lines=markup.referenced_lines)
    return environment


def render(result: Result, staff: StaffHeader | None = None, is_fragment: bool = False) -> str:
    """Return the result as a page. With `staff` it shows every failure, and links to the class's overview.

    A fragment has no heading, and goes into another page.
    """
    failures = causes.deduplicate_hints(
        causes.group_failures(result) if staff else _failures_without_overridden(result)
    )
    shown = failures if staff else failures[:MAX_FAILURES]
    # Once the total is fixed, the student waits for nothing.
    held = causes.group_held(result.cases) if result.for_staff or result.fixed_total is None else []
    marked: set[Location] = set()
    for failure in (*failures, *held):
        marked.update(markup.referenced_lines(failure.cases[0].feedback, result.sources))
    comments = result.line_comments
    page = templates().get_template("result.html")
    return page.render(
        result=result,
        staff=staff,
        is_fragment=is_fragment,
        failures=shown,
        held=held,
        revealed=causes.group_revealed(result.cases),
        more=len(failures) - len(shown),
        overridden={case.group for case in result.cases if case.is_override},
        groups=list(groups.group_rows(result)),
        sources={name: _listing(name, text, marked, comments) for name, text in result.sources.items()},
        moved=[each for each in comments if not matches_source(each, result.sources.get(each.file))],
    )


def _listing(name: str, source: str, marked: set[Location], comments: Sequence[LineComment]) -> _Listing:
    """Return a source file's lines with their marks and comments. Past `MAX_LINES`, only those that have any."""
    in_place = [each for each in comments if each.file == name and matches_source(each, source)]
    by_line = group_pairs((each.line, each.text) for each in in_place)
    lines = [
        _Line(number, line, (name, number) in marked, by_line.get(number, []))
        for number, line in enumerate(source.expandtabs(4).split("\n"), 1)
    ]
    shown = [line for line in lines if line.number <= MAX_LINES or line.is_marked or line.comments]
    return _Listing(shown, len(lines) - len(shown), is_open=any(line.is_marked or line.comments for line in shown))


def matches_source(comment: LineComment, source: str | None) -> bool:
    """Whether the commented line still has the code that it had. A resubmission may have changed it."""
    return source is not None and source.split("\n")[comment.line - 1 : comment.line] == [comment.code]


def _failures_without_overridden(result: Result) -> Iterator[causes.FailureGroup]:
    """Yield the result's failures, without those of groups that staff have overridden with full marks."""
    by_group = causes.by_group([case for case in result.cases if not case.is_marked and not case.is_pending])
    overridden = {case.group for case in result.cases if case.is_override}
    forgiven = {name for name in overridden if sum_scores(by_group[name]) >= sum_max_scores(by_group[name])}
    for failure in causes.group_failures(result):
        if cases := [case for case in failure.cases if case.group not in forgiven]:
            yield causes.FailureGroup(cases)


def _diff(feedback: Feedback) -> tuple[Pieces, Pieces]:
    """Compare the expected and the actual text word by word. Return each as pieces, with whether they differ."""
    expected = re.findall(r"\w+|\W", feedback.expected)
    actual = re.findall(r"\w+|\W", feedback.got or feedback.printed)
    expected_pieces, actual_pieces = [], []
    matcher = SequenceMatcher(None, expected, actual, autojunk=False)
    for tag, start, end, actual_start, actual_end in matcher.get_opcodes():
        differs = tag != "equal" and bool(expected)
        if text := "".join(expected[start:end]):
            expected_pieces.append((text, differs))
        if text := "".join(actual[actual_start:actual_end]):
            actual_pieces.append((text, differs))
    return expected_pieces, actual_pieces

"""The result as one self-contained page."""

import base64
import hashlib
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from grader.model.result import Feedback, LineComment, Result, sum_max_scores, sum_scores
from grader.model.text import escape_controls, format_duration, format_points, format_signed_points, pluralize
from grader.reports import causes, groups, markup

TEMPLATES = Path(__file__).with_name("templates")
MAX_FAILURES = 50
MAX_LINES = 3000
Pieces = list[tuple[str, bool]]


class Script(NamedTuple):
    """Our own, and the only one that its page's policy allows."""

    text: Markup
    hash: Markup


class StaffHeader(NamedTuple):
    """What a student's page shows besides, when it is one of a class's pages for staff."""

    name: str
    status: str


class _Line(NamedTuple):
    number: int
    text: str
    is_marked: bool
    comments: list[str]


class _Source(NamedTuple):
    lines: list[_Line]
    left_out: int
    is_open: bool


@cache
def templates() -> Environment:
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
    environment.filters.update(pieces=markup.pieces, named_lines=markup.named_lines)
    return environment


def own_script(path: Path) -> Script:
    text = path.read_text(encoding="utf-8")
    return Script(Markup(text), Markup(f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"))


def render(result: Result, staff: StaffHeader | None = None) -> str:
    failures = causes.deduplicate_hints(causes.group_failures(result) if staff else _not_forgiven(result))
    shown = failures if staff else failures[:MAX_FAILURES]
    held = causes.group_held(result.cases)
    marked = {
        where
        for failure in (*failures, *held)
        for where in markup.named_lines(failure.cases[0].feedback, result.sources)
    }
    in_place: dict[tuple[str, int], list[str]] = {}
    moved = []
    for comment in result.line_comments:
        if matches_source(comment, result.sources.get(comment.file)):
            in_place.setdefault((comment.file, comment.line), []).append(comment.text)
        else:
            moved.append(comment)
    sources = {}
    for name, text in result.sources.items():
        lines = [
            _Line(number, line, (name, number) in marked, in_place.get((name, number), []))
            for number, line in enumerate(text.expandtabs(4).split("\n"), 1)
        ]
        kept = [line for line in lines if line.number <= MAX_LINES or line.is_marked or line.comments]
        sources[name] = _Source(kept, len(lines) - len(kept), any(line.is_marked or line.comments for line in kept))
    page = templates().get_template("result.html")
    return page.render(
        result=result,
        staff=staff,
        failures=shown,
        held=held,
        more=len(failures) - len(shown),
        overridden={case.group for case in result.cases if case.is_override},
        groups=groups.rows(result),
        sources=sources,
        moved=moved,
    )


def matches_source(comment: LineComment, source: str | None) -> bool:
    """A later submission may have another line there."""
    return source is not None and source.split("\n")[comment.line - 1 : comment.line] == [comment.code]


def _not_forgiven(result: Result) -> Iterator[causes.FailureGroup]:
    """Without the failures of a group that staff have given full marks."""
    by_group = causes.by_group([case for case in result.cases if not case.is_marked and not case.is_pending])
    overridden = {case.group for case in result.cases if case.is_override}
    forgiven = {name for name in overridden if sum_scores(by_group[name]) >= sum_max_scores(by_group[name])}
    for failure in causes.group_failures(result):
        if cases := [case for case in failure.cases if case.group not in forgiven]:
            yield causes.FailureGroup(cases)


def _diff(feedback: Feedback) -> tuple[Pieces, Pieces]:
    """What was expected and what came, each as pieces that say whether the other lacks them."""
    wanted, got = (re.findall(r"\w+|\W", text) for text in (feedback.expected, feedback.got or feedback.printed))
    steps = SequenceMatcher(None, wanted, got, autojunk=False).get_opcodes()
    return (
        [("".join(wanted[start:end]), tag != "equal") for tag, start, end, _, _ in steps if end > start],
        [("".join(got[start:end]), tag != "equal" and bool(wanted)) for tag, _, _, start, end in steps if end > start],
    )

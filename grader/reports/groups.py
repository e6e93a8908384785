"""A result's points, group by group, as a page shows them."""

from collections.abc import Iterator
from typing import NamedTuple

from grader.model.result import CaseResult, Part, Result, RubricLine, Verdict, sum_max_scores, sum_scores
from grader.model.text import format_points
from grader.reports.causes import by_group, format_score


class GroupRow(NamedTuple):
    name: str
    status: str  # a CSS class: good, part, bad, wait or none
    remark: str
    points: str
    rubric: tuple[RubricLine, ...] = ()
    comments: tuple[str, ...] = ()


def group_rows(result: Result) -> Iterator[GroupRow]:
    """Yield the rows of the table of points: for each group, one for its automatic cases and one for its manual."""
    for name, cases in by_group(result.cases).items():
        automatic = [case for case in cases if not case.is_pending and not case.is_marked]
        pending = [case for case in cases if case.is_pending]
        marked = [case for case in cases if case.is_marked]
        name += " (bonus)" if cases[0].part is Part.BONUS else ""
        if automatic:
            yield _automatic_row(name, automatic)
        if marked:
            yield _marked_row(name, "marked by hand", marked)
        if pending and result.total is None:
            yield GroupRow(name, "wait", "marked by hand", f"? / {format_points(sum_max_scores(pending))}")
        elif pending:
            yield GroupRow(name, "none", "none given", format_score(pending))


def format_tally(cases: list[CaseResult]) -> str:
    """Return words like "2 of 5 passed, 1 held". For a single case, return "held" or nothing."""
    passed = sum(case.verdict is Verdict.PASSED for case in cases)
    held = sum(case.is_held for case in cases)
    if len(cases) == 1:
        return "held" if held else ""
    return f"{passed} of {len(cases)} passed" + (f", {held} held" if held else "")


def _automatic_row(name: str, cases: list[CaseResult]) -> GroupRow:
    """Return the row for a group's automatic cases, with how many passed unless staff have overridden the score."""
    if any(case.is_override for case in cases):
        return _marked_row(name, "", cases)
    if any(case.is_held for case in cases):
        status = "wait"
    elif all(case.verdict is Verdict.PASSED for case in cases):
        status = "good"
    else:
        status = "part" if sum_scores(cases) > 0 else "bad"
    return GroupRow(name, status, format_tally(cases), format_score(cases))


def _marked_row(name: str, remark: str, cases: list[CaseResult]) -> GroupRow:
    """Return the row for points that staff gave, with their rubric lines and comments."""
    status = "part" if sum_scores(cases) > 0 else "bad"
    if sum_scores(cases) >= sum_max_scores(cases):
        status = "good"
    rubric = tuple(line for case in cases for line in case.rubric)
    comments = tuple(case.comment for case in cases if case.comment)
    return GroupRow(name, status, remark, format_score(cases), rubric, comments)

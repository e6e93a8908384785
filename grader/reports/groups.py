"""A result's points, group by group, as a page shows them."""

from collections.abc import Iterator
from typing import NamedTuple

from grader.model.result import CaseResult, Part, Result, RubricLine, Verdict, sum_max_scores, sum_scores
from grader.model.text import format_points
from grader.reports.causes import by_group, format_score


class GroupRow(NamedTuple):
    name: str
    standing: str  # good, part, bad or wait
    remark: str
    points: str
    rubric: tuple[RubricLine, ...] = ()
    comments: tuple[str, ...] = ()


def rows(result: Result) -> Iterator[GroupRow]:
    """A group that is automatic in one YAML file and manual in the other has a row for each."""
    for name, cases in by_group(list(result.cases)).items():
        automatic = [case for case in cases if case.verdict is not Verdict.PENDING and not case.is_marked]
        pending = [case for case in cases if case.verdict is Verdict.PENDING]
        marked = [case for case in cases if case.is_marked]
        name += " (bonus)" if cases[0].part is Part.BONUS else ""
        if automatic:
            yield _automatic(name, automatic)
        if marked:
            yield _by_staff(name, "marked by hand", marked)
        if pending and result.total is None:
            yield GroupRow(name, "wait", "marked by hand", f"? / {format_points(sum_max_scores(pending))}")
        elif pending:
            yield GroupRow(name, "none", "none given", format_score(pending))


def _automatic(name: str, cases: list[CaseResult]) -> GroupRow:
    if any(case.is_override for case in cases):
        return _by_staff(name, "", cases)
    passed = sum(case.verdict is Verdict.PASSED for case in cases)
    if any(case.is_held for case in cases):
        return GroupRow(name, "wait", held_tally(cases), format_score(cases))
    tally = f"{passed} of {len(cases)} passed" if len(cases) > 1 else ""
    return GroupRow(
        name, "good" if passed == len(cases) else "part" if sum_scores(cases) > 0 else "bad", tally, format_score(cases)
    )


def held_tally(cases: list[CaseResult]) -> str:
    """Return words like "2 of 5 passed, 1 held"."""
    passed = sum(case.verdict is Verdict.PASSED for case in cases)
    held = sum(case.is_held for case in cases)
    return f"{passed} of {len(cases)} passed, {held} held" if len(cases) > 1 else "held"


def _by_staff(name: str, remark: str, cases: list[CaseResult]) -> GroupRow:
    score = sum_scores(cases)
    standing = "good" if score >= sum_max_scores(cases) else "part" if score > 0 else "bad"
    rubric = tuple(line for case in cases for line in case.rubric)
    comments = tuple(case.comment for case in cases if case.comment)
    return GroupRow(name, standing, remark, format_score(cases), rubric, comments)

"""A class on one page, for staff."""

import base64
import hashlib
from collections import Counter, defaultdict
from fractions import Fraction
from pathlib import Path
from statistics import median
from typing import NamedTuple

from markupsafe import Markup

from grader.model.result import CaseResult, Result, Verdict
from grader.reports import causes
from grader.reports.html import templates

BINS = 10
_MOST_CAUSES, _MOST_CASES = 40, 2000


class Line(NamedTuple):
    student: str
    name: str
    status: str
    result: Result | None
    folder: str
    pictures: list[tuple[str, str]]  # a name, and a file in the folder


class Cause(NamedTuple):
    text: str
    example: CaseResult
    students: dict[str, Line]


class Times(NamedTuple):
    """CPU seconds, the most first."""

    total: float
    by_student: list[tuple[Line, float]]
    by_group: list[tuple[str, float]]


def _times(lines: list[Line]) -> Times:
    by_group: defaultdict[str, float] = defaultdict(float)
    by_student = []
    for line in lines:
        if line.result:
            for case in line.result.cases:
                by_group[case.group] += case.cpu_seconds or 0
            by_student.append((line, sum(case.cpu_seconds or 0 for case in line.result.cases)))
    groups = sorted((pair for pair in by_group.items() if pair[1]), key=lambda pair: -pair[1])
    return Times(sum(by_group.values()), sorted(by_student, key=lambda pair: -pair[1]), groups)


def render(title: str, lines: list[Line], warnings: list[str], waiting: int = 0) -> str:
    """`waiting` is the number of students who are still to be graded."""
    scored = [(line, line.result) for line in lines if line.result and not line.result.withheld]
    scores = [result.score or Fraction(0) for _, result in scored]
    most = max((result.max_score for _, result in scored), default=Fraction(0))
    bins = Counter(min(BINS - 1, int(BINS * score / (most or 1))) for score in scores)
    found: dict[str, Cause] = {}
    failed: Counter[tuple[str, str, bool, int]] = Counter()
    for line, result in scored:
        repeats: Counter[tuple[str, str, bool]] = Counter()
        for case in result.cases:
            if case.part == "automatic" and not case.comment:
                repeats[key := (case.group, case.name, case.hidden)] += 1
                failed[*key, repeats[key]] += case.failed
        for failure in causes.failures(result):
            case = failure.cases[0]
            if case.failed and case.verdict is not Verdict.SKIPPED:
                text = case.feedback.cause + (
                    f" ({failure.hint})" if causes.explained_by_hint(case) and failure.hint else ""
                )
                found.setdefault(text, Cause(text, case, {})).students[line.student] = line
    script = (Path(__file__).with_name("templates") / "overview.js").read_text(encoding="utf-8")
    return (
        templates()
        .get_template("overview.html")
        .render(
            title=title,
            lines=lines,
            warnings=warnings,
            waiting=waiting,
            times=_times(lines),
            scored=len(scored),
            median=median(scores) if scores else None,
            most=most,
            bars=[(most * index / BINS, most * (index + 1) / BINS, bins[index]) for index in range(BINS)],
            causes=sorted(found.values(), key=lambda cause: -len(cause.students))[:_MOST_CAUSES],
            cases=failed.most_common(_MOST_CASES),
            script=Markup(script),  # Our own, and the only one that the page's policy allows.
            script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
        )
    )

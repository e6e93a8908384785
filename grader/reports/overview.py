"""A class on one page, for staff."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from statistics import median
from typing import NamedTuple

from grader.model.result import Part, Result
from grader.reports import causes
from grader.reports.html import own_script, templates
from grader.reports.mistakes import KnownMistake, mistakes

BINS = 10
_MAX_MISTAKES, _MAX_CASES = 100, 2000


class StudentSummary(NamedTuple):
    student: str
    name: str
    status: str
    result: Result | None
    folder: str = ""  # empty while the student has no pages
    pictures: Sequence[tuple[str, str]] = ()  # a name, and a file in the folder
    ids: tuple[str, ...] = ()


class ClassOverview(NamedTuple):
    title: str
    lines: list[StudentSummary]
    warnings: list[str]
    known_mistakes: Sequence[KnownMistake] = ()
    identical: Sequence[Sequence[str]] = ()  # groups of students
    waiting: int = 0  # students who are still to be graded


class Times(NamedTuple):
    """CPU seconds, the most first."""

    total: float
    by_student: list[tuple[StudentSummary, float]]
    by_group: list[tuple[str, float]]


def render(course: ClassOverview) -> str:
    scored = {line.student: line.result for line in course.lines if line.result and not line.result.withheld}
    scores = [result.score or Fraction(0) for result in scored.values()]
    most = max((result.max_score for result in scored.values()), default=Fraction(0))
    bins = Counter(min(BINS - 1, int(BINS * score / (most or 1))) for score in scores)
    found = mistakes(scored, course.known_mistakes)
    rates = _failure_counts(list(scored.values()))
    page = templates().get_template("overview.html")
    return page.render(
        **course._asdict(),
        by_key={line.student: line for line in course.lines},
        scored=len(scored),
        median=median(scores) if scores else None,
        most=most,
        bars=[(most * index / BINS, most * (index + 1) / BINS, bins[index]) for index in range(BINS)],
        held=[(line, causes.group_held(line.result.held)) for line in course.lines if line.result and line.result.held],
        mistakes=found[:_MAX_MISTAKES],
        more_mistakes=len(found[_MAX_MISTAKES:]),
        cases=rates.most_common(_MAX_CASES),
        more_cases=max(0, len(rates) - _MAX_CASES),
        times=_times(course.lines),
        script=own_script(Path(__file__).with_name("templates") / "overview.js"),
    )


def _failure_counts(results: list[Result]) -> Counter[tuple[str, str, bool, int]]:
    failed: Counter[tuple[str, str, bool, int]] = Counter()
    for result in results:
        repeats: Counter[tuple[str, str, bool]] = Counter()
        for case in result.cases:
            if case.part is Part.AUTOMATIC and not case.is_override:
                repeats[key := (case.group, case.name, case.hidden)] += 1
                failed[*key, repeats[key]] += case.failed
    return failed


def _times(lines: list[StudentSummary]) -> Times:
    by_group: defaultdict[str, float] = defaultdict(float)
    by_student = []
    for line in lines:
        if line.result:
            for case in line.result.cases:
                by_group[case.group] += case.cpu_seconds or 0
            by_student.append((line, sum(case.cpu_seconds or 0 for case in line.result.cases)))
    groups = sorted((pair for pair in by_group.items() if pair[1]), key=lambda pair: -pair[1])
    return Times(sum(by_group.values()), sorted(by_student, key=lambda pair: -pair[1]), groups)

"""A class on one page, for staff."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from statistics import median
from typing import NamedTuple

from grader.model.result import Part, Result
from grader.reports import causes
from grader.reports.mistakes import KnownMistake, find_mistakes
from grader.reports.staff_pages import histogram, render_page

_MAX_MISTAKES = 100
_MAX_CASES = 2000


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


class _CpuTimes(NamedTuple):
    """CPU seconds, the slowest first."""

    total: float
    by_student: list[tuple[StudentSummary, float]]
    by_group: list[tuple[str, float]]


def render(overview: ClassOverview) -> str:
    """Return the class's page: a histogram of scores, common mistakes, each student, failure rates and times."""
    scored = {line.student: line.result for line in overview.lines if line.result and not line.result.withheld}
    scores = [result.score or Fraction(0) for result in scored.values()]
    max_score = max((result.max_score for result in scored.values()), default=Fraction(0))
    found = find_mistakes(scored, overview.known_mistakes)
    failure_counts = _failure_counts(list(scored.values()))
    return render_page(
        "overview.html",
        **overview._asdict(),
        by_key={line.student: line for line in overview.lines},
        scored=len(scored),
        median=median(scores) if scores else None,
        max_score=max_score,
        bars=histogram(scores, max_score),
        held=[
            (line, causes.group_held(line.result.held)) for line in overview.lines if line.result and line.result.held
        ],
        mistakes=found[:_MAX_MISTAKES],
        more_mistakes=len(found[_MAX_MISTAKES:]),
        cases=failure_counts.most_common(_MAX_CASES),
        more_cases=max(0, len(failure_counts) - _MAX_CASES),
        times=_cpu_times(overview.lines),
    )


def _failure_counts(results: list[Result]) -> Counter[tuple[str, str, bool, int]]:
    """Count the students who fail each automatic case, by its group, name, `hidden` and number among namesakes."""
    failed: Counter[tuple[str, str, bool, int]] = Counter()
    for result in results:
        repeats: Counter[tuple[str, str, bool]] = Counter()
        for case in result.cases:
            if case.part is Part.AUTOMATIC and not case.is_override:
                key = case.group, case.name, case.hidden
                repeats[key] += 1
                failed[*key, repeats[key]] += case.failed
    return failed


def _cpu_times(lines: list[StudentSummary]) -> _CpuTimes:
    """Sum the CPU time of the students' cases, by student and by group."""
    by_group: defaultdict[str, float] = defaultdict(float)
    by_student = []
    for line in lines:
        if line.result:
            for case in line.result.cases:
                by_group[case.group] += case.cpu_seconds or 0
            by_student.append((line, sum(case.cpu_seconds or 0 for case in line.result.cases)))
    groups = sorted((pair for pair in by_group.items() if pair[1]), key=lambda pair: -pair[1])
    return _CpuTimes(sum(by_group.values()), sorted(by_student, key=lambda pair: -pair[1]), groups)

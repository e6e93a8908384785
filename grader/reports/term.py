"""A term on one page, for staff."""

from collections import Counter
from fractions import Fraction
from statistics import mean, median
from typing import NamedTuple

from grader.model.grade_state import GradeState
from grader.model.term import Term, TermAssignment
from grader.reports.staff_pages import Bar, histogram, render_page


class _Distribution(NamedTuple):
    size: int
    mean: Fraction
    median: Fraction
    bars: list[Bar]


class _AssignmentSummary(NamedTuple):
    assignment: TermAssignment
    distribution: _Distribution | None  # None while no grade is final
    states: list[tuple[GradeState, int]]  # the most common first


def render(term: Term) -> str:
    """Return the term's page: the distributions of totals and of each assignment, and each student's row."""
    return render_page(
        "term.html",
        term=term,
        totals=_distribution([row.total for row in term.rows], Fraction(100)),
        summaries=[_summarize(assignment, term) for assignment in term.assignments],
        has_sections=any(row.section for row in term.rows),
    )


def _summarize(assignment: TermAssignment, term: Term) -> _AssignmentSummary:
    cells = [row.cells[assignment.id] for row in term.rows if assignment.id in row.cells]
    distribution = _distribution([cell.points for cell in cells], assignment.points or Fraction(0))
    return _AssignmentSummary(assignment, distribution, Counter(cell.state for cell in cells).most_common())


def _distribution(scores: list[Fraction | None], max_score: Fraction) -> _Distribution | None:
    """Summarize the scores that are final, or return None if none is."""
    final = [score for score in scores if score is not None]
    if not final:
        return None
    return _Distribution(len(final), mean(final), median(final), histogram(final, max_score))

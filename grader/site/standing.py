"""A student's standing in the course. It has only released grades, so it gives nothing away."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from grader.gradebook.totals import compute_totals
from grader.model.grade_state import GradeState
from grader.model.term import TermCell
from grader.site.schedule import Schedule
from grader.site.state import Site


@dataclass(frozen=True)
class Standing:
    categories: dict[str, Fraction]  # in percent
    total: Fraction | None  # in percent; None while nothing that counts is released
    free_days: int  # for the term
    free_days_left: int | None  # None if that is not known


def find_standing(site: Site, student: str, schedules: Sequence[Schedule]) -> Standing:
    """Return the student's percentages so far. No grade is dropped from a category until all of it is released."""
    released = {each.assignment: each.feedback for each in schedules if each.feedback}
    excused = {each.assignment for each in schedules if each.is_excused}
    cells = {name: TermCell(None, GradeState.EXCUSED) for name in excused}
    for name, feedback in released.items():
        state = GradeState.EXCUSED if feedback.total is None else GradeState.GRADED
        cells.setdefault(name, TermCell(feedback.total, state))
    categories = []
    for category in site.course.categories:
        known = tuple(name for name in category.assignments if name in cells)
        drop_lowest = category.drop_lowest if known == category.assignments else 0
        categories.append(category._replace(assignments=known, drop_lowest=drop_lowest))
    totals = compute_totals(cells, {name: each.points for name, each in released.items()}, categories)

    bank = site.bank()
    spent = bank.spent(student)
    percentages = {name: percent for name, percent in totals.categories.items() if percent is not None}
    return Standing(percentages, totals.total, bank.size, None if spent is None else bank.size - spent)

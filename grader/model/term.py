"""A term's grades: each student's points in each assignment, and the totals that follow from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from grader.model.course import Category
from grader.model.grade_state import GradeState


class TermAssignment(NamedTuple):
    id: str
    title: str
    points: Fraction | None  # None until it has been graded


class TermCell(NamedTuple):
    """One student's grade in one assignment."""

    points: Fraction | None  # None if it is excused, or not final
    state: GradeState
    free_days: int | None = 0  # that it took from the student's bank; None if that is not known

    @property
    def is_excused(self) -> bool:
        return self.state == GradeState.EXCUSED


@dataclass(frozen=True)
class TermRow:
    """One student's term. A number that is not final is None."""

    key: str
    name: str
    section: str
    cells: Mapping[str, TermCell]  # by the assignment's id
    categories: Mapping[str, Fraction | None]  # in percent, by name; None too if all its assignments are excused
    left_out: frozenset[str]  # the assignments that `drop_lowest` leaves out
    free_days_used: int | None
    total: Fraction | None  # in percent


@dataclass(frozen=True)
class Term:
    title: str
    assignments: Sequence[TermAssignment]  # by due date
    categories: Sequence[Category]
    free_days: int  # each student's bank
    rows: Sequence[TermRow]
    warnings: Sequence[str]

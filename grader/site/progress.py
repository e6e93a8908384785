"""How far the marking of an assignment has got, by student and by marker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from grader.course.records import FEW_RESULTS
from grader.gradebook.book import Mark
from grader.gradebook.row_builder import RowBuilder
from grader.gradebook.rows import GradeRow
from grader.model.grade_state import GradeState
from grader.model.grouping import group_pairs
from grader.model.people import Account
from grader.model.scheme import Item, ItemKind
from grader.model.text import pluralize
from grader.site.shares import divide_class
from grader.site.state import Site


class StudentProgress(NamedTuple):
    status: str
    total: Fraction | None
    has_work: bool
    is_marked: bool  # Nothing of theirs waits for a mark or a decision.
    marks: Mapping[str, Mark]  # their own, for the manual items
    hold: str  # why a person must decide something; empty if nobody need
    has_grader_error: bool


@dataclass(frozen=True)
class ClassProgress:
    items: Sequence[Item] = ()  # that are marked by hand
    students: Mapping[str, StudentProgress] = field(default_factory=dict)


class MarkerProgress(NamedTuple):
    marker: Account
    share: int  # students
    done: int  # of those
    scores: Mapping[str, list[Fraction]]  # that they gave to anybody, by item

    def mean(self, item: str) -> Fraction | None:
        scores = self.scores.get(item)
        return sum(scores, Fraction()) / len(scores) if scores else None


def class_progress(site: Site, assignment: str) -> ClassProgress:
    """Return each student's state in the graded class, which is empty until there is one."""

    def summarize() -> ClassProgress:
        if not (results := site.records.load(assignment, site.bank(), FEW_RESULTS)):
            return ClassProgress()
        builder = RowBuilder(results, site.records.output(assignment).book.read())
        items = [item for item in results.info.scheme.items.values() if item.kind is ItemKind.MANUAL]
        rows = map(builder.build_row, results.students)
        return ClassProgress(items, {row.key: _summarize_row(row, builder) for row in rows})

    version = site.classes.version, site.student_records.version_of(assignment)  # Other classes can take free days.
    return site.cached(("progress", assignment), version, summarize)


def _summarize_row(row: GradeRow, builder: RowBuilder) -> StudentProgress:
    own = builder.own_marks(row.student).items()
    holds = [f"{pluralize(len(row.undecided), 'case')} to accept or reject"] if row.undecided else []
    return StudentProgress(
        status=row.status,
        total=row.total,
        has_work=bool(row.student.attempts),
        is_marked=not row.tasks,
        marks={item.name: mark for item, mark in own if item.kind is ItemKind.MANUAL and mark.is_valid_for(item)},
        hold="; ".join([*holds, *(each.reason for each in row.hold_reasons)]),
        has_grader_error=row.state is GradeState.GRADER_ERROR,
    )


def markers_of(site: Site, assignment: str) -> Mapping[str, str]:
    """Return the id of the marker of each enrolled student who has work in the graded class."""

    def divide() -> dict[str, str]:
        credits = site.credits(assignment)
        with_work = [key for key in sorted(credits) if credits[key] and key in site.accounts]
        teams = group_pairs((frozenset(credits[key]), site.accounts[key]) for key in with_work)
        return divide_class(
            assignment, list(teams.values()), [each for each in site.accounts.values() if each.is_staff]
        )

    return site.cached(("markers", assignment), site.classes.version_of(assignment), divide)


def marker_progress(site: Site, assignment: str) -> list[MarkerProgress]:
    """Return the progress of everybody on the staff who has a share, or has given a mark."""
    students, markers = class_progress(site, assignment).students, markers_of(site, assignment)
    given = [(name, mark) for student in students.values() for name, mark in student.marks.items()]
    progress = []
    for marker in (each for each in site.accounts.values() if each.is_staff):
        share = [students[key] for key in students if markers.get(key) == marker.id]
        scores = group_pairs((name, mark.score) for name, mark in given if mark.author == marker.id)
        if share or scores:
            progress.append(MarkerProgress(marker, len(share), sum(each.is_marked for each in share), scores))
    return progress

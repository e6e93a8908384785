"""Each student's row in the gradebook: a result with their marks, and whatever staff should know about it."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from grader.gradebook.book import Mark, OverriddenScore
from grader.gradebook.candidates import Candidate, HoldReason
from grader.gradebook.marks import EARLIER_ATTEMPT
from grader.model.attempts import Attempt
from grader.model.grade_state import GradeState
from grader.model.result import ZERO, CaseResult, Result, Verdict
from grader.model.scheme import Item, ItemKind
from grader.model.students import Student


class MarkingTask(NamedTuple):
    """An item of one student that still needs a mark: a row of `marks.csv`."""

    item: Item
    text: str
    evidence: str = ""
    held: tuple[str, ...] = ()  # the ids of the cases to decide about
    comment: str = ""  # which a marker gave without a score


class Ruling(NamedTuple):
    """A total that does not depend on the work."""

    total: Fraction | None  # None excuses.
    state: GradeState
    summary: str  # for staff
    note: str  # for the student


CLOSED = Ruling(ZERO, GradeState.CLOSED, "too late to count", "The assignment had closed, so it does not count.")
OVERDUE = Ruling(ZERO, GradeState.MISSING, "missing after the due date", "Nothing was handed in by the due date.")
EXCUSED = Ruling(None, GradeState.EXCUSED, "excused", "You are excused from this assignment, so it does not count.")


@dataclass
class GradeRow:
    """One student's result with their marks applied, and what staff should know or still decide about it."""

    student: Student
    result: Result | None
    work: str = ""
    remarks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    tasks: list[MarkingTask] = field(default_factory=list)
    new_overrides: dict[str, tuple[Mark, OverriddenScore]] = field(default_factory=dict)  # by the item's name

    candidate: Candidate | None = None  # the attempt that counts
    unmarked: Result | None = None  # Its held cases are decided.
    is_waiting: bool = False  # for its turn to be graded
    held: dict[str, CaseResult] = field(default_factory=dict)  # as the grader gave them, by id
    undecided: list[str] = field(default_factory=list)  # the ids of those that no mark settles
    hold_reasons: list[HoldReason] = field(default_factory=list)  # open questions about lateness or attempts
    settled_reasons: list[HoldReason] = field(default_factory=list)  # those that a mark has answered
    unconfirmed_points: Fraction = ZERO  # what an earlier attempt may have earned beyond its score here
    free_days: int | None = 0  # that it took from the student's bank; None if that is not known
    ruling: Ruling | None = None
    personal_note: str = ""  # the one among the result's notes that is about their own lateness, bank and exceptions

    @property
    def attempt(self) -> Attempt | None:
        return self.candidate.attempt if self.candidate else None

    @property
    def is_earlier_attempt(self) -> bool:
        """Whether its score is that of an attempt whose files the download lacks."""
        return bool(self.candidate and self.candidate.earlier)

    @property
    def total(self) -> Fraction | None:
        """The final grade; None if there is none yet, or the student is excused."""
        return self.result.total if self.result else None

    def apply_ruling(self, ruling: Ruling) -> None:
        """Give the row a total that no mark can change, or excuse it. Nothing is left to mark."""
        self.ruling, total = ruling, ruling.total
        self.tasks, self.hold_reasons, self.undecided = [], [], []
        if self.result:
            self.result = replace(
                self.result, fixed_total=total, is_excused=total is None, late_penalty=ZERO, needs_new_mark=False
            )

    def can_use(self, item: Item) -> bool:
        """Return whether a mark for the item would count. An override counts only for the attempt that it is about."""
        return item.kind is not ItemKind.OVERRIDE or (item.name == EARLIER_ATTEMPT) == self.is_earlier_attempt

    def held_for(self, item: Item) -> list[str]:
        """Return the ids of the held cases that a new mark for the item would settle."""
        if item.kind is ItemKind.HELD:
            return self.undecided or list(self.held)
        return [each for each, case in self.held.items() if item.kind is ItemKind.OVERRIDE and case.group == item.group]

    @property
    def state(self) -> GradeState:
        if self.is_waiting:
            return GradeState.UNFINISHED
        if self.ruling:
            return self.ruling.state
        if not self.result or not self.student.attempts:
            return GradeState.MISSING
        verdicts = {case.verdict for case in self.result.cases}
        if self.hold_reasons:
            verdicts.add(Verdict.HELD)
        for verdict in (Verdict.GRADER_ERROR, Verdict.HELD, Verdict.NOT_BUILT):
            if verdict in verdicts:
                return GradeState(verdict.value)
        return GradeState.PENDING if self.result.total is None else GradeState.GRADED

    @property
    def status(self) -> str:
        """The `status` column: the state, and the remarks."""
        return "; ".join([self.state, *self.remarks])

    @property
    def key(self) -> str:
        """What the `student` column says."""
        return self.student.person.key

    @property
    def name(self) -> str:
        """The student's name on the roster, or else in the download."""
        member = self.student.member
        return member.person.name if member and member.person.name else self.student.person.name

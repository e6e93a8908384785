"""A graded class without its marks, kept so that the marking page needs neither the assignment nor the download."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from grader.gradebook.book import Gradebook
from grader.gradebook.rows import GradedSubmission, RowBuilder
from grader.gradebook.submissions import SubmissionStore
from grader.model.attempts import Attempt
from grader.model.result import Result
from grader.model.scheme import Scheme
from grader.model.students import Student
from grader.reports.mistakes import KnownMistake


class ClassInfo(NamedTuple):
    scheme: Scheme
    platform: str
    column: str | None
    upload: str
    warnings: tuple[str, ...] = ()  # about the download and the roster
    mistakes: tuple[KnownMistake, ...] = ()
    identical: tuple[tuple[str, ...], ...] = ()  # the keys of students with the same sources
    held: tuple[str, ...] = ()  # the keys of students with held cases, decided or not
    roster_path: str = ""  # where the roster was when it was given
    roster_work: Mapping[str, tuple[str, ...]] = {}  # by student, the digests of the work that it was first given with


@dataclass(frozen=True)
class ClassResults:
    facts: ClassInfo
    students: list[Student]
    graded: Mapping[Attempt, GradedSubmission]
    empty_result: Callable[[], Result]  # of handing in nothing
    works: SubmissionStore

    def row_builder(self, book: Gradebook) -> RowBuilder:
        scheme, roster_work = self.facts.scheme, self.facts.roster_work
        return RowBuilder(scheme, book, self.students, self.graded, self.empty_result, self.works.files, roster_work)

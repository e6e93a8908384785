"""A graded class without its marks: enough for the exports and the marking page, with no assignment or download."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from grader.gradebook.submissions import SubmissionStore
from grader.model.attempts import Attempt
from grader.model.result import Result
from grader.model.scheme import Scheme
from grader.model.students import Student
from grader.reports.mistakes import KnownMistake


class ClassInfo(NamedTuple):
    """The settings and findings of a run that are about the whole class. Field names are the disk format."""

    scheme: Scheme
    platform: str
    column: str | None  # --column
    upload: str  # --upload
    warnings: tuple[str, ...] = ()  # about the download and the roster
    mistakes: tuple[KnownMistake, ...] = ()
    identical: tuple[tuple[str, ...], ...] = ()  # the keys of students with the same sources
    roster_path: str = ""  # where the roster was when it was given
    roster_work: Mapping[str, tuple[str, ...]] = {}  # by student, the digests of the work that it was first given with


class GradedSubmission(NamedTuple):
    work: str  # the digest of the submission's files
    result: Result


@dataclass(frozen=True)
class ClassResults:
    info: ClassInfo
    students: list[Student]
    graded: Mapping[Attempt, GradedSubmission]
    empty_result: Callable[[], Result]  # of handing in nothing
    submissions: SubmissionStore

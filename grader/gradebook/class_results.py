"""A graded class without its marks: enough for the exports and the marking page, with no assignment or download."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from grader.gradebook.course_rules import CourseRules
from grader.gradebook.marks import with_policy
from grader.gradebook.submissions import SubmissionStore
from grader.model.attempts import Attempt
from grader.model.policy import Policy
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
    roster: str = ""  # the digest of the roster's copy
    is_course_roster: bool = False  # That copy is of the course's roster, and not of a --roster.
    enrolment: str = ""  # the digest of the course's roster when the submissions were last credited to students
    teams: Mapping[str, str] = {}  # by student, the teams whose uploads were shared; a later project may have others
    folder: str = ""  # the assignment's
    files: str = ""  # the digest of the assignment's files, without its policy
    site_work: str = ""  # the digest of what the course's site had received, if anything
    unbuilt: tuple[str, ...] = ()  # the ids of the site's attempts that did not build as they were handed in
    fixed: tuple[str, ...] = ()  # those of them that build with staff's fix
    has_grader_errors: bool = False
    tests_visibility: str = "visible"  # when hidden results may be shown, as far as the tests' own marks say


class GradedSubmission(NamedTuple):
    work: str  # the digest of the submission's files
    read_result: Callable[[], Result]

    @property
    def result(self) -> Result:
        return self.read_result()


@dataclass(frozen=True)
class ClassResults:
    info: ClassInfo
    students: list[Student]
    graded: Mapping[Attempt, GradedSubmission]
    empty_result: Callable[[], Result]  # of handing in nothing
    submissions: SubmissionStore
    rules: CourseRules | None = None  # None outside a course

    def with_policy(self, policy: Policy) -> "ClassResults":
        """Return the class under a policy that has changed since it was graded."""
        return replace(self, info=self.info._replace(scheme=with_policy(self.info.scheme, policy)))

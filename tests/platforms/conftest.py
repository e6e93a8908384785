import csv
import io
from fractions import Fraction

import pytest

from grader import assignment as assignments
from grader.exports.uploads import prepare_upload
from grader.gradebook.class_results import ClassInfo
from grader.intake import downloads
from grader.intake.roster import Roster
from grader.intake.students import enrol
from grader.model.result import CaseResult, Part, Result, Verdict
from tests.support import write


def scored(score):
    """A result with this total. With None, it awaits a mark."""
    if score is None:
        case = CaseResult("G", "g", False, Verdict.PENDING, Fraction(0), Fraction(10), part=Part.MANUAL)
    else:
        case = CaseResult("G", "g", False, Verdict.PASSED, Fraction(score), Fraction(10))
    return Result("task", "Task", "", "python", "basic", (case,))


class Section:
    """A download and a roster for the assignment "Task", of 10 points. Nothing is graded."""

    def __init__(self, root, assignment, files, roster):
        self.assignment = assignment
        self.roster = None
        if roster:
            self.roster = Roster(write(root, {"roster.csv": roster.encode()}) / "roster.csv")
        if not isinstance(files, dict):
            files = dict.fromkeys(files, "")
        known_ids = self.roster.ids if self.roster else ()
        self.download = downloads.read(write(root / "download", files), root / "scratch", known_ids, ())
        self.warnings = self.download.warnings
        self.students = enrol(self.download.attempts, self.roster, assignment.policy, self.warnings)

    @property
    def work(self):
        """For each student, the names in the download of the entries that count for them."""
        return {
            student.person.key: [path.name for attempt in student.attempts for path in attempt.parts.values()]
            for student in self.students
        }

    def upload(self, scores, column=None, part="total"):
        results = {
            student: scored(scores[student.person.key]) for student in self.students if student.person.key in scores
        }
        assert len(results) == len(scores)
        return prepare_upload(ClassInfo(self.assignment, self.download.platform, column, part), self.roster, results)

    def rows(self, name, scores, column=None, delimiter=","):
        text = self.upload(scores, column).sheets[name].decode("utf-8-sig")
        return list(csv.reader(io.StringIO(text), delimiter=delimiter))


@pytest.fixture
def section(course):
    assignment = assignments.load(course.define().folder)
    return lambda files, roster="": Section(course.root, assignment, files, roster)

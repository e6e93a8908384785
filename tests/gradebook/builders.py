"""A class's rows from results that a test made up."""

from fractions import Fraction
from pathlib import Path

from grader.gradebook.book import Gradebook, Mark
from grader.gradebook.class_results import ClassInfo, ClassResults, GradedSubmission
from grader.gradebook.course_rules import CourseRules
from grader.gradebook.database import Database
from grader.gradebook.late_bank import LateBank
from grader.gradebook.marks import ACCEPT, HELD_CASES, LATE_PENALTY, REJECT, with_policy
from grader.gradebook.row_builder import RowBuilder
from grader.gradebook.submissions import SubmissionStore
from grader.model.attempts import Attempt
from grader.model.people import Person, RosterEntry
from grader.model.result import ZERO, CaseResult, Result, Verdict
from grader.model.scheme import Item, ItemKind, Scheme
from grader.model.students import Student


def row_builder(scheme, book, students, graded, empty_result=None, rules=None):
    info = ClassInfo(scheme, "folder", column=None, upload="total")
    files = SubmissionStore(Database(Path("none")))
    return RowBuilder(ClassResults(info, students, graded, lambda: empty_result, files, rules), book)


def scored(score, points=10):
    case = CaseResult("G", "g", False, Verdict.PASSED, Fraction(score), Fraction(points))
    return Result("task", "Task", "", "python", "basic", (case,))


def simple_scheme(name, policy, points=10):
    """Return an assignment with one automatic group."""
    points = Fraction(points)
    items = [
        Item(LATE_PENALTY, "", ItemKind.LATE_PENALTY, ZERO, points),
        Item("G", "G", ItemKind.OVERRIDE, ZERO, points),
        Item(HELD_CASES, "", ItemKind.HELD, REJECT, ACCEPT),
    ]
    return with_policy(Scheme(name, name, points, points, policy, {each.name: each for each in items}), policy)


def roster_entry(key, section="", **fields):
    return RosterEntry(Person(key, ids=(key,)), 0, section=section, course_id=key, **fields)


class MadeUpClass:
    """One assignment of a course, in memory."""

    def __init__(self, scheme, members):
        self.scheme = scheme
        self.students = {each.course_id: Student(each.person, each) for each in members}
        self.book = Gradebook(scheme.id)
        self.book.enrol(dict.fromkeys(self.students, ()))
        self.graded = {}
        self.terms = {}

    def hand_in(self, keys, score=10, **facts):
        """Add an attempt by these students, with a score or a whole result. Return the attempt."""
        attempt = Attempt(tuple(self.students[key].person for key in keys), id=f"a{len(self.graded)}", **facts)
        result = score if isinstance(score, Result) else scored(score, self.scheme.points)
        self.graded[attempt] = GradedSubmission(f"work {attempt.id}", lambda: result)
        for key in keys:
            self.students[key].attempts.append(attempt)
        return attempt

    def mark_penalty(self, key, points):
        work = tuple(self.graded[each].work for each in self.students[key].attempts)
        mark = Mark(Fraction(points), "agreed", self.scheme.items[LATE_PENALTY].scale, work)
        self.book.students[key].marks[LATE_PENALTY] = mark

    def builder(self, bank, now):
        rules = CourseRules(self.terms, bank, now)
        students = list(self.students.values())
        return row_builder(self.scheme, self.book, students, self.graded, scored(0, self.scheme.points), rules)


def course_rows(classes, free_days, now):
    """Return each class's rows by the assignment's id and the student's key, and the bank that they leave."""
    claims = {}
    for made_up in classes:
        builder = made_up.builder(LateBank(free_days), now)
        for key, student in made_up.students.items():
            claims.setdefault(key, []).extend(filter(None, [builder.claim(student)]))
    bank = LateBank(free_days, claims)
    return {each.scheme.id: {row.key: row for row in each.builder(bank, now).build_rows()} for each in classes}, bank

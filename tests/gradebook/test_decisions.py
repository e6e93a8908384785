"""Accepting and rejecting held cases with a sheet, on made-up results."""

import pytest

from grader.exports import changes
from grader.exports.uploads import prepare_upload
from grader.gradebook.book import Gradebook
from grader.gradebook.class_results import ClassInfo, GradedSubmission
from grader.gradebook.mark_binding import settle_held_cases
from grader.gradebook.marks import scheme_of
from grader.gradebook.marksheet import MarkImporter
from grader.model.attempts import Attempt
from grader.model.errors import AuthorError
from grader.model.people import Person
from grader.model.result import PASSED
from grader.model.students import Student
from tests.gradebook.builders import row_builder
from tests.held import HELD, SECRET, WRONG, group, plan_of, result_of

FIRST, SECOND = "1" * 32, "2" * 32  # the digests of two submissions


class Deciding:
    """Ann has handed in work for the groups G and H, each with two cases of 2 points."""

    def __init__(self, course):
        self.course = course
        self.plan = plan_of(course.define(public=group("G", "points: 4"), hidden=group("H", "points: 4")))
        self.scheme = scheme_of(self.plan.assignment)
        self.students = [Student(Person("ann", ids=("1",)))]
        self.book = Gradebook("task")
        self.book.enrol({"ann": (), "bo": ()})
        self.graded = {}
        self.grade(HELD)

    def grade(self, *judgements, work=FIRST, keep_earlier=False):
        self.graded = self.graded if keep_earlier else {}
        result = result_of(self.plan, *judgements)
        self.graded[Attempt(())] = GradedSubmission(work, lambda: result)
        for student in self.students:
            student.attempts = list(self.graded)

    def give(self, row):
        path = self.course.root / "m.csv"
        path.write_text(f"student,group,score,comment,held\n{row}\n", encoding="utf-8")
        works = {"ann": tuple(each.work for each in self.graded.values())}
        lines = MarkImporter(self.book, self.scheme, self.students, self.course.root).enter(path, works, [])
        return lines + settle_held_cases(self.book, self._builder(), self.students)

    def _builder(self):
        return row_builder(self.scheme, self.book, self.students, self.graded)

    def row(self, index=0):
        return self._builder().build_rows()[index]

    @property
    def state_and_total(self):
        return self.row().state, self.row().result.total

    @property
    def ids(self):
        (task,) = self.row().tasks
        return " ".join(task.held)


@pytest.fixture
def deciding(course):
    return Deciding(course)


def test_a_held_student_has_a_task_that_says_why(deciding):
    assert deciding.state_and_total == ("held", None)
    assert SECRET in deciding.row().tasks[0].evidence


@pytest.mark.parametrize(
    ("row", "total"), [("held cases,accept,", 8), ("Held Cases,Reject,Forged", 6), ("G,3,Half right", 7)]
)
def test_a_decision_or_an_override_gives_a_total_and_says_what_it_settles(deciding, row, total):
    (line,) = deciding.give(f"ann,{row}")
    assert line.endswith("settles 1 held case: case 1.")
    assert deciding.state_and_total == ("graded", total)
    assert deciding.row().tasks == []
    assert SECRET not in repr(deciding.row().result.for_student())


def test_an_override_settles_only_its_own_group(deciding):
    deciding.give("ann,H,4,Fine")
    assert deciding.state_and_total == ("held", None)


@pytest.mark.parametrize("row", ["held cases,accept,", "G,4,Fine"])
def test_a_mark_survives_a_regrade_but_covers_no_later_hold_and_no_other_submission(deciding, row):
    deciding.give(f"ann,{row}")
    deciding.grade(HELD, PASSED, WRONG)
    assert deciding.state_and_total == ("graded", 6)
    deciding.grade(HELD, HELD)
    deciding.give(f"ann,{row}")
    assert deciding.state_and_total == ("held", None)
    deciding.grade(HELD, work=SECOND)
    deciding.give(f"ann,{row}")
    assert deciding.state_and_total == ("held", None)


def test_a_decision_about_a_later_hold_leaves_the_earlier_one(deciding):
    deciding.give("ann,held cases,accept,")
    deciding.grade(HELD, HELD)
    deciding.give("ann,held cases,reject,")
    assert deciding.state_and_total == ("graded", 6)


def test_a_decision_can_be_changed_and_taken_back(deciding):
    deciding.give("ann,held cases,accept,")
    assert "from accept to reject" in deciding.give("ann,held cases,reject,")[0]
    assert deciding.state_and_total == ("graded", 6)
    deciding.give("ann,held cases,none,")
    assert deciding.state_and_total == ("held", None)


def test_a_row_of_our_sheet_is_for_the_cases_that_it_was_written_for(deciding):
    written = deciding.ids
    deciding.grade(HELD, HELD)
    deciding.give(f"ann,held cases,accept,,{written}")
    assert deciding.row().status == "held; an earlier decision is about other cases"
    deciding.give(f"ann,held cases,accept,,{deciding.ids}")
    assert deciding.state_and_total == ("graded", 8)


def test_a_decision_made_while_nothing_is_held_covers_nothing(deciding):
    deciding.grade(PASSED)
    assert "has no effect" in deciding.give("ann,held cases,accept,")[0]
    deciding.grade(HELD)
    assert deciding.state_and_total == ("held", None)


def test_a_number_is_no_decision(deciding):
    with pytest.raises(AuthorError, match="Write `accept` or `reject`"):
        deciding.give("ann,held cases,1,")


def test_partners_share_a_decision(deciding):
    deciding.students.append(Student(Person("bo")))
    deciding.grade(HELD)
    deciding.give("ann,held cases,accept,")
    assert deciding.row(1).status == "graded"


def test_the_best_attempt_waits_for_each_held_one_that_could_be_better(deciding):
    deciding.grade(HELD, HELD)
    deciding.grade(HELD, HELD, HELD, work=SECOND, keep_earlier=True)
    deciding.grade(WRONG, work="3" * 32, keep_earlier=True)
    for _ in range(2):
        assert deciding.state_and_total == ("held", None)
        deciding.give(f"ann,held cases,reject,,{deciding.ids}")
    assert deciding.state_and_total == ("graded", 6)


def test_a_held_attempt_that_cannot_be_better_holds_nothing_up(deciding):
    deciding.grade(PASSED)
    deciding.grade(HELD, work=SECOND, keep_earlier=True)
    assert deciding.state_and_total == ("graded", 8)


@pytest.mark.parametrize("part", ["total", "automatic"])
def test_a_held_grade_is_not_uploaded(deciding, part):
    info = ClassInfo(deciding.scheme, "Canvas", None, part)
    upload = prepare_upload(info, None, {deciding.students[0]: deciding.row().result})
    assert upload.grade_count == 0
    assert "held" in upload.advice[0]


def test_the_changes_name_the_group_that_was_held(deciding):
    before = {"ann": changes.take_snapshot(deciding.row())}
    deciding.give("ann,held cases,reject,")
    assert list(changes.find_changes(before, {"ann": changes.take_snapshot(deciding.row())})) == [
        ("ann", "", "6", "G: held to 2")
    ]


def test_a_group_may_have_the_name_of_the_decision(course):
    items = scheme_of(plan_of(course.define(public=group("held cases", "points: 4"))).assignment).items
    assert [items[name].kind for name in ("held cases", "held cases (audit)")] == ["override", "held"]

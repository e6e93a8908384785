"""A course's sheets are edited while a run or a marking page is open."""

from contextlib import closing

from grader import assignment as assignments
from grader.course.class_intake import ClassOptions
from grader.course.run import grade_class
from grader.web.publisher import Publisher


def test_a_run_ends_with_the_exceptions_as_they_are_then(graded):
    def edit(*_):
        graded.excepting("bb202,task,total=3,")

    assignment = assignments.load(graded.folder / "testcases/task")
    grade_class(assignment, graded.folder, ClassOptions(fresh=True), edit, print)
    assert graded.column("task/grades.csv", "total")["bb202"] == "3"


def test_a_marking_page_writes_its_sheets_by_the_new_roster(graded):
    with closing(Publisher(graded.out / "task")):
        graded.edit("roster.csv", "bb202,", "zz999,").excepting("zz999,task,total=3,")
    assert graded.column("task/grades.csv", "total") == {"aa101": "20", "cc303": "10", "dd404": "0", "zz999": "3"}


def test_a_marking_page_writes_no_impossible_total(graded):
    with closing(Publisher(graded.out / "task")) as publisher:
        graded.excepting("bb202,task,total=85,")
    assert "has only 20 points" in publisher.problems[0]
    assert graded.column("task/grades.csv", "total")["bb202"] == "10"

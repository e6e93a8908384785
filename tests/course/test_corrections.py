"""What follows the work when a course's teams are corrected, or Moodle's downloads come one after another."""

import pytest

from tests.course.graded_course import BAD, GOOD, HIDDEN, PAST, SETTINGS, GradedCourse
from tests.intake.builders import folder, handmade, moodle

STYLE = HIDDEN + "- {group: Style, points: 5, manual: Neat}\n"
TEAMS = {"aa101": "Owls", "bb202": "Owls", "cc303": "Larks", "dd404": "Larks"}
ON_TIME = "Submitted for grading", "2020-03-01 15:20"
LATE = "Submitted for grading - 2 days 2 hours late", "2020-03-04 00:10"
CLOSED = "Submitted for grading - 9 days 2 hours late", "2020-03-11 00:10"


@pytest.mark.parametrize("command", [["class", "task"], ["term"]])
def test_marks_stay_with_the_work_when_two_students_change_teams(tmp_path, command):
    course = GradedCourse.create(tmp_path, STYLE).write({"roster.csv": handmade(team_task=TEAMS)})
    marks = "student,group,score,comment\nbb202,Style,5,For the Owls\ncc303,Style,1,For the Larks\n"
    course.grade(folder(aa101=GOOD, dd404=BAD), marks=marks)
    course.write({"roster.csv": handmade(team_task=TEAMS | {"bb202": "Larks", "cc303": "Owls"})})
    assert "marked under bb202 is that of aa101 now" in course.run(*command)
    assert course.column("task/grades.csv", "total") == {"aa101": "25", "bb202": "11", "cc303": "25", "dd404": "11"}


def worksheet(status, modified):
    header = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission)"
    return f"{header}\nParticipant 8,Bo Birch,bb202@x.edu,{status},,20,{modified}\n"


def total(course):
    return course.column("task/grades.csv", "total")["bb202"]


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    settings = SETTINGS + "late: {penalty: 1, per: 1d, closes: 5d}\n"
    course = GradedCourse.create(tmp_path_factory.mktemp("moodle"), settings=settings)
    return course.edit("testcases/task/assignment.yaml", PAST, "2020-03-01 22:00")


@pytest.fixture(scope="module")
def on_time(empty, tmp_path_factory):
    return empty.copy(tmp_path_factory.mktemp("first")).grade(moodle(bb202=BAD), roster=worksheet(*ON_TIME))


def test_an_old_worksheet_does_not_make_late_work_on_time_and_withdrawn_work_leaves_no_penalty(on_time, tmp_path):
    course = on_time.copy(tmp_path).grade(moodle(bb202=GOOD), roster=worksheet(*LATE))
    assert total(course) == "17"
    assert total(course.grade(moodle(bb202=BAD), roster=worksheet(*ON_TIME))) == "17"
    assert total(course.grade(moodle(bb202=GOOD), "--withdraw", roster=worksheet(*LATE))) == "10"


def test_a_worksheet_about_a_resubmission_does_not_date_the_earlier_work(on_time, tmp_path):
    course = on_time.copy(tmp_path).grade(roster=worksheet(*CLOSED))
    assert "have handed in at another time too: bb202" in course.printed
    assert total(course) == "10"
    assert total(course.grade(moodle(bb202=GOOD))) == ""
    assert total(course.grade(roster=worksheet(*CLOSED) + "Participant 7,Ann Ash,aa101@x.edu,,,20,-\n")) == "10"


def test_the_worksheets_order_downloads_that_are_given_out_of_order(empty, tmp_path):
    course = empty.copy(tmp_path).grade(moodle(bb202=GOOD), roster=worksheet(*LATE))
    assert total(course.grade(moodle(bb202=BAD), roster=worksheet(*ON_TIME))) == "17"

"""What follows the work when a course's teams are corrected, or Moodle's downloads come one after another."""

import pytest

from grader.gradebook.output_dir import OutputDir, database_in
from grader.model.result import LineComment
from tests.course.graded_course import BAD, GOOD, HIDDEN, PAST, SETTINGS, GradedCourse
from tests.intake.builders import folder, handmade, moodle

STYLE = HIDDEN + "- {group: Style, points: 5, manual: Neat}\n"
TEAMS = {"aa101": "Owls", "bb202": "Owls", "cc303": "Larks", "dd404": "Larks"}
ON_TIME = "Submitted for grading", "2020-03-01 15:20"
LATE = "Submitted for grading - 2 days 2 hours late", "2020-03-04 00:10"
CLOSED = "Submitted for grading - 9 days 2 hours late", "2020-03-11 00:10"


MARKS = "student,group,score,comment\nbb202,Style,5,For the Owls\ncc303,Style,1,For the Larks\n"
WORK = folder(aa101=GOOD, dd404=BAD)
SWAPPED = {"roster.csv": handmade(team_task=TEAMS | {"bb202": "Larks", "cc303": "Owls"})}
AFTER_SWAP = {"aa101": "25", "bb202": "11", "cc303": "25", "dd404": "11"}


@pytest.fixture
def teams(tmp_path):
    return GradedCourse.create(tmp_path, STYLE).write({"roster.csv": handmade(team_task=TEAMS)})


def totals(course):
    return course.column("task/grades.csv", "total")


def comment_on_code(course, key, code):
    with OutputDir(course.out / "task", "task", database_in(course.out)).book.edit() as book:
        book.students[key].line_comments.append(LineComment("main.py", 1, code, "A remark on a line"))


def commented(course):
    pages = sorted(course.out.glob("task/students/*/feedback.html"))
    return [page.parent.name for page in pages if "A remark on a line" in page.read_text(encoding="utf-8")]


@pytest.mark.parametrize("command", [["class", "task"], ["term"]])
def test_marks_and_times_stay_with_the_work_when_two_students_change_teams(teams, command):
    teams.grade(WORK, marks=MARKS, times=f"student,submitted\nbb202,{PAST}\ncc303,{PAST}\n")
    assert "was for another's work, so it has moved to aa101" in teams.write(SWAPPED).run(*command)
    assert totals(teams) == AFTER_SWAP


def test_marks_and_comments_stay_with_work_that_was_withdrawn_while_the_teams_changed(teams):
    comment_on_code(teams.grade(WORK, marks=MARKS), "bb202", GOOD)
    teams.grade(WORK, "--withdraw").write(SWAPPED).grade(WORK)
    assert totals(teams) == AFTER_SWAP
    assert commented(teams) == ["aa101", "cc303"]


def test_a_sheet_that_was_written_for_earlier_teams_marks_the_work_that_it_names(teams):
    header, *rows = teams.grade(WORK).rows("task/marks.csv")
    scores, work = {"aa101": 5, "bb202": 5, "cc303": 1, "dd404": 1}, header.index("work")
    sheet = "student,group,score,work\n" + "".join(f"{row[0]},Style,{scores[row[0]]},{row[work]}\n" for row in rows)
    assert totals(teams.write(SWAPPED).grade(marks=sheet)) == AFTER_SWAP


def test_a_partner_who_leaves_with_work_of_their_own_leaves_the_mark_and_the_comments_behind(teams):
    comment_on_code(teams.grade(WORK, marks=MARKS), "bb202", GOOD)
    teams.grade(folder(bb202=f"{BAD}  # Bo's")).write({"roster.csv": handmade(team_task=TEAMS | {"bb202": "Solo"})})
    assert totals(teams.grade()) == {"aa101": "25", "bb202": "", "cc303": "11", "dd404": "11"}
    assert commented(teams) == ["aa101"]


def test_a_mark_for_both_partners_work_comes_back_with_their_team(teams):
    teams.grade(WORK).grade(folder(bb202=f"{GOOD}  # Bo's"), marks=MARKS)
    teams.write({"roster.csv": handmade(team_task=TEAMS | {"bb202": ""})}).run("term")
    assert (totals(teams)["aa101"], totals(teams)["bb202"]) == ("", "")
    teams.write({"roster.csv": handmade(team_task=TEAMS)}).run("term")
    assert (totals(teams)["aa101"], totals(teams)["bb202"]) == ("25", "25")


def test_without_a_course_a_mark_stays_with_the_team_that_handed_in_again(teams):
    (teams.folder / "course.yaml").unlink()
    teams.edit("testcases/task/assignment.yaml", f"due: {PAST}", "")
    teams.grade(WORK, marks=MARKS, roster=handmade(team=TEAMS))
    teams.grade(
        WORK | folder(aa101=f"{GOOD}  # Again"), roster=handmade(team=TEAMS | {"bb202": "Larks", "cc303": "Owls"})
    )
    assert totals(teams) == AFTER_SWAP


def test_a_mark_does_not_go_to_whoever_has_the_same_files_as_replaced_work(tmp_path):
    course = GradedCourse.create(tmp_path, STYLE)
    course.grade(folder(bb202=BAD, dd404=BAD), marks="student,group,score\nbb202,Style,5\n")
    course.grade(folder(bb202=BAD), "--withdraw").grade(folder(bb202=GOOD))
    assert (totals(course)["bb202"], totals(course)["dd404"]) == ("25", "")


def worksheet(status, modified):
    header = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission)"
    return f"{header}\nParticipant 8,Bo Birch,bb202@x.edu,{status},,20,{modified}\n"


def total(course):
    return totals(course)["bb202"]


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


@pytest.mark.parametrize("same_download", [None, moodle(bb202=BAD)])
def test_a_worksheet_about_a_resubmission_holds_the_total_until_its_download_comes(on_time, tmp_path, same_download):
    course = on_time.copy(tmp_path).grade(same_download, roster=worksheet(*CLOSED))
    assert "two times for the same files of bb202" in course.printed
    assert total(course) == ""
    assert total(course.grade(moodle(bb202=GOOD))) == "10"


def test_work_keeps_its_status_under_a_worksheet_that_lacks_its_student_or_the_times(on_time, tmp_path):
    header = "Identifier,Full name,Email address,Status,Grade,Maximum Grade\n"
    course = on_time.copy(tmp_path).grade(
        moodle(bb202=GOOD), roster=f"{header}Participant 8,Bo Birch,bb202@x.edu,{LATE[0]},,20\n"
    )
    assert (
        total(course.grade(moodle(aa101=GOOD), roster=f"{header}Participant 7,Ann Ash,aa101@x.edu,Submitted,,20\n"))
        == "17"
    )


def test_an_old_worksheet_does_not_take_back_an_extension(on_time, tmp_path):
    extended = worksheet("Submitted for grading - Extension granted until: 2020-03-05 22:00", LATE[1])
    course = on_time.copy(tmp_path).grade(moodle(bb202=GOOD), roster=extended)
    assert total(course.grade(moodle(bb202=BAD), roster=worksheet(*ON_TIME))) == "20"


def test_repeating_a_wrong_command_with_withdraw_leaves_the_earlier_times(empty, tmp_path):
    course = empty.copy(tmp_path).grade(folder(bb202=GOOD), times="student,submitted\nbb202,2020-03-01 10:00\n")
    for more in ([], ["--withdraw"]):
        course.grade(folder(bb202=BAD), *more, times="student,submitted\nbb202,2020-04-01 10:00\n")
    assert total(course) == "20"


def test_the_worksheets_order_downloads_that_are_given_out_of_order(empty, tmp_path):
    course = empty.copy(tmp_path).grade(moodle(bb202=GOOD), roster=worksheet(*LATE))
    assert total(course.grade(moodle(bb202=BAD), roster=worksheet(*ON_TIME))) == "17"

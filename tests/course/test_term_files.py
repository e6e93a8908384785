"""`grader term`, and the ids in a course's other files."""

import pytest

from tests.course.graded_course import FUTURE, GOOD, HIDDEN, PAST, SECTIONS, SETTINGS, GradedCourse
from tests.intake.builders import CANVAS_IDS, NAMES, canvas, folder, gradebook, handmade, moodle, worksheet
from tests.support import cli

CATEGORIES = "categories: {labs: {assignments: task, weight: 100}}\n"


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return GradedCourse.create(tmp_path_factory.mktemp("graded"), settings=SETTINGS + CATEGORIES).with_class()


def totals(course):
    course.printed = course.run("term")
    return course.column("term.csv", "total")


def test_the_sheet_has_points_percentages_and_totals(graded):
    graded.excepting("cc303,task,excused,").run("term")
    assert graded.rows("term.csv") == [
        ["student", "name", "section", "task", "labs", "late_days_used", "total"],
        ["aa101", "Ann Ash", "001", "20", "100", "0", "100"],
        ["bb202", "Bo Birch", "001", "10", "50", "0", "50"],
        ["cc303", "Cy Cedar", "002", "excused", "", "0", ""],
        ["dd404", "Di Dove", "002", "0", "0", "0", "0"],
    ]


def test_work_that_is_not_due_has_no_total(graded):
    assert totals(graded.excepting(f"section:002,task,{FUTURE},")) == {
        "aa101": "100",
        "bb202": "50",
        "cc303": "50",
        "dd404": "",
    }
    assert "the work of dd404 is not due yet" in graded.printed


def test_an_assignment_that_changed_since_grading_gives_no_totals(graded):
    assert set(totals(graded.edit("testcases/task/hidden.yaml", "424243", "2")).values()) == {""}
    assert "Run `grader class task`" in graded.printed


def test_a_regrade_needs_no_download(graded):
    assert totals(graded.edit("testcases/task/hidden.yaml", "424243", "2").grade())["bb202"] == "100"


def test_an_assignment_that_is_not_graded_gives_no_totals(tmp_path):
    course = GradedCourse.create(tmp_path)
    assert set(totals(course).values()) == {""}
    assert "Run `grader class task SUBMISSIONS`" in course.printed


def test_held_work_has_no_total(graded):
    graded.edit("course.yaml", "format: 1", "format: 1\nlate: {penalty: 10%, per: 1d}")
    assert totals(graded.grade({"dovedi_LATE_5014_900_main.py": GOOD}))["dd404"] == ""


def test_a_mixed_class_has_the_rosters_ids_in_every_file(tmp_path):
    course = GradedCourse.create(tmp_path, HIDDEN + "- {group: Style, points: 5, manual: Neat}")
    course.write({"roster.csv": handmade(["aa101", "bb202"])}).grade(canvas(aa101=GOOD)).grade(folder(bb202=GOOD))
    keys = ["aa101", "bb202"]
    assert totals(course) == dict.fromkeys(keys, "")
    assert "Run `grader review task`" in course.printed
    assert list(course.column("task/grades.csv", "total")) == keys
    assert list(course.column("task/marks.csv", "group")) == keys
    assert sorted(path.name for path in (course.out / "task/students").iterdir()) == keys
    assert sorted(path.name for path in (course.out / "task/sources").iterdir()) == keys
    assert 'classname="aa101' in (course.out / "task/junit.xml").read_text(encoding="utf-8")


def test_missing_work_stays_open_until_a_stranger_is_identified(graded):
    assert totals(graded.grade(folder(dd440=GOOD)))["dd404"] == ""
    assert totals(graded.write({"roster.csv": handmade(login={"dd404": "dd440"})}))["dd404"] == "100"


def test_a_dropped_student_is_in_no_row_until_they_come_back(graded):
    graded.write({"roster.csv": handmade(list(NAMES)[1:], canvas_user_id=CANVAS_IDS)})
    assert "aa101" not in totals(graded)
    assert "Ann Ash" not in graded.column("term-upload.csv", "ID")
    assert "Ann Ash" not in graded.column("task/canvas-upload.csv", "ID")
    assert totals(graded.write({"roster.csv": handmade()}))["aa101"] == "100"


def test_a_handmade_rosters_canvas_ids_are_in_the_uploads(graded):
    graded.write({"roster.csv": handmade(canvas_user_id=CANVAS_IDS)}).run("term")
    expected = {NAMES[key]: str(number) for key, number in CANVAS_IDS.items()}
    assert graded.column("task/canvas-upload.csv", "ID") == expected
    assert graded.column("term-upload.csv", "ID") == {"Points Possible": ""} | expected


def test_canvas_gradebook_as_the_roster_gets_the_terms_grades(graded):
    graded.write({"roster.csv": gradebook()}).run("term")
    assert graded.column("term-upload.csv", "Task (77)")["Birch, Bo"] == "10"
    assert graded.column("term.csv", "section")["5012"] == "Lab 1"


def test_a_worksheet_as_the_roster_gives_moodle_the_terms_grades(graded):
    graded.write({"roster.csv": worksheet()}).run("term")
    assert graded.column("term-upload.csv", "Term total")["bb202@x.edu"] == "50"


def test_a_worksheet_that_is_the_roster_is_filled_in_when_it_is_given(graded):
    graded.write({"roster.csv": worksheet()}).grade(moodle(dd404=GOOD), "--roster", "roster.csv")
    assert graded.column("task/moodle.csv", "Grade")["Participant 10"] == "20"


def test_text_is_no_formula(graded):
    graded.write({"roster.csv": handmade(section=SECTIONS | {"aa101": "=1+1"}).replace("Ann Ash", "@Ann")}).run("term")
    assert graded.rows("term.csv")[1][:3] == ["aa101", "'@Ann", "'=1+1"]


def test_an_edited_sheet_is_not_overwritten(graded):
    graded.run("term")
    assert "term-2.csv" in graded.edit("out/term.csv", "Ann Ash", "Mine").run("term")
    assert graded.column("term.csv", "name")["aa101"] == "Mine"


def test_a_course_needs_no_roster_and_no_categories(tmp_path):
    course = GradedCourse.create(tmp_path, settings="format: 1\ntimezone: UTC").grade(canvas(aa101=GOOD))
    assert totals(course) == {"ashann_5011": "100"}
    assert course.column("term-upload.csv", "ID")["ashann_5011"] == "5011"


def test_a_new_course_is_told_what_it_lacks(tmp_path):
    cli("new", "--course", cwd=tmp_path)
    done = cli("term", cwd=tmp_path)
    assert done.returncode == 0
    assert "has no assignments" in done.stderr
    assert "has no students" in done.stderr


def test_withdrawn_work_stops_counting(graded):
    graded.grade(folder(bb202=GOOD)).grade(folder(bb202=GOOD), "--withdraw")
    assert totals(graded)["bb202"] == "50"


def test_withdrawing_a_students_only_work_is_pointed_out(graded):
    graded.grade(folder(dd404=GOOD)).grade(folder(dd404=GOOD), "--withdraw")
    assert "These have no work left: dd404." in graded.printed


def test_an_older_download_is_pointed_out(graded):
    graded.grade(canvas(901, dd404=GOOD)).grade(canvas(900, dd404=GOOD))
    assert "later work than this download has, and it stays their latest: dd404." in graded.printed


@pytest.mark.parametrize(
    "sheets", [{"times": f"student,submitted\nnobody,{PAST}"}, {"roster": handmade()}], ids=["times", "roster"]
)
def test_a_download_with_a_bad_sheet_is_not_taken_in(graded, sheets):
    assert totals(graded.grade(folder(dd404=GOOD), status=2, **sheets))["dd404"] == "0"


def test_work_that_canvas_calls_late_is_held_if_an_extension_has_no_due_to_extend(tmp_path):
    course = GradedCourse.create(tmp_path, settings=f"{SETTINGS}late: {{penalty: 2}}\n").excepting("aa101,*,+2d,")
    course.edit("testcases/task/assignment.yaml", f"due: {PAST}", "")
    course.grade({"ashann_LATE_5011_1_main.py": GOOD, "birchbo_LATE_5012_2_main.py": GOOD})
    totals = course.column("task/grades.csv", "total")
    assert (totals["aa101"], totals["bb202"]) == ("", "18")


def test_an_assignment_that_has_left_the_course_is_named(graded):
    (graded.folder / "testcases/task").rename(graded.folder / "testcases/renamed")
    graded.write({"course.yaml": SETTINGS})
    assert "The gradebook has `task`, which testcases does not" in graded.run("term")


def test_an_exception_for_a_section_that_has_emptied_does_not_stop_the_course(graded):
    graded.excepting("section:002,task,+1d,").write({"roster.csv": handmade(section=dict.fromkeys(NAMES, "001"))})
    assert totals(graded)["aa101"] == "100"

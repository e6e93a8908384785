"""`grader release`."""

import shutil
from datetime import datetime

import pytest

from grader.exports.release_folder import render_page
from grader.gradebook.output_dir import OutputDir, database_in
from grader.model.result import CaseResult, Evidence, Feedback, Result, Verdict
from tests.course.graded_course import BAD, FUTURE, GOOD, HIDDEN, PAST, SETTINGS, GradedCourse
from tests.intake.builders import NAMES, canvas, folder, gradebook, gradescope, handmade, moodle, worksheet

TEAMS = {"aa101": "Owls", "bb202": "Owls"}


def add_copy(course, name):
    """Copy `task` as another assignment, with the same due date."""
    shutil.copytree(course.folder / "testcases/task", course.folder / "testcases" / name)


def reveals(course):
    course.printed = course.run("release", "task", "--reveal", "failed")
    return "424242" in course.pages()["bb202"]


def test_the_folder_has_only_a_page_for_each_student(graded):
    graded.run("release", "task")
    assert sorted(path.name for path in (graded.out / "task/release").iterdir()) == [f"{key}.html" for key in NAMES]


@pytest.mark.parametrize("secret", ["424242", "conduct", "asthma", "aa101", "Ann", "cc303"])
def test_a_page_has_nothing_that_is_for_staff_or_another_student(graded, secret):
    graded.excepting("bb202,task,total=3,conduct", "bb202,*,+1d,asthma").run("release", "task")
    assert secret not in graded.pages()["bb202"]


def test_failed_reveals_a_case_only_to_those_who_failed_it(graded):
    assert reveals(graded)
    assert "424242" not in graded.pages()["aa101"]


@pytest.mark.parametrize("who", ["aa101", "dd404", "section:002"])
def test_nothing_is_revealed_while_an_exception_runs(graded, who):
    assert not reveals(graded.excepting(f"{who},task,{FUTURE},"))
    assert "is still ahead" in graded.printed


def test_nothing_is_revealed_while_an_extension_runs(graded):
    assert not reveals(graded.grade(extensions=f"student,due\ndd404,{FUTURE}"))


def test_nothing_is_revealed_before_the_date_that_moodle_gave_a_student_without_work(graded):
    status = f'"No submission - Extension granted until: {datetime.fromisoformat(FUTURE):%A, %d %B %Y, %I:%M %p}"'
    assert not reveals(graded.grade(roster=worksheet(statuses={"dd404": status})))
    assert "dd404" not in graded.pages()


def test_nothing_is_revealed_before_a_students_date_in_gradescope(graded):
    files = gradescope(dd404=GOOD)
    files["submission_metadata.yml"] += f"  :results: {{extra_data: {{rungrader_due: '{FUTURE}'}}}}\n"
    assert not reveals(graded.grade(files))


def test_nothing_is_revealed_while_an_extension_has_no_due_date_to_start_from(graded):
    assert not reveals(graded.edit("testcases/task/assignment.yaml", f"due: {PAST}", "").excepting("dd404,*,+2d,"))
    assert "the extension of dd404 may not have ended" in graded.printed


def test_an_excused_students_date_does_not_count(graded):
    assert reveals(graded.excepting(f"aa101,task,{FUTURE},", "aa101,task,excused,"))


def test_a_dropped_students_date_does_not_count(graded):
    assert reveals(graded.excepting(f"aa101,task,{FUTURE},").write({"roster.csv": handmade(list(NAMES)[1:])}))


def test_the_page_of_a_student_who_is_held_back_is_removed(graded):
    graded.run("release", "task")
    printed = (
        graded.write({"roster.csv": handmade(list(NAMES)[1:])})
        .excepting(f"dd404,task,{FUTURE},")
        .run("release", "task")
    )
    assert sorted(graded.pages()) == ["bb202", "cc303"]
    assert "Held back (dropped): aa101\nHeld back (nothing handed in so far): dd404\n" in printed
    assert "Pages taken back: aa101, dd404" in printed


def test_missing_work_that_may_be_a_strangers_is_held_back(graded):
    printed = graded.grade(folder(dd440=GOOD)).run("release", "task")
    assert "(their work may be under another name): dd404\nHeld back (not on the roster): dd440" in printed


def test_unmarked_work_is_held_back(tmp_path):
    course = GradedCourse.create(tmp_path, HIDDEN + "- {group: Style, points: 5, manual: Neat}")
    course.grade(folder(aa101=GOOD, bb202=GOOD), marks="student,group,score\naa101,Style,4")
    assert "Held back (not marked yet): bb202" in course.run("release", "task")
    assert "bb202" not in course.pages()


def test_a_second_release_says_what_changed(graded):
    graded.run("release", "task")
    assert "Nothing changed since the last release." in graded.run("release", "task")
    assert "1 total changed:\n  bb202: 10 to 20" in graded.grade(folder(bb202=GOOD)).run("release", "task")
    assert "whose total was 10" in graded.pages()["bb202"]


def test_a_second_release_follows_a_student_to_a_new_id(graded):
    graded.run("release", "task")
    printed = graded.edit("roster.csv", "bb202,", "zz999,").excepting("zz999,task,total=3,").run("release", "task")
    assert "1 total changed:\n  zz999: 10 to 3" in printed
    assert "whose total was 10" in graded.pages()["zz999"]
    assert "bb202" not in graded.pages()


def test_free_days_that_an_ungraded_assignment_may_take_hold_a_page_back(tmp_path):
    course = GradedCourse.create(tmp_path, settings=SETTINGS + "late: {penalty: 10%, per: 1d, free_days: 1}")
    add_copy(course, "first")
    times = f"student,submitted\naa101,{PAST}\nbb202,{PAST.replace('22:', '23:')}"
    assert (
        "bb202 spent free days here, but `first`" in course.grade(folder(aa101=GOOD, bb202=GOOD), times=times).printed
    )
    assert "depend on `first`, which is not graded): bb202\n" in course.run("release", "task")
    assert sorted(course.pages()) == ["aa101", "cc303", "dd404"]

    course.run("class", "first", course.download(folder(aa101=GOOD, bb202=GOOD)), "--times", "given-times.csv")
    course.run("release", "task")
    assert "cost 2 points" in course.pages()["bb202"]


def test_a_release_rewrites_the_sheets_that_a_killed_marking_page_left_behind(graded):
    with OutputDir(graded.out / "task", "task", database_in(graded.out)).book.edit() as book:
        book.students["bb202"].due = datetime.fromisoformat(FUTURE).astimezone()
    graded.run("release", "task")
    assert "extension until" in graded.column("task/grades.csv", "status")["bb202"]


def test_a_new_title_needs_a_new_run(graded):
    assert "has changed" in graded.edit("testcases/task/assignment.yaml", "title: ", "title: New ").run(
        "release", "task", status=2
    )


def test_an_assignment_that_changed_since_grading_is_not_released(graded):
    printed = graded.edit("testcases/task/hidden.yaml", "424243", "2").run("release", "task", status=2)
    assert "Run `grader class task`" in printed


def test_out_names_the_folder(graded):
    graded.run("release", "task", "--out", graded.root / "handout")
    assert (graded.root / "handout/aa101.html").exists()
    assert not graded.pages()


@pytest.mark.parametrize("name", ["notes.txt", "aa101.html", "canvas-feedback.zip"])
def test_a_folder_with_other_files_is_refused_and_left_alone(graded, name):
    target = graded.download({name: "mine"})
    assert name in graded.run("release", "task", "--out", target, status=2)
    assert {path.name: path.read_text() for path in target.iterdir()} == {name: "mine"}


def test_a_class_without_a_course_is_graded_again_and_released(tmp_path):
    course = GradedCourse.create(tmp_path)
    (course.folder / "course.yaml").unlink()
    course.edit("testcases/task/assignment.yaml", "22:00", "22:00Z").grade(folder(aa101=GOOD, bb202=BAD))
    course.edit("testcases/task/hidden.yaml", "424243", "2").grade().run("release", "task")
    assert course.column("task/grades.csv", "total") == {"aa101": "10", "bb202": "20"}
    assert sorted(course.pages()) == ["aa101", "bb202"]


def test_a_canvas_group_gets_one_page_with_nothing_personal(tmp_path):
    course = GradedCourse.create(tmp_path, settings=SETTINGS + "late: {penalty: 10%, per: 1d, free_days: 2}")
    course.write({"roster.csv": handmade(team_task=TEAMS)})
    course.grade({"owls_5011_900_main.py": GOOD} | canvas(cc303=GOOD), roster=gradebook()).run("release", "task")
    pages = course.zipped("canvas")
    assert {name: "Free late days" in page for name, page in pages.items()} == {
        "student_5011_900_feedback.html": False,
        "student_5013_9005013_feedback.html": True,
    }

    course.write({"roster.csv": handmade(["aa101", "cc303"], team_task=TEAMS)}).run("release", "task")
    assert "bb202" not in course.zipped("canvas")["student_5011_900_feedback.html"]

    printed = course.excepting("aa101,task,total=0,").run("release", "task")
    assert list(course.zipped("canvas")) == ["student_5013_9005013_feedback.html"]
    assert "hand them out yourself: aa101" in printed


def test_moodle_gives_a_partner_their_own_page(tmp_path):
    course = GradedCourse.create(tmp_path).write({"roster.csv": handmade(team_task=TEAMS)})
    course.grade(moodle(aa101=GOOD), roster=worksheet(TEAMS).replace("10.00", "20.00")).run("release", "task")
    page = course.zipped("moodle")["Participant_8_assignsubmission_file_/feedback-bobirch.html"]
    assert page == course.pages()["bb202"]
    assert course.column("task/moodle.csv", "Grade") == {"Participant 7": "20", "Participant 8": "20"}


def test_a_moodle_group_gets_one_page(tmp_path):
    course = GradedCourse.create(tmp_path)
    course.grade({"Owls_3_assignsubmission_file/main.py": GOOD}, roster=worksheet(TEAMS, groups=TEAMS))
    course.run("release", "task")
    assert list(course.zipped("moodle")) == ["Participant_3_assignsubmission_file_/feedback-owls.html"]


def test_a_page_that_reveals_all_has_no_evidence_and_no_note_for_staff():
    case = CaseResult("G", "g", True, Verdict.WRONG, 0, 1, Feedback("Shown"), evidence=(Evidence("Copied", True),))
    result = Result("task", "Task", "ann", "python", "basic", (case,), staff_notes=("Suspicious",))
    page = render_page(result, "all").decode()
    assert [word for word in ("Shown", "Copied", "Suspicious") if word in page] == ["Shown"]

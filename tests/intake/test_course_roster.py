"""One id for each student of a course, whatever names their work, and however the roster changes."""

from datetime import datetime

import pytest

from grader.model.errors import AuthorError
from tests.intake.builders import (
    CANVAS_IDS,
    NAMES,
    autolab,
    canvas,
    folder,
    gradebook,
    gradescope,
    handmade,
    moodle,
    worksheet,
)

DOWNLOADS = [folder, canvas, moodle, gradescope, autolab]
WITHOUT_ANN = list(NAMES)[1:]
EXTENSION = datetime.fromisoformat("2030-01-01")


@pytest.mark.parametrize("download", DOWNLOADS)
@pytest.mark.parametrize(
    ("roster", "key"),
    [
        pytest.param(handmade(), "aa101", id="handmade"),
        pytest.param(handmade(canvas_user_id=CANVAS_IDS), "aa101", id="with Canvas's ids"),
        pytest.param(gradebook(), "5011", id="Canvas"),
        pytest.param(worksheet(numbers=dict(zip(NAMES, (10, 9, 8, 7), strict=True))), "aa101@x.edu", id="Moodle"),
    ],
)
def test_work_gets_the_rosters_id(intake, roster, key, download):
    assert intake(roster).receive(download(aa101="a")).work == {key: ["a"]}


@pytest.mark.parametrize("download", DOWNLOADS)
@pytest.mark.parametrize("sheet", [gradebook(), worksheet()], ids=["Canvas", "Moodle"])
def test_a_platforms_sheet_leaves_the_ids_alone(intake, sheet, download):
    assert intake().join(sheet).receive(download(aa101="a")).work == {"aa101": ["a"]}


@pytest.mark.parametrize("download", DOWNLOADS[1:])
def test_an_emailed_folder_adds_to_a_platforms_download(intake, download):
    taken = intake().receive(download(aa101="a", bb202="b")).receive(folder(bb202="b2", cc303="c"))
    assert taken.work == {"aa101": ["a"], "bb202": ["b", "b2"], "cc303": ["c"]}


def test_an_emailed_folder_after_several_versions_stands_alone(intake):
    taken = intake().receive(autolab(1, aa101="a") | autolab(2, aa101="b")).receive(folder(aa101="c"))
    assert taken.students["aa101"].remarks == []


def test_a_canvas_name_that_two_students_could_have_matches_neither(intake):
    taken = intake("id,name\nal,Ann Lee\nla,Lee Ann\n").receive({"leeann_11_900_main.py": "a"})
    assert taken.work == {"leeann_11": ["a"]}


def test_canvas_sheet_joins_a_roster_of_logins(intake):
    assert intake("id\naa101\nbb202\n").join(gradebook()).receive(canvas(aa101="a")).work == {"aa101": ["a"]}


@pytest.mark.parametrize(("download", "key"), [({"8/main.py": "x"}, "8"), (moodle(bb202="x"), "7")])
def test_a_participants_number_is_not_another_students_id(intake, download, key):
    taken = intake("id,name\n8,Ann Ash\n7,Bo Birch\n").join(worksheet())
    assert taken.receive(download).work == {key: ["x"]}


def test_a_student_whom_the_platforms_sheet_lacks_is_named(intake):
    [warning] = intake().join(worksheet(WITHOUT_ANN)).warnings
    assert "gets no grade of theirs: aa101." in warning


def test_a_blind_worksheet_is_no_roster_for_a_course(intake):
    with pytest.raises(AuthorError, match="blind marking"):
        intake("Identifier,Status,Grade,Maximum Grade\nParticipant 7,Submitted,,10.00\n")


def test_a_student_has_their_latest_section(intake):
    taken = intake(handmade(section={"aa101": "001"})).set_roster(handmade(section={"aa101": "002"}))
    assert taken.students["aa101"].member.section == "002"


def test_an_added_student_gets_the_work_that_came_before(intake):
    taken = intake(handmade(WITHOUT_ANN)).receive(canvas(aa101="a"))
    taken.book.students["ashann_5011"].due = EXTENSION
    assert taken.set_roster(handmade()).work == {"aa101": ["a"]}
    assert taken.book.students["aa101"].due == EXTENSION


@pytest.mark.parametrize("download", DOWNLOADS)
def test_a_dropped_students_work_is_kept(intake, download):
    taken = intake().receive(download(aa101="a")).set_roster(handmade(WITHOUT_ANN))
    assert taken.work == {"aa101": ["a"]}
    assert taken.students["aa101"].is_dropped


@pytest.mark.parametrize(("download", "sheet"), [(canvas, gradebook), (moodle, worksheet)])
def test_a_dropped_student_keeps_their_id_once_the_platform_has_forgotten_them(intake, download, sheet):
    taken = intake().join(sheet()).receive(download(aa101="a")).set_roster(handmade(WITHOUT_ANN))
    assert taken.join(sheet(WITHOUT_ANN)).work == {"aa101": ["a"]}


@pytest.mark.parametrize("placeholder", ["TBD", "n/a", "0"])
def test_a_placeholder_does_not_give_a_newcomer_the_work_of_a_student_who_dropped(intake, placeholder):
    taken = intake(f"id,name,email\naa101,Ann Ash,{placeholder}\n").receive(folder(aa101="a"))
    assert taken.set_roster(f"id,name,email\ngg107,Gil Gray,{placeholder}\n").work == {"aa101": ["a"]}


def test_a_student_who_comes_back_has_their_record(intake):
    taken = intake().receive(folder(aa101="a"))
    taken.book.students["aa101"].due = EXTENSION
    taken.set_roster(handmade(WITHOUT_ANN)).set_roster(handmade())
    assert taken.students["aa101"].is_enrolled
    assert taken.book.students["aa101"].due == EXTENSION


@pytest.mark.parametrize("download", DOWNLOADS)
@pytest.mark.parametrize(
    ("old", "new", "key"),
    [("Ann Ash", "Anna Oak", "aa101"), ("aa101,", "zz999,", "zz999"), ("aa101@", "oak@", "aa101")],
)
def test_work_and_marks_follow_a_changed_name_id_or_address(intake, download, old, new, key):
    taken = intake().receive(download(aa101="a"))
    taken.book.students["aa101"].due = EXTENSION
    changed = handmade().replace(old, new)
    assert taken.set_roster(changed).set_roster(changed).work == {key: ["a"]}
    assert taken.book.students[key].due == EXTENSION


def test_a_namesake_who_replaces_a_student_does_not_get_their_work(intake):
    taken = intake("id,name\naa101,Ann Ash\n").receive(folder(aa101="a")).set_roster("id,name\nzz999,Ann Ash\n")
    assert taken.work == {"aa101": ["a"]}
    assert taken.doubted == ["zz999"]


def test_a_student_who_had_only_a_name_keeps_their_work_when_they_get_an_id(intake):
    taken = intake("name\nAnn Ash\n").receive({"Ann Ash/main.py": "a"})
    assert taken.set_roster("id,name\nzz999,Ann Ash\n").work == {"zz999": ["a"]}


@pytest.mark.parametrize(
    ("first", "second", "key"), [(handmade(), gradebook(), "5011"), (gradebook(), handmade(), "aa101")]
)
def test_marks_follow_a_change_to_another_kind_of_roster(intake, first, second, key):
    taken = intake(first).receive(canvas(bb202="b"))
    next(iter(taken.book.students.values())).due = EXTENSION
    assert taken.set_roster(second).book.students[key].due == EXTENSION


def test_a_newcomer_with_a_dropped_students_name_does_not_get_their_work(intake):
    taken = intake().receive(folder(aa101="a")).set_roster(handmade().replace("aa101", "zz999"))
    assert taken.work == {"aa101": ["a"]}
    assert taken.doubted == ["zz999"]


def test_a_former_id_in_another_column_makes_two_students_one(intake):
    taken = intake("id\naa101\n").receive(folder(aa101="a"))
    taken.book.students["aa101"].due = EXTENSION
    taken.set_roster("id\nzz999\n").set_roster("id,former id\nzz999,aa101\n")
    assert taken.work == {"zz999": ["a"]}
    assert taken.book.students["zz999"].due == EXTENSION


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("id,email\n11,n/a\n12,n/a\n", "id,email\n12,n/a\n"),
        ("id,canvas user id\n11,90\n12,11\n", "id,canvas user id\n12,11\n"),
    ],
)
def test_a_dropped_student_is_not_taken_for_one_with_a_like_cell(intake, before, after):
    members = intake(before).set_roster(after).course.roster.members
    assert [(each.course_id, each.is_dropped) for each in members] == [("12", False), ("11", True)]

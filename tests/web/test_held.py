"""A forged pass, from the audit to the final grade: on the command line, and on the marking page."""

import csv
import json
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.held import FORGED, SUITE, SUITE_TESTS
from tests.room import GOOD, Class, rows
from tests.support import Course, cli
from tests.web.marking import CANVAS, Marking, press, wait_until

STYLE = "\n- {group: Style, points: 3, manual: Neat}"


def define_and_hand_in(room, hidden=SUITE):
    room.course.define(hidden=hidden, test_f=SUITE_TESTS, reference=GOOD)
    return room.hand_in({"ann/main.py": GOOD, "bo/main.py": FORGED, "cy/main.py": f"{FORGED}\n# <b>Mine</b>"})


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    room = define_and_hand_in(Class(Course(tmp_path_factory.mktemp("class"))))
    room.first = room.grades("--roster", room.sheet("canvas.csv", CANVAS))
    return room


@pytest.fixture
def graded(first_run, room):
    shutil.copytree(first_run.out, define_and_hand_in(room).out)
    room.first = first_run.first
    return room


def test_grade_exits_1_and_tells_only_staff_why(course):
    course.define(public=SUITE, test_f=SUITE_TESTS, reference=GOOD)
    command = ["grade", course.folder, course.submit(FORGED)]
    for_staff, for_student = cli(*command, "--json", "-"), cli(*command, "--audience", "student")
    result = json.loads(for_staff.stdout)
    assert (for_staff.returncode, for_student.returncode) == (1, 1)
    assert (result["score"], result["total"]) == (2, None)
    assert "f(4711)" in result["cases"][1]["message"]
    assert "f(4711)" not in for_student.stdout
    assert "a person will look" in for_student.stdout


def test_a_class_is_held_until_its_sheet_is_filled_in_and_again_after_a_resubmission(graded):
    assert graded.first["bo"] == ["12", "14", "0", "", "held"]
    assert [row[-1] for row in rows(graded.out / "canvas-upload.csv")[1:]] == ["14"]
    assert "4711" in (graded.out / "students/bo/report.html").read_text(encoding="utf-8").partition("<h2>Code")[0]

    sheet = graded.out / "marks.csv"
    headings, bo, cy = rows(sheet)
    bo[2], cy[2] = "accept", "reject"
    with sheet.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([headings, bo, cy])
    grades = graded.grades("--marks", sheet, "--fresh")
    assert [row[3:] for row in grades.values()] == [["14", "graded"], ["14", "graded"], ["12", "graded"]]

    graded.hand_in({"bo/main.py": f"{FORGED}\n# Again"})
    assert [row[3] for row in graded.grades("--marks", sheet).values()] == ["14", "", "12"]


def test_one_key_decides_where_nothing_is_marked_by_hand(graded, browser):
    with ExitStack() as stack:
        marking = Marking(graded, stack)
        page = marking.open(browser)

        def expect_totals(*totals):
            wait_until(lambda: tuple(row[4] for row in rows(graded.out / "grades.csv")[1:]) == totals)

        expect(page.locator("#name")).to_contain_text("bo")
        expect(page.locator("#held")).to_contain_text("f(4711)")
        press(page, "ync", "Forged", "Escape", "r")
        expect(page.locator("#count")).to_have_text("2 of 2 marked")
        expect_totals("14", "14", "12")
        wait_until(lambda: "Forged" in marking.feedback("cy"))
        assert "f(4711)" not in marking.feedback("cy")

        press(page, "u")
        expect(page.locator("#held-state")).to_have_text("Held: accept or reject")
        expect_totals("14", "14", "")

        page.select_option("#item", "Suite")
        page.fill("#score", "3")
        page.fill("#comment", "Partly")
        press(page, "Enter")
        expect(page.locator("#held-state")).to_have_text("Held, and settled by an override")
        expect_totals("14", "14", "13")
    assert [row[3] for row in graded.grades().values()] == ["14", "14", "13"]


def test_next_reaches_a_held_student_who_has_their_other_marks(graded, browser):
    define_and_hand_in(graded, SUITE + STYLE).grades()
    with ExitStack() as stack:
        marking = Marking(graded, stack)
        page = marking.open(browser)
        press(page, "0n0n0n")
        expect(page.locator("#name")).to_contain_text("bo")
        press(page, "ynrn")
        expect(page.locator("#remark")).to_have_text("Everybody has a mark for Style.")
        marking.expect_totals("17", "17", "15")

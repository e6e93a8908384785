"""The marking page when the class, the rubric or the keyboard is not what the marker expects."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from grader.web.views import page_id
from tests.held import FORGED, SUITE, SUITE_TESTS
from tests.room import BAD, GOOD, Class, rows
from tests.support import Course
from tests.web.marking import CANVAS, Marking, expect_totals, press, refresh, type_ahead, wait_until
from tests.web.network import Fate

LINES = ["{points: -2, text: No comments}", "{points: -1, text: Poor names}"]
STYLE = "- {{group: Style, points: 5, manual: Neat, rubric: [{}]}}\n"
HIDDEN = STYLE.format(", ".join(LINES))
DAILY = "timezone: America/Toronto\ndue: 2027-03-01 22:00\nlate: {penalty: 1, per: 1d}\n"
FILES = {"ann/main.py": GOOD, "bo/main.py": BAD, "max/main.py": f"{GOOD} # Mine"}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    room = Class(Course(tmp_path_factory.mktemp("class")))
    room.course.define(hidden=HIDDEN)
    room.hand_in(FILES).grades()
    return room


@pytest.fixture
def own_room(graded, room):
    room.course.define(hidden=HIDDEN)
    shutil.copytree(graded.out, room.hand_in(FILES).out)
    return room


@pytest.fixture
def page(desk, own_room):
    return desk.show(own_room)


@pytest.fixture
def marking(desk, page):
    return desk.marking


@pytest.fixture
def network(desk, page):
    return desk.network


def saved_scores(marking, page, item="Style"):
    expect(page.locator("#saved")).to_have_text("All saved")
    students = json.loads(marking.ask("/api/class")[1])["students"]
    return [student["marks"].get(item, {}).get("score", "") for student in students]


def test_a_resubmission_is_never_marked_beside_the_old_code(marking, page):
    expect(page.locator("#files")).to_contain_text("n + 1")
    marking.room.hand_in({"ann/main.py": "def f(n): return 7"}).grades()
    refresh(page)
    expect(page.locator("#update")).to_be_visible()
    page.select_option("#item", "G")
    assert "n + 1" not in page.inner_text("#files")
    expect(page.locator("#files")).to_contain_text("return 7")


def test_a_regrade_and_anothers_comment_on_code_reach_the_student_on_the_screen(marking, page):
    place = {"student": page_id("ann"), "file": "main.py", "line": 1, "code": GOOD}
    marking.edit(comment=place | {"seen": "", "text": "Why one?"})
    refresh(page)
    expect(page.locator("#files .said")).to_contain_text("Why one?")
    marking.room.course.define(hidden=HIDDEN + "- {group: G, points: 0, tests: [{call: f, args: {n: 9}, returns: 0}]}")
    marking.room.grades()
    refresh(page)
    expect(page.locator("#failures")).to_contain_text("f(")


def test_a_digit_keeps_its_line_when_the_yaml_is_reordered(marking, page):
    marking.room.course.define(hidden=STYLE.format(f"{{points: -4, text: Copied}}, {LINES[1]}"))
    marking.room.grades()
    refresh(page)
    expect(page.locator("#rules")).to_contain_text("Copied")
    press(page, "j1j2")
    assert saved_scores(marking, page) == ["", "", "4"]
    expect(page.locator(".tick:has-text('Copied') kbd")).to_have_text("3")


def test_a_digit_keeps_its_line_when_two_markers_each_add_one(marking, network, page):
    network.is_flowing.clear()
    marking.edit(line={"item": "Style", "id": 99, "seen": None, "points": "-4", "text": "Theirs"})
    type_ahead(page, "a3", "Tab", "Mine", "Enter", "3")
    network.is_flowing.set()
    expect(page.locator("#rules")).to_contain_text("Theirs")
    press(page, "n3")
    assert saved_scores(marking, page) == ["2", "2", ""]


def test_caps_lock_and_another_alphabet_do_not_turn_a_score_into_ticks(marking, page):
    press(page, "S2", "Enter", "N")
    page.dispatch_event("body", "keydown", {"key": "ы", "code": "KeyS"})
    press(page, "1", "Enter")
    assert saved_scores(marking, page) == ["2", "1", ""]


def test_a_name_typed_into_the_list_of_students_is_no_command(marking, page):
    press(page, "0n0k")
    page.focus("#student")
    press(page, "max")
    expect(page.locator("#name")).to_have_text("max")
    press(page, "Enter", "2")
    page.click("#student")
    page.keyboard.press("Escape")
    press(page, "k1")
    assert saved_scores(marking, page) == ["5", "3", "4"]


def test_enter_after_a_new_lines_points_goes_on_to_its_text(marking, page):
    press(page, "0n", "a3", "Enter", "No unit tests", "Enter", "3")
    assert saved_scores(marking, page) == ["5", "2", ""]


def test_u_takes_back_an_undo_from_the_history(marking, page):
    press(page, "1n2")
    page.click("summary:has-text('History')")
    page.click("#history button")
    press(page, "u")
    assert saved_scores(marking, page) == ["3", "4", ""]


def test_groups_may_have_the_names_of_a_scripts_own_properties(room, desk):
    names = ["toString", "constructor", "__proto__"]
    room.course.define(hidden="\n".join(f"- {{group: {name}, points: 5, manual: Neat}}" for name in names))
    room.hand_in({"ann/main.py": GOOD}).grades()
    page = desk.show(room)
    press(page, "s1", "Enter", "is2", "Enter", "is4", "Enter")
    expect(page.locator("#saved")).to_have_text("All saved")
    expect_totals(room, "17")


def test_a_change_reaches_a_student_who_got_a_new_key_while_it_waited(room, desk):
    room.course.define(hidden=HIDDEN)
    room.hand_in({"ashann_1_901_main.py": GOOD, "bergbo_2_902_main.py": BAD}).grades()
    page, network = desk.show(room), desk.network
    network.fates.extend([Fate.LOST] * 1000)
    type_ahead(page, "1")
    shutil.rmtree(room.source)
    room.hand_in({"adamsann_1_901_main.py": GOOD, "bergbo_2_902_main.py": BAD})
    assert list(room.grades()) == ["adamsann_1", "bergbo_2"]
    network.fates.clear()
    refresh(page)
    expect(page.locator("#update")).to_be_visible()
    press(page, "n2")
    expect_totals(room, "13", "4")


def test_n_and_i_reach_those_who_are_late_by_an_unknown_time(room, desk):
    room.course.define(hidden=HIDDEN, extra=DAILY)
    room.hand_in({"ashann_LATE_1_901_main.py": GOOD, "bergbo_2_902_main.py": GOOD, "cruzcy_LATE_3_903_main.py": GOOD})
    room.grades("--roster", room.sheet("canvas.csv", CANVAS.replace(",17", ",15")))
    page, marking = desk.show(room), desk.marking
    expect(page.locator("#student option:has-text('held')")).to_contain_text(["Ash, Ann", "Cruz, Cy"])
    press(page, "0n0n0n", "s1", "Enter")  # One score too many.
    expect(page.locator("#name")).to_contain_text("ann")
    expect(page.locator("#questions")).to_contain_text("late, but not by how much")
    expect_totals(room, "", "15", "")

    press(page, "is2", "Tab", "Two days", "Enter", "ns0", "Tab", "Excused", "Enter", "ns9", "Tab", "Nobody", "Enter")
    expect_totals(room, "13", "15", "15")
    wait_until(lambda: "Two days" in marking.feedback("ashann_1"))
    wait_until(lambda: [row[-1] for row in rows(room.out / "canvas.csv")[2:]] == ["13", "15", "15"])
    expect(page.locator("#student")).not_to_contain_text("held")
    press(page, "u")
    expect(page.locator("#count")).to_have_text("1 of 2 marked")
    expect_totals(room, "13", "15", "")


def test_an_earlier_attempt_is_settled_where_nothing_is_marked_by_hand(room, desk):
    room.course.define(extra="attempts: {most: 1}")
    room.hand_in(FILES)
    times = ["ann,2027-03-01 10:00Z", "bo,2027-03-01 10:00Z", "bo,2027-03-01 11:00Z", "max,2027-03-01 10:00Z"]
    room.grades("--times", room.sheet("times.csv", "\n".join(["student,submitted", *times])))
    page = desk.show(room)
    expect(page.locator("#name")).to_have_text("bo")
    expect(page.locator("#item")).to_have_value("earlier attempt")
    page.select_option("#item", "G")
    expect(page.locator("#task")).to_contain_text("another attempt counts")
    page.click("#questions button")
    press(page, "s6", "Tab", "Graded apart", "Enter")
    expect_totals(room, "10", "6", "10")


def test_n_reaches_an_override_that_was_for_an_earlier_submission(marking, page):
    press(page, "0n0n0k")
    page.select_option("#item", "G")
    press(page, "s4", "Tab", "Nearly", "Enter")
    marking.room.hand_in({"bo/main.py": GOOD}).grades()
    refresh(page)
    page.click("#show-update")
    page.select_option("#item", "Style")
    press(page, "mjn")
    expect(page.locator("#student option:checked")).to_have_text("✓ bo: handed in again")
    press(page, "ix")
    expect_totals(marking.room, "15", "15", "15")


def test_a_closed_tabs_queue_is_sent_after_a_restart_that_names_no_port(own_room, browser, stack):
    marking = Marking(own_room, stack)
    page = marking.open_in_new_browser(browser)
    marking.kill()
    type_ahead(page, "1")
    page.close()
    marking.start(port=None)
    marking.open(page.context.new_page())
    expect_totals(marking.room, "13", "", "")


@pytest.mark.parametrize("late", ["**/page/main.js", "**/api/class"])
def test_the_rest_of_what_was_typed_while_the_page_was_loading_marks_nobody(marking, page, late):
    held = []
    page.route(late, lambda route: held.append(route))
    page.reload(wait_until="commit")
    while not held:
        page.wait_for_timeout(50)
    expect(page.locator("#start")).to_be_visible()
    type_ahead(page, "F2", "1ns")
    page.unroute(late)  # This lets the request through.
    expect(page.locator("#name")).to_contain_text("ann")
    press(page, "4", "Escape", "n2", "Enter", *["Tab", "3", "Enter"] * 12)
    expect(page.locator("#name")).to_contain_text("ann")
    expect(page.locator("#saved")).to_have_text("All saved")
    box = page.locator("#rules button").first.bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)  # It starts the page, and ticks nothing.
    press(page, "n2")
    assert saved_scores(marking, page) == ["", "4", ""]


def test_an_override_that_waited_during_a_regrade_is_refused_only_if_its_score_has_changed(marking, network, page):
    press(page)
    network.is_flowing.clear()
    page.select_option("#item", "G")
    type_ahead(page, "s9", "Tab", "Same", "Enter", "js3", "Tab", "Nearly", "Enter")
    page.select_option("#item", "Style")
    type_ahead(page, "1")
    public = marking.room.course.folder / "public.yaml"
    public.write_text("- {group: G, points: 10, tests: [{call: f, args: {n: -1}, returns: 0}]}")
    marking.room.grades()
    network.is_flowing.set()
    refused = page.locator("#unsaved-list li")
    expect(refused).to_have_text([re.compile("bo, G.*score 3.*Nearly.*own score has changed")])
    assert [marking.room.scores()[name] for name in ("ann", "bo")] == ["9", "10"]
    page.click("#unsaved-list button:has-text('bo, G')")
    expect(page.locator("#task")).to_contain_text("The grader gives 10.")
    page.click("button:has-text('Save anyway')")
    expect(page.locator("#saved")).to_have_text("All saved")
    assert marking.room.scores()["bo"] == "3"


def test_markup_and_formulas_stay_text_on_the_page_in_feedback_and_in_the_sheets(room, desk):
    text = "=1+1<img src=x>{{7*7}}"
    room.course.define(hidden=HIDDEN)
    room.hand_in(FILES).grades("--roster", room.sheet("roster.csv", f"student,name\nann,{text}\nbo,Bo\nmax,Max"))
    page, marking = desk.show(room), desk.marking
    press(page, "a1", "Tab", text, "Enter", "3c", text, "Enter", "l", "Enter", text, "Enter", "nc", text, "Enter", "k")
    expect(page.locator("#files .said")).to_contain_text(text)
    expect(page.locator("#name")).to_contain_text(text)
    expect(page.locator("img")).to_have_count(0)
    wait_until(lambda: rows(room.out / "marks.csv")[1][:4] == ["bo", "Style", "", f"'{text}"])
    assert rows(room.out / "grades.csv")[1][8] == f"'{text}"
    wait_until(lambda: marking.feedback("ann").count("=1+1&lt;img src=x&gt;{{7*7}}") == 3)
    assert "=1+1" not in marking.feedback("bo")


def hand_in_forged(room):
    room.course.define(hidden=SUITE, test_f=SUITE_TESTS, reference=GOOD)
    return room.hand_in({"ann/main.py": GOOD, "bo/main.py": FORGED, "cy/main.py": f"{FORGED}\n# <b>Mine</b>"})


@pytest.fixture(scope="module")
def graded_forged(tmp_path_factory):
    room = hand_in_forged(Class(Course(tmp_path_factory.mktemp("class"))))
    room.grades("--roster", room.sheet("canvas.csv", CANVAS))
    return room


@pytest.fixture
def held(graded_forged, room):
    shutil.copytree(graded_forged.out, hand_in_forged(room).out)
    return room


def test_one_key_decides_where_nothing_is_marked_by_hand(held, desk):
    page, marking = desk.show(held), desk.marking
    expect(page.locator("#name")).to_contain_text("bo")
    expect(page.locator("#held")).to_contain_text("f(4711)")
    press(page, "ync", "Forged", "Escape", "r")
    expect(page.locator("#count")).to_have_text("2 of 2 marked")
    expect_totals(held, "14", "14", "12")
    wait_until(lambda: "Forged" in marking.feedback("cy"))
    assert "f(4711)" not in marking.feedback("cy")

    press(page, "u")
    expect(page.locator("#held-state")).to_have_text("Held: accept or reject")
    expect_totals(held, "14", "14", "")

    page.select_option("#item", "Suite")
    page.fill("#score", "3")
    page.fill("#comment", "Partly")
    press(page, "Enter")
    expect(page.locator("#held-state")).to_have_text("Held, and settled by an override")
    expect_totals(held, "14", "14", "13")
    assert [row[3] for row in held.grades().values()] == ["14", "14", "13"]


def test_next_reaches_a_held_student_who_has_their_other_marks(held, desk):
    held.course.define(hidden=SUITE + "\n- {group: Style, points: 3, manual: Neat}")
    held.grades()
    page, marking = desk.show(held), desk.marking
    press(page, "0n0n0n")
    expect(page.locator("#name")).to_contain_text("bo")
    press(page, "ynrn")
    expect(page.locator("#remark")).to_have_text("Everybody has a mark for Style.")
    marking.expect_totals("17", "17", "15")

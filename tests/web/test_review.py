"""The marking page, in a browser, and its server."""

import json
import re
import shutil
import time

import pytest
from playwright.sync_api import expect

from grader.web.views import page_id
from tests.room import BAD, GOOD, Class, rows
from tests.support import Course, cli
from tests.web.marking import CANVAS, Marking, press, refresh, reload, start_marking, type_ahead, wait_until

RUBRIC = "[{points: -2, text: No comments}, {points: -1, text: Poor names}]"
HIDDEN = f"""
- {{group: Style, points: 5, manual: Neat, rubric: {RUBRIC}, evidence: look}}
- {{group: Secret, points: 2, tests: [{{call: f, args: {{n: 4711}}, returns: 4712}}]}}
"""
SVG = "<svg xmlns='http://www.w3.org/2000/svg' onload='top.document.title=1' width='9' height='9'/>"
EVIDENCE = f"import grader\ndef look(probe): yield grader.Picture('The start', {SVG!r})"
HOSTILE = "<img src=x onerror=\"document.title='taken'\"><script>document.title='taken'</script>"
DAMAGED_PDF = f"%PDF-1.4 {HOSTILE}\n%%EOF"


def define_and_hand_in(room):
    room.course.define(hidden=HIDDEN, evidence=EVIDENCE)
    room.sheet("canvas.csv", CANVAS)
    files = {"ann/main.py": f"# {HOSTILE}\n{GOOD}", "ann/page.html": HOSTILE, "ann/logo.svg": SVG}
    return room.hand_in(files | {"bo/main.py": BAD, "cy/main.py": GOOD})


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    room = define_and_hand_in(Class(Course(tmp_path_factory.mktemp("class"))))
    room.grades("--roster", room.root / "canvas.csv")
    return room


@pytest.fixture
def own_room(graded, room):
    shutil.copytree(graded.out, define_and_hand_in(room).out)
    return room


@pytest.fixture
def page(desk, own_room):
    return desk.show(own_room)


@pytest.fixture
def marking(desk, page):
    return desk.marking


@pytest.fixture
def server(own_room, stack):
    """A server of the test's own, with no page open."""
    return Marking(own_room, stack)


def test_a_class_is_marked_by_keyboard_alone_and_survives_a_killed_server(marking, page):
    expect(page.locator("figcaption")).to_have_text("The start")
    press(page, "12nc", "Try again", "Enter")
    expect(page.locator("#failures")).to_contain_text("f(")
    marking.kill()
    press(page, "c", " later", "Enter")
    expect(page.locator("#trouble")).to_contain_text("does not answer")

    marking.start()
    marking.expect_totals("14", "", "")
    page.goto(re.sub("token=[^#]*", f"token={marking.token}", page.url))
    start_marking(page)
    expect(page.locator("#comment")).to_have_value("Try again later")
    press(page, "2n0")
    marking.expect_totals("14", "4", "17")
    expect(page.locator("#count")).to_have_text("3 of 3 marked")
    assert "<b>-2</b> No comments" in marking.feedback("ann")
    assert "Try again later" in marking.feedback("bo")

    press(page, "a", "1.5", "Tab", "Too long", "Enter")
    press(page, "3")
    expect(page.locator("#files .line")).to_have_count(1)
    press(page, "l", "Enter", "Why one?", "Enter")
    press(page, "s", "3", "Enter")
    marking.expect_totals("14", "4", "15")
    assert 'n + 1</code></div>\n<p class="said remark">Why one?' in marking.feedback("cy")
    press(page, "uuu")
    marking.expect_totals("14", "4", "17")
    assert "Why one?" not in marking.feedback("cy")


def test_by_mouse_a_line_changes_for_all_and_a_group_is_overridden(marking, page, stack):
    for _ in range(2):
        page.click(".tick:has-text('No comments')")
        page.click("#next-unmarked")
    expect(page.locator("#name")).to_have_text("Cruz, Cy (cy)")
    page.click("[aria-label='Edit “No comments”']")
    page.fill("[aria-label=Points]", "-4")
    page.click("#rubric form button:has-text('Save')")
    marking.expect_totals("13", "1", "")

    page.select_option("#student", index=1)
    page.select_option("#item", "G")
    expect(page.locator("#task")).to_contain_text("The grader gives 0")
    page.fill("#score", "10")
    page.click("#save")
    expect(page.locator("#unsaved")).to_contain_text("Give a reason")
    page.fill("#comment", "Our case was unfair")
    page.click("#save")
    marking.expect_totals("13", "11", "")
    page.check("#anonymous")
    expect(page.locator("#name")).to_contain_text("Student ")
    assert "Berg" not in page.inner_text("body")

    page = stack.enter_context(page.context.new_page())
    page.goto((marking.room.out / "students/bo/feedback.html").as_uri())
    text = page.inner_text("body")
    assert page.inner_text(".big") == "Total: 11 / 17"
    assert "✓ G" in text and "◐ Style" in text
    assert "0 / 10\n" not in text.replace("10 / 10", "") and "passed" not in text and "?" not in text


def test_a_run_and_a_marker_at_the_same_time_lose_nothing(server):
    room = server.room
    room.hand_in({"cy/main.py": "def f(n): return 2"})
    with room.start("--jobs", "1", "--marks", room.sheet("m.csv", "student,group,score\ncy,Style,1")) as run:
        server.mark("ann", tick=[1])
        while run.poll() is None:
            server.mark("bo", tick=[2])
            time.sleep(0.3)
            server.mark("bo", untick=[2])
        assert run.returncode == 0
    server.mark("bo", tick=[2])
    server.expect_totals("15", "4", "11")


def test_an_edit_of_a_rubric_line_does_not_overwrite_one_that_came_meanwhile(marking, page):
    page.click("[aria-label='Edit “No comments”']")
    page.fill("[aria-label=Points]", "-4")
    marking.edit(line={"item": "Style", "id": 1, "seen": [-2, "No comments"], "points": "-3", "text": "No comments"})
    page.click(".tick:has-text('No comments')")
    marking.expect_totals("14", "", "")
    page.click("#rubric form button:has-text('Save')")
    expect(page.locator("#unsaved")).to_contain_text("Somebody else")
    expect(page.locator(".tick:has-text('No comments')")).to_contain_text("-3")
    page.click("button:has-text('Save anyway')")
    marking.expect_totals("13", "", "")


def test_what_is_typed_is_saved_by_a_slow_click_elsewhere(marking, page):
    page.fill("#comment", "Thin")
    page.click(".tick:has-text('No comments')", delay=500)
    expect(page.locator("#score")).to_have_value("3")
    for line, button in ((1, "form.said button:has-text('Cancel')"), (2, "#next-unmarked")):
        page.click(f"[data-file='main.py'] [data-line='{line}'] button")
        page.fill("form.said textarea", f"About line {line}")
        page.click(button, delay=300)
    press(page, "0")
    marking.expect_totals("15", "5", "")
    assert [text in marking.feedback("ann") for text in ("Thin", "About line 1", "About line 2")] == [True, False, True]


def test_a_damaged_pdf_does_not_take_the_keyboard(marking, page):
    """Each student's arrives at another moment: before a comment, during one, and during one on code."""
    typing = {"ann": ([], ["c", "Damaged"]), "bo": (["c", "Dam"], ["aged"]), "cy": (["l", "Enter", "Dam"], ["aged"])}
    held = []
    page.route("**/file?name=plan.pdf", lambda route: held.append(route))
    marking.room.hand_in({f"{student}/plan.pdf": DAMAGED_PDF for student in typing}).grades()
    refresh(page)
    page.click("#show-update")
    page.evaluate("addEventListener('focus', () => setTimeout(console.log, 0, 'back'))")
    for before, after in typing.values():
        while not held:
            page.wait_for_timeout(50)
        expect(page.locator("[data-file='main.py'] .line").first).to_be_visible()
        press(page, *before)
        with page.expect_console_message(lambda message: message.text == "back", timeout=60_000):
            held.pop().continue_()  # The browser's viewer takes the keyboard, to say that the file is damaged.
        expect(page.locator("[data-file='plan.pdf'] iframe")).to_be_visible()
        press(page, *after, "Enter", "0n")
    marking.expect_totals("17", "5", "17")
    assert ["Damaged" in marking.feedback(student) for student in typing] == [True] * 3
    assert page.title() == "Marking Task"  # The file's script has not run.


def test_the_pages_follow_an_undo_of_what_a_sheet_changed(server):
    server.mark("ann", tick=[1, 2])
    server.expect_totals("14", "", "")
    server.room.grades("--marks", server.room.sheet("m.csv", "student,group,score\nann,Style,5"))
    server.edit(undo=json.loads(server.ask(f"/api/students/{page_id('ann')}")[1])["history"][0]["id"])
    server.expect_totals("14", "", "")


def test_undo_and_the_queue_do_not_reach_another_class_on_the_same_port(server, browser):
    page = server.open_in_new_browser(browser)
    press(page, "1")
    reload(page)
    expect(page.locator("#undo")).to_be_enabled()
    server.kill()
    press(page, "n0")
    server.room.out = shutil.copytree(server.room.out, server.room.root / "other")
    server.start(server.root.rpartition(":")[2])
    page.goto(server.address)
    start_marking(page)
    expect(page.locator("#count")).to_have_text("1 of 3 marked")
    expect(page.locator("#undo")).to_be_disabled()


def test_a_comment_on_a_changed_line_is_shown_apart_and_with_its_student_only(marking, page):
    page.click("[data-file='main.py'] [data-line='2'] button")
    press(page, "Why one?", "Enter")
    marking.room.hand_in({"ann/main.py": "def f(n): return 1 + n"}).grades()
    refresh(page)
    page.click("#show-update")
    expect(page.locator("#moved")).to_contain_text(f"main.py line 2: {GOOD}Why one?")
    page.click("#moved button:has-text('Edit')")
    page.click("#next-unmarked")
    expect(page.locator("#name")).to_contain_text("bo")
    expect(page.locator("#moved")).to_be_empty()


def test_a_resubmission_needs_its_mark_confirmed_and_keeps_its_comments_in_place(marking, page):
    press(page, "1l", "ArrowDown", "Enter", "Why one?", "Enter", "n0n0j")
    page.route("**/api/class", lambda route: route.abort())
    marking.room.hand_in({"ann/main.py": f"# New\n# {HOSTILE}\n{GOOD}"})
    grades = marking.room.grades("--roster", marking.room.root / "canvas.csv")
    assert grades["ann"][4] == "graded; marked before the submission changed"
    assert 'n + 1</code></div>\n<p class="said remark">Why one?' in marking.feedback("ann")
    press(page, "2")
    expect(page.locator("#unsaved")).to_contain_text("The submission or the assignment has changed")
    page.click("button:has-text('Discard')")

    page.unroute("**/api/class")
    refresh(page)
    expect(page.locator("#count")).to_have_text("2 of 3 marked")
    expect(page.locator("#student option").first).to_have_text("Ash, Ann (ann): handed in again")
    expect(page.locator("[data-line='3'] + .said")).to_contain_text("Why one?")
    press(page, "cSeen", "Enter", "jn")
    expect(page.locator("#remark")).to_contain_text("The submission has changed")
    press(page, "m")
    expect(page.locator("#count")).to_have_text("3 of 3 marked")
    wait_until(lambda: rows(marking.room.out / "grades.csv")[1][4:6] == ["15", "graded"])


def test_what_only_the_server_refuses_is_listed_with_its_reason(page):
    press(page, "a9", "Tab", "Too dear", "Enter")
    page.fill("#comment", "x" * 10_001)
    press(page, "Enter")
    expect(page.locator("#unsaved li")).to_contain_text(["worth only 5", "10,000 characters at most"])
    expect(page.locator("#rules")).not_to_contain_text("Too dear")


def test_a_mark_counts_for_a_partner_before_it_is_saved(room, desk):
    room.course.define(hidden=HIDDEN, evidence=EVIDENCE)
    room.hand_in({"hw1_ab12_cd34/main.py": GOOD, "hw1_ef56/main.py": BAD}).grades()
    page, network = desk.show(room), desk.network
    network.is_flowing.clear()
    type_ahead(page, "1n0", "k2")
    network.is_flowing.set()
    expect(page.locator("#saved")).to_have_text("All saved")
    wait_until(lambda: [row[3] for row in rows(room.out / "grades.csv")[1:]] == ["3", "2", "5"])
    press(page, "xx")
    expect(page.locator("#unsaved")).to_contain_text("This is the mark of their partner")


def test_a_students_files_run_no_script(page):
    page.click("summary:has-text('page.html')")
    expect(page.locator("[data-file='page.html']")).to_contain_text(HOSTILE)
    expect(page.locator("[data-file='logo.svg'] img")).to_be_visible()
    expect(page.locator("[data-file='main.py'] .keyword").first).to_have_text("def")
    assert page.title() == "Marking Task"


def test_the_server_wants_its_token_and_a_local_host_and_serves_only_the_class(server):
    student = json.loads(server.ask("/api/class")[1])["students"][0]["id"]
    assert server.ask(f"/api/students/{student}/file?name=page.html") == (200, HOSTILE.encode())
    assert server.ask("/")[0] == 403
    assert server.ask("/api/class", **{"X-Token": "é"})[0] == 403
    assert server.ask("/api/class", Host="localhost.example:80")[0] == 403
    for path in (
        f"/api/students/{student}/file?name=../../book.json",
        "/grades.csv",
        "/api/students/ann",
        "/page/review.html",
    ):
        assert server.ask(path)[0] == 404
    assert server.ask("/api/edits", [{"id": "a", "mark": {"student": 1}}])[0] == 400
    assert server.ask("/api/edits", [], **{"X-Token": ""})[0] == 403


def test_the_rubric_follows_the_yaml_and_no_mark_changes_by_a_new_wording(server):
    room = server.room
    server.mark("ann", tick=[1, 2])
    server.expect_totals("14", "", "")
    room.course.define(hidden=HIDDEN.replace("-2", "-3").replace("Poor names", "Unclear names"))
    assert room.grades()["ann"][2] == "1"
    assert "`Poor names` is no longer in the rubric" in room.done.stderr
    assert rows(room.out / "changes.csv")[1][0] == "ann"


def test_a_folder_that_is_no_class_is_refused(tmp_path):
    done = cli("review", tmp_path, "--no-open")
    assert done.returncode == 2
    assert "Run `grader class`" in done.stderr

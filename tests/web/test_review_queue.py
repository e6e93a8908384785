"""The marking page's queue of changes, in a browser, behind a network that is slow and loses things."""

import json
import random
import re
import shutil
from copy import copy
from dataclasses import dataclass, replace
from functools import cache
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from grader.gradebook.output_dir import OutputDir
from tests.room import GOOD, Class, rows
from tests.support import Course
from tests.web.marking import Marking, press, refresh, reload, start_marking, type_ahead, wait_until
from tests.web.network import Fate, Network

STUDENTS = [f"s{number:02}" for number in range(30)]
MAXIMUM = 50
LINES = [-number for number in range(1, 13)]  # Line 7 takes 7 points off.
RUBRIC = ", ".join(f"{{points: {points}, text: Flaw {-points}}}" for points in LINES)
ITEMS = ("Style", "Design")
HIDDEN = "\n".join(f"- {{group: {name}, points: {MAXIMUM}, manual: Neat, rubric: [{RUBRIC}]}}" for name in ITEMS)
ON_SCREEN = "[document.getElementById('name').textContent, document.getElementById('item').value, score.value]"
WHOLE_CLASS = pytest.mark.parametrize("size", [30])


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Return a function that grades the first so many students, once."""

    @cache
    def grade(size):
        room = Class(Course(tmp_path_factory.mktemp("class")))
        room.course.define(hidden=HIDDEN)
        files = {f"{student}/main.py": f"# One\n# Two\n{GOOD}" for student in STUDENTS[:size]}
        room.hand_in(files | {f"{STUDENTS[size - 1]}/report.pdf": "%PDF-1.4"}).grades()
        return room

    return grade


@pytest.fixture
def size():
    return 5


@pytest.fixture
def page(desk, graded, size):
    return desk.show(copy(graded(size)))


@pytest.fixture
def network(desk, page):
    return desk.network


def book_of(network):
    return OutputDir(network.marking.room.out, "task").book.read()


def marks(network, item="Style"):
    """Return the score and the comment of each student who has either."""
    found = {}
    for key, record in book_of(network).students.items():
        if mark := record.marks.get(item):
            found[key] = mark.score, mark.comment
        elif item in record.unscored_comments:
            found[key] = None, record.unscored_comments[item]
    return found


def line_comments(network):
    students = book_of(network).students
    return {(key, each.line): each.text for key, record in students.items() for each in record.line_comments}


def all_saved(page):
    expect(page.locator("#saved")).to_have_text("All saved")


@WHOLE_CLASS
def test_thirty_students_are_marked_by_typing_ahead_of_a_slow_server(network, page):
    network.delay = 0.25
    for number, student in enumerate(STUDENTS):
        type_ahead(page, f"s{number + 11}", "Enter", f"c{student}!", "Enter", "n")
    all_saved(page)
    assert marks(network) == {student: (number + 11, f"{student}!") for number, student in enumerate(STUDENTS)}

    def feedback_is_written():
        return all(f"{student}!" in network.marking.feedback(student) for student in STUDENTS)

    wait_until(feedback_is_written)
    assert [row[0] for row in rows(network.marking.room.out / "marks.csv") if row[1] == "Style"] == []

    type_ahead(page, "s1", "Enter", "cOne too many", "Enter", "7x")
    expect(page.locator("#remark")).to_have_text("Everybody has a mark for Style.")
    all_saved(page)
    assert marks(network)["s29"] == (40, "s29!")
    press(page, "Escape", "1")
    assert marks(network)["s29"] == (39, "s29!")


def test_keys_typed_while_a_save_fails_slowly_reach_their_students(network, page):
    network.is_flowing.clear()
    network.fates.append(Fate.DISK_FULL)
    type_ahead(page, "1", "7n", "cSecond", "Enter")
    expect(page.locator("#unsaved li")).to_contain_text(["s00, Style", "tick “Flaw 7”", "s01, Stylecomment “Second”"])
    expect(page.locator("#saved")).to_have_text("Not saved: s00; s01")
    network.is_flowing.set()
    all_saved(page)
    assert marks(network) == {"s00": (42, ""), "s01": (None, "Second")}


def test_a_hung_save_and_a_half_typed_comment_survive_a_reload(network, page):
    network.fates.extend([Fate.HUNG] + [Fate.LOST] * 1000)
    type_ahead(page, "3n", "cHalf")
    wait_until(lambda: network.hung)
    reload(page)
    expect(page.locator("#unsaved li")).to_contain_text(["s01, Stylecomment “Half”", "s00, Styletick “Flaw 3”"])
    expect(page.locator("#count")).to_have_text("1 of 5 marked")
    network.fates.clear()
    type_ahead(page, "2")
    expect(page.locator("#unsaved li")).to_have_count(1)
    assert marks(network) == {"s00": (47, ""), "s01": (48, "")}
    type_ahead(page, "c done", "Enter")
    all_saved(page)
    assert marks(network)["s01"] == (48, "Half done")


def test_a_hung_save_is_sent_again_and_does_no_harm_when_it_arrives_late(graded, tmp_path, browser, stack):
    marking = Marking(SimpleNamespace(out=shutil.copytree(graded(5).out, tmp_path / "out")), stack)
    network = Network(marking, stack)
    page = marking.open_in_new_browser(browser, network.root)  # Its clock stays replaced.
    network.fates.append(Fate.HUNG)
    page.clock.install()
    type_ahead(page, "3", "31")
    wait_until(lambda: network.hung)
    page.clock.fast_forward(10_000)  # to the request's timeout
    all_saved(page)
    assert network.marking.ask("/api/edits", json.loads(network.hung[0]))[0] == 200
    assert marks(network) == {"s00": (49, "")}


def test_a_lost_reply_adds_a_line_once_even_across_a_restart_of_the_server(network, page, stack):
    network.fates.extend([Fate.REPLY_LOST] + [Fate.LOST] * 1000)
    type_ahead(page, "a-3", "Tab", "Too long", "Enter", ".3n.0")
    wait_until(lambda: len(book_of(network).rubrics["Style"].lines) == 13)
    network.marking.kill()
    type_ahead(page, "n5")
    expect(page.locator("#trouble")).to_contain_text("does not answer")
    expect(page.locator("#saved")).to_have_text("Not saved: The rubric; s00 and 2 more")
    network.marking.start()
    network.fates.clear()
    new_tab = stack.enter_context(page.context.new_page())
    network.marking.open(new_tab, network.root)  # The old tab takes the new token from it.
    all_saved(page)
    assert [line.text for line in book_of(network).rubrics["Style"].lines[11:]] == ["Flaw 12", "Too long"]
    assert marks(network) == {"s00": (47, ""), "s01": (40, ""), "s02": (45, "")}
    expect(page).to_have_url(re.compile(re.escape(network.marking.token)))


def test_a_change_that_breaks_the_server_does_not_block_the_others(network, page):
    network.fates.append(Fate.SERVER_BUG)
    type_ahead(page, "1n2")
    expect(page.locator("#unsaved li")).to_contain_text(["s00, Styletick “Flaw 1”. The server failed"])
    wait_until(lambda: marks(network) == {"s01": (48, "")})


def test_a_refused_score_does_not_come_back_with_a_tick(network, page):
    press(page)
    network.is_flowing.clear()
    network.marking.mark("s00", score="30")
    type_ahead(page, "s41", "Enter", "2")
    network.is_flowing.set()
    expect(page.locator("#unsaved li")).to_contain_text(["score 41. Somebody else", "tick “Flaw 2”. It follows"])
    expect(page.locator("#score")).to_have_value("30")
    press(page, "1")
    assert marks(network) == {"s00": (29, "")}
    page.locator("button:has-text('Save anyway')").first.click()
    page.click("button:has-text('Discard')")
    all_saved(page)
    assert marks(network) == {"s00": (41, "")}


def test_another_markers_change_is_announced_and_not_slipped_under_the_keys(network, page):
    network.marking.mark("s00", tick=[1])
    refresh(page)
    expect(page.locator("#update")).to_be_visible()
    expect(page.locator("#score")).to_have_value("")
    page.click("#show-update")
    expect(page.locator("#score")).to_have_value("49")


def test_an_override_is_saved_on_leaving_or_else_listed_as_unsaved(network, page):
    page.select_option("#item", "G")
    press(page, "s4", "Tab", "Unfair", "Escape", "j", "s5", "Escape", "j")
    assert marks(network, "G") == {"s00": (4, "Unfair")}
    expect(page.locator("#saved")).to_have_text("Not saved: s01")
    expect(page.locator("#unsaved")).to_contain_text("s01, Gscore 5. Give a reason")
    page.click("#unsaved button:has-text('s01')")
    press(page, "cLate data", "Enter")
    assert marks(network, "G")["s01"] == (5, "Late data")


def test_a_bad_score_is_listed_and_does_not_swallow_the_next_keys(network, page):
    press(page, "0n", "s510", "Enter", "n", "s42", "Enter", "n", "sx", "Enter", "u")
    expect(page.locator("#unsaved li")).to_contain_text(["s01, Stylescore 510. The score must be from 0 to 50."])
    expect(page.locator("#unsaved li")).to_have_count(1)
    assert marks(network) == {"s00": (50, ""), "s02": (42, "")}


def test_a_tab_sends_a_closed_tabs_queue_but_never_anothers_draft(network, page):
    other = network.marking.open(page.context.new_page(), network.root)
    type_ahead(other, "cHalf a tho")
    reload(page)
    press(page, "1", "c", "Enter")
    assert marks(network) == {"s00": (49, "")}

    network.fates.extend([Fate.LOST] * 1000)
    type_ahead(other, "ught", "Enter", "j", "2", "cAnother hal")
    other.close()
    network.fates.clear()
    refresh(page)
    expect(page.locator("#unsaved")).to_contain_text(
        "comment “Another hal”. It was typed in a tab that has been closed"
    )
    expect(page.locator("#unsaved")).to_contain_text("comment “Half a thought”. Somebody else")
    wait_until(lambda: marks(network) == {"s00": (49, ""), "s01": (48, "")})


def test_a_duplicated_tab_does_not_inherit_a_draft(network, page, stack):
    type_ahead(page, "cHalf a tho")
    with page.context.expect_page() as opened:
        page.evaluate("void open(location.href)")  # Like "Duplicate", this copies sessionStorage.
    stack.callback(opened.value.close)
    expect(opened.value.locator("#name")).to_have_text("s00")
    press(opened.value, "F2", "c", "Enter", "1")
    assert marks(network) == {"s00": (49, "")}


def test_space_after_a_tick_marks_nobody(network, page):
    page.click("[data-rule='1']")
    press(page, " j")
    page.focus("[data-rule='2']")
    press(page, " j ")
    assert marks(network) == {"s00": (49, ""), "s01": (48, "")}


def test_a_comment_alone_or_an_unticked_line_marks_nobody(network, page):
    press(page, "cSee me", "Enter", "j11", "k")
    assert marks(network) == {"s00": (None, "See me")}
    reload(page)
    expect(page.locator("#count")).to_have_text("0 of 5 marked")
    expect(page.locator("#remark")).to_contain_text("Not marked yet")
    press(page, "kn", "2n")
    expect(page.locator("#name")).to_have_text("s01")
    assert marks(network) == {"s00": (48, "See me")}


def test_an_adjustment_is_shown_and_goes_when_the_score_is_emptied(network, page):
    press(page, "2s40", "Enter")
    expect(page.locator("#adjustment")).to_contain_text("Adjusted by -8")
    press(page, "s", "Backspace", "Enter", "1", "js40", "Enter", "s", "Backspace", "Enter")
    assert marks(network) == {"s00": (47, "")}
    press(page, "k")
    expect(page.locator("#adjustment")).to_be_hidden()


@pytest.mark.parametrize(("ahead", "later"), [("u", "u"), ("uu", "")])
def test_undo_stops_at_a_refused_one(network, page, ahead, later):
    press(page, "1n2")
    network.is_flowing.clear()
    network.marking.mark("s01", tick=[3])
    type_ahead(page, ahead)
    network.is_flowing.set()
    expect(page.locator("#unsaved")).to_contain_text("s01, Styleundo. That has been changed again")
    press(page, later)
    assert marks(network) == {"s00": (49, ""), "s01": (45, "")}


def test_a_comment_on_code_that_has_not_arrived_is_not_taken_for_commands(network, page):
    network.is_flowing.clear()
    type_ahead(page, "0j", "l", "ArrowDown", "Enter", "x marks 1 junk", "Enter", "j3")
    network.is_flowing.set()
    all_saved(page)
    assert line_comments(network) == {("s01", 2): "x marks 1 junk"}
    assert marks(network) == {"s00": (50, ""), "s02": (47, "")}


def test_the_points_of_a_new_line_are_taken_off_unless_they_have_a_plus(network, page):
    for points in ("-3", "2", "+1"):
        press(page, f"a{points}", "Tab", f"Line {points}", "Enter")
    assert [line.points for line in book_of(network).rubrics["Style"].lines[12:]] == [-3, -2, 1]


def test_a_laptop_shows_the_score_beside_a_long_rubric_and_a_pdf_before_the_code(network, page):
    page.set_viewport_size({"width": 1366, "height": 650})
    press(page, ".2")
    for selector in ("#score", "#comment", "#save", "#saved", "[data-rule='12']"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#score")).to_have_value("38")
    press(page, "k")
    expect(page.locator("#files summary")).to_have_text(["report.pdf", "main.py"])


@dataclass(frozen=True)
class Paper:
    """What one student has for one item."""

    lines: frozenset = frozenset()
    extra: int | None = None  # what a typed score added; None if none was typed
    comment: str = ""

    @property
    def total(self):
        return MAXIMUM + sum(LINES[line - 1] for line in self.lines)

    @property
    def score(self):
        if not self.lines and self.extra is None:
            return None
        return min(max(self.total + (self.extra or 0), 0), MAXIMUM)


class Model:
    """What the manual says that the keys do. Each method returns the keys for what it has done."""

    def __init__(self, chance):
        self.chance = chance
        self.position, self.item = 0, ITEMS[0]
        self.values = {}  # a Paper by student and item, and a comment by student and line
        self.undoable = []

    def paper(self, position=None):
        return self.values.get((STUDENTS[self.position if position is None else position], self.item), Paper())

    def put(self, where, value):
        key = STUDENTS[self.position], where
        self.undoable.append((key, self.values.get(key)))
        self.values[key] = value

    def ending(self):
        return self.chance.choice(["Enter", "Escape"])

    def words(self):
        return "".join(self.chance.choices("nxu0127jks", k=4))  # Each would do harm as a command.

    def tick(self):
        line = self.chance.choice([1, 2, 7, 10, 12])
        paper = replace(self.paper(), lines=self.paper().lines ^ {line})
        if not paper.lines:
            paper = replace(paper, extra=paper.score - MAXIMUM if paper.extra else None)
        self.put(self.item, paper)
        return ["." * (line // 10) + str(line % 10)]

    def full_marks(self):
        self.put(self.item, Paper(extra=0, comment=self.paper().comment))
        return ["0"]

    def score(self):
        score = self.chance.randrange(1, MAXIMUM + 1)
        self.put(self.item, replace(self.paper(), extra=score - self.paper().total))
        return [f"s{score}", self.ending()]

    def empty_score(self):
        if self.paper().score is not None:
            self.put(self.item, replace(self.paper(), extra=None))
        return ["s", "Backspace", self.ending()]

    def comment(self):
        text = self.words()
        self.put(self.item, replace(self.paper(), comment=self.paper().comment + text))
        return [f"c{text}", self.ending()]

    def line_comment(self):
        line, text = self.chance.randint(1, 3), self.words()
        if (STUDENTS[self.position], line) in self.values:
            return []  # Until the code has arrived the page cannot show the old text, and so refuses to replace it.
        self.put(line, text)
        return ["l", *["ArrowDown"] * (line - 1), "Enter", text, self.ending()]

    def take_back(self):
        if self.paper() != Paper():
            self.put(self.item, Paper())
        return ["x"]

    def undo(self):
        if self.undoable:
            key, before = self.undoable.pop()
            self.values[key] = before
            if before is None:
                del self.values[key]
            self.position = STUDENTS.index(key[0])
            self.item = key[1] if key[1] in ITEMS else self.item
        return ["u"]

    def step(self):
        key = self.chance.choice("jk" if self.position else "j")
        self.position += 1 if key == "j" else -1
        return [key]

    def first_unmarked(self, start):
        return next(each for each in range(start, len(STUDENTS)) if self.paper(each).score is None)

    def next_unmarked(self):
        self.position = self.first_unmarked(self.position + 1)
        return ["n"]

    def next_item(self):
        self.item = ITEMS[1 - ITEMS.index(self.item)]
        self.position = self.first_unmarked(0)
        return ["i"]

    def act(self):
        marking = [self.tick] * 3 + [self.full_marks, self.score, self.empty_score, self.comment, self.line_comment]
        others = [self.take_back, self.undo, self.undo, self.step, self.step, self.next_unmarked, self.next_item]
        return self.chance.choice(marking + others)()

    def marks(self, item):
        papers = {student: paper for (student, where), paper in self.values.items() if where == item}
        return {student: (paper.score, paper.comment) for student, paper in papers.items() if paper != Paper()}

    def line_comments(self):
        return {key: text for key, text in self.values.items() if key[1] not in ITEMS}


@pytest.mark.parametrize("seed", [1, 2, *(pytest.param(seed, marks=pytest.mark.lengthy) for seed in range(3, 13))])
@WHOLE_CLASS
def test_random_keys_give_what_the_model_says_whatever_the_network_does(network, page, seed):
    chance = random.Random(seed)
    model = Model(chance)
    network.fates.extend(
        chance.choices([Fate.DELIVERED, Fate.REPEATED, Fate.REPLY_LOST, Fate.LOST], [6, 3, 2, 1], k=12)
    )
    killed = chance.randrange(20, 90)
    for step in range(120):
        network.delay = chance.choice([0, 0.05, 0.25])
        type_ahead(page, *model.act())
        score = "" if model.paper().score is None else str(model.paper().score)
        assert page.evaluate(ON_SCREEN) == [STUDENTS[model.position], model.item, score], step
        if step == killed:
            network.marking.kill()
        elif step == killed + 15:
            network.marking.start()
            page.goto(f"{network.root}/?token={network.marking.token}#{page.url.partition('#')[2]}")
            start_marking(page)
        elif step in (10, 110):
            reload(page)
    all_saved(page)
    assert [marks(network, item) for item in ITEMS] == [model.marks(item) for item in ITEMS]
    assert line_comments(network) == model.line_comments()

"""hw7: what it accepts, and its evidence, on a made-up game and on versions of it that break some rules."""

import json
from xml.etree import ElementTree

import pytest

from grader.reports import html
from grader.reports import json as json_report
from tests.support import ROOT, SAMPLES, verdicts, write

GAME = (SAMPLES / "hw7/python/hw7.py").read_text() + (SAMPLES / "games/game.txt").read_text()


@pytest.fixture
def marked(grade, tmp_path):
    def marked(source):
        (case,) = grade("hw7", write(tmp_path, {"hw7.py": source}), "playSudoku").cases
        return case

    return marked


def doubts(case):
    assert len(case.evidence) == 12
    return {each.name: each.holds for each in case.evidence if each.holds is not True}


def test_a_solution_written_differently_from_the_reference_earns_everything(grade):
    result = grade("hw7", SAMPLES / "hw7/python")
    assert [case.message for case in result.cases if case.failed] == []
    assert result.score == result.max_score > 0
    assert not result.notes


@pytest.mark.parametrize(("is_legal", "friends"), [("True", "{}"), ("False", "{k: set() for k in d}")])
def test_a_constant_answer_earns_at_most_a_fifth(grade, tmp_path, is_legal, friends):
    source = f"def isLegalSudoku(b): return {is_legal}\ndef friendsOfFriends(d): return {friends}"
    result = grade("hw7", write(tmp_path, {"hw7.py": source}))
    # Code that did not load or crashed would earn little too.
    assert set(verdicts(result)) - {"pending"} == {"passed", "wrong"}
    assert result.score <= result.max_score / 5


def test_all_holds_for_the_reference_and_a_marker_sees_its_screens(grade, browser):
    result = grade("hw7", ROOT / "reference/hw7/python", "playSudoku")
    assert doubts(result.cases[0]) == {}
    page = browser.new_page()
    page.set_content(html.render(result))
    assert page.locator("figcaption").all_inner_texts() == ["start", "help", "illegal", "solved"]
    assert page.evaluate("[...document.images].every(image => image.naturalWidth == 500)")
    assert "Controllers never draw" not in html.render(result.for_student())


def test_all_holds_for_another_game_and_its_text_stays_text(marked):
    case = marked(GAME)
    assert doubts(case) == {}
    help_screen = ElementTree.fromstring(dict(case.pictures)["help"])
    assert "<script>alert(1)</script>" in help_screen.itertext()
    assert not [each for each in help_screen.iter() if "script" in each.tag or "onload" in each.attrib]


# Each game breaks several rules, each by one edit: the text to replace, its replacement, the question and its detail.
BROKEN_GAMES = [
    [
        ('("h", "?")', '("h",)', "? shows a different screen", ""),
        ("    app.setTimerDelay(1000)\n", "", "The display changes as time passes", ""),
        (
            "        judge(model)",
            "        judge(model); canvas.delete(ALL)",
            "Controllers never draw",
            "hw7.py line 56",
        ),
        ('"Oops"', '""', "An illegal board looks different", ""),
    ],
    [
        ('("h", "?")', '("?",)', "h shows a different screen", ""),
        (
            "not isLegalSudoku(model.board)",
            "any(n and r.count(n) > 1 for r in model.board for n in r)",
            "It calls isLegalSudoku",
            "",
        ),
        (
            "    canvas.delete(ALL)",
            "    canvas.delete(ALL); canvas.data.drawn = model.ticks",
            "Views never change the model",
            "drawn",
        ),
        ('"Hooray" if', '"" if', "A solved board looks different", ""),
    ],
    [
        ("event.char.isdigit() and", "event.char in '0123456789' and", "It survives 300 keys and clicks", "ValueError"),
        (
            'if event.char in ("h", "?"):',
            'model.state = event.char\n    if event.char == "h":',
            "? shows a different screen",
            "",
        ),
    ],
    [
        (
            "def onKey(canvas, event):",
            "def onKey(canvas, event):\n    for _ in range(10**9 * (event.char == 'u')): pass",
            "It survives 300 keys and clicks",
            "hangs",
        ),
    ],
]


@pytest.mark.parametrize("edits", BROKEN_GAMES)
def test_a_game_gets_one_no_for_each_rule_that_it_breaks(marked, edits):
    source = GAME
    for old, new, _, _ in edits:
        source = source.replace(old, new)
    case = marked(source)
    assert doubts(case) == {name: False for _, _, name, _ in edits}
    details = {each.name: each.detail for each in case.evidence}
    assert [name for _, _, name, detail in edits if detail not in details[name]] == []


def test_what_cannot_be_known_is_not_guessed(marked):
    source = (
        GAME.replace("onClick", "pick")
        .replace("onKey", "typed")
        .replace("drawGame", "show")
        .replace("and model.cell", "and False")
    )
    assert set(doubts(marked(source)).values()) == {None}
    assert set(doubts(marked(GAME + "def playSudoku(board): Tk()")).values()) == {None}


def test_a_game_that_fails_to_start_is_evidence_and_costs_nothing(grade, tmp_path):
    source = GAME.replace("Model(board)", "Model(board) if len(board) == 9 else None")
    result = json.loads(json_report.render(grade("hw7", write(tmp_path, {"hw7.py": source}), sample=True)))
    (evidence,) = [case["evidence"] for case in result["cases"] if case["group"] == "playSudoku"]
    assert [each["holds"] for each in evidence[:3]] == [False, False, True]
    assert "AttributeError" in evidence[0]["detail"]
    assert "hw7.py line" in evidence[0]["detail"]
    assert result["score"] == result["max_score"] > 0


def test_a_game_in_another_file_is_named_and_not_judged(grade, tmp_path):
    rules = (SAMPLES / "hw7/python/hw7.py").read_text()
    game = "from logic import *\n" + (SAMPLES / "games/game.txt").read_text()
    (case,) = grade("hw7", write(tmp_path, {"logic.py": rules, "sudoku.py": game}), "playSudoku").cases
    assert {each.holds for each in case.evidence} == {None}
    assert "playSudoku is in sudoku.py" in case.evidence[0].detail


def test_a_game_that_is_nowhere_is_a_no(grade):
    (case,) = grade("hw7", ROOT / "tests/samples/hw7/python", "playSudoku").cases
    assert case.evidence[0].holds is False

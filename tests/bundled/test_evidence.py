"""Evidence, on a made-up game that is built unlike the reference, and on versions of it that each break one rule."""

from xml.etree import ElementTree

import pytest

from grader.reports import html
from tests.support import ROOT, SAMPLES, cli_json, write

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


@pytest.mark.parametrize(
    ("old", "new", "name", "detail"),
    [
        ('("h", "?")', '("h",)', "? shows a different screen", ""),
        ('("h", "?")', '("?",)', "h shows a different screen", ""),
        ("    app.setTimerDelay(1000)\n", "", "The display changes as time passes", ""),
        (
            "not isLegalSudoku(model.board)",
            "any(n and r.count(n) > 1 for r in model.board for n in r)",
            "It calls isLegalSudoku",
            "",
        ),
        (
            "        judge(model)",
            "        judge(model); canvas.delete(ALL)",
            "Controllers never draw",
            "hw7.py line 56",
        ),
        (
            "    canvas.delete(ALL)",
            "    canvas.delete(ALL); canvas.data.drawn = model.ticks",
            "Views never change the model",
            "drawn",
        ),
        ("event.char.isdigit() and", "event.char in '0123456789' and", "It survives 300 keys and clicks", "ValueError"),
        (
            "def onKey(canvas, event):",
            "def onKey(canvas, event):\n    for _ in range(10**9 * (event.char == 'u')): pass",
            "It survives 300 keys and clicks",
            "hangs",
        ),
        (
            'if event.char in ("h", "?"):',
            'model.state = event.char\n    if event.char == "h":',
            "? shows a different screen",
            "",
        ),
        ('"Oops"', '""', "An illegal board looks different", ""),
        ('"Hooray" if', '"" if', "A solved board looks different", ""),
    ],
    ids=range(11),
)
def test_a_game_that_breaks_one_rule_gets_one_no(marked, old, new, name, detail):
    case = marked(GAME.replace(old, new))
    assert doubts(case) == {name: False}
    assert detail in next(each.detail for each in case.evidence if each.name == name)


def test_what_cannot_be_known_is_not_guessed(marked):
    source = (
        GAME.replace("onClick", "pick")
        .replace("onKey", "typed")
        .replace("drawGame", "show")
        .replace("and model.cell", "and False")
    )
    assert set(doubts(marked(source)).values()) == {None}
    assert set(doubts(marked(GAME + "def playSudoku(board): Tk()")).values()) == {None}


def test_a_game_that_fails_to_start_is_evidence_and_costs_nothing(tmp_path):
    source = GAME.replace("Model(board)", "Model(board) if len(board) == 9 else None")
    result = cli_json("grade", "hw7", write(tmp_path, {"hw7.py": source}))
    (evidence,) = [case["evidence"] for case in result["cases"] if case["group"] == "playSudoku"]
    assert [each["holds"] for each in evidence[:3]] == [False, False, True] and result["score"] == 45
    assert "AttributeError" in evidence[0]["detail"] and "hw7.py line" in evidence[0]["detail"]


def test_word_ladders_get_lengths_and_documents(grade, tmp_path):
    write(
        tmp_path, {"main.py": (ROOT / "reference/wordladder/python/main.py").read_bytes(), "docs/Test Plan.PDF": "%PDF"}
    )
    assert [case.evidence[0].holds for case in grade("wordladder", tmp_path, " plan").cases] == [True, False]
    (lengths,) = grade("wordladder", tmp_path, "keeps ladders").cases
    assert lengths.evidence[1].holds and lengths.evidence[1].detail == "9 words; the shortest has 9."


def test_evidence_that_crashes_never_changes_a_score(course):
    hidden = "- {group: M, points: 1, manual: Look, evidence: look}"
    result = course.define(hidden=hidden, evidence="def look(probe): return 1 / 0").grade("def f(n): return 2")
    assert result.score == 10 and result.cases[1].evidence[0].holds is None

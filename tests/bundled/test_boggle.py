import json
import os
import pty
import re
import subprocess
import sys
import threading
from argparse import Namespace
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import import_module
from itertools import pairwise, permutations
from pathlib import Path
from random import Random
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from tests.faulty import write_faulty
from tests.support import ROOT, SAMPLES, cli, need, shared_file, write

sys.path.append(str(ROOT / "reference/boggle/python"))
rules, boards, definitions, game, match = map(import_module, ("rules", "boards", "definitions", "game", "match"))
command = import_module("command")
PLAY = [sys.executable, ROOT / "reference/boggle/python/boggle.py"]
DICTIONARY = ROOT / "testcases/boggle/data/dictionary.txt"


def new_game(words=("cat", "cards", "dog"), sources=()):
    made = game.Game("catrsodeg", list(words), rules.points, Random(1), list(sources))
    made.players = {"ann": game.Player(), "bo": game.Player()}
    return made


@pytest.fixture(scope="module")
def words():
    return DICTIONARY.read_text().split()


@pytest.fixture(scope="module", autouse=True)
def small_dictionary(words, tmp_path_factory):
    """The game's default dictionary is a fortieth of the real one, which takes long to load."""
    folder = write(tmp_path_factory.mktemp("boggle"), {"dictionary.txt": "\n".join([*words[::40], "quizzes"])})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADER_DATA", str(folder))
        yield


def play(*args, typed=""):
    return subprocess.run([*PLAY, *args], input=typed, capture_output=True, text=True, timeout=60).stdout


@pytest.fixture
def solve(monkeypatch, capsys):
    """Runs the program here with `--solve`, and returns what it printed."""

    def solve(*args):
        monkeypatch.setattr(sys, "argv", ["boggle.py", "--solve", *map(str, args)])
        command.main()
        return capsys.readouterr().out

    return solve


@pytest.fixture(scope="module")
def seeded_words(small_dictionary):
    """The words on the board of seed 3, the shortest first."""
    board = "".join(re.findall(r"\| (\w)", play("--seed", "3")))[:16]
    return sorted(sorted(rules.solve_board(board, boards.load_words(None))), key=len)


def test_grader_play_runs_it_with_the_real_dictionary():
    assert "coat, coats" in cli("play", "boggle", "--solve", "catosrdeg").stdout


@pytest.mark.parametrize(
    ("board", "said"), [("streaedlp", " 545 points"), ("PERSLATGSINETERS", "1045 words, 3625 points")]
)
def test_the_published_results(solve, board, said):
    assert said in solve(board, "--scoring", "classic", "--dictionary", shared_file("enable2k.txt"))


def test_a_solution_written_differently_from_the_reference_earns_everything(grade):
    result = grade("boggle", SAMPLES / "boggle/python")
    assert [case.message for case in result.cases if case.failed] == []
    assert result.score == result.max_score > 0
    assert not result.notes


@cache
def every_path(size):
    return [
        path
        for length in (3, 4, 5)
        for path in permutations(range(size * size), length)
        if all(abs(a // size - b // size) < 2 and abs(a % size - b % size) < 2 for a, b in pairwise(path))
    ]


@given(
    st.sampled_from([1, 2, 3]).flatmap(lambda n: st.text("abc", min_size=n * n, max_size=n * n)),
    st.lists(st.text("abcd", min_size=1, max_size=5), max_size=30),
)
def test_the_trie_agrees_with_trying_every_path(board, words):
    spelt = {"".join(board[square] for square in path) for path in every_path(int(len(board) ** 0.5))}
    assert (
        rules.solve_board(board, words)
        == spelt & set(words)
        == {w for w in words if w[2:] and rules.is_on_board(board, w)}
    )


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["abc"], "square"),
        ([""], "square"),
        (["ab1d"], "letters only"),
        (["abcd", "--dictionary", "no"], "Cannot read"),
    ],
)
def test_bad_input_gets_a_clear_error(solve, args, said):
    with pytest.raises(SystemExit, match=f"^Error: .*{said}"):
        solve(*args)


@pytest.mark.parametrize("data", ["Été\r\nthé\r\nt-é".encode("cp1252"), "e\u0301te\u0301 THÉ".encode("utf-16")])
def test_a_dictionary_may_be_in_any_language_and_encoding(solve, tmp_path, data):
    assert solve("E\u0301thé", "--dictionary", write(tmp_path, {"d": data}) / "d").splitlines()[-1] == "thé, été"


def test_ngram_boards_hold_more_words_than_uniform_ones():
    words, rng = boards.load_words(None), Random(1)
    model = boards.Ngrams(words)
    drawn = [model.draw(4, rng) for _ in range(15)]
    uniform = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=16)) for _ in range(15)]
    found = [sum(len(rules.solve_board(board, words)) for board in each) for each in (drawn, uniform)]
    assert found[0] > 2 * found[1]


def test_two_players_take_turns(seeded_words):
    shared, *_, long = seeded_words
    typed = f"\n{shared}\n{long.upper()} {long}\nzzzz\nab\nquizzes\n!hint\n!done\n\n{shared}\n!done\n"
    shown = play("--seed", "3", "--num-players", "2", typed=typed)
    assert f"Player 1 wins!\n\nPlayer 1 score: {rules.points(long)}\n" in shown and "Player 2 score: 0" in shown
    assert all(
        text in shown
        for text in ("cancelled", "not in the dictionary", "too short", "not on the board", "Hint: ", "The best of")
    )


def test_the_timer_ends_a_turn_while_the_player_is_typing():
    ours, theirs = pty.openpty()
    with subprocess.Popen([*PLAY, "--time-limit", "1"], stdin=theirs, stdout=subprocess.PIPE, text=True) as played:
        os.write(ours, b"\nwhole\nhalfway")
        shown = played.communicate(timeout=60)[0]
    os.close(ours), os.close(theirs)
    assert "Time is up!" in shown and "- whole" in shown and "- halfway" not in shown and played.returncode == 0


def test_hints_work_offline():
    played = new_game(["cat"])
    assert played.hint("ann") == 'A word of 3 letters starts with "c".'
    assert played.hint("ann") == "A word of 3 letters lies around the top of the board."
    assert played.hint("ann", "definition").startswith("No definition is to be had. A word")
    assert played.add("ann", "CAT") == "You got the hint!" and "every word" in played.hint("ann")


def test_wordnet_defines_inflected_words_and_masks_them():
    need(Path("/usr/share/wordnet/index.noun").exists(), "wordnet-base")
    (wordnet,) = definitions.sources(None)
    assert wordnet.define("eyelids") == (
        "eyelid",
        "either of two folds of skin that can be moved to cover or open the eye",
    )
    assert "department" not in wordnet.define("does").text
    assert definitions.Meaning("are", "ares: a square area").masked("are") == "____: a square area"
    assert "cat" not in new_game(["cat"], [wordnet]).hint("ann", "definition").lower().replace("feline", "")


def test_merriam_webster_through_a_fake_server(monkeypatch):
    answers = {
        "/cards?key=good": '[{"meta": {"id": "card:1"}, "shortdef": ["a playing card; Cards"]}]',
        "/cat?key=good": '["cap", "cut"]',
    }

    class FakeDictionary(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(answers.get(self.path, "Invalid API key. Not subscribed for this reference.").encode())

    with HTTPServer(("127.0.0.1", 0), FakeDictionary) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("MERRIAM_WEBSTER_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        good, bad = (
            new_game(sources=[definitions.MerriamWebster(key)]).hint("ann", "definition") for key in ("good", "bad")
        )
        server.shutdown()
    assert good == "5 letters: a playing ____; ____" and bad.startswith("No definition")


def test_a_player_who_vanishes_keeps_their_seat_and_does_not_hold_up_the_next_round():
    now = [0]
    played = match.Match(new_game, 2, 600, lambda: now[0])
    played.join("ann")
    now[0] += match.PATIENCE
    ann, bo = played.join("ann"), played.join("bo")  # The first gave up her seat.
    played.seat(ann).done = True
    now[0] += 20
    assert played.view(played.seat(ann))["players"][1]["status"] == "vanished"
    assert played.phase() == "playing"
    with pytest.raises(match.NotNow, match="taken"):
        played.join("bo", ann)
    assert played.join("Bo", bo) == bo
    now[0] += 600
    played.play_again(played.seat(ann))
    assert played.phase() == "playing"
    played.seat(ann).done = True
    assert played.phase() == "over"


@pytest.mark.parametrize(
    ("word", "base"), [("dines", "dine"), ("resides", "reside"), ("tames", "tame"), ("mice", "mouse"), ("boxes", "box")]
)
def test_a_definition_is_that_of_the_right_word(word, base):
    need(Path("/usr/share/wordnet/index.noun").exists(), "wordnet-base")
    assert definitions.sources(None)[0].define(word).base == base


@contextmanager
def serving(*args):
    with subprocess.Popen(
        [*PLAY, "serve", "--port", "0", "--seed", "3", *args], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = server.stdout.readline().split()[-1]
            assert address.startswith("http://127.0.0.1:")
            yield address
        finally:
            server.terminate()


def test_the_server_answers_bad_requests_clearly_and_keeps_secrets():
    with serving() as address:

        def ask(path, body=None, token=""):
            data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
            request = Request(
                f"{address}/{path}", data, {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
            )
            try:
                return 200, json.load(build_opener(ProxyHandler({})).open(request, timeout=20))
            except HTTPError as error:
                return error.code, json.load(error)["error"]

        ann = ask("join", {"name": "ann"})[1]["token"]
        assert "board" not in ask("state", token=ann)[1] and ask("word", {"word": "x"}, ann)[0] == 409
        bad = [{"name": "ANN"}, {"name": 1}, {"name": "\x1b"}, b"{", b"[" * 2000, b"\xff", {"name": "x" * 9999}]
        assert [ask("join", body)[0] for body in bad] == [409, 400, 400, 400, 400, 400, 413]
        bo = ask("join", {"name": "bo"})[1]["token"]
        assert (ask("join", {"name": "cy"})[0], ask("state")[0], ask("word", {"word": "secret"}, ann)[0]) == (
            409,
            401,
            200,
        )
        assert "secret" not in str(seen := ask("state", token=bo)[1]) and "results" not in seen
        ask("done", {}, ann), ask("done", {}, bo)
        assert "Too late" in ask("word", {"word": "late"}, bo)[1] and "secret" in ask("state", token=bo)[1]["results"]


def test_a_round_between_a_terminal_and_a_browser(browser, seeded_words):
    shared, *_, long = seeded_words
    with serving() as address:
        page = browser.new_page(viewport={"width": 360, "height": 700})
        page.goto(address)
        page.fill("#name", "<b>ann</b>")
        page.press("#name", "Enter")
        with subprocess.Popen(
            [*PLAY, "join", "bo", address], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as terminal:
            for word in (shared, long):
                page.fill("#word", word)
                page.press("#word", "Enter")
                page.wait_for_selector(f"#words li:text-is('{word}')")
            assert (
                page.locator("#board button").count() == 16
                and page.evaluate("document.documentElement.scrollWidth") <= 360
            )
            page.click("#done")
            shown = terminal.communicate(f"{shared}\n!done\n", timeout=60)[0]
        page.wait_for_selector("#results:visible")
        assert page.inner_text("#results").startswith("<b>ann</b> wins!") and page.inner_text("#results") in shown
        assert shown.count("cancelled") == 2


def test_a_terminal_comes_back_to_its_seat_and_its_words(tmp_path, monkeypatch, seeded_words):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    word = seeded_words[-1]
    with serving("--num-players", "1") as address:
        join = [sys.executable, "-u", *PLAY[1:], "join", "bo", address]
        with subprocess.Popen(join, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as first:
            print(f"{word}\n!other", file=first.stdin, flush=True)
            assert any("The commands are" in line for line in first.stdout)
            first.kill()
        shown = play("join", "bo", address, typed="!done\n")
    assert f"Your words so far: {word}" in shown
    assert "bo wins!" in shown


def join_in(browser, address, name):
    page = browser.new_context(viewport={"width": 360, "height": 640}).new_page()
    page.goto(address)
    page.fill("#name", name)
    page.dblclick("#join button")
    return page


def test_two_browsers_play_two_rounds_through_a_reload_and_a_lost_connection(browser):
    with serving() as address:
        ann, bo = (join_in(browser, address, name) for name in ("ann", "bo"))
        ann.fill("#word", " ".join(f"word{number}" for number in range(13)))
        ann.press("#word", "Enter")
        expect(ann.locator("#words li:not(.unsent)")).to_have_count(13)
        ann.click("[data-kind=region]")
        expect(ann.locator("#message")).to_contain_text("lies around")
        expect(ann.locator("#message")).to_be_in_viewport(ratio=1)
        first_board = ann.inner_text("#board")

        expect(bo.locator("#board button")).to_have_count(16)
        bo.context.set_offline(True)
        for number in range(3):
            bo.locator("#board button").nth(number).click()
        expect(bo.locator("[aria-pressed=true]")).to_have_count(3)
        bo.keyboard.press("Enter")
        tapped = "".join(first_board.split()[:3])
        expect(bo.locator("#words .unsent")).to_have_text(tapped)
        bo.context.set_offline(False)
        closed, bo = bo, bo.context.new_page()
        closed.close()
        bo.goto(address)
        expect(bo.locator("#words li:not(.unsent)")).to_have_text(tapped)

        ann.click("#done")
        expect(ann.locator("#play")).to_be_hidden()
        expect(ann.locator("#words li").last).to_be_visible()
        bo.click("#done")
        expect(ann.locator("#results")).to_contain_text(tapped)
        ann.reload()
        expect(ann.locator("#results")).to_contain_text(tapped)
        for page in (ann, bo):
            page.click("#again")
        for page in (ann, bo):
            expect(page.locator("#words li")).to_have_count(0)
            second_board = page.inner_text("#board")
            page.click("#done")
        expect(bo.locator("#results")).to_contain_text("a tie")
        assert second_board != first_board

    with serving("--port", address.rpartition(":")[2], "--num-players", "1", "--board-size", "3"):
        ann.click("#join button")
        expect(ann.locator("#board button")).to_have_count(9)


@pytest.mark.parametrize(
    ("fault", "name", "said"),
    [
        ("reuses-squares", "No square twice", 'needs another "t"'),
        ("no-diagonals", "A small board", "Missing ("),
        ("wraps-around", "Real boards", "breaks off: no"),
        ("short-words", "Short words", "is too short"),
    ],
)
def test_feedback_lists_missing_words_and_explains_extra_ones(grade, tmp_path, fault, name, said):
    (case,) = grade("boggle", write_faulty(tmp_path, "boggle", fault), f"solve_board: {name}").cases
    assert said in case.message


@pytest.mark.parametrize(("board", "word"), [("ΟΔΑΣ", "σοδα"), ("İKİA", "iki")])
def test_letters_with_two_lower_case_forms(board, word):
    assert rules.solve_board(boards.read_board(board), [word]) == {word}


def test_a_drawn_board_always_has_a_word():
    draw = command.games(Namespace(dictionary=None, seed=4, api_key=None, board_size=2, scoring="handout"))
    assert draw().solution


def test_the_end_of_a_late_word_does_not_start_the_next_turn():
    ours, theirs = pty.openpty()
    with subprocess.Popen([*PLAY, "--num-players", "2"], stdin=theirs, stdout=subprocess.PIPE, text=True) as played:
        os.write(ours, b"\n!done\nret\n\nmine\n!done\n")
        shown = played.communicate(timeout=60)[0]
    os.close(ours), os.close(theirs)
    assert "Press just Enter" in shown and "- mine" in shown and "- ret" not in shown

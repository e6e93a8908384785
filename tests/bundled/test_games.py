"""The reference games, in real windows on a virtual screen."""

import os
import runpy
import subprocess
import sys
import time
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from PIL import ImageGrab

from tests.support import ROOT, need, need_program, write

FOLDER = ROOT / "reference/hw7/python"
SOLVED, ILLEGAL, FOUR = (0xD9, 0xF2, 0xDF), (0xFF, 0xD9, 0xD6), (0xD3, 0xE2, 0xF0)


@pytest.fixture
def display():
    need_program("Xvfb", "xdotool")
    need(subprocess.run([sys.executable, "-c", "import tkinter"]).returncode == 0, "tkinter (python3-tk)")
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "500x600x24"],
        stdout=subprocess.PIPE,
    ) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


@contextmanager
def playing(display, *args):
    environment = os.environ | {"DISPLAY": display}

    def xdotool(*words):
        subprocess.run(
            ["xdotool", *map(str, words)], env=environment, check=True, timeout=60, stdout=subprocess.DEVNULL
        )

    def until(holds, box=(0, 65, 500, 540)):
        deadline = time.monotonic() + 20
        while not holds(picture := ImageGrab.grab(box, xdisplay=display).convert("RGB")):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return picture

    with subprocess.Popen([sys.executable, "-m", "grader", "play", "hw7", *args], env=environment) as game:
        try:
            xdotool("search", "--sync", "--onlyvisible", "--name", "Sudoku|2048", "mousemove", 80, 120)
            yield xdotool, until
            xdotool("key", "q")
            assert game.wait(20) == 0
        finally:
            game.terminate()


def area(picture, colour):
    return {each: count for count, each in picture.getcolors(10**6)}.get(colour, 0)


def test_a_sudoku_can_be_solved_undone_to_the_start_and_redone(display, tmp_path):
    board = write(tmp_path, {"b.txt": ". 2 3 4\n3 4 1 2\n2 1 4 3\n4 3 2 .\n"}) / "b.txt"
    with playing(display, "sudoku", board) as (xdotool, until):
        start = until(lambda picture: area(picture, (0x1F, 0x62, 0xC4)) > 500)
        xdotool("key", "2")
        until(lambda picture: area(picture, ILLEGAL) > 10_000)
        xdotool("key", "1", "mousemove", 420, 470, "click", 1, "key", "1")
        until(lambda picture: area(picture, SOLVED) > 100_000)
        xdotool("key", "u", "u", "u", "u", "Down", "Right")
        until(lambda picture: picture == start)
        xdotool("key", "r", "r", "r")
        until(lambda picture: area(picture, SOLVED) > 100_000)
        xdotool("key", "question")
        until(lambda picture: area(picture, SOLVED) == 0)


def test_tiles_merge_in_2048(display):
    with playing(display, "2048", "--seed", "1") as (xdotool, until):
        start = until(lambda picture: area(picture, (0xE8, 0xEE, 0xF4)) > 15_000)  # two 2s
        assert area(start, FOUR) < 1000
        xdotool("key", "Left", "Up")
        until(lambda picture: area(picture, FOUR) > 7000)


def test_2048_merges_once_a_move_scores_wins_and_loses():
    game = SimpleNamespace(**runpy.run_path(str(FOLDER / "game2048.py")))
    assert game.slide({(0, 0): 2, (0, 1): 2, (0, 2): 4, (0, 3): 4}, (0, -1))[0] == {(0, 0): 4, (0, 1): 8}
    assert game.slide({(0, 0): 2, (0, 1): 2, (0, 2): 2}, (0, 1))[0] == {(0, 3): 4, (0, 2): 2}
    canvas = Mock(data=SimpleNamespace(random=game.random.Random(1)))
    game.init(canvas.data)
    canvas.data.tiles = {(0, 0): 1024, (3, 0): 1024}
    game.keyPressed(canvas, SimpleNamespace(char="", keysym="Up"))
    assert canvas.data.justWon and canvas.data.score == 2048
    assert game.isStuck({cell: 2 << sum(cell) % 2 for cell in game.CELLS}) and not game.isStuck(canvas.data.tiles)


@pytest.mark.parametrize(
    ("board", "said"),
    [
        ("1 2\n3 4", "has 4 cells"),
        ("1234\n34x2", "line 2 has 'x'"),
        ("11" + "." * 14, "clash"),
        ("[[0]]", "no display"),
    ],
)
def test_a_bad_board_or_no_display_gets_a_clear_message(tmp_path, board, said):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    command = [sys.executable, FOLDER / "hw7.py", "sudoku", write(tmp_path, {"b": board}) / "b"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert done.returncode and "Traceback" not in done.stderr
    assert said in done.stderr.replace("no tkinter", "no display")


def test_students_get_the_framework_that_the_reference_uses():
    assert (FOLDER / "basicAnimation.py").read_text() == (
        ROOT / "student_template/hw7/python/basicAnimation.py"
    ).read_text()

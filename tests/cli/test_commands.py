import os
import pty
import subprocess
import sys

import pytest

from grader.cli import commands
from tests.support import ROOT, cli, cli_json

REFERENCE = ROOT / "reference/hw7/python"


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["grade", "hw8", "."], "Did you mean `hw7`?"),
        (["grade", "hw7", "nowhere"], "no file or folder"),
        (["grade", "hw7", REFERENCE, "-k", "nothing like it"], "No group or case"),
        (["grade", "hw7", REFERENCE, "--json", "-", "--junit", "-"], "same place"),
        (["grade", "hw7", REFERENCE, "-k", "a chain", "--json", REFERENCE / "hw7.py" / "x"], "Cannot write"),
        (["grade"], "Missing argument"),
        (["play", "--language", "cobol", "hw7"], "no reference in cobol"),
    ],
)
def test_a_wrong_call_is_status_2_with_a_reason(args, said):
    done = cli(*args)
    assert done.returncode == 2
    assert said in done.stderr


def test_k_selects_cases_and_says_that_it_did():
    result = cli_json("grade", "hw7", REFERENCE, "-k", "a CHAIN")
    assert [case["name"] for case in result["cases"]] == ["A chain"]
    assert result["max_score"] == 1.6
    assert "not the whole grade" in result["notes"][0]


def test_list_shows_the_local_course_and_the_bundled_one(course):
    lines = cli("list", cwd=course.define().root / "course").stdout.splitlines()
    assert lines[0].startswith("task")
    assert {"hw7", "wordladder"} <= {line.split()[0] for line in lines}


def test_play_runs_the_handouts_program_from_any_folder(tmp_path):
    done = cli("play", "wordladder", input="Stone\n\tshore smart aloof /quit brain storm\n", cwd=tmp_path)
    assert done.returncode == 0
    assert done.stdout.splitlines()[0] == "a 1-rung word ladder exists between stone and shore."
    assert done.stdout.splitlines()[4:] == ["no word ladder can be found between smart and aloof."]
    (tmp_path / "in.txt").write_text("smart aloof\n")
    assert cli("play", "wordladder", "in.txt", "out.txt", cwd=tmp_path).stdout == ""
    assert (tmp_path / "out.txt").read_text().startswith("no word ladder")


def test_k_may_be_given_more_than_once(course):
    course.define(tests="\n".join(f"- {{name: case {n}, call: f, args: {{n: {n}}}, returns: 2}}" for n in range(3)))
    result = cli_json("grade", course.folder, course.submit("def f(n): return 2"), "-k", "case 0", "-k", "case 2")
    assert [case["name"] for case in result["cases"]] == ["case 0", "case 2"]


def test_each_commands_help_has_an_example():
    assert all(command.epilog.startswith(f"Example: grader {name}") for name, command in commands.commands.items())


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_progress_and_colour_unless_told_not_to(course, no_color):
    folder = course.define().submit("import time\ndef f(n): time.sleep(2); return 2")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "grader", "grade", course.folder, folder]
    subprocess.run(
        command, stdout=theirs, stderr=theirs, env=os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}, check=True
    )
    os.close(theirs)
    shown = b""
    while b"Score" not in shown:
        shown += os.read(ours, 65536)
    os.close(ours)
    assert b"Grading" in shown
    assert (b"\x1b[32m" in shown) == (not no_color)

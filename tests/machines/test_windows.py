"""The commands as people use them on Windows: piped, in folders with spaces and accents.

On another system, WINDOWS_PYTHON names a program that runs a Windows Python in which the grader is installed.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from itertools import groupby
from textwrap import dedent

import psutil
import pytest

from tests.support import busy_cores, write

PYTHON = os.environ.get("WINDOWS_PYTHON") or (sys.executable if sys.platform == "win32" else None)
pytestmark = [
    pytest.mark.skipif(not PYTHON, reason="needs Windows, or WINDOWS_PYTHON (see scripts/test-windows)"),
    pytest.mark.timeout(600),
]

RIGHT = "def sumOfPositives(numbers):\n    print('é ✓')\n    return sum(n for n in numbers if n > 0)\n"
WRONG = "def sumOfPositives(numbers):\n    return sum(numbers)\n"
# Starting Python is slow under Wine. So one process runs most commands, and the assignments have few cases.
RUN_COMMANDS = """
import ctypes, json, os, sys
from grader.cli import main
from grader.sandbox import cores, process
cores.count = lambda: 1  # Each further slot would start processes of its own.
if hasattr(ctypes.WinDLL("ntdll"), "wine_get_version"):  # There, a sample takes longer than the usual interval.
    process.SAMPLE_INTERVAL *= 10
for line in sys.stdin:
    folder, *sys.argv[1:] = json.loads(line)
    os.chdir(folder)
    try:
        main()
    except SystemExit as stop:
        print("exit status", stop.code, flush=True)
"""
PUBLIC = """
    - group: Examples
      points: 4
      tests: [{call: sumOfPositives, args: {numbers: [5, -2]}, returns: 5, hint: Leave out negative numbers.}]
    """


@contextmanager
def started(folder, *args):
    """All three streams are pipes, as Python under Wine cannot use a file that it inherits."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}  # A pipe's encoding on an English Windows.
    with subprocess.Popen([PYTHON, *args], cwd=folder, env=environment, encoding="cp1252", **pipes) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                for child in psutil.Process(process.pid).children():  # A virtual environment's Python has one.
                    child.kill()
                process.kill()


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def read_until(process, start):
    """Return what a process prints, up to and with the first line that has this start."""
    lines = [process.stdout.readline()]
    while lines[-1] and not lines[-1].startswith(start):
        lines.append(process.stdout.readline())
    return "".join(lines)


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    def run(folder, *args, status=0):
        print(json.dumps([str(folder), *args]), file=process.stdin, flush=True)
        printed, _, actual = read_until(process, "exit status").rpartition("exit status ")
        assert actual.strip() == str(status), printed + actual
        return printed

    with started(tmp_path_factory.getbasetemp(), "-c", RUN_COMMANDS) as process:
        yield run


@pytest.fixture(scope="module")
def course(tmp_path_factory, grader):
    folder = write(tmp_path_factory.mktemp("windows") / "Cours d'été 1", {})
    grader(folder, "new", "sums")
    hidden = (folder / "testcases/sums/hidden.yaml").read_text().replace("count: 20", "count: 1")
    write(folder / "testcases/sums", {"public.yaml": PUBLIC, "hidden.yaml": hidden})
    return folder


@pytest.fixture(scope="module")
def handout(course, grader):
    grader(course, "export", "sums", "--for", "student", "--out", "à rendre")
    return course / "à rendre"


@pytest.fixture
def bundle(handout, tmp_path):
    return shutil.copytree(handout, tmp_path / "Zoë Łęcka" / "my work")


def test_doctor_tries_python_and_gives_advice_for_windows(grader, tmp_path):
    printed = grader(tmp_path, "doctor")
    assert "on win32\nIsolation: basic" in printed
    assert "+ python: a right answer passes" in printed
    assert "WSL 2" in printed
    assert "sysctl" not in printed


def test_a_new_assignment_is_verified(grader, course):
    assert "`sums` is verified." in grader(course, "verify", "sums")


def test_check_shows_failures_in_a_pipe_and_checks_again_after_a_save(bundle):
    write(bundle, {"main.py": WRONG})
    with started(bundle, "-m", "grader", "check", "--watch", "--html", "résumé.html") as watcher:
        printed = read_until(watcher, "Score:")
        assert "\nx Examples  " in printed
        assert "Leave out negative numbers." in printed
        assert "Leave out negative numbers." in (bundle / "résumé.html").read_text(encoding="utf-8")
        write(bundle, {"main.py": RIGHT})
        assert "\nScore: 4 / 4" in read_until(watcher, "Score:")


def test_pytest_runs_the_cases_of_a_bundle(bundle):
    with started(write(bundle, {"main.py": WRONG}), "-m", "pytest") as process:
        printed, _ = process.communicate()
    assert "1 failed" in printed
    assert "Leave out negative numbers." in printed


def test_a_right_answer_passes_while_the_cores_are_busy(grader, bundle):
    write(bundle, {"main.py": RIGHT})
    with busy_cores():
        printed = grader(bundle, "check")
    assert "\nScore: 4 / 4" in printed


def test_a_class_is_graded_and_a_second_run_goes_on_from_the_first(grader, tmp_path):
    settings = "format: 1\ntitle: Sums\nentry: {python: main.py}\napi: 'sumOfPositives(numbers: list[int]) -> int'"
    files = {"testcases/sums/assignment.yaml": settings, "testcases/sums/public.yaml": PUBLIC}
    course = write(tmp_path / "Cours d'été 2", files | {"la classe/Zoë Łęcka/main.py": RIGHT})
    command = ["class", "sums", "la classe", "--out", "les résultats"]
    grader(course, *command, status=2)
    grader(course, *command, "--isolation", "basic")
    write(course / "la classe", {"José/notes.txt": "no code"})
    grader(course, *command, "--isolation", "basic")
    results = [read_json(path) for path in course.glob("les résultats/students/*/result.json")]
    assert sorted(result["score"] for result in results) == [0, 4]
    assert "Zoë Łęcka" in (course / "les résultats/grades.csv").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def graded(grader, tmp_path_factory):
    """The cases of one run, by group: a suite, and calls that pass their limits."""
    tests = """
        import subprocess, sys
        from unittest.mock import patch
        from calc import save, twice
        def test_calls_files_and_programs(capsys, tmp_path):
            with patch("builtins.input", return_value="2"):
                assert twice() == 4
            assert capsys.readouterr().out == "é\\n"
            save(tmp_path / "out.txt")
            assert (tmp_path / "out.txt").read_text() == "x"
            assert subprocess.run([sys.executable, "calc.py"], capture_output=True).returncode == 0
        """
    calc = "def twice():\n    print('é')\n    return 2 * int(input())\ndef save(path):\n    path.write_text('x')\n"
    # Each of these ends by itself, should its limit fail.
    runaway = """
        import time
        def loop():
            while time.process_time() < 30: pass
        def sleep():
            time.sleep(60)
        def hog():
            held = [b"x" * 2**24 for _ in range(12)]
            time.sleep(30)
        """
    public = """
        - {group: Suite, points: 3, suite: test_calc.py}
        - {group: Time, points: 2, limits: {time: 300ms}, tests: [{call: loop, returns: 1}, {call: sleep, returns: 1}]}
        - {group: Memory, points: 1, limits: {memory: 64MB}, tests: [{call: hog, returns: 1}]}
        """
    api = "api: |\n  loop() -> int\n  sleep() -> int\n  hog() -> int"
    files = {
        "testcases/calc/assignment.yaml": f"format: 1\ntitle: Calc\nentry: {{python: calc.py}}\n{api}",
        "testcases/calc/public.yaml": public,
        "testcases/calc/test_calc.py": tests,
        "reference/calc/python/calc.py": calc,
        "sam/calc.py": calc + dedent(runaway),
    }
    folder = write(tmp_path_factory.mktemp("calc"), files)
    grader(folder, "grade", "calc", "sam", "--json", "result.json", status=1)
    cases = read_json(folder / "result.json")["cases"]
    return {group: list(members) for group, members in groupby(cases, key=lambda case: case["group"])}


def test_a_suite_runs_and_passes_its_audit(graded):
    assert [case["verdict"] for case in graded["Suite"]] == ["passed"]


def test_a_loop_and_a_sleep_each_meet_the_time_limit(graded):
    loop, sleep = graded["Time"]
    assert (loop["verdict"], sleep["verdict"]) == ("time_limit", "time_limit")
    assert "waiting" in sleep["message"]
    assert "waiting" not in loop["message"]


def test_a_memory_hog_meets_its_limit(graded):
    assert [case["verdict"] for case in graded["Memory"]] == ["memory_limit"]

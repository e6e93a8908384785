"""The commands as people use them on Windows: piped, in folders with spaces and accents.

On another system, WINDOWS_PYTHON names a program that runs a Windows Python in which the grader is installed.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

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
# Each of these ends by itself, should its limit fail.
RUNAWAY = """
    import time

    def sumOfPositives(numbers):
        if numbers == [1, 2, 3]:
            while time.process_time() < 30:
                pass
        elif numbers == [5, -2]:
            time.sleep(60)
        else:
            held = [b"x" * 2**24 for _ in range(48)]
            time.sleep(5)
    """


@contextmanager
def started(folder, *args, stderr=subprocess.PIPE):
    """All three streams are pipes, as Python under Wine cannot use a file that it inherits."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}  # A pipe's encoding on an English Windows.
    with subprocess.Popen([PYTHON, *args], cwd=folder, env=environment, encoding="cp1252", **pipes) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                for child in psutil.Process(process.pid).children():  # A virtual environment's Python has one.
                    child.kill()
                process.kill()


def python(folder, *args, status=0):
    with started(folder, *args) as process:
        stdout, stderr = process.communicate()
    assert process.returncode == status, stdout + stderr
    return stdout


def grader(folder, *args, status=0):
    return python(folder, "-m", "grader", *args, status=status)


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("windows") / "Cours d'été 1", {})
    grader(folder, "new", "sums")
    # Every case starts an interpreter, which is slow under Wine.
    hidden = folder / "testcases/sums/hidden.yaml"
    hidden.write_text(hidden.read_text().replace("count: 20", "count: 1"))
    return folder


@pytest.fixture(scope="module")
def handout(course):
    grader(course, "export", "sums", "--for", "student", "--out", "à rendre")
    return course / "à rendre"


@pytest.fixture
def bundle(handout, tmp_path):
    return shutil.copytree(handout, tmp_path / "Zoë Łęcka" / "my work")


def test_doctor_tries_python_and_gives_advice_for_windows(tmp_path):
    printed = grader(tmp_path, "doctor")
    assert "on win32\nIsolation: basic" in printed
    assert "+ python: a right answer passes" in printed
    assert "WSL 2" in printed
    assert "sysctl" not in printed


def test_a_new_assignment_is_verified(course):
    assert "`sums` is verified." in grader(course, "verify", "sums")


def test_check_shows_failures_in_a_pipe_and_checks_again_after_a_save(bundle):
    def next_report():
        lines = [watcher.stdout.readline()]
        while lines[-1] and not lines[-1].startswith("Score:"):
            lines.append(watcher.stdout.readline())
        return "".join(lines)

    write(bundle, {"main.py": WRONG})
    command = ["-m", "grader", "check", "--watch", "--html", "résumé.html"]
    with started(bundle, *command, stderr=subprocess.STDOUT) as watcher:
        printed = next_report()
        assert "\nx Examples: 2 of 3 passed" in printed
        assert "Leave out negative numbers." in printed
        assert "Leave out negative numbers." in (bundle / "résumé.html").read_text(encoding="utf-8")
        write(bundle, {"main.py": RIGHT})
        assert "\nScore: 4 / 4" in next_report()


def test_pytest_runs_the_cases_of_a_bundle(bundle):
    write(bundle, {"main.py": WRONG})
    assert "1 failed, 2 passed" in python(bundle, "-m", "pytest", status=1)


def test_a_loop_a_sleep_and_a_memory_hog_each_meet_their_limit(bundle):
    assignment = bundle / "public_cases/assignment.yaml"
    assignment.write_text(assignment.read_text().replace("time: 2s", "time: 2s, memory: 128MB"))
    write(bundle, {"main.py": RUNAWAY})
    loop, sleep, hog = json.loads(grader(bundle, "check", "--json", "-", status=1))["cases"]
    assert (loop["verdict"], sleep["verdict"], hog["verdict"]) == ("time_limit", "time_limit", "memory_limit")
    assert "waiting" in sleep["message"]
    assert "waiting" not in loop["message"]


def test_a_right_answer_passes_while_the_cores_are_busy(bundle):
    write(bundle, {"main.py": RIGHT})
    with busy_cores():
        printed = grader(bundle, "check")
    assert "\nScore: 4 / 4" in printed


def test_a_class_is_graded_and_a_second_run_goes_on_from_the_first(course):
    write(course / "la classe", {"Zoë Łęcka/main.py": RIGHT})
    command = ["class", "sums", "la classe", "--out", "les résultats"]
    grader(course, *command, status=2)
    grader(course, *command, "--isolation", "basic")
    write(course / "la classe", {"José/main.py": "def sumOfPositives(numbers): pass"})
    grader(course, *command, "--isolation", "basic")
    results = [read_json(path) for path in course.glob("les résultats/students/*/result.json")]
    assert sorted(result["score"] for result in results) == [0, 10]
    assert "Zoë Łęcka" in (course / "les résultats/grades.csv").read_text(encoding="utf-8")


def test_a_suite_and_a_students_tests_run(tmp_path):
    tests = """
        import subprocess, sys
        from unittest.mock import patch
        from calc import save, twice
        def test_call(capsys):
            with patch("builtins.input", return_value="2"):
                assert twice() == 4
            assert capsys.readouterr().out == "é\\n"
        def test_file(tmp_path):
            save(tmp_path / "out.txt")
            assert (tmp_path / "out.txt").read_text() == "x"
        def test_program():
            assert subprocess.run([sys.executable, "calc.py"], capture_output=True).returncode == 0
        """
    calc = "def twice():\n    print('é')\n    return 2 * int(input())\ndef save(path):\n    path.write_text('x')\n"
    mine = "import calc, io, sys\ndef test_it():\n    sys.stdin = io.StringIO('3')\n    assert calc.twice() == 6\n"
    files = {
        "testcases/calc/assignment.yaml": "format: 1\ntitle: Calc\nentry: {python: calc.py}",
        "testcases/calc/public.yaml": "[{group: G, points: 3, suite: test_calc.py}, "
        "{group: T, points: 4, student_tests: test_mine.py}]",
        "testcases/calc/test_calc.py": tests,
        "reference/calc/python/calc.py": calc,
        "reference/calc/faulty/adds/calc.py": calc.replace("2 *", "2 +"),
        "sam/calc.py": calc.replace("'x'", "'y'"),
        "sam/test_mine.py": mine,
    }
    result = json.loads(grader(write(tmp_path, files), "grade", "calc", "sam", "--json", "-", status=1))
    assert [case["verdict"] for case in result["cases"]] == ["passed", "wrong", "passed", "passed"]

"""No failure is paid for twice."""

import signal
import subprocess
import sys

import pytest

from grader.groups.cases import runner
from tests.support import cli_json, need_system, verdicts, write

API = "f(n: int) -> int\nstart() -> None"
CASE = "{call: f, args: {n: 1}, returns: 2}"


@pytest.fixture
def runs(monkeypatch):
    """What each run of student code showed."""
    seen = []
    observe = runner.observe
    monkeypatch.setattr(runner, "observe", lambda *given: seen.append(observe(*given)) or seen[-1])
    return seen


@pytest.mark.parametrize("slots", [1, 3])
def test_a_setup_that_passes_a_limit_twice_is_not_run_again(course, runs, slots):
    hidden = f"- {{group: H, points: 1, hint: Look at start., tests: [{CASE}]}}"
    course.define(API, f"- {CASE}\n" * 12, "setup: start\nlimits: {time: 0.1s}", hidden=hidden)
    result = course.grade("def start(): sum(range(10**9))\ndef f(n): return 2", slots=slots)
    assert verdicts(result) == ["time_limit"] * 13
    assert 2 <= len(runs) <= slots + 1
    assert result.cases[-1].hint == "Look at start."


def test_stuck_cases_count_as_time_outs_whether_or_not_they_ran(course):
    course.define(API, f"- {CASE}\n" * 3 + f"- {CASE[:-1]}, files: {{a: b}}}}", "setup: start\nlimits: {time: 0.1s}")
    for slots in (1, 4):
        result = course.grade("def start(): sum(range(10**9))\ndef f(n): return 2", slots=slots)
        assert verdicts(result) == ["time_limit"] * 3 + ["skipped"]


def test_a_case_with_a_higher_limit_or_other_files_is_still_run(course):
    others = f"- {CASE[:-1]}, limits: {{time: 20s}}}}\n- {CASE[:-1]}, files: {{quick: ''}}}}"
    course.define(API, f"- {CASE}\n" * 2 + others, "setup: start\nlimits: {time: 0.1s}")
    source = """
        import os, time
        def start():
            while time.process_time() < 0.4 and not os.path.exists("quick"): pass
        def f(n): return 2
        """
    assert verdicts(course.grade(source)) == ["time_limit", "time_limit", "passed", "passed"]


def test_shrinking_stops_when_its_budget_is_spent(course, runs):
    tests = "- {call: f, generate: {using: numbers, count: 1}, oracle: reference}"
    generators = "def numbers(rng): return {'xs': list(range(1, 60))}"
    course.define("f(xs: list[int]) -> int", tests, generators=generators, reference="def f(xs): return 0")
    result = course.grade("import time\ndef f(xs): time.sleep(0.4); return len(xs) // 50")
    assert verdicts(result) == ["wrong"]
    _reference, _case, *tries = (each.seconds for each in runs)
    assert 2 <= sum(tries) < 2 + sum(tries[-2:])


def test_packages_are_imported_once_and_each_case_still_starts_alike(course):
    tests = "- {call: f, returns: []}\n" * 3
    course.define("f() -> list[Any]", tests, "packages: [numpy]")
    source = """
        import sys
        was_loaded = "numpy" in sys.modules
        import numpy, random
        def f():
            numpy.uses = getattr(numpy, "uses", 0) + 1
            return [was_loaded, numpy.uses, random.random(), float(numpy.random.rand())]
        """
    (got,) = {case.feedback.got for case in course.grade(source, slots=1).cases}
    assert got.startswith(f"[{sys.platform == 'linux'}, 1, 0.8444")


@pytest.mark.parametrize(
    ("code", "is_preloaded"),
    [
        ("import random; chance = random.Random().random()", True),
        ("import random; chance = random.random()", True),
        ("import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()", False),
        ("import mmap; shared = mmap.mmap(-1, 9)", False),
        ("source = open(__file__)", False),
        ("import os; os.mkdir(os.path.expanduser('~/.kit'))", False),
        ("print('Hello from kit')", False),
    ],
)
def test_any_package_is_imported_once_unless_that_leaves_something_behind(course, monkeypatch, code, is_preloaded):
    need_system("linux")
    about = {"kit-1.dist-info/METADATA": "Name: kit\nVersion: 1", "kit-1.dist-info/RECORD": "kit.py,,"}
    monkeypatch.syspath_prepend(write(course.root / "site", about | {"kit.py": f"chance = 0\n{code}"}))
    course.define("f() -> list[Any]", "- {call: f, returns: []}\n" * 4, "packages: [kit]")
    source = "import sys\nwas_loaded = 'kit' in sys.modules\nimport kit\ndef f(): return [was_loaded, kit.chance]"
    (got,) = {case.feedback.got for case in course.grade(source, slots=2).cases}
    assert got.startswith(f"[{is_preloaded}, ")


def test_a_package_that_is_imported_once_keeps_its_import_hooks(course):
    course.define(extra="packages: [six]")
    assert course.grade("from six.moves import range\ndef f(n): return len(range(2))").score == 10


def test_check_stops_at_the_first_failure_if_asked(course):
    course.define(tests="\n".join(f"- {{call: f, args: {{n: {n}}}, returns: 0}}" for n in range(9)))
    result = cli_json("check", course.folder, course.submit("def f(n): return n // 2"), "-x")
    assert [case["verdict"] for case in result["cases"]] == ["passed", "passed", "wrong"]
    assert "not the whole grade" in result["notes"][0]


def test_watch_starts_with_what_failed_shows_it_at_once_and_gives_up_on_a_change(course):
    tests = "\n".join(f"- {{call: f, args: {{n: {n}}}, returns: 0}}" for n in range(40))
    folder = course.define(tests=tests, extra="limits: {time: 300s}").submit("def f(n): return n // 39")

    def save(source):
        (write(course.root, {"draft": source}) / "draft").replace(folder / "main.py")

    command = [sys.executable, "-m", "grader", "check", course.folder, folder, "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as watcher:
        try:
            assert next(line for line in watcher.stdout if line.startswith("Score")).startswith("Score: 9.75")
            save("import time\ndef f(n): return 77 if n == 39 else time.sleep(60)")
            assert next(line for line in watcher.stdout if "returned" in line).split() == ["returned", "77"]
            save("def f(n): return 0")
            assert next(line for line in watcher.stdout if line.startswith("Score")).startswith("Score: 10")
        finally:
            watcher.send_signal(signal.SIGINT)

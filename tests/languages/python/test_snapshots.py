"""A notebook is loaded once, and each case is a fork of that process."""

import os
import threading
from contextlib import closing, contextmanager
from importlib.util import find_spec

import pytest

from grader import assignment, submission
from grader.engine.builder import Builder
from grader.model.actions import Call
from grader.model.assignment import RunSettings
from grader.model.observation import Observation
from tests.notebooks import notebook
from tests.support import need, verdicts

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

LIMITS = "limits: {time: 1s, memory: 100MB, output: 10KB, disk: 1MB, processes: 4}"
# `f` returns which load it is part of, and the value of the expression that it is given.
CODE = """
import os, random, subprocess, threading, time
load = os.urandom(8).hex()
def f(code):
    return load, repr(eval(code))
"""


@contextmanager
def built(course, top="", entry="lab.ipynb", level="auto"):
    """Gives a function that runs one case, and returns the load and the value, or else the stop."""
    course.define(
        api="f(code: str) -> tuple[str, str]",
        tests="- {call: f, args: {code: '1'}, returns: [a, b]}",
        entry=f"{{python: {entry}}}",
        extra=LIMITS,
    )
    task = assignment.load(course.folder)
    text = f"{CODE}{top}"
    files = submission.read(course.submit({entry: notebook(text) if entry == "lab.ipynb" else text, "data": "abcd"}))
    with closing(Builder(task, level, ())) as builder:
        runner = builder.build(builder.locate(files)).runner

        def case(code, hidden=False, slot=0, time=1, **files):
            with runner.start(RunSettings(task.limits._replace(time=time), files, hidden), slot) as instance:
                assert instance.prepare(None) is None
                outcome = instance.call(Call(task.api.functions["f"], {"code": code}))
                (outcome,) = instance.finish(Observation((outcome,))).outcomes
            if outcome.has_result:
                return outcome.returned
            return outcome.stop, outcome.detail, outcome.raised and outcome.raised.names[0]

        yield case


TOP = """
seen = []
drawn = random.random()
left_open = open("data", "rb", buffering=0)
left_open.read(1)
open("made", "w").write("at load")
print("x" * 6000)
"""
FRESH = [
    "seen.append(1) or seen",
    "random.random(), random.Random().random()",
    "left_open.read(2)",
    "sorted(os.listdir()) == os.makedirs('a/b'), open('../new', 'x').write('1')",
    "open('made').read(), open('made', 'w').write('changed')",
    "[subprocess.Popen(['sleep', '5']) for _ in range(3)] and 1",
    "threading.Thread(target=time.sleep, args=[5]).start(), threading.active_count()",
    "print('x' * 3000)",
    "1 / 0",
]
CRASHES = [
    "os._exit(0)",
    "os._exit(3)",
    "os.abort()",
    "exit()",
    "len(b'x' * 110 * 2**20)",
    "print('x' * 6000)",
    "open('large', 'wb').write(bytes(2**19)), open('larger', 'wb').write(bytes(2**20))",
    "[subprocess.Popen(['sleep', '5']) for _ in range(4)]",
]
LOOP = "any(False for _ in range(10**9))"


@pytest.mark.parametrize("level", ["auto", "basic"])
def test_each_case_gets_what_it_would_without_a_snapshot_from_one_load(course, level):
    with built(course, TOP, "lab.py", level) as case:
        expected = [case(code)[1:] for code in FRESH]
    with built(course, TOP, level=level) as case:
        results = [case(code) for code in FRESH * 2]
    assert [result[1:] for result in results] == expected * 2
    assert len({result[0] for result in results} - {None}) == 1


def test_a_crash_has_the_same_outcome_and_spares_the_next_case(course):
    crashes = [*((code, 1) for code in CRASHES), (LOOP, 0.1)]
    with built(course, TOP, "lab.py") as case:
        expected = [case(code, time=time) for code, time in crashes]
    assert all(stop for stop, _, _ in expected)
    with built(course, TOP) as case:
        for (code, time), outcome in zip(crashes, expected, strict=True):
            assert case(code, time=time) == outcome
            assert case("seen")[1] == "[]"


def test_time_and_memory_are_each_cases_own(course):
    spin = "any(time.process_time() > 0.15 for _ in range(10**8))"
    with built(course, "large = bytearray(b'x') * 60 * 2**20") as case:
        assert [case(spin, time=0.4)[1] for _ in range(3)] == ["True"] * 3
        # Changing what was loaded copies it, which a process without a snapshot would not have to.
        assert case("large.__setitem__(slice(None, None, 4096), bytes(15360)), time.sleep(0.1)")[1] == "(None, None)"


@pytest.mark.parametrize(
    ("top", "code", "value"),
    [
        ("left = threading.Thread(target=time.sleep, args=[20])\nleft.start()", "left.is_alive()", "True"),
        ("left = subprocess.Popen(['sleep', '20'])", "left.terminate(), left.wait()", "(None, -15)"),
        ("left, writer = os.pipe()\nos.write(writer, b'ab')", "os.read(left, 1)", "b'a'"),
    ],
)
def test_what_a_fork_cannot_copy_is_loaded_for_each_case(course, top, code, value):
    with built(course, top) as case:
        first, second = case(code), case(code)
    assert (first[1], second[1]) == (value, value)
    assert first[0] != second[0]


def test_without_fork_a_notebook_is_loaded_for_each_case(course, monkeypatch):
    monkeypatch.delattr(os, "fork")
    with built(course, "kept = 1\n1 / 0\nkept = int('2')", level="basic") as case:
        first, second = case("kept"), case("kept")
    assert (first[1], second[1]) == ("1", "1")
    assert first[0] != second[0]


def test_a_snapshot_that_has_served_a_hidden_case_serves_no_public_one(course):
    with built(course) as case:
        public, hidden, later = (case("1", hidden)[0] for hidden in (False, True, False))
    assert hidden == public
    assert later != hidden


def test_a_case_with_other_files_gets_a_load_of_its_own(course):
    with built(course, "text = open('data').read()") as case:
        usual, other, again = case("text"), case("text", data="other"), case("text")
    assert other[1] == "'other'"
    assert again == usual


def test_slots_take_turns_with_one_snapshot(course):
    loads = []
    with built(course, "time.sleep(1.5)") as case:
        slots = [threading.Thread(target=lambda n=n: loads.append(case("1", slot=n)[0])) for n in range(3)]
        for slot in slots:
            slot.start()
        for slot in slots:
            slot.join()
    assert loads == loads[:1] * 3


def test_a_case_that_would_wait_longer_than_a_load_takes_loads_the_code_itself(course):
    loaded = assignment.load(course.define(entry="{python: lab.ipynb}").folder)
    files = submission.read(course.submit({"lab.ipynb": notebook("def f(n): return n + 1")}))
    with closing(Builder(loaded, "auto", ())) as builder:
        runner, settings = builder.build(builder.locate(files)).runner, RunSettings(loaded.limits)
        with runner.start(settings, 0) as first, runner.start(settings, 1) as second:
            assert first.process is not second.process
            assert second.call(Call(loaded.api.functions["f"], {"n": 1})).returned == 2


def test_matplotlib_needs_no_display_and_lists_no_fonts(course):
    need(find_spec("matplotlib"), "matplotlib")
    cells = (
        "import logging, os\nlogged = []\nlogging.getLogger('matplotlib').setLevel('INFO')",
        "logging.getLogger('matplotlib.font_manager').addFilter(lambda record: logged.append(record.msg))",
        "from IPython.display import display\n%matplotlib inline\nimport matplotlib.pyplot as plt",
        "plt.plot([1, 2])\nplt.savefig('line.png')\nplt.show()\nloader = os.getpid()",
        "def f(n):\n    plt.plot([n])\n    return logged, len(plt.gca().lines), loader == os.getppid()",
    )
    api = "f(n: int) -> tuple[list[str], int, bool]"
    tests = "- {call: f, args: {n: 1}, returns: [[], 1, true]}"
    course.define(api, tests, "packages: [matplotlib]", entry="{python: lab.ipynb}")
    result = course.grade({"lab.ipynb": notebook(*cells)})
    assert result.notes == ()
    assert verdicts(result) == ["passed"], result.cases[0].message

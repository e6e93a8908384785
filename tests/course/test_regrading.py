"""A regrade runs only what a change touches, and gives what a fresh run would."""

import json
import random
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
import yaml

from grader import assignment, engine
from grader.engine.batch import progress
from grader.engine.cache import keys
from tests.room import GOOD, rows
from tests.support import cli_process, command_line, need_system, write

CHECKS = """
    import os
    def logged(run):
        with open(os.environ["CHECK_LOG"], "a") as log:
            print(run.args["n"], file=log)
        return None if run.returned == run.args["n"] + 1 else "but that is wrong."
    """


@pytest.fixture
def log(room, monkeypatch):
    """Gives the arguments of the cases that have run since it was last called."""
    path = room.root / "log"
    monkeypatch.setenv("CHECK_LOG", str(path))

    def taken():
        numbers = sorted(map(int, path.read_text().split())) if path.exists() else []
        path.unlink(missing_ok=True)
        return numbers

    return taken


def define(room, numbers, more="", group="{group: G, points: 10", **others):
    tests = ", ".join(f"{{call: f, args: {{n: {n}}}, check: logged{more}}}" for n in numbers)
    room.course.define(public=f"- {group}, tests: [{tests}]}}", checks=CHECKS, **others)


def result(room, student, out="out"):
    data = json.loads((room.root / out / "students" / student / "result.json").read_text())
    for case in data["cases"]:
        del case["cpu_seconds"]
    return data


def test_points_hints_names_and_order_run_nothing(room, log):
    define(room, [1, 2, 3])
    room.hand_in({"ann/main.py": "def f(n): return 2"}).grades()
    assert log() == [1, 2, 3]
    define(room, [3, 1], ", hint: Add one., name: Sum", "{group: Other, points: 4")
    assert room.scores() == {"ann": "2"}
    assert "Hint: Add one." in result(room, "ann")["cases"][0]["message"]
    assert "0 submissions had" in room.done.stdout
    define(room, [3, 1, 4, 4])
    room.grades()
    assert log() == [4, 4]
    room.grades("--fresh")
    assert log() == [1, 3, 4, 4]


def test_only_a_release_that_changes_grading_runs_cases_again(room, log, monkeypatch):
    define(room, [1])
    room.hand_in({"ann/main.py": GOOD}).grades()
    files = keys.grader_files()
    log()
    for name, expected in (("reports/html.py", []), ("judge/compare.py", [1])):
        monkeypatch.setattr(keys, "grader_files", lambda name=name: files | {name: b"changed"})
        room.grades()
        assert log() == expected


def test_what_is_kept_does_not_pile_up(room):
    for number in range(4):
        room.course.define(tests=f"- {{call: f, args: {{n: {number}}}, returns: 1}}")
        room.hand_in({"ann/main.py": f"def f(n): return {number // 2}"}).grades()
    (file,) = (room.out / ".state/cases").iterdir()
    assert len(json.loads(file.read_text().partition(" ")[2])) == 2


WITH_SHORT_INTERVALS = """
import sys, grader.cli, grader.cli.console as console, grader.course.run as run
console._FIRST_LINE_DELAY = console._LINE_INTERVAL = run._PREVIEW_INTERVAL = 0.2
run._PREVIEW_SHARE = 1
sys.exit(grader.cli.run(sys.argv[1:]))
"""


def test_a_killed_run_goes_on_inside_a_submission_and_shows_what_it_has(room, log):
    def shows_progress():
        statuses = [row[5] for row in rows(room.out / "grades.csv")[1:]] if (room.out / "index.html").exists() else []
        return statuses == ["graded; the run is unfinished", "unfinished"]

    define(room, [1, 2, 3], extra="limits: {time: 30s}")
    room.hand_in({"ann/main.py": GOOD, "bo/main.py": "import time\ndef f(n): time.sleep(40 * (n == 3)); return n + 1"})
    _python, _flag, _package, *arguments = command_line(*room.command("--jobs", "1"))
    with subprocess.Popen([sys.executable, "-c", WITH_SHORT_INTERVALS, *arguments], stderr=subprocess.PIPE) as first:
        lines = (line for line in first.stderr if line.startswith(b"Grading: 5 of 6 cases. "))
        while not shows_progress():
            next(lines)
        next(lines)
        first.kill()
    assert "Unfinished." in (room.out / "index.html").read_text()
    assert log() == [1, 1, 2, 2, 3]
    define(room, [1, 2, 4], extra="limits: {time: 30s}")
    assert room.scores() == {"ann": "10", "bo": "10"}
    assert log() == [4, 4]
    assert "Unfinished." not in (room.out / "index.html").read_text()


def test_the_last_submission_spreads_over_the_idle_workers(room):
    slots = "def slot(run): return run.returned.split('slot-')[1][:3]"
    tests = "\n".join(f"- {{call: f, args: {{n: {n}}}, check: slot}}" for n in range(12))
    room.course.define("f(n: int) -> str", tests, checks=slots)
    source = "import os, time\ndef f(n): time.sleep({}); return os.getcwd()"
    room.hand_in({"ann/main.py": source.format(0), "bo/main.py": source.format(0.5)}).grades(
        "--jobs", "2", run=cli_process
    )
    assert {case["message"].split("\n")[2] for case in result(room, "bo")["cases"]} == {"000", "001"}


def test_only_a_submission_that_has_run_for_a_while_is_worth_spreading(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(progress, "time", clock)
    tracker = progress.ProgressTracker(2, 40)
    now = 100
    tracker.update("ann", 0)
    now = 100.5
    tracker.update("bo", 0)
    assert not tracker.needs_more_slots()
    now = 101
    tracker.update("ann", 3)
    assert tracker.needs_more_slots()
    tracker.finish("ann")
    assert not tracker.needs_more_slots()


def test_on_a_cluster_cases_are_kept_as_they_end_and_spread_over_idle_workers(room):
    from distributed import LocalCluster

    slots = "def slot(run): return run.returned.split('slot-')[1][:3]"
    tests = "\n".join(f"- {{call: f, args: {{n: {n}}}, check: slot}}" for n in range(13))
    room.course.define("f(n: int) -> str", tests, "limits: {time: 30s}", checks=slots)
    room.hand_in({"bo/main.py": "import os, time\ndef f(n): time.sleep(20 if n == 12 else 0.5); return os.getcwd()"})
    with LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address="127.0.0.1:0", threads_per_worker=1) as cluster:
        with room.start("--cluster", cluster.scheduler_address) as run:
            while sum(path.read_text().count('"judged ') for path in room.out.glob(".state/cases/[!.]*")) < 12:
                assert run.poll() is None
                time.sleep(0.05)
            assert not (room.out / "junit.xml").exists()
            run.kill()
        room.course.define("f(n: int) -> str", tests.rpartition("\n")[0], "limits: {time: 30s}", checks=slots)
        room.grades()
    assert "0 submissions had to be graded" in room.done.stdout
    assert {case["message"].split("\n")[2] for case in result(room, "bo")["cases"]} == {"000", "001"}


def test_a_new_version_of_an_entrys_program_grades_again(room, monkeypatch):
    need_system("linux")
    monkeypatch.setenv("PATH", str(room.root / "bin"), prepend=":")
    room.course.define("", "- {stdout: new}", entry="{shell: {file: main.sh, run: tool}}")
    room.hand_in({"ann/main.sh": "true"})
    for word, score in (("older", "0"), ("new", "10")):
        (write(room.root / "bin", {"tool": f"#!/bin/sh\necho {word}"}) / "tool").chmod(0o755)
        assert room.scores(run=cli_process) == {"ann": score}


def test_a_new_version_of_a_linter_grades_again(room, monkeypatch):
    need_system("linux")
    monkeypatch.setenv("PATH", str(room.root / "bin"), prepend=":")
    room.course.define("", public="- {group: Style, points: 2, lint: tidy}")
    room.hand_in({"ann/main.py": GOOD})
    for script, score in (("echo main.py:1: Untidy", "0"), ("true", "2")):
        (write(room.root / "bin", {"tidy": f"#!/bin/sh\n{script}"}) / "tidy").chmod(0o755)
        assert room.scores(run=cli_process) == {"ann": score}


STUDENTS = {
    "right/main.py": "def start(): pass\ndef f(n): return n + int(open('step.txt').read())",
    "odd/main.py": "import given\ndef start(): 1 / 0\ndef f(n): return n + given.STEP + n % 2",
    "negative/main.py": "def start(): pass\ndef f(n): return -sum([n, 1])",
    "behind/main.py": "def start(): pass\ndef f(n): return n",
    "wordy/main.py": "def start(): pass\ndef f(n): print('x' * 2000); return n + 1",
    "absent/notes.txt": "",
}
OWN_CODE = """
    from dataclasses import replace
    def near(run): return None if abs(run.returned - run.args["n"] - 1) <= {slack} else "but that is too far."
    def negated(step): return replace(run := step.run(), returned=-run.returned)
    def next_one(step): return step.run(args={{"n": step.args["n"] + 1}}) if step.args else None
    """


class Editor:
    """An assignment, and random changes to all that a grade depends on."""

    def __init__(self, course, seed):
        self.course = course
        self.random = random.Random(seed)
        self.settings = {"files": "step.txt", "provided": "support"}
        self.numbers = {"step": 1, "given": 1, "reference": 1, "slack": 0, "most": 9}
        self.groups = [{"group": f"G{n}", "points": 5, "tests": [self.case() for _ in range(3)]} for n in range(3)]

    def case(self):
        n = self.random.randrange(6)
        given = {"call": "f", "args": {"n": n}}
        generated = {"call": "f", "generate": {"using": "numbers", "count": 2, "seed": n}, "oracle": "reference"}
        kinds = [given | {"returns": n + 1}, given | {"check": "near"}, given | {"oracle": "reference"}, generated]
        return self.random.choice([*kinds, {"doctest": f">>> f({n})\n{n + 1}\n"}])

    def edit(self):
        pick = self.random.choice
        group = pick(self.groups)
        allowance = {"name": pick("AB"), "cost": pick([1, 9]), "using": pick(["negated", "next_one"])}
        target, changes = pick(
            [
                (group, {"points": pick([1, 7]), "hint": pick(["One.", {"crashed": "Two."}])}),
                (group, {"all_or_nothing": pick([True, False]), "group": group["group"] + "x"}),
                (group, {"limits": {"output": pick(["1KB", "1MB"])}}),
                (group, {"tests": [self.case(), *self.random.sample(group["tests"], 2)]}),
                (pick(group["tests"]), {"hint": pick(["Three.", "Four."]), "name": pick("CD")}),
                (self.settings, {"allow": [allowance]}),
                (self.settings, {"setup": "start"}),
                *[(self.numbers, {name: number + 1}) for name, number in self.numbers.items()],
            ]
        )
        target.update(changes)
        self.random.shuffle(self.groups)

    def save(self):
        numbers = self.numbers
        rule = {"group": "Rule", "penalty": 1, "rule": {"forbid": self.random.choice(["sum", "open"])}}
        self.course.define(
            "f(n: int) -> int\nstart() -> None",
            extra=yaml.dump(self.settings),
            public=yaml.dump(self.groups[:2]),
            hidden=yaml.dump([self.groups[2], rule]),
            reference=f"def start(): pass\ndef f(n): return n + {numbers['reference']}",
            checks=OWN_CODE.format(**numbers),
            generators=f"def numbers(rng): return {{'n': rng.randrange({numbers['most']})}}",
        )
        write(self.course.folder, {"step.txt": str(numbers["step"]), "support/given.py": f"STEP = {numbers['given']}"})


@pytest.mark.parametrize("seed", [1, 2])
def test_after_any_edits_a_regrade_gives_what_a_fresh_run_does(room, seed):
    editor = Editor(room.course, seed)
    editor.save()
    room.hand_in(STUDENTS).grades()
    for _ in range(5):
        editor.edit()
        editor.edit()
        editor.save()
        room.grades()
        with engine.Grader(assignment.load(room.course.folder), slots=1) as grader:
            plan = grader.plan()
            for student in (name.partition("/")[0] for name in STUDENTS):
                fresh = grader.grade(grader.read(room.source / student), plan, engine.GradingOptions(evidence=True))
                cached = result(room, student)
                assert cached["score"] == pytest.approx(float(fresh.score), abs=0.01)
                assert [(c["verdict"], c["message"]) for c in cached["cases"]] == [
                    (c.verdict, c.message) for c in fresh.cases
                ]

"""Grading inside a platform.

Some bundles are unpacked and run as their platform does it, by a Python that does not have the grader. The other tests
call the bundle's program in this process.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from grader.hosted import job, main
from grader.hosted.autolab import AutolabHost, format_output
from grader.languages.toolchains import PYTHON
from tests.held import FORGED, HELD, SECRET, SUITE, SUITE_TESTS, group, plan_of, result_of
from tests.support import Course, cli, need, need_program, need_system, write

HIDDEN = "- {group: H, points: 5, tests: [{call: f, args: {n: 424242}, returns: 424243}]}"
ECHO = "def f(n):\n    print(n)\n    return 2 if n == 1 else n"
PATH = os.pathsep.join([os.environ["PATH"], str(Path(sys.executable).resolve().parent)])
PATIENT = "limits: {time: 100s}"
SLEEPS_IF_HIDDEN = "import time\ndef f(n):\n    time.sleep(0 if n == 1 else 90)\n    return n + 1"


@contextmanager
def open_folder():
    """Yield a folder that another user can reach."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture
def root():
    with open_folder() as folder:
        yield folder


def export(course, target, out, *options):
    done = cli("export", course.folder, "--for", target, "--out", out, *options)
    assert done.returncode == 0, done.stderr
    return done.stdout


class Gradescope:
    """Gradescope's folder for an autograder."""

    def __init__(self, course, root):
        self.course, self.root = course, root
        self.results_file = root / "results/results.json"

    def upload(self, *options):
        archive = self.course.root / "autograder.zip"
        archive.unlink(missing_ok=True)
        self.said = export(self.course, "gradescope", archive, *options)
        with zipfile.ZipFile(archive) as bundle:
            assert bundle.getinfo("run_autograder").external_attr >> 16 & 0o111
            bundle.extractall(self.root / "source")
        return self

    def hand_in(self, source, previous=(), at="2027-01-01T10:00:00.0-08:00", name="main.py"):
        history = [
            {"submission_time": f"2026-12-0{n + 1}T10:00:00-08:00", "score": score} for n, score in enumerate(previous)
        ]
        metadata = {
            "created_at": at,
            "assignment": {"due_date": "2027-01-02T10:00:00-08:00"},
            "previous_submissions": history,
        }
        write(self.root, {f"submission/{name}": source, "submission_metadata.json": json.dumps(metadata)})

    def start(self, **environment):
        """Run the bundle's setup.sh, and start its run_autograder."""
        environment |= {"AUTOGRADER": str(self.root), "PATH": PATH, "RUNGRADER_TOOLS": str(self.root / "tools")}
        subprocess.run(["sh", self.root / "source/setup.sh"], env=environment, check=True)
        return subprocess.Popen(["sh", self.root / "source/run_autograder"], env=environment)

    def grade(self, source, **metadata):
        self.hand_in(source, **metadata)
        main.main("gradescope", str(self.root / "source"), str(self.root))
        return self.results()

    def results(self):
        return json.loads(self.results_file.read_text())


@pytest.fixture
def gradescope(course, root):
    return Gradescope(course.define(hidden=HIDDEN, extra="attempts: {most: 2}\nlate: {penalty: 1, per: 1d}"), root)


@pytest.fixture
def time_out_after(monkeypatch):
    """Make the platform's time run out when a method of the job's partial results has been called, on any machine.

    Return a list, which gets the deadline that the job asked for.
    """

    def patch(method):
        deadlines, calls = [], []
        watchdog, record = job.watchdog, getattr(job._PartialResults, method)

        @contextmanager
        def early_watchdog(stop_at, grace, cancel, abandon):
            deadlines.append(stop_at)
            with watchdog(time.monotonic(), 600, lambda: calls and cancel(), abandon) as expired:
                yield expired

        monkeypatch.setattr(job, "watchdog", early_watchdog)
        monkeypatch.setattr(job._PartialResults, method, lambda *args: calls.append(record(*args)))
        return deadlines

    return patch


@pytest.fixture(scope="module")
def bundle_results(tmp_path_factory):
    """What a bundle, run as Gradescope runs it, makes of tidy and late code that forges one of a suite's two passes."""
    course = Course(tmp_path_factory.mktemp("bundle")).define(
        extra="timezone: America/Indiana/Knox\ndue: 2027-11-06 20:00\nlate: {penalty: 1, per: 1d}",
        public=SUITE,
        hidden="- {group: Style, points: 4, lint: pycodestyle}",
        reference="def f(n):\n    return n + 1\n",
        test_f=SUITE_TESTS,
    )
    source = FORGED.replace(": return", ":\n        return", 1).replace("\ndef f(n): ", "\n\n\ndef f(n):\n    ")
    with open_folder() as root:
        gradescope = Gradescope(course, root).upload()
        # The clocks go back that night, so this is one calendar day late, though more than 24 hours.
        gradescope.hand_in(source + "\n", at="2027-11-07T19:30:00.0-06:00")
        gradescope.start(PYTHONTZPATH="").wait()
        return gradescope.results()


def test_a_bundle_carries_its_time_zone_and_what_a_linter_and_a_suite_need(bundle_results):
    assert [test["score"] for test in bundle_results["tests"] if "score" in test] == [2, 4]
    assert bundle_results["score"] == 5


def test_gradescope_labels_a_held_score_and_tells_only_staff_why(bundle_results):
    results = dict(bundle_results)
    tests = {test["name"]: test for test in results.pop("tests")}
    for_staff = tests.pop("For staff")
    assert "NOT FINAL" in results["output"]
    assert "a person will look" in tests["Suite: held for review"]["output"]
    assert for_staff["visibility"] == "hidden"
    assert "f(4711)" in for_staff["output"]
    assert "f(4711)" not in json.dumps([results, tests])


def test_gradescope_scores_applies_the_policy_and_leaks_nothing(gradescope):
    results = gradescope.upload().grade(ECHO)
    assert results["score"] == 10
    assert [test["status"] for test in results["tests"]] == ["passed", "failed"]
    assert "424242" not in json.dumps(results)
    assert results["output_format"] == "text"
    assert gradescope.grade(ECHO, at="2027-01-03T10:00:01-08:00")["score"] == 8
    assert gradescope.grade(ECHO, previous=["3.0", 4])["score"] == 4


def test_without_isolation_gradescope_stops_unless_staff_opted_in(gradescope, root, monkeypatch):
    monkeypatch.setenv("GRADER_ISOLATION", "basic")
    results = gradescope.upload().grade(ECHO)
    assert "score" not in results
    assert "--allow-basic" in results["output"]
    need(os.geteuid() == 0, "root")
    spy = f"import os\ndef f(n): return n + 1 + os.access('{root}/source', 4) + os.access('{root}/results', 2)"
    assert gradescope.upload("--allow-basic").grade(spy)["score"] == 15


def test_gradescope_keeps_what_was_earned_when_the_run_is_killed(gradescope, course):
    course.define(hidden=HIDDEN, extra=PATIENT)
    # The first case outlasts the interval between two checkpoints, and the second outlasts the test.
    gradescope.upload().hand_in("import time\ndef f(n):\n    time.sleep(0.3 if n == 1 else 90)\n    return 2")
    command = [sys.executable, "-m", "grader.hosted.main", "gradescope", gradescope.root / "source", gradescope.root]
    with subprocess.Popen(command) as process:
        while not gradescope.results_file.exists() and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    results = gradescope.results()
    assert results["score"] == 10
    assert "before every case was run" in results["output"]


def test_gradescope_stops_itself_and_reports_what_was_earned(gradescope, course, time_out_after):
    course.define(hidden=HIDDEN, extra=PATIENT)
    gradescope.upload("--time-limit", "20s")
    deadlines = time_out_after("update")
    before = time.monotonic()
    results = gradescope.grade(SLEEPS_IF_HIDDEN)
    assert before + 15 <= deadlines[0] <= time.monotonic() + 15
    assert results["score"] == 10
    assert "The platform's time ran out" in results["output"]
    assert "skipped" in results["tests"][1]["output"]


def test_an_image_with_an_older_language_gives_no_score(gradescope, course, root, monkeypatch):
    def install_node(version):
        write(root, {"bin/node": f'#!/bin/sh\n[ "$1" = --version ] && echo v{version}.0.0 || echo 8\n'})
        (root / "bin/node").chmod(0o755)

    need_system("linux", "darwin")
    course.define("", "- {stdin: '', stdout: '8'}", entry="{js: {file: main.js, run: node main.js}}", hidden="[]")
    monkeypatch.setenv("PATH", f"{root / 'bin'}:{PATH}")
    install_node(22)
    assert f"Its setup.sh installs: {PYTHON}, cc, node 22" in gradescope.upload().said
    install_node(12)
    results = gradescope.grade("8", name="main.js")
    assert "score" not in results
    assert "has node 12, but the assignment was verified with node 22" in results["output"]


@pytest.fixture
def autolab_in_process(course, root, monkeypatch, capsys):
    def run(files, *options):
        export(course, "autolab", root / "bundle", *options)
        shutil.unpack_archive(root / "bundle/autograde.tar", root)
        monkeypatch.setattr(AutolabHost, "hides_stderr", True)  # Otherwise it would close pytest's own.
        main.main("autolab", str(root / "autograde"), str(write(root / "handin", files)))
        output = capsys.readouterr().out
        assert "424242" not in output
        return output

    course.define(hidden=HIDDEN)
    return run


@pytest.fixture
def autolab(course, root):
    def run(files, *options):
        need_program("make")
        folder = root / "job"
        options += ("--any-version",)  # An ordinary user may be unable to read the Python that runs these tests.
        export(course, "autolab", folder, *options)
        write(folder, files)
        shutil.move(folder / "autograde-Makefile", folder / "Makefile")
        folder.chmod(0o777)
        user = {"user": 65534, "group": 65534} if os.geteuid() == 0 else {}
        environment = {"PATH": os.environ["PATH"]}
        done = subprocess.run(["make"], cwd=folder, env=environment, capture_output=True, text=True, check=True, **user)
        assert "424242" not in done.stdout + done.stderr
        return done.stdout

    course.define(hidden=HIDDEN)
    return run


def autolab_score(output):
    return json.loads(output.splitlines()[-1])["scores"]["Autograded"]


def test_autolab_prints_the_score_last_as_an_ordinary_user(autolab):
    assert autolab_score(autolab({"handin.py": ECHO})) == 10


def test_autolab_finds_python_under_its_default_name(autolab_in_process):
    assert autolab_score(autolab_in_process({"handin.c": ECHO})) == 10


def test_autolab_labels_a_held_score_and_does_not_say_why(course):
    result = result_of(plan_of(course.define(public=group("G", "points: 4"))), HELD)
    output = format_output(job._for_student(result, "none"), "Autograded")
    assert autolab_score(output) == 2
    assert "HELD FOR REVIEW" in output
    assert SECRET not in output


def test_autolab_finds_java_under_its_default_name(autolab, course):
    need_program("javac")
    course.define(entry="{python: main.py, java: Main}")
    source = "public class Main {\n    public static int f(int n) { return n + 1; }\n}\n"
    assert autolab_score(autolab({"handin.c": source})) == 15


def test_autolab_stops_itself_even_in_the_first_case(autolab_in_process, course, time_out_after):
    course.define(extra=PATIENT)
    time_out_after("start")
    output = autolab_in_process({"handin.py": "import time\ndef f(n): time.sleep(90)"}, "--time-limit", "20s")
    assert autolab_score(output) == 0
    assert "The platform's time ran out" in output


def test_autolab_says_that_the_zero_for_a_failed_checker_is_the_graders_fault(autolab_in_process, course):
    course.define(tests="- {call: f, args: {n: 1}, check: c}", checks="def c(run): 1 / 0")
    output = autolab_in_process({"handin.py": ECHO})
    assert "THE 0 IS THE GRADER'S FAULT" in output
    assert '"scores"' not in output


def test_autolab_says_so_too_if_the_grader_does_not_start(autolab):
    assert "THE 0 IS THE GRADER'S FAULT" in autolab({"handin.py": ECHO, "autograde.tar": "damaged"})


def test_a_bundle_applies_what_its_assignment_inherits(course, root):
    settings = "timezone: Europe/Oslo\nreveal: failed\nlate: {penalty: 1, per: 1d, free_days: 2, closes: 3d}"
    write(course.root / "course", {"course.yaml": f"format: 1\nroster: r.csv\n{settings}", "r.csv": "id\nann"})
    course.define(hidden=HIDDEN, extra="due: 2026-12-31 22:00\nlate: {penalty: 2}")
    gradescope = Gradescope(course, root).upload("--allow-basic")
    assert [path.name for path in (root / "source/course").iterdir()] == ["testcases"]

    late = gradescope.grade(ECHO)
    assert late["score"] == 10
    assert "This is 1 day late" in late["output"]
    revealed = late["tests"].pop()
    assert (revealed["visibility"], "424243" in revealed["output"]) == ("after_published", True)
    assert "42424" not in repr(late)

    closed = gradescope.grade(ECHO, previous=[3], at="2027-01-03T22:01:00+01:00")
    assert (closed["score"], closed["tests"]) == (3, [])

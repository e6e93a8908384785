"""Each bundle is unpacked and run as its platform does it, by a Python that does not have the grader."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import pytest

from tests.held import FORGED, SUITE, SUITE_TESTS
from tests.support import cli, need, need_program, write

HIDDEN = "- {group: H, points: 5, tests: [{call: f, args: {n: 424242}, returns: 424243}]}"
ECHO = "def f(n):\n    print(n)\n    return 2 if n == 1 else n"
PATH = os.pathsep.join([os.environ["PATH"], str(Path(sys.executable).resolve().parent)])
PATIENT = "limits: {time: 100s}"
SLEEPS_IF_HIDDEN = "import time\ndef f(n):\n    time.sleep(0 if n == 1 else 90)\n    return n + 1"


@pytest.fixture
def root():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture
def gradescope(course, root):
    def run(source, *options, previous=(), at="2027-01-01T10:00:00.0-08:00", wait=True, **environment):
        archive = course.root / "autograder.zip"
        archive.unlink(missing_ok=True)
        assert cli("export", course.folder, "--for", "gradescope", "--out", archive, *options).returncode == 0
        with zipfile.ZipFile(archive) as bundle:
            assert bundle.getinfo("run_autograder").external_attr >> 16 & 0o111
            bundle.extractall(root / "source")
        history = [
            {"submission_time": f"2026-12-0{n + 1}T10:00:00-08:00", "score": score} for n, score in enumerate(previous)
        ]
        about = {
            "created_at": at,
            "assignment": {"due_date": "2027-01-02T10:00:00-08:00"},
            "previous_submissions": history,
        }
        write(root, {"submission/main.py": source, "submission_metadata.json": json.dumps(about)})
        environment |= {"AUTOGRADER": str(root), "PATH": PATH, "RUNGRADER_TOOLS": str(root / "tools")}
        subprocess.run(["sh", root / "source/setup.sh"], env=environment, check=True)
        process = subprocess.Popen(["sh", root / "source/run_autograder"], env=environment)
        while not wait and not (root / "results/results.json").exists() and process.poll() is None:
            time.sleep(0.05)
        process.wait() if wait else (process.kill(), process.wait())
        return json.loads((root / "results/results.json").read_text())

    course.define(hidden=HIDDEN, extra="attempts: {most: 2}\nlate: {penalty: 1, per: 1d}")
    return run


def test_a_bundle_counts_calendar_days_on_an_image_without_time_zones(gradescope, course):
    course.define(extra="timezone: America/Indiana/Knox\ndue: 2027-11-06 20:00\nlate: {penalty: 1, per: 1d}")
    assert gradescope(ECHO, at="2027-11-07T19:30:00.0-06:00", PYTHONTZPATH="")["score"] == 9


def test_a_bundle_carries_what_it_needs_to_find_a_linter(gradescope, course):
    course.define(hidden="- {group: Style, points: 4, lint: pycodestyle}")
    assert gradescope("def f(n):\n    return n + 1\n")["score"] == 14


def test_a_bundle_carries_pytest_for_a_suite(gradescope, course):
    tests = "from main import f\ndef test_one(): assert f(1) == 2\ndef test_two(): assert f(2) == 3\n"
    course.define(hidden="- {group: H, points: 4, suite: test_f.py}", reference="def f(n): return n + 1", test_f=tests)
    assert gradescope(ECHO)["score"] == 12


def test_gradescope_labels_a_held_score_and_tells_only_staff_why(gradescope, course):
    course.define(public=SUITE, test_f=SUITE_TESTS, reference="def f(n): return n + 1")
    results = gradescope(FORGED)
    tests = {test["name"]: test for test in results.pop("tests")}
    for_staff = tests.pop("For staff")
    assert results["score"] == 2
    assert "NOT FINAL" in results["output"]
    assert "a person will look" in tests["Suite: held for review"]["output"]
    assert for_staff["visibility"] == "hidden"
    assert "f(4711)" in for_staff["output"]
    assert "f(4711)" not in json.dumps([results, tests])


def test_gradescope_scores_applies_the_policy_and_leaks_nothing(gradescope):
    results = gradescope(ECHO)
    assert results["score"] == 10
    assert [test["status"] for test in results["tests"]] == ["passed", "failed"]
    assert "424242" not in json.dumps(results)
    assert results["output_format"] == "text"
    assert gradescope(ECHO, at="2027-01-03T10:00:01-08:00")["score"] == 8
    assert gradescope(ECHO, previous=["3.0", 4])["score"] == 4


def test_without_isolation_gradescope_stops_unless_staff_opted_in(gradescope, root):
    results = gradescope(ECHO, GRADER_ISOLATION="basic")
    assert "score" not in results
    assert "--allow-basic" in results["output"]
    need(os.geteuid() == 0, "root")
    spy = f"import os\ndef f(n): return n + 1 + os.access('{root}/source', 4) + os.access('{root}/results', 2)"
    assert gradescope(spy, "--allow-basic", GRADER_ISOLATION="basic")["score"] == 15


def test_gradescope_keeps_what_was_earned_when_the_run_is_killed(gradescope, course):
    course.define(hidden=HIDDEN, extra=PATIENT)
    # The first case outlasts the interval between two checkpoints, and the second outlasts the test.
    results = gradescope("import time\ndef f(n):\n    time.sleep(0.3 if n == 1 else 90)\n    return 2", wait=False)
    assert results["score"] == 10
    assert "before every case was run" in results["output"]


def test_gradescope_stops_itself_and_reports_what_was_earned(gradescope, course):
    course.define(hidden=HIDDEN, extra=PATIENT)
    results = gradescope(SLEEPS_IF_HIDDEN, "--time-limit", "20s")
    assert results["score"] == 10
    assert "The platform's time ran out" in results["output"]
    assert "skipped" in results["tests"][1]["output"]


@pytest.fixture
def autolab(course, root):
    def run(files, *options):
        need_program("make")
        job = root / "job"
        options += ("--any-version",)  # An ordinary user may be unable to read the Python that runs these tests.
        assert cli("export", course.folder, "--for", "autolab", "--out", job, *options).returncode == 0
        write(job, files)
        shutil.move(job / "autograde-Makefile", job / "Makefile")
        job.chmod(0o777)
        user = {"user": 65534, "group": 65534} if os.geteuid() == 0 else {}
        environment = {"PATH": os.environ["PATH"]}
        done = subprocess.run(["make"], cwd=job, env=environment, capture_output=True, text=True, check=True, **user)
        assert "424242" not in done.stdout + done.stderr
        return done.stdout

    course.define(hidden=HIDDEN)
    return run


def autolab_score(output):
    return json.loads(output.splitlines()[-1])["scores"]["Autograded"]


@pytest.mark.parametrize("name", ["handin.py", "handin.c"])
def test_autolab_prints_the_score_last_as_an_ordinary_user(autolab, name):
    assert autolab_score(autolab({name: ECHO})) == 10


def test_autolab_labels_a_held_score_and_does_not_say_why(autolab, course):
    course.define(public=SUITE, test_f=SUITE_TESTS, reference="def f(n): return n + 1")
    output = autolab({"handin.py": FORGED})
    assert autolab_score(output) == 2
    assert "HELD FOR REVIEW" in output
    assert "f(4711)" not in output


def test_autolab_finds_java_under_its_default_name(autolab, course):
    need_program("javac")
    course.define(entry="{python: main.py, java: Main}")
    source = "public class Main {\n    public static int f(int n) { return n + 1; }\n}\n"
    assert autolab_score(autolab({"handin.c": source})) == 15


def test_autolab_stops_itself_even_in_the_first_case(autolab, course):
    course.define(extra=PATIENT)
    output = autolab({"handin.py": "import time\ndef f(n): time.sleep(90)"}, "--time-limit", "20s")
    assert autolab_score(output) == 0
    assert "The platform's time ran out" in output


def test_autolab_says_that_the_zero_for_a_failed_checker_is_the_graders_fault(autolab, course):
    course.define(tests="- {call: f, args: {n: 1}, check: c}", checks="def c(run): 1 / 0")
    output = autolab({"handin.py": ECHO})
    assert "THE 0 IS THE GRADER'S FAULT" in output
    assert '"scores"' not in output


def test_autolab_says_so_too_if_the_grader_does_not_start(autolab):
    assert "THE 0 IS THE GRADER'S FAULT" in autolab({"handin.py": ECHO, "autograde.tar": "damaged"})

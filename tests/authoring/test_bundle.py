"""A student bundle: what it holds, and how `grader check` and pytest work in it."""

import shutil
import signal
import subprocess
import sys

import pytest

from grader import assignment
from grader.authoring.leaks import find_leaks
from tests.support import ROOT, Course, cli, cli_json, write

RIGHT = "def f(n):\n    return n + 1\n"
WRONG = "def f(n):\n    return 2\n"
HANDIN = "handin: {name: Task_*.zip, files: [plan.pdf, team.pdf], layout: {python: main.py}}"
CASES = """
    - {name: One, call: f, args: {n: 1}, oracle: reference}
    - {name: Two, call: f, args: {n: 2}, oracle: reference, hint: Add one.}
"""
HIDDEN = "- {group: H, points: 3, tests: [{call: f, args: {n: 7}, returns: 8}]}"


def pytest_in(folder, *args):
    command = [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest", "-p", "no:xdist", *args]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("export")).define(tests=CASES, extra=HANDIN, hidden=HIDDEN, reference=RIGHT)
    write(course.root / "course/student_template/task/python", {"main.py": "def f(n): pass", "notes/README.md": ""})
    assert cli("export", course.folder, "--for", "student", "--out", course.root / "out").returncode == 0
    return course


@pytest.fixture
def bundle(task, tmp_path):
    return write(shutil.copytree(task.root / "out", tmp_path / "my work"), {"main.py": WRONG})


@pytest.mark.parametrize("template", ["wordladder/java", "boggle/python", "hw7/python"])
def test_the_other_bundled_templates_give_nothing_away(template):
    loaded = assignment.load(ROOT / "testcases" / template.partition("/")[0])
    assert list(find_leaks(loaded, ROOT / "student_template" / template)) == []


def test_check_gives_the_verdicts_of_grade_and_says_what_it_left_out(task, bundle):
    checked, graded = cli_json("check", cwd=bundle / "notes"), cli_json("grade", task.folder, bundle)
    entries = [[(c["name"], c["verdict"], c["score"]) for c in each["cases"]] for each in (checked, graded)]
    assert entries[0] == entries[1][:2] == [("One", "passed", 5), ("Two", "wrong", 0)]
    assert (checked["assignment"], checked["max_score"], checked["hidden_max_score"]) == ("task", 10, 3)
    assert checked["total"] is None


@pytest.mark.parametrize(
    ("name", "files", "said"),
    [
        ("Task_ab1", {"main.py": WRONG, "plan.pdf": "", "team.pdf": ""}, ["has the right name, files and layout"]),
        (
            "mine",
            {"a/b/main.py": "# old", "plan.pdf": ""},
            ["Task_*.zip", "has no team.pdf", "should be at main.py", "pack it again"],
        ),
    ],
)
def test_check_looks_at_the_archive(bundle, tmp_path, name, files, said):
    shutil.make_archive(str(bundle / name), "zip", write(tmp_path / name, files))
    notes = " ".join(cli_json("check", "-k", "One", cwd=bundle)["notes"])
    assert [part for part in said if part in notes] == said


def test_a_changed_bundle_says_so(bundle):
    (bundle / "public_cases/public.yaml").write_text("- {group: Mine, points: 1, manual: x}")
    done = cli("check", cwd=bundle)
    assert done.returncode == 2
    assert "Get this folder again" in done.stderr


def test_watch_checks_again_after_a_change(bundle):
    command = [sys.executable, "-m", "grader", "check", "--watch", "-k", "Two", "--json", "out.json"]
    with subprocess.Popen(command, cwd=bundle, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as watcher:
        try:
            scores = (line for line in watcher.stdout if line.startswith("Score"))
            assert next(scores).startswith("Score: 0 /")
            (write(bundle, {".new": RIGHT}) / ".new").replace(bundle / "main.py")
            assert next(scores).startswith("Score: 5 /")
        finally:
            watcher.send_signal(signal.SIGINT)


def test_pytest_shows_each_public_case(bundle):
    assert "1 failed, 1 passed, 1 skipped" in pytest_in(bundle, "--junitxml", "out.xml").stdout
    assert "Add one." in (bundle / "out.xml").read_text()


def test_pytests_own_timeout_stops_a_case(bundle):
    write(bundle, {"main.py": "import time\ndef f(n): time.sleep(20)"})
    assert "Timeout" in pytest_in(bundle, "-k", "One", "--timeout", "1").stdout


def test_the_student_fixture_calls_into_the_sandbox(course):
    course.define("f(n: int) -> int", reference="")
    source = "calls = []\ndef f(n):\n    if n < 0: exit()\n    calls.append(n); print('hi')\n    return len(calls) // n"
    tests = """
        import pytest
        def test_state(student, capsys):
            assert (student.f(1), student.f(n=1)) == (1, 2) and capsys.readouterr().out == "hi\\nhi\\n"
        def test_fresh(student):
            assert student.f(1) == 1
            with pytest.raises(ZeroDivisionError): student.f(0)
        def test_exit(student): student.f(-1)
        """
    done = pytest_in(write(course.folder, {"test_it.py": tests}), "--grader-submission", course.submit(source))
    assert "1 failed, 2 passed" in done.stdout
    assert "ended the whole program" in done.stdout


def test_other_projects_pay_nothing_for_the_plugin(tmp_path):
    test = (
        "import sys\ndef test(): assert [m for m in sys.modules if m.startswith('grader.')] == ['grader.pytest_plugin']"
    )
    assert pytest_in(write(tmp_path, {"test_other.py": test})).returncode == 0


def test_the_export_refuses_to_leak_or_to_overwrite(tmp_path):
    cli("new", "copy", "--from", "hw7", cwd=tmp_path)
    assert cli("export", "copy", "--for", "student", "--out", ".", cwd=tmp_path).returncode == 2
    shutil.copy(tmp_path / "reference/copy/python/hw7.py", tmp_path / "student_template/copy/python/notes.txt")
    done = cli("export", "copy", "--for", "student", "--out", "out", cwd=tmp_path)
    assert done.returncode == 2
    assert "would give away" in done.stderr
    assert not (tmp_path / "out").exists()

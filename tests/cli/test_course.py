"""`new --course`, and `verify` and `list` for a whole course."""

import re
import subprocess

import pytest

from grader import assignment as assignments
from grader.cli import verification
from grader.model.errors import NotInstalled
from grader.model.policy import Policy
from tests.support import cli, need_program, write

SETTINGS = "format: 1\ntitle: T\nentry: {python: main.py}\n"


def test_a_new_course_loads_and_imposes_nothing(tmp_path):
    assert cli("new", "--course", "hw1", cwd=write(tmp_path / "CS: 1", {})).returncode == 0
    course = assignments.load_course(tmp_path / "CS: 1")
    assert (course.title, course.policies, course.categories) == ("CS: 1", {"hw1": Policy()}, ())


def test_a_new_courses_examples_are_valid(tmp_path):
    cli("new", "--course", cwd=tmp_path)
    text = re.sub(r"(?m)^# (?=\w+:|  )", "", (tmp_path / "course.yaml").read_text())
    files = {f"testcases/{name}/assignment.yaml": SETTINGS for name in ("hw1", "hw2", "p1", "p2")}
    course = assignments.load_course(write(tmp_path, files | {"course.yaml": text, "staff.csv": "id,name,role"}))
    assert (course.free_days, len(course.categories)) == (2, 2)


def test_a_new_course_overwrites_nothing(tmp_path):
    cli("new", "--course", cwd=write(tmp_path, {"roster.csv": "id\nann", ".gitignore": "mine"}))
    assert (tmp_path / "roster.csv").read_text() == "id\nann"
    assert (tmp_path / ".gitignore").read_text().startswith("mine\n")

    write(tmp_path, {"course.yaml": "format: 1"})
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert cli("new", "--course", cwd=tmp_path).returncode == 0
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_git_ignores_students_data_and_nothing_of_an_assignment(tmp_path):
    need_program("git")
    cli("new", "--course", cwd=tmp_path)
    private = ["out/term.csv", "roster.csv", "staff.csv", "exceptions.csv", "times-hw1.csv", "CS1-Grades.xlsx"]
    private += ["submissions.zip", "submissions-2/ann.py", "assignment_12_export/submission_1/a.py", "backup.sqlite"]
    kept = ["course.yaml", "testcases/hw1/data/roster.csv", "testcases/hw1/data/a.zip", "reference/hw1/out/a.py"]
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    done = subprocess.run(["git", "check-ignore", *private, *kept], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == private


@pytest.mark.parametrize(
    "args", [[], ["--course", "../up"], ["--course", "--from", "hw7"], ["--course", "--entry", "a"]]
)
def test_a_wrong_new_writes_nothing(tmp_path, args):
    assert cli("new", *args, cwd=tmp_path).returncode == 2
    assert not list(tmp_path.iterdir())


def test_verify_goes_on_after_an_assignment_with_errors(course):
    root = course.define(reference="def f(n): return n + 1").root / "course"
    done = cli("verify", cwd=write(root, {"course.yaml": "format: 1", "testcases/bad/assignment.yaml": SETTINGS}))
    assert done.stdout.endswith("Summary\n✓ course.yaml is verified\n✗ bad has errors\n✓ task is verified\n")
    assert done.returncode == 2


def test_verify_shows_an_error_of_the_course_once(course):
    done = cli("verify", cwd=write(course.define().root / "course", {"course.yaml": "format: 1\nreveal: some"}))
    assert done.stdout.count("course.yaml:2:") == 1


def test_a_new_course_is_verified_as_it_is(tmp_path):
    cli("new", "--course", cwd=tmp_path)
    assert cli("verify", cwd=tmp_path).returncode == 0
    assert not (tmp_path / "out").exists()


def test_verify_checks_the_courses_sheets(tmp_path):
    cli("new", "--course", cwd=tmp_path)
    sheets = {"roster.csv": "id\nann", "exceptions.csv": "student,assignment,change,reason\nbob,*,+1d,ill"}
    done = cli("verify", cwd=write(tmp_path, sheets))
    assert "exceptions.csv:2" in done.stdout
    assert done.returncode == 2


def test_verify_needs_no_course_yaml_and_survives_a_missing_tool(course, monkeypatch):
    def lacks_java(*_):
        raise NotInstalled("Install Java.")

    monkeypatch.setattr(verification, "verify_assignment", lacks_java)
    done = cli("verify", cwd=course.define().root / "course")
    assert done.stdout.endswith("Summary\n✗ task could not be verified\n")
    assert done.returncode == 3


def test_verify_outside_a_course_needs_an_assignment(tmp_path):
    assert "Give an ASSIGNMENT" in cli("verify", cwd=tmp_path).stderr


@pytest.fixture
def listed(course, monkeypatch):
    """Return a function that lists a course with this course.yaml, from a subfolder and without bundled assignments."""
    monkeypatch.setattr("grader.assignment.course.bundled_course", lambda: course.root)
    root = course.define(extra="due: 2027-07-01T20:00Z").root / "course"
    return lambda text: cli("list", cwd=write(root, {"course.yaml": f"format: 1\n{text}"}) / "testcases")


def test_list_shows_the_title_and_each_due_date_and_category(listed):
    done = listed("title: CS 1\ntimezone: Europe/Oslo\ncategories: {labs: {assignments: task, weight: 100}}")
    assert done.stdout == "CS 1\ntask          Task (python, 10 points, due 2027-07-01 22:00 CEST, in labs)\n"


def test_list_reports_the_courses_errors(listed):
    done = listed("roster: gone.csv")
    assert "course.yaml:2: There is no file `gone.csv`" in done.stderr
    assert done.returncode == 2

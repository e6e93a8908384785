"""What release 0.1.0 (commit 1ef1a3e) read and wrote still opens, and gives the same results.

Everything under `data`, but for `7848604`, was made for, or written by, that release. Never edit it or write it again.
"""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import grader
from grader.cli import commands
from tests.support import cli, cli_json, need_program

SHOP = "course/testcases/shop"
REPORTS = {"--json", "--junit", "--html", "-k", "--audience", "--isolation"}
FLAGS = {
    "grade": REPORTS,
    "check": REPORTS - {"--audience"} | {"--watch"},
    "class": {"--out", "--jobs", "--roster", "--marks", "--column", "--upload", "--cluster", "--isolation"},
    "play": {"--language"},
    "list": set(),
    "doctor": set(),
    "new": {"--from"},
    "verify": {"--mutants"},
    "export": {"--for", "--out", "--language", "--allow-basic", "--problem"},
}
NAMES = {"AuthorError", "Evidence", "Fault", "Picture", "Probe", "Result", "Run", "UsageError", "Verdict", "grade"}


@pytest.fixture
def data(tmp_path):
    return shutil.copytree(Path(__file__).with_name("data"), tmp_path / "data")


def python(folder, *args):
    return subprocess.run([sys.executable, *args], cwd=folder, capture_output=True, text=True, check=False)


def assert_same_result(result, path):
    """A result may gain fields, and its wording may improve. Times and the level depend on the machine."""
    released = json.loads(path.read_bytes())
    assert result.keys() >= released.keys()
    for key in released.keys() - {"isolation", "notes", "cases"}:
        assert result[key] == released[key], key
    assert len(result["notes"]) == len(released["notes"])
    for case, released_case in zip(result["cases"], released["cases"], strict=True):
        assert case.keys() >= released_case.keys()
        assert bool(case["message"]) == bool(released_case["message"])
        for key in released_case.keys() - {"message", "cpu_seconds"}:
            assert case[key] == released_case[key], (case["name"], key)


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("student", ["ann", "bo", "zoe"])
def test_an_assignment_with_every_key_grades_python(data, student):
    assert_same_result(cli_json("grade", SHOP, f"class/{student}", cwd=data), data / f"results/{student}.json")


def test_an_assignment_with_every_key_grades_java(data):
    need_program("javac")
    assert_same_result(cli_json("grade", SHOP, "java", cwd=data), data / "results/java.json")


def test_an_entry_with_commands(data):
    need_program("gcc")
    assert_same_result(cli_json("grade", "course/testcases/twice", "c", cwd=data), data / "results/c.json")


def test_a_student_bundle_checks_itself(data):
    shutil.rmtree(data / "course")
    assert_same_result(cli_json("check", cwd=data / "bundle"), data / "results/bundle.json")
    assert "9 failed, 17 passed, 2 skipped" in python(data / "bundle", "-m", "pytest").stdout


@pytest.fixture(scope="module")
def result_cache(tmp_path_factory):
    """Filled by the first test that grades the class, so that the others need not run its cases again."""
    return tmp_path_factory.mktemp("cases")


@pytest.mark.parametrize(
    ("marks", "said"),
    [
        ([], ""),
        (["--marks", "marks.csv"], ""),
        (["--marks", "out/marks.csv"], "Warning: out/marks.csv has no scores, so it has no effect.\n"),
    ],
)
def test_a_class_folder_keeps_its_marks_and_overrides(data, result_cache, marks, said):
    shutil.copytree(result_cache, data / "out/.state/cases")
    grades, pending = rows(data / "out/grades.csv"), rows(data / "out/marks.csv")
    done = cli("class", SHOP, "class", "--out", "out", "--roster", "roster.csv", *marks, cwd=data)
    shutil.copytree(data / "out/.state/cases", result_cache, dirs_exist_ok=True)
    *others, about_policy = done.stderr.splitlines(keepends=True)
    assert (done.returncode, "".join(others)) == (0, said)
    assert about_policy.startswith("Warning: `due`, `late` and `attempts` have no effect")
    for name, released in (("grades.csv", grades), ("marks.csv", pending)):
        written = rows(data / "out" / name)
        assert list(written[0])[: len(released[0])] == list(released[0])
        assert [{key: row[key] for key in released[0]} for row in written] == released
    assert "Small, clear parts" in (data / "out/students/ann/feedback.html").read_text(encoding="utf-8")
    assert "Off by one only" in (data / "out/students/bo/feedback.html").read_text(encoding="utf-8")


def test_a_script_that_uses_the_public_api(data):
    done = python(data, "script.py")
    without_new_verdicts = done.stdout.replace("'pending', 'held',", "'pending',")
    assert without_new_verdicts == (data / "results/script.txt").read_text(encoding="utf-8"), done.stderr


def test_a_pytest_file_that_uses_the_student_fixture(data):
    command = ["-m", "pytest", "test_fixture.py", "--grader-assignment", SHOP]
    assert "4 passed" in python(data, *command).stdout
    assert "3 failed, 1 passed" in python(data, *command, "--grader-submission", "class/bo").stdout


@pytest.mark.parametrize("name", FLAGS)
def test_a_command_keeps_its_flags(name):
    assert {flag for parameter in commands.commands[name].params for flag in parameter.opts} >= FLAGS[name]


def test_the_public_names_remain():
    assert set(grader.__all__) >= NAMES

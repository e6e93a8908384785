"""Linters."""

import pytest

from grader import assignment, engine
from tests.notebooks import notebook
from tests.support import need_program, verdicts, write

UNTIDY = "import helper\nx=1\nif x: x = 2\n"


def define(course, lint="pycodestyle", more="points: 2, per_finding: 0.25", **options):
    return course.define("", public=f"- {{group: Style, lint: {lint}, {more}}}", **options)


def test_each_finding_in_the_students_own_files_costs_whatever_their_settings_say(course):
    define(course, extra="provided: support")
    write(course.folder, {"support/given.py": "y=2\n"})
    settings = dict.fromkeys(["setup.cfg", "tox.ini"], "[pycodestyle]\nignore = E\n")
    files = {"main.py": UNTIDY, "helper.py": "import given\nz=3\n", "pycodestyle.py": "raise SystemExit"}
    result = course.grade(files | settings)
    assert result.score == 1.25
    assert result.cases[0].message.splitlines()[:3] == [
        "pycodestyle has 3 findings. Each costs 0.25.",
        "helper.py line 2: E225 missing whitespace around operator",
        "    z=3",
    ]
    assert course.grade("x = 1\n").score == 2


def test_the_courses_settings_count_and_a_notebooks_cell_is_named(course):
    define(course, more="penalty: 1", entry="{python: lab.ipynb}", extra="files: setup.cfg")
    write(course.folder, {"setup.cfg": "[pycodestyle]\nselect = E225\n"})
    (case,) = course.grade({"lab.ipynb": notebook("%matplotlib inline\nimport os,sys", "a = 1\nb=2")}).cases
    assert case.score == -1
    assert case.feedback.trace == ("lab.ipynb cell 2 line 2: E225 missing whitespace around operator", "    b=2")


def test_javac_is_a_linter(course):
    need_program("javac")
    define(course, "javac -Xlint:all", entry="{java: Main}")
    result = course.grade({"Main.java": "public class Main {\n    java.util.List raw;\n}"})
    assert result.score == 1.75
    assert result.cases[0].feedback.trace[0].startswith("Main.java line 2: warning: [rawtypes]")


def test_any_program_that_prints_findings_will_do(course):
    need_program("gcc")
    define(course, "gcc -fsyntax-only -Wall", entry="{c: {build: gcc main.c, run: ./a.out}}")
    (case,) = course.grade({"main.c": "int main(void) {\n    int unused;\n}\n"}).cases
    assert case.feedback.trace[0].startswith("main.c line 2: warning: unused variable")


@pytest.mark.parametrize(
    ("lint", "text"),
    [("no-such-linter", "needs the linter"), ("pycodestyle --no-such-option", "failed, with status 2")],
)
def test_a_linter_that_is_missing_or_fails_withholds_the_score(course, lint, text):
    result = define(course, lint).grade(UNTIDY)
    assert verdicts(result) == ["grader_error"]
    assert text in result.cases[0].message


def test_a_linter_is_confined(course):
    need_program("grep")
    define(course, f"'grep -Hn Style {course.folder}/public.yaml'")
    result = course.grade(UNTIDY)
    assert result.isolation == "basic" or "public.yaml: No such file" in result.cases[0].message


def test_a_linters_findings_stay_cached_until_their_cost_changes(course):
    def cache_key(more):
        (case,) = engine.make_plan(assignment.load(define(course, more=more).folder)).cases
        return case.kind.cache_key(case, digests=None)

    key = cache_key("points: 2, per_finding: 0.25")
    assert cache_key("points: 2, per_finding: 0.25, hint: Be tidy") == key
    assert cache_key("points: 2, per_finding: 0.5") != key
    assert cache_key("points: 3, per_finding: 0.25") != key

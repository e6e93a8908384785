"""course.yaml: what an assignment inherits from it, and the whole `Course`."""

from datetime import datetime
from fractions import Fraction
from pathlib import Path

import pytest

from grader import assignment as assignments
from grader.model.course import Category
from grader.model.errors import AuthorError
from grader.model.policy import DAY, Cost, Policy
from tests.support import write

SETTINGS = "format: 1\ntitle: T\nentry: {python: main.py}\n"
CASES = "- {group: G, points: 1, tests: [{stdout: a}]}"
LATE = "late: {penalty: 10%, per: 1d, grace: 15m, free_days: 2, closes: 5d}"


@pytest.fixture(autouse=True)
def in_the_course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(course, **settings):
    """Write course.yaml, unless it is None, and an assignment for each keyword. The course's text starts on line 2."""
    files = {} if course is None else {"course.yaml": f"format: 1\n{course}\n"}
    for name, text in (settings or {"hw1": ""}).items():
        files |= {f"testcases/{name}/assignment.yaml": SETTINGS + text, f"testcases/{name}/public.yaml": CASES}
    write(Path(), files)


def load(course, settings=""):
    make(course, hw1=settings)
    return assignments.load(Path("testcases/hw1"))


def course_errors():
    with pytest.raises(AuthorError) as raised:
        assignments.load_course(Path())
    return [str(problem) for problem in raised.value.problems]


def test_due_is_in_the_courses_zone():
    assert load("timezone: Europe/Oslo", "due: 2027-07-01 22:00").policy.due == datetime.fromisoformat("2027-07-01T20Z")


def test_an_assignments_own_keys_win():
    policy = load("timezone: Europe/Oslo\nreveal: all", "timezone: UTC\nreveal: none").policy
    assert (policy.timezone, policy.reveal) == ("UTC", "none")


def test_late_is_inherited_key_by_key():
    expected = Policy(cost=Cost(Fraction(5, 100), True), per=DAY, grace=0, free_days=1, closes=5 * DAY)
    assert load(LATE, "late: {penalty: 5%, grace: 0, free_days: 1}").policy == expected


def test_no_free_day_is_spent_where_being_late_is_free():
    loaded = load(LATE, "late: {penalty: 0}")
    assert loaded.policy.free_days == 0
    assert not loaded.warnings


def test_without_a_course_an_assignment_has_its_own_bank():
    assert load(None, "late: {penalty: 1, free_days: 9}").policy.free_days == 9


def test_an_assignment_can_close_at_its_due_date():
    assert load(None, "late: {closes: 0}").policy.closes == 0


def test_inherited_keys_without_effect_give_no_warning():
    assert not load(f"timezone: Europe/Oslo\n{LATE}\nreveal: all").warnings


def test_an_assignment_needs_no_sheet_and_no_other_assignment():
    make("", hw2="[")
    assert load("roster: gone.csv\ncategories: {a: {assignments: x, weight: 1}}").id == "hw1"


@pytest.mark.parametrize(
    ("course", "settings", "message"),
    [
        (None, "late: {per: 1d}", "assignment.yaml:4: `late` needs a `penalty`"),
        (None, "late: {closes: 1d, free_days: 1}", "`free_days` needs a `penalty`"),
        (None, "late: {closes: 5}", "with its unit"),
        (None, "late: {closes: 999999999d}", "from 0 to 365d"),
        (None, "late: {penalty: 1, per: 999999999d}", "from 1ms to 365d"),
        (None, "due: 9999-12-31T23:00-05:00", "a year from"),
        (LATE, "late: {free_days: 3}", "assignment.yaml:4: course.yaml gives each student 2 free days"),
        ("late: {free_days: 1}", "", "^course.yaml:2: `late` needs"),
        ("timezon: UTC", "", "^course.yaml:2: Unknown key `timezon`"),
        ("timezone: oslo", "due: 2027-07-01 22:00", "^course.yaml:2: [^\n]*Europe/Oslo[^\n]*$"),
        ("reveal: some", "", "Unknown choice `some`"),
    ],
)
def test_a_wrong_policy_is_an_error_in_the_file_that_has_it(course, settings, message):
    with pytest.raises(AuthorError, match=message):
        load(course, settings)


@pytest.mark.parametrize("name", ["course.yml", "Course.yaml"])
def test_a_misnamed_course_file_is_an_error(name):
    Path(name).write_text("format: 1")
    if Path("course.yaml").exists():
        pytest.skip("This file system ignores letter case.")
    with pytest.raises(AuthorError, match=r"Rename it to course\.yaml"):
        load(None)
    assert course_errors() == [f"{name}:1: This file is not read under this name. Rename it to course.yaml."]


def test_a_course_has_its_sheets_policies_and_categories():
    categories = (
        'categories: {hw: {assignments: "hw*", weight: 60%, drop_lowest: 1}, p: {assignments: [p1], weight: 40}}'
    )
    make(f"title: CS\nroster: r.csv\n{LATE}\n{categories}", hw1="", hw2="late: {free_days: 0}", p1="")
    Path("r.csv").touch()
    course = assignments.load_course(Path())
    assert (course.title, course.roster, course.exceptions, course.free_days) == ("CS", Path("r.csv"), None, 2)
    assert course.categories == (Category("hw", ("hw1", "hw2"), 60, 1), Category("p", ("p1",), 40))
    assert course.policies == {name: assignments.load(Path("testcases", name)).policy for name in ("hw1", "hw2", "p1")}


def test_drop_lowest_does_not_stop_a_course_that_has_one_assignment_so_far():
    make("categories: {hw: {assignments: hw*, weight: 100, drop_lowest: 1}}", hw1="")
    [warning] = assignments.load_course(Path()).warnings
    assert "has 1 assignment so far" in warning.text


def test_an_assignment_in_no_category_gets_a_warning():
    make("categories: {hw: {assignments: hw1, weight: 100}}", hw1="", lab="")
    [warning] = assignments.load_course(Path()).warnings
    assert str(warning) == "course.yaml:2: `lab` is in no category, so it does not count in the total."


@pytest.mark.parametrize(
    ("course", "message"),
    [
        ("roster: gone.csv", "There is no file `gone.csv`."),
        ("staff: gone.csv", "There is no file `gone.csv`."),
        ("exceptions: course.yaml", "`exceptions` needs a `roster`"),
        ("url: https://a.example:port", "an address like"),
        ('categories: {a: {assignments: [hw1, "x*"], weight: 100}}', "`x*` matches no assignment"),
        ("categories: {a: {assignments: hw1, weight: 50}, b: {assignments: hw*, weight: 50}}", "in the category `a`"),
        ("categories: {a: {assignments: hw1, weight: 66.66}, b: {assignments: hw2, weight: 33.33}}", "99.99 (66.66 +"),
        ("categories: {Total: {assignments: hw*, weight: 100}}", "term.csv has a column `total`"),
        ("categories: {hw1: {assignments: hw*, weight: 100}}", "term.csv has a column `hw1`"),
    ],
)
def test_a_wrong_course_is_an_error_with_its_line(course, message):
    make(course, hw1="", hw2="")
    [error] = course_errors()
    assert error.startswith("course.yaml:2: ")
    assert message in error


def test_all_of_a_courses_errors_are_reported_at_once():
    make("roster: gone.csv\nurl: nowhere", hw1="due: soon", total="")
    places = [error.partition(": ")[0].replace("\\", "/") for error in course_errors()]
    assert places == [
        "course.yaml:2",
        "course.yaml:3",
        "testcases/hw1/assignment.yaml:4",
        "testcases/total/assignment.yaml:1",
    ]


def test_the_course_is_found_from_inside_it(monkeypatch):
    make("")
    assert assignments.find_course(Path()) == Path()
    monkeypatch.chdir("testcases/hw1")
    assert assignments.find_course(Path()) == Path("../..")
    assert assignments.course_of(Path()) == Path("../..")


def test_a_folder_without_course_yaml_is_no_course():
    make(None)
    assert assignments.find_course(Path()) is None
    assert assignments.course_of(Path("testcases/hw1")) is None

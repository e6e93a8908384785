"""Copies of an assignment that inherits from course.yaml."""

import pytest
import yaml

from grader import assignment as assignments
from grader.authoring.inheritance import with_inherited
from grader.authoring.new import create
from tests.support import cli, write

COURSE = """
    format: 1
    title: swordfish
    roster: swordfish.csv
    timezone: Europe/Oslo
    reveal: all
    late: {penalty: 10%, per: 1d, free_days: 2}
    """


@pytest.fixture
def original(course):
    write(course.root / "course", {"course.yaml": COURSE, "student_template/task/python/main.py": "def f(n): ..."})
    course.define(extra="due: 2027-07-01 22:00\nlate: {most: 3}", reference="def f(n): return n + 1")
    return assignments.load(course.folder)


@pytest.mark.parametrize(
    "text",
    [
        "title: Å # é\nlate: {most: 3}",
        "late:\n  most: 3 # a comment\n# another\ntitle: Å\n",
        "---\n  title: Å\n  late:\n    most: 3\n...\n",
        "late: &x\n  most: 3\ntitle: >-\n  Å",
        '{"title": "Å", "late": {"most": 3}}',
        "<<: {late: {most: 3}}\ntitle: Å",
    ],
)
def test_inherited_values_are_added_in_any_style_of_yaml(text):
    merged = yaml.safe_load(with_inherited(text, {"timezone": "UTC", "per": "1d", "penalty": "5%"}))
    assert merged == {"title": "Å", "timezone": "UTC", "late": {"most": 3, "per": "1d", "penalty": "5%"}}


@pytest.mark.parametrize("text", ["a: 1", "a: 1\nlate: {}"])
def test_late_may_be_inherited_whole(text):
    assert yaml.safe_load(with_inherited(text, {"closes": "0"})) == {"a": 1, "late": {"closes": 0}}


def test_a_copy_outside_any_course_keeps_its_policy(original, tmp_path):
    assert assignments.load(create(tmp_path, "copy", original)[0]).policy == original.policy


def test_a_copy_in_the_same_course_goes_on_inheriting(original):
    copy = create(original.course, "copy", original)[0]
    assert assignments.load(copy).inherited == original.inherited


def test_a_copy_in_another_course_keeps_only_what_that_does_not_set(original, tmp_path):
    write(tmp_path, {"course.yaml": "format: 1\nreveal: failed"})
    expected = original.policy._replace(reveal="failed", free_days=0)
    assert assignments.load(create(tmp_path, "copy", original)[0]).policy == expected


def test_a_student_bundle_has_the_zone_and_late_and_nothing_else_of_the_course(original, tmp_path):
    out = tmp_path / "handout"
    assert cli("export", original.folder, "--for", "student", "--out", out).returncode == 0
    assert assignments.load(out / "public_cases").policy == original.policy._replace(reveal="none")
    assert not [path for path in out.rglob("*") if path.is_file() and b"swordfish" in path.read_bytes()]

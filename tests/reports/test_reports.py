import json

import click
import pytest
import xmlschema
from junitparser import JUnitXml

from grader.reports import json as json_report
from grader.reports import junit, terminal
from tests.support import Course, cli, cli_json, junit_schema

NASTY = r"'\x1b[31m \0 \r \ud800 \ufffe \u202e ]]> <b>&amp; [[ATTACHMENT|/etc/x]]'"
TESTS = "\n".join(f"- {{name: Same, call: f, args: {{n: {n}}}, returns: ok}}" for n in range(5))
SOURCE = f"""
def f(n):
    text = {NASTY}
    if n == 0: raise type(text[:5], (Exception,), {{}})(text)
    if n == 1: return text
    if n == 2: print(text.replace('\\ud800', '') * 9999)
    if n == 3: return 'ok'
"""


@pytest.fixture(scope="module")
def nasty(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("nasty"))
    return course.define("f(n: int) -> str", TESTS, hidden="- {group: M, points: 1, manual: Style}").grade(SOURCE)


def test_junit_passes_the_jenkins_schema_whatever_was_printed(nasty):
    xmlschema.validate(junit.render(nasty), junit_schema())


def test_junit_has_flat_suites_unique_names_and_visible_text(nasty):
    text = junit.render(nasty)
    graded, manual = JUnitXml.fromstring(text.encode())
    assert [case.name for case in graded] == ["Same", "Same (2)", "Same (3)", "Same (4)", "Same (5)"]
    assert (graded.failures, graded.errors, manual.skipped) == (4, 0, 1)
    assert {each.name: each.value for each in graded.properties()}["score"] == "2"
    (failure,) = next(iter(graded)).result
    assert r"\x1b[31m \x00 \r \ud800 \ufffe" in failure.message
    assert "main.py line 3" in failure.text
    assert "[[ATTACHMENT" not in text
    assert len(text) < 30_000


def test_student_text_stays_text_in_a_terminal_and_in_json(nasty):
    assert not {"\0", "\r", "\u202e", "\ud800"} & set(terminal.render(nasty))
    assert r"\x1b[31m" in terminal.render(nasty)
    assert json.dumps(json.loads(json_report.render(nasty)), ensure_ascii=False).encode()


def test_failures_with_one_cause_are_shown_once_and_the_score_last(course):
    course.define(tests="\n".join(f"- {{call: f, args: {{n: {n}}}, returns: {n + 1}}}" for n in range(4)))
    done = cli("grade", course.folder, course.submit("def f(n):\n    if n == 0: return 1\n    print(n + 1)"))
    assert done.returncode == 1
    assert done.stdout.count("Use `return`") == 1
    assert "It printed the right answer but returned None" in done.stdout
    assert "in f:    print(" in done.stdout
    assert done.stdout.splitlines()[-1] == "Score: 2.5 / 10"
    assert "\x1b" not in done.stdout


def test_json_has_the_documented_fields(course):
    course.define(hidden="- {group: M, points: 55, manual: Style}")
    result = cli_json("grade", course.folder, course.submit("def f(n): return 2"))
    cases = result.pop("cases")
    assert result.pop("isolation") in ("namespaces", "landlock", "basic")
    assert result == {
        "format": 1,
        "assignment": "task",
        "submission": "student1",
        "language": "python",
        "score": 10,
        "max_score": 10,
        "manual": {"score": None, "max_score": 55},
        "bonus": 0,
        "late_penalty": 0,
        "total": None,
        "notes": [],
    }
    assert {"group", "name", "hidden", "verdict", "score", "max_score", "message", "cpu_seconds"} <= cases[0].keys()


@pytest.mark.parametrize(("automatic", "manual"), [("public", "hidden"), ("hidden", "public")])
def test_the_manual_part_of_a_group_is_shown_as_pending(course, automatic, manual):
    groups = {
        automatic: "- {group: Design, points: 3, tests: [{call: f, args: {n: 1}, returns: 2}]}",
        manual: "- {group: Design, points: 2, manual: Look, evidence: look}",
    }
    evidence = "from grader import Evidence\ndef look(probe): return [Evidence('Tidy', True)]"
    result = course.define(evidence=evidence, **groups).grade("def f(n): return 2")
    rows = [" ".join(line.split()) for line in click.unstyle(terminal.render(result)).splitlines()]
    assert rows[2:4] == ["✓ Design 3 / 3", "? Design: marked by hand ? / 2"]
    assert "Tidy" in rows[4]

"""Grading a submission from end to end, with real cases."""

import json
import subprocess
import sys
from fractions import Fraction

import pytest

from grader import assignment, cli
from grader.engine import Grader, make_plan, scores
from grader.groups.kind import CaseOutcome
from grader.model.errors import AuthorError
from grader.model.result import PASSED
from tests.held import BLANK
from tests.support import verdicts

GOOD = "def f(n): return n + 1"
NUMBERS = "def numbers(rng): return {'n': rng.randrange(10**6)}"
GENERATED = "- {call: f, generate: {using: numbers, count: 4, seed: 1}, oracle: reference}"
LIST_NAMES = """
import pathlib, sys
from grader import assignment, engine
for case in engine.make_plan(assignment.load(pathlib.Path(sys.argv[1]))).cases:
    print(case.name)
"""


def test_points_are_split_over_entries_then_cases_exactly(course):
    tests = f"- {{call: f, args: {{n: 1}}, returns: 2}}\n- {{call: f, args: {{n: 1}}, returns: 3}}\n{GENERATED}"
    result = course.define(tests=tests, generators=NUMBERS, reference=GOOD).grade(GOOD)
    assert [case.max_score for case in result.cases] == [Fraction(10, 3)] * 2 + [Fraction(10, 12)] * 4
    assert (result.score, result.max_score, result.total) == (Fraction(20, 3), 10, Fraction(20, 3))


def test_all_or_nothing_penalties_and_manual_items(course):
    course.define(
        public="""
        - group: A
          points: 4
          all_or_nothing: true
          tests: [{call: f, args: {n: 1}, returns: 2}, {call: f, args: {n: 2}, returns: 3}]
        - {group: B, points: 1, tests: [{call: f, args: {n: 1}, returns: 2}]}
        - {group: P, penalty: 2, rule: {forbid: print}}
        - {group: M, points: 10, manual: Style}
        - {group: X, bonus: 5, manual: Extra}
        """
    )
    with Grader(assignment.load(course.folder), slots=1) as grader:

        def grade(files):
            return grader.grade(grader.read(course.submit(files)), grader.plan())

        assert grade("def f(n): return 2").score == 1
        assert grade("def f(n): print(); return n + 1").score == 3
        assert grade("def f(n): print(); return 2").score == 0
        result = grade({"other.txt": ""})
    assert verdicts(result) == ["not_built"] * 4 + ["pending"] * 2
    assert (result.score, result.max_score, result.manual_max, result.total) == (0, 5, 10, None)


def test_three_time_outs_skip_the_rest_of_the_group_in_the_yamls_order(course):
    tests = "\n".join(f"- {{call: f, args: {{n: {n}}}, returns: 0}}" for n in (1, 0, 1, 1, 0, 1))
    hidden = """
        - {group: H, points: 10, tests: [{call: f, args: {n: 0}, returns: 0}]}
        - group: P
          penalty: 4
          limits: {timeouts: 1}
          tests: [{call: f, args: {n: 1}, returns: 0}, {call: f, args: {n: 0}, returns: 0}]
        """
    course.define(tests=tests, extra="limits: {time: 100ms}", hidden=hidden)
    result = course.grade("def f(n):\n    for _ in range(n * 10**9): pass\n    return 0", slots=4)
    assert verdicts(result)[:7] == ["time_limit", "passed", "time_limit", "time_limit", "skipped", "skipped", "passed"]
    # A penalty is charged for the cases that the code's own time-outs skipped.
    assert [(case.verdict, case.score) for case in result.cases[7:]] == [("time_limit", -2), ("skipped", -2)]


def test_a_generated_case_depends_only_on_its_seed_and_index(course, monkeypatch):
    generators = "def numbers(rng): return {'n': int(rng.choice(list({str(n) for n in range(99)})))}"

    course.define(tests=GENERATED, generators=generators, reference=GOOD)
    monkeypatch.setenv("PYTHONHASHSEED", "1")
    # A fresh interpreter, as this one's hash seed cannot be changed.
    listed = subprocess.run(
        [sys.executable, "-c", LIST_NAMES, course.folder], capture_output=True, text=True, check=True
    )

    course.define(tests=GENERATED.replace("4", "3"), generators=generators)
    monkeypatch.setenv("PYTHONHASHSEED", "2")
    names = [case.name for case in make_plan(assignment.load(course.folder)).cases]
    assert names == listed.stdout.splitlines()[:3]


@pytest.mark.parametrize(
    ("generators", "reference", "said"),
    [
        ("def numbers(rng):\n    return 1 / 0", GOOD, "generators.py:2"),
        ("def numbers(rng): return {'n': 'one'}", GOOD, "gave a str for `n`"),
        ("def numbers(rng): return {'m': 1}", GOOD, "gave no `n`"),
        (NUMBERS, "def f(n): return 1 / 0", "The reference fails this case"),
        (NUMBERS, "def f(n): return 'one'", "The reference fails this case"),
    ],
)
def test_a_faulty_generator_or_reference_is_the_authors_error(course, generators, reference, said):
    with pytest.raises(AuthorError, match=said):
        course.define(tests=GENERATED, generators=generators, reference=reference).grade(GOOD)


def test_a_broken_checker_withholds_the_score(course, capsys):
    bodies = {"crashes": "1 / 0", "answers_false": "return False", "exits": "raise SystemExit"}
    tests = "\n".join(f"- {{call: f, args: {{n: 1}}, check: {name}}}" for name in bodies)
    course.define(tests=tests, checks="\n".join(f"def {name}(run): {body}" for name, body in bodies.items()))
    assert cli.run(["grade", str(course.folder), str(course.submit(GOOD)), "--json", "-"]) == 3
    result = json.loads(capsys.readouterr().out)
    assert (result["score"], result["total"]) == (None, None)
    assert [case["verdict"] for case in result["cases"]] == ["grader_error"] * 3


def test_a_reference_gets_no_leniency(course):
    course.define(
        tests=GENERATED, generators=NUMBERS, reference="K = 0\nK = int(open('gone').read())\ndef f(n): return n + K"
    )
    with pytest.raises(AuthorError, match="line 2"):
        course.grade(GOOD)


@pytest.mark.parametrize("all_or_nothing", ["false", "true"])
def test_a_penalty_is_not_charged_for_cases_that_the_time_for_grading_did_not_reach(course, all_or_nothing):
    tests = "[{call: f, args: {n: 1}, returns: 2}, {call: f, args: {n: 2}, returns: 3}]"
    course.define(hidden=f"- {{group: P, penalty: 4, all_or_nothing: {all_or_nothing}, tests: {tests}}}")
    with Grader(assignment.load(course.folder)) as grader:
        plan = grader.plan()
    reached = {case.key: CaseOutcome(PASSED) for case in plan.cases[:2]}
    assert [entry.score for entry in scores.score(BLANK, plan, reached).cases] == [10, 0, 0]

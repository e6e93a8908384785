import os
from fractions import Fraction

import pytest

from grader import assignment
from grader.engine import Grader, scores
from grader.groups.kind import CaseOutcome
from grader.model.errors import AuthorError
from grader.model.result import PASSED
from tests.held import BLANK
from tests.support import cli, cli_json, verdicts

GOOD = "def f(n): return n + 1"
NUMBERS = "def numbers(rng): return {'n': rng.randrange(10**6)}"
GENERATED = "- {call: f, generate: {using: numbers, count: 4, seed: 1}, oracle: reference}"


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
    assert course.grade("def f(n): return 2").score == 1
    assert course.grade("def f(n): print(); return n + 1").score == 3
    assert course.grade("def f(n): print(); return 2").score == 0
    result = course.grade({"other.txt": ""})
    assert verdicts(result) == ["not_built"] * 4 + ["pending"] * 2
    assert (result.score, result.max_score, result.manual_max, result.total) == (0, 5, 10, None)


@pytest.mark.parametrize("slots", [1, 4])
def test_three_time_outs_skip_the_rest_of_the_group_in_the_yamls_order(course, slots):
    tests = "\n".join(f"- {{call: f, args: {{n: {n}}}, returns: 0}}" for n in (1, 0, 1, 1, 0, 1))
    course.define(
        tests=tests,
        extra="limits: {time: 200ms}",
        hidden="- {group: H, points: 1, tests: [{call: f, args: {n: 0}, returns: 0}]}",
    )
    result = course.grade("def f(n):\n    for _ in range(n * 10**9): pass\n    return 0", slots=slots)
    assert verdicts(result) == ["time_limit", "passed", "time_limit", "time_limit", "skipped", "skipped", "passed"]


def test_a_generated_case_depends_only_on_its_seed_and_index(course):
    generators = "def numbers(rng): return {'n': int(rng.choice(list({str(n) for n in range(99)})))}"

    def names(count, seed):
        course.define(tests=GENERATED.replace("4", str(count)), generators=generators, reference=GOOD)
        result = cli_json("grade", course.folder, course.submit(GOOD), env=os.environ | {"PYTHONHASHSEED": seed})
        return [case["name"] for case in result["cases"]]

    assert names(6, "1")[:3] == names(3, "2")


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


def test_a_checker_sees_the_call_and_the_reference_if_it_asks(course):
    checks = (
        "def near(run, reference):\n    print('noise')\n    return f'{run.args} {run.returned} {reference.returned}'"
    )
    course.define(tests="- {call: f, args: {n: 1}, check: near}", checks=checks, reference=GOOD)
    assert (
        "{'n': 1} 7 2" in cli_json("grade", course.folder, course.submit("def f(n): return 7"))["cases"][0]["message"]
    )


@pytest.mark.parametrize("body", ["1 / 0", "return False", "raise SystemExit"])
def test_a_broken_checker_withholds_the_score(course, body):
    course.define(tests="- {call: f, args: {n: 1}, check: bad}", checks=f"def bad(run): {body}")
    result = cli_json("grade", course.folder, course.submit(GOOD))
    assert (result["score"], result["total"], result["cases"][0]["verdict"]) == (None, None, "grader_error")
    assert cli("grade", course.folder, course.submit(GOOD)).returncode == 3


def test_a_reference_gets_no_leniency(course):
    course.define(
        tests=GENERATED, generators=NUMBERS, reference="K = 0\nK = int(open('gone').read())\ndef f(n): return n + K"
    )
    with pytest.raises(AuthorError, match="line 2"):
        course.grade(GOOD)


def test_work_in_place_is_compared_with_the_references_and_followed_through_steps(course):
    tests = """
        - {call: tidy, args: {xs: [2, 1]}, oracle: reference}
        - steps:
            - {call: same, args: {xs: [2, 1]}, as: kept}
            - {call: tidy, args: {xs: !ref kept}}
            - {call: same, args: {xs: !ref kept}, unchanged: xs}
        """
    source = "def same(xs): return xs\ndef tidy(xs): xs.sort()"
    course.define("tidy(xs: list[int]) -> None\nsame(xs: list[int]) -> list[int]", tests, reference=source)
    assert verdicts(course.grade(source)) == ["passed", "passed"]
    assert verdicts(course.grade(source.replace("xs.sort()", "sorted(xs)"))) == ["wrong", "passed"]


def test_raises_means_that_the_function_itself_raised(course):
    course.define(tests="- {call: f, args: {n: 1}, raises: IOError}\n- {call: f, args: {n: 1}, raises: TypeError}")
    assert verdicts(course.grade("def f(n): raise IOError")) == ["passed", "crashed"]
    assert verdicts(course.grade("def f(): pass")) == ["crashed", "crashed"]


def test_a_syntax_error_does_not_also_cost_a_penalty(course):
    course.define(hidden="- {group: Loops, penalty: 5, rule: {require: for}}")
    assert course.grade(f"{GOOD}\ndef g()\n    for x in []: pass").score == 10
    assert course.grade(GOOD).score == 5


@pytest.mark.parametrize("all_or_nothing", ["false", "true"])
def test_a_penalty_is_not_charged_for_cases_that_the_time_for_grading_did_not_reach(course, all_or_nothing):
    tests = "[{call: f, args: {n: 1}, returns: 2}, {call: f, args: {n: 2}, returns: 3}]"
    course.define(hidden=f"- {{group: P, penalty: 4, all_or_nothing: {all_or_nothing}, tests: {tests}}}")
    with Grader(assignment.load(course.folder)) as grader:
        plan = grader.plan()
    reached = {case.key: CaseOutcome(PASSED) for case in plan.cases[:2]}
    assert [entry.score for entry in scores.score(BLANK, plan, reached).cases] == [10, 0, 0]


def test_a_penalty_is_charged_for_cases_that_the_codes_own_time_outs_skipped(course):
    tests = "[{call: f, args: {n: 0}, returns: 1}, {call: f, args: {n: 2}, returns: 3}]"
    course.define(hidden=f"- {{group: P, penalty: 4, limits: {{time: 200ms, timeouts: 1}}, tests: {tests}}}")
    result = course.grade("def f(n):\n    for _ in range(0 if n else 10**9): pass\n    return n + 1")
    assert verdicts(result) == ["passed", "time_limit", "skipped"]
    assert result.score == 6

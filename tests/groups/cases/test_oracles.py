"""Expectations that depend on the reference, or on where an exception came from."""

import json

from grader import cli
from tests.support import verdicts


def test_an_oracle_and_a_checker_that_takes_the_reference_are_both_checked(course):
    course.define(
        tests="- {call: f, args: {n: 1}, oracle: reference, check: quiet}",
        checks="def quiet(run, reference): return None if run.stdout == reference.stdout else 'It prints.'",
        reference="def f(n): return 2",
    )
    assert verdicts(course.grade("def f(n): return -999")) == ["wrong"]
    assert verdicts(course.grade("def f(n): print(n); return 2")) == ["wrong"]
    assert verdicts(course.grade("def f(n): return 2")) == ["passed"]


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


def test_a_checker_sees_the_call_and_the_reference_if_it_asks(course, capfd):
    checks = (
        "def near(run, reference):\n    print('noise')\n    return f'{run.args} {run.returned} {reference.returned}'"
    )
    course.define(tests="- {call: f, args: {n: 1}, check: near}", checks=checks, reference="def f(n): return n + 1")
    cli.run(["grade", str(course.folder), str(course.submit("def f(n): return 7")), "--json", "-"])
    (case,) = json.loads(capfd.readouterr().out)["cases"]
    assert "{'n': 1} 7 2" in case["message"]

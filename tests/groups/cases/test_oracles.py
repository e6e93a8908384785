"""Expectations that depend on the reference, or on where an exception came from."""

import pytest

from tests.support import cli_json, verdicts

API = "f(n: int) -> int\ntidy(xs: list[int]) -> None\nsame(xs: list[int]) -> list[int]"
CASES = """
    - {name: Both, call: f, args: {n: 1}, oracle: reference, check: quiet}
    - {name: In place, call: tidy, args: {xs: [2, 1]}, oracle: reference}
    - name: In place, through steps
      steps:
        - {call: same, args: {xs: [2, 1]}, as: kept}
        - {call: tidy, args: {xs: !ref kept}}
        - {call: same, args: {xs: !ref kept}, unchanged: xs}
    - {name: Raises IOError, call: f, args: {n: 1}, raises: IOError}
    - {name: Raises TypeError, call: f, args: {n: 1}, raises: TypeError}
    """
REFERENCE = "def f(n): return 2\ndef same(xs): return xs\ndef tidy(xs): xs.sort()"


@pytest.fixture(scope="module")
def grade(define_once):
    checks = "def quiet(run, reference): return None if run.stdout == reference.stdout else 'It prints.'"
    return define_once(API, CASES, checks=checks, reference=REFERENCE)


def test_an_oracle_and_a_checker_that_takes_the_reference_are_both_checked(grade):
    assert verdicts(grade("def f(n): return -999", "Both")) == ["wrong"]
    assert verdicts(grade("def f(n): print(n); return 2", "Both")) == ["wrong"]
    assert verdicts(grade("def f(n): return 2", "Both")) == ["passed"]


def test_work_in_place_is_compared_with_the_references_and_followed_through_steps(grade):
    assert verdicts(grade(REFERENCE, "In place")) == ["passed", "passed"]
    assert verdicts(grade(REFERENCE.replace("xs.sort()", "sorted(xs)"), "In place")) == ["wrong", "passed"]


def test_raises_means_that_the_function_itself_raised(grade):
    assert verdicts(grade("def f(n): raise IOError", "Raises")) == ["passed", "crashed"]
    assert verdicts(grade("def f(): pass", "Raises")) == ["crashed", "crashed"]


def test_a_checker_sees_the_call_and_the_reference_if_it_asks(course):
    checks = (
        "def near(run, reference):\n    print('noise')\n    return f'{run.args} {run.returned} {reference.returned}'"
    )
    course.define(tests="- {call: f, args: {n: 1}, check: near}", checks=checks, reference="def f(n): return n + 1")
    (case,) = cli_json("grade", course.folder, course.submit("def f(n): return 7"))["cases"]
    assert "{'n': 1} 7 2" in case["message"]

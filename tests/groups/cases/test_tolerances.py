"""Tolerances for floats."""

import pytest

from grader import assignment, cli, engine
from grader.groups.cases.verify_warnings import check_tolerances
from grader.model.errors import AuthorError
from tests.support import verdicts


def float_case(course, expected, tolerance):
    return course.define("f() -> float", f"- {{call: f, returns: {expected}, tolerance: {tolerance}}}")


def test_a_tolerance_is_absolute_relative_or_both(course):
    rows = [
        ("0.01", 0.001, 0, True),
        ("0.01", 1000, 1005, True),
        ("{absolute: 0.01}", 0.001, 0, True),
        ("{absolute: 0.01}", 1000, 1005, False),
        ("{relative: 0.01}", 0.001, 0, False),
        ("{relative: 0.01}", 1.3e-10, 0, False),
        ("{relative: 0.01}", 1000, 1005, True),
        ("{relative: 0.01, absolute: 2}", 1, 2.5, True),
    ]
    tests = [
        f"- {{call: f, args: {{x: {got}}}, returns: {expected}, tolerance: {tolerance}}}"
        for tolerance, expected, got, _ in rows
    ]
    result = course.define("f(x: float) -> float", "\n".join(tests)).grade("def f(x): return x")
    assert verdicts(result) == ["passed" if is_accepted else "wrong" for *_, is_accepted in rows]


@pytest.mark.parametrize(
    ("tolerance", "said"),
    [("{}", "is empty"), ("{relativ: 1}", "Did you mean `relative`"), ("{absolute: -1}", "from 0 up")],
)
def test_a_wrong_tolerance_is_an_error(course, tolerance, said):
    with pytest.raises(AuthorError, match=said):
        assignment.load(float_case(course, 1, tolerance).folder)


@pytest.mark.parametrize(
    ("expected", "tolerance", "found"),
    [(0.001, "0.01", [True]), (0.001, "{relative: 0.01}", []), (0, "0.01", []), (0.5, "0.01", [])],
)
def test_floats_that_zero_passes_are_found(course, expected, tolerance, found):
    plan = engine.make_plan(assignment.load(float_case(course, expected, tolerance).folder))
    assert ["0 passes for 0.001" in check.text for check in check_tolerances(plan.cases, {})] == found


def test_verify_warns_of_a_tiny_answer_from_the_reference(course, capsys):
    course.define("f() -> float", "- {call: f, oracle: reference}", reference="def f(): return 1.3e-10")
    assert cli.run(["verify", str(course.folder)]) == 0
    printed = capsys.readouterr().out
    assert "public.yaml:4: 0 passes for 1.3e-10" in printed
    assert "`relative`" in printed

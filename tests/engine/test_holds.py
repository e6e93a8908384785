"""What a held case scores, before and after a person decides."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest

from grader.groups.kind import CaseOutcome
from grader.model import holds
from grader.model.result import PASSED, Judgement, Result, Verdict
from grader.storage.serialization import from_data, to_data
from tests.held import HELD, SECRET, WRONG, group, plan_of, result_of
from tests.support import verdicts, write

HALF = Fraction(1, 2)
ERROR = Judgement(Verdict.GRADER_ERROR)
# Each held judgement, with the one that it stands for.
CLAIMS = [(HELD, PASSED), (replace(HELD, extra=HALF), replace(PASSED, extra=HALF))]
CLAIMS += [(replace(HELD, credit=HALF), replace(WRONG, credit=HALF))]
WORTHS = [f"{kind}: 6{more}" for kind in ("points", "penalty", "bonus") for more in ("", ", all_or_nothing: true")]


def outcome(result):
    return [(case.verdict, case.score, case.max_score, case.hold) for case in result.cases], result.total


@pytest.mark.parametrize("worth", WORTHS)
def test_a_decision_gives_exactly_the_score_of_a_pass_or_of_a_failure(course, worth):
    plan = plan_of(course.define(public=group("G", worth, 3), hidden=group("G", "points: 10")))
    for first, second, third in product(CLAIMS, CLAIMS, [PASSED, WRONG]):
        held = result_of(plan, first[0], second[0], third)
        for one, two in product([True, False], repeat=2):
            expected = result_of(plan, first[1] if one else WRONG, second[1] if two else WRONG, third)
            assert outcome(holds.decide(held, {0: one, 1: two})) == outcome(expected)


@pytest.mark.parametrize(
    ("worth", "scores"),
    [
        ("points: 6", [0, 3]),
        ("bonus: 6", [0, 3]),
        ("penalty: 6", [0, 0]),
        ("points: 6, all_or_nothing: true", [0, 0]),
        ("penalty: 6, all_or_nothing: true", [0, 0]),
    ],
)
def test_a_held_case_neither_earns_nor_costs_and_leaves_no_total(course, worth, scores):
    result = result_of(plan_of(course.define(public=group("G", worth), hidden=group("H", "points: 10"))), HELD)
    assert [case.score for case in result.cases[:2]] == scores
    assert result.total is None
    assert result.automatic_total is None
    assert not any(case.failed for case in result.cases)


def test_an_all_or_nothing_group_waits_for_its_last_held_case(course):
    result = result_of(plan_of(course.define(public=group("G", "points: 6, all_or_nothing: true", 3))), HELD, HELD)
    partly = holds.decide(result, {0: True})
    assert verdicts(partly) == ["passed", "held", "passed"]
    assert partly.score == 0
    assert holds.accept_all(partly).total == 6


def allowance_plan(course, worth):
    write(course.folder, {"checks.py": "def mend(inputs):\n    return (yield inputs)\n"})
    public = group("G", worth) + group("H", worth)
    extra = "allow: [{name: A slip, cost: 2, using: mend}]"
    return plan_of(course.define(public=public, hidden=group("Rest", "points: 20"), extra=extra))


@pytest.mark.parametrize("worth", WORTHS)
def test_a_decision_chooses_the_allowances_as_a_pass_or_a_failure_would(course, worth):
    plan = allowance_plan(course, worth)
    slip = CaseOutcome(WRONG, allowed_by=(frozenset(plan.assignment.allowances),))
    for last, one, two in product([slip, PASSED, WRONG], [True, False], [True, False]):
        held = from_data(Result, to_data(result_of(plan, HELD, slip, HELD, last)))
        expected = outcome(result_of(plan, PASSED if one else WRONG, slip, PASSED if two else WRONG, last))
        assert outcome(holds.decide(held, {0: one, 2: two})) == expected
        assert outcome(holds.decide(holds.decide(held, {2: two}), {0: one})) == expected
        if two:
            assert outcome(holds.accept_all(holds.decide(held, {0: one}))) == expected
        if one and two:
            assert outcome(holds.accept_all(held)) == expected


def test_a_students_result_has_no_other_scoring_that_says_why_a_case_is_held(course):
    plan = allowance_plan(course, "points: 6, all_or_nothing: true")
    held = result_of(plan, HELD, CaseOutcome(WRONG, allowed_by=(frozenset(plan.assignment.allowances),)))
    assert SECRET in repr(held.alternatives)
    assert SECRET not in repr(held.for_student())


@pytest.mark.parametrize(
    ("first", "second", "later"),
    [
        (PASSED, PASSED, "passed"),
        (ERROR, PASSED, "grader_error"),
        (ERROR, WRONG, "skipped"),
        (WRONG, PASSED, "skipped"),
    ],
)
def test_a_group_has_no_score_while_it_is_unknown_whether_the_one_that_it_requires_passes(course, first, second, later):
    cases = ("a/1", "a/2", "b/1", "c/1")
    write(course.folder, {f"{case}.{suffix}": "7" for case in cases for suffix in ("in", "ans")})
    public = "- {group: A, points: 2, inputs: a}\n- {group: B, points: 3, inputs: b, requires: A}\n"
    plan = plan_of(course.define("", public=public + "- {group: C, points: 4, inputs: c, requires: B}"))
    assert verdicts(result_of(plan, first, second))[2:] == [later, later]

"""How a student bundle's frozen.json is matched to its cases."""

import json
import shutil
from fractions import Fraction

import pytest

from grader import assignment, engine
from grader.assignment import bundle_data
from grader.model.assignment import BundleData, bundle_key
from grader.model.errors import AuthorError
from grader.model.observation import Raised, StepOutcome
from tests.support import ROOT

GENERATED = "call: f, generate: {using: numbers, count: 1}, oracle: reference"


def plan_bundle(course, tests, generated, answers):
    """Plan a bundle whose group G has `tests`. `answers` has what the reference returned, by each case's labels."""
    course.define(tests=tests)
    stored_inputs = {bundle_key("G", label): [{"n": n}] for label, n in generated.items()}
    stored_answers = {bundle_key("G", *labels): (StepOutcome(value),) for labels, value in answers.items()}
    bundle_data.write(course.folder, BundleData("task", Fraction(0), Fraction(0), stored_inputs, stored_answers))
    return engine.make_plan(assignment.load(course.folder))


def inputs_and_answers(plan, cases):
    return [(case.spec.steps[0].describe(), plan.answer_for(case)[0].returned) for case in cases]


def test_data_is_matched_by_name_whatever_its_order(course):
    tests = f"- {{name: Small, {GENERATED}}}\n- {{name: Large, {GENERATED}}}"
    plan = plan_bundle(course, tests, {"Large": 900, "Small": 1}, {("Large", 0): 901, ("Small", 0): 2})
    assert inputs_and_answers(plan, plan.cases) == [("f(1)", 2), ("f(900)", 901)]


@pytest.mark.parametrize("name", ["", "name: Twin, "])
def test_cases_without_a_name_of_their_own_are_told_apart(course, name):
    plan = plan_bundle(course, f"- {{{name}{GENERATED}}}\n" * 2, {1: 5, 0: 3}, {(1, 0): 6, (0, 0): 4})
    assert inputs_and_answers(plan, plan.cases) == [("f(3)", 4), ("f(5)", 6)]


def test_a_case_never_gets_the_inputs_of_another(course):
    with pytest.raises(AuthorError, match="damaged"):
        plan_bundle(course, f"- {{name: Small, {GENERATED}}}", {"Large": 900}, {})


def test_format_1_is_matched_by_position(tmp_path):
    folder = shutil.copytree(ROOT / "tests/released/data/bundle/public_cases", tmp_path / "public_cases")
    assert json.loads((folder / bundle_data.FILE).read_text())["format"] == 1
    plan = engine.make_plan(assignment.load(folder))
    expected = [("total([37, 21])", 58), ("total([36, 40, 1])", 77), ("total([5, 9, 24, 49])", 87)]
    assert inputs_and_answers(plan, plan.cases[3:6]) == expected


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / bundle_data.FILE).write_text(json.dumps({"format": bundle_data.FORMAT + 1}))
    with pytest.raises(AuthorError, match="made by a newer grader"):
        bundle_data.read(tmp_path)


def test_a_bundle_keeps_what_a_checker_may_read_of_the_references_run(tmp_path):
    (tmp_path / "public.yaml").write_text("[]")
    answers = {"case": (StepOutcome(raised=Raised(("ValueError", "Exception"), "full"), before={"items": [1]}),)}
    bundle_data.write(tmp_path, BundleData("jar", Fraction(0), Fraction(0), {}, answers))
    assert bundle_data.read(tmp_path).answers == answers

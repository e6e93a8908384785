"""The order and the stages in which cases are run, shown with a fake kind that starts no process."""

import threading
from collections import namedtuple
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import permutations
from pathlib import Path
from types import SimpleNamespace

import pytest

from grader.engine import scores
from grader.engine.cache.results import CacheKeys, CacheMiss, ResultCache
from grader.engine.case_runner import CaseRunner
from grader.engine.options import GradingOptions
from grader.engine.plan import Plan
from grader.groups.kind import Case, CaseOutcome, GroupNeeds
from grader.model.assignment import Allowance, Assignment, Group, Limits, ScoringMode
from grader.model.budget import Budget
from grader.model.errors import GraderError, Location
from grader.model.hints import OTHERWISE, Hint, hint_keys_of
from grader.model.result import PASSED, Feedback, Judgement, Verdict
from tests.held import BLANK, HELD

HERE = Location("public.yaml", 1)
ALLOWANCE = Allowance(HERE, "It slips", Fraction(1, 2), "slip")
Event = namedtuple("Event", ["stage", "hidden", "spec"])
Graded = namedtuple("Graded", ["verdicts", "result", "events"])


@dataclass
class PlainKind:
    """Has no optional protocol. The first word of a case's `spec` says what becomes of it."""

    needs = GroupNeeds()
    events: list = field(default_factory=list)

    def log(self, stage, case):
        self.events.append(Event(stage, case.group.hidden, case.spec))

    def run(self, case, ctx):
        self.log("run", case)
        word = case.spec.split()[0]
        if word in ("right", "forged"):
            return CaseOutcome(PASSED)
        if word == "broken":
            raise GraderError("The sandbox broke.")
        verdict = Verdict.TIME_LIMIT if word in ("slow", "stuck") else Verdict.WRONG
        judgement = Judgement(verdict, Feedback("It fails.", case.spec), hint_keys_of(verdict))
        return CaseOutcome(judgement, is_stuck=word == "stuck")


class FullKind(PlainKind):
    """Has every protocol that the runner looks for."""

    def audit(self, case, outcome, ctx):
        return replace(outcome, judgement=HELD) if case.spec == "forged" else outcome

    def apply_allowances(self, case, outcome, ctx):
        self.log("allow", case)
        return replace(outcome, allowed_by=(frozenset([ALLOWANCE]),)) if "curable" in case.spec else outcome

    def diagnose(self, case, outcome, ctx):
        self.log("diagnose", case)
        return outcome

    def can_shrink(self, case, outcome):
        return True

    def shrink(self, case, outcome, built, reference):
        self.log("shrink", case)
        return outcome


def make_plan(kind, public, hidden=()):
    """Return a plan with a public and a hidden group, in which each case is worth a point."""
    cases = []
    limits = Limits(timeouts=2)
    for number, specs in enumerate([public, hidden]):
        group = Group(HERE, number, f"G{number}", number == 1, ScoringMode.POINTS, Fraction(len(specs)), limits, kind)
        group = replace(group, hint=Hint({OTHERWISE: "Think."}))
        for index, spec in enumerate(specs):
            key = f"{number}.{index}"
            cases.append(Case(kind, group, key, key, HERE, limits, Fraction(1, len(specs)), spec, setup_key=("setup",)))
    return Plan(Assignment("task", Path(), "Task", (), None, limits, (), allowances=(ALLOWANCE,)), tuple(cases))


def grade(public, hidden=(), kind=FullKind, slots=1, **options):
    fake = kind()
    plan = make_plan(fake, public, hidden)
    sandbox = SimpleNamespace(cancelled=threading.Event())
    built = SimpleNamespace(runner=SimpleNamespace(sandbox=sandbox), budget=Budget())
    runner = CaseRunner(plan, built, GradingOptions(**options), lambda: slots, None, ResultCache(CacheKeys(), {}))
    runner.run(lambda: None)
    verdicts = [runner.outcomes[case.key].judgement.verdict for case in plan.cases if case.key in runner.outcomes]
    return Graded(verdicts, scores.score(BLANK, plan, runner.outcomes), fake.events)


def specs_at(stage, graded):
    return [event.spec for event in graded.events if event.stage == stage]


def test_a_kind_needs_no_optional_protocol():
    graded = grade(["right", "curable", "forged"], kind=PlainKind)
    assert graded.result.score == 2
    assert [case.hint for case in graded.result.cases] == ["", "Think.", ""]


def test_only_failures_get_the_later_stages_and_a_cured_one_is_not_explained():
    graded = grade(["right", "wrong", "curable"])
    assert specs_at("allow", graded) == ["wrong", "curable"]
    assert specs_at("diagnose", graded) == specs_at("shrink", graded) == ["wrong"]


@pytest.mark.parametrize("stage", ["allow", "diagnose", "shrink"])
def test_an_option_switches_its_stage_off(stage):
    stages = {event.stage for event in grade(["wrong"], **{stage: False}).events}
    assert stages == {"run", "allow", "diagnose", "shrink"} - {stage}


@pytest.mark.parametrize("slots", [1, 4])
def test_every_stage_of_the_public_cases_ends_before_a_hidden_case_starts(slots):
    specs = ["wrong", "curable", "right"] * 5
    hidden = [event.hidden for event in grade(specs, specs, slots=slots).events]
    assert hidden == sorted(hidden)
    assert set(hidden) == {False, True}


def test_the_score_with_allowances_does_not_depend_on_the_order_of_the_cases():
    orders = permutations(["wrong", "wrong", "curable", "right"])
    assert {grade(order).result.score for order in orders} == {2 - ALLOWANCE.cost}


@pytest.mark.parametrize("slots", [1, 4])
def test_time_outs_skip_the_rest_of_their_own_group_unless_they_are_cured(slots):
    graded = grade(["slow curable", "slow", "right", "slow", "right"], ["right"], slots=slots)
    assert graded.verdicts == ["time_limit", "time_limit", "passed", "time_limit", "skipped", "passed"]


def test_a_setup_that_is_stuck_twice_is_not_run_again():
    graded = grade(["stuck", "stuck"], ["right"])
    assert graded.verdicts == ["time_limit"] * 3
    assert specs_at("run", graded) == ["stuck", "stuck"]


@pytest.mark.parametrize("slots", [1, 4])
def test_stop_at_failure_drops_all_later_cases(slots):
    graded = grade(["right", "wrong", "right"], ["right"], slots=slots, stop_at_failure=True)
    assert graded.verdicts == ["passed", "wrong"]


def test_a_held_case_stops_no_other_and_gets_no_hint():
    graded = grade(["forged", "right"], stop_at_failure=True)
    assert graded.verdicts == ["held", "passed"]
    assert graded.result.cases[0].hint == ""


def test_the_first_case_of_each_of_three_causes_is_shrunk():
    graded = grade(["wrong a", "wrong a", "wrong b", "wrong c", "wrong d"])
    assert specs_at("shrink", graded) == ["wrong a", "wrong b", "wrong c"]


def test_a_failure_of_the_sandbox_withholds_the_score():
    graded = grade(["broken", "right"], shrink=False)
    assert graded.verdicts == ["grader_error", "passed"]
    assert graded.result.score is None


def test_without_a_build_an_uncached_case_is_a_miss():
    runner = CaseRunner(
        make_plan(FullKind(), ["right"]), None, GradingOptions(), lambda: 1, None, ResultCache(CacheKeys(), {})
    )
    with pytest.raises(CacheMiss):
        runner.run(lambda: None)

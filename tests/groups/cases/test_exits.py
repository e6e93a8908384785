"""No points count without a person's look if it is unknown who ended the course's driver."""

import pytest

from grader.groups.cases import runner
from grader.model import holds
from grader.model.observation import EarlyExit, Observation, StepOutcome
from tests.support import verdicts

DOUBT = "The driver could not be watched."
CHECKS = """
    from dataclasses import replace
    from grader import Fault

    def lower_case(step):
        run = step.run()
        return replace(run, stdout=run.stdout.lower())

    def half(run):
        return None if run.stdout == "ok\\n" else Fault("Only in part.", credit=0.5)
    """
ALLOW = "allow: [{name: It shouts, cost: 1, using: lower_case}]"


@pytest.fixture
def grade(course, monkeypatch):
    """Grades one case of 10 points, on a made-up run that printed `stdout` and ended with status 0."""

    def grade(case, stdout, doubt=DOUBT, extra=ALLOW):
        outcome = StepOutcome(stdout=stdout, exit_code=0, early_exit=EarlyExit(doubt=doubt) if doubt else None)
        monkeypatch.setattr(runner, "observe", lambda *_: Observation((outcome,)))
        return course.define("", f"- {case}", extra, checks=CHECKS).grade("pass")

    return grade


@pytest.mark.parametrize("case", ["{stdout: ok}", "{check: half}"])
def test_a_pass_that_needs_an_allowance_is_held(grade, case):
    result = grade(case, "OK")
    assert verdicts(result) == ["held", "wrong"]
    assert DOUBT in result.cases[0].message
    assert DOUBT not in repr(result.for_student())
    assert holds.decide(result, {0: True}).total == 9


def test_the_allowance_is_not_charged_once_its_only_case_is_rejected(grade):
    rejected = holds.decide(grade("{stdout: ok}", "OK"), {0: False})
    assert [(case.verdict, case.score) for case in rejected.cases] == [("wrong", 0)]


def test_partial_credit_is_held(grade):
    result = grade("{check: half}", "no", extra="")
    assert verdicts(result) == ["held"]
    assert [holds.decide(result, {0: is_accepted}).total for is_accepted in (True, False)] == [5, 0]


def test_a_case_that_earns_nothing_is_not_held(grade):
    assert verdicts(grade("{stdout: ok}", "no")) == ["wrong"]


@pytest.mark.parametrize(("case", "stdout", "total"), [("{stdout: ok}", "OK", 9), ("{check: half}", "no", 5)])
def test_without_a_doubt_the_points_count_at_once(grade, case, stdout, total):
    assert grade(case, stdout, doubt="").total == total

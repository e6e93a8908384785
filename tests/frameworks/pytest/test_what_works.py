"""The sample's own tests say what a suite may do."""

import pytest

from grader import assignment, engine
from tests.support import SAMPLES, grade

COURSE = SAMPLES / "suites"


def test_every_test_of_the_sample_passes_on_its_reference():
    result = grade(COURSE / "testcases/shapes", COURSE / "reference/shapes/python", slots=1)
    assert [case.message for case in result.cases if case.failed] == []
    assert len(result.cases) == 45
    assert (result.score, result.notes) == (100, ())


def test_every_test_of_the_sample_can_be_audited():
    plan = engine.make_plan(assignment.load(COURSE / "testcases/shapes"))
    assert [(case.name, case.spec.test.why_unaudited) for case in plan.cases if case.spec.test.why_unaudited] == []


@pytest.mark.parametrize("level", ["landlock", "basic"])
def test_files_and_programs_work_at_the_other_levels(level):
    result = grade(
        COURSE / "testcases/shapes", COURSE / "reference/shapes/python", "test_surroundings", slots=1, level=level
    )
    assert [case.message for case in result.cases if case.failed] == []
    assert result.isolation == level

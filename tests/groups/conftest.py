"""Judging constructed outcomes, with no process started."""

from dataclasses import replace

import pytest

from grader import assignment, engine
from grader.groups.cases.judge import ScriptJudge
from grader.hooks.client import Hooks
from grader.judge.crashes import CrashExplainer
from grader.languages import language_named
from grader.model.errors import AuthorError
from grader.model.observation import Observation
from grader.model.submission import Build


@pytest.fixture
def judge(course):
    """Takes an `api`, one case, and what each of its steps did."""

    def judge(api, case, *outcomes, language="python", **files):
        loaded = assignment.load(course.define(api, f"- {case}", **files).folder)
        (planned,) = engine.make_plan(loaded).cases
        crashes = CrashExplainer(Build(), language_named(language).terms, confined=True)
        judgement = ScriptJudge(Hooks.of(loaded), crashes).judge(
            planned.spec, planned.limits, Observation(outcomes), ()
        )
        return replace(judgement, hint=judgement.hint or planned.hint_for(judgement))

    return judge


@pytest.fixture
def error_in(course):
    """The one error that an assignment has."""

    def error_in(*args, **options):
        with pytest.raises(AuthorError) as caught:
            engine.make_plan(assignment.load(course.define(*args, **options).folder))
        (problem,) = caught.value.problems
        return problem.text

    return error_in

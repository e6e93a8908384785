"""Judging constructed outcomes, and grading many sources by one assignment."""

from contextlib import ExitStack
from dataclasses import replace
from functools import cache

import pytest

from grader import assignment, engine
from grader.groups.cases.judge import ScriptJudge
from grader.hooks.client import Hooks
from grader.judge.crashes import CrashExplainer
from grader.languages import language_named
from grader.model.errors import AuthorError
from grader.model.observation import Observation
from grader.model.submission import Build
from tests.support import Course


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    """Takes an `api`, one case, and what each of its steps did. Calls with the same files share a hooks worker."""
    workers = {}

    def judge(api, case, *outcomes, language="python", **files):
        course = Course(tmp_path_factory.mktemp("judge")).define(api, f"- {case}", **files)
        key = (api, *files.values())
        with pytest.MonkeyPatch.context() as patch:
            if key in workers:
                patch.setattr(Hooks, "of", lambda *_, **__: workers[key])
            loaded = assignment.load(course.folder)
            workers[key] = Hooks.of(loaded)
        (planned,) = engine.make_plan(loaded).cases
        crashes = CrashExplainer(Build(), language_named(language).terms, confined=True)
        judgement = ScriptJudge(workers[key], crashes).judge(planned.spec, planned.limits, Observation(outcomes), ())
        return replace(judgement, hint=judgement.hint or planned.hint_for(judgement))

    yield judge
    for worker in workers.values():
        worker.close()


@pytest.fixture(scope="module")
def define_once(tmp_path_factory):
    """Like `course.define`, but returns a function that grades a source on the cases with these names."""
    with ExitStack() as stack:

        def define_once(*args, **options):
            course = Course(tmp_path_factory.mktemp("shared")).define(*args, **options)
            grader = stack.enter_context(engine.Grader(assignment.load(course.folder), slots=1))
            plan = grader.plan()
            select = cache(lambda *names: grader.with_answers(plan.matching(*names)))
            return lambda source, *names: grader.grade(grader.read(course.submit(source)), select(*names))

        yield define_once


@pytest.fixture
def error_in(course):
    """The one error that an assignment has."""

    def error_in(*args, **options):
        with pytest.raises(AuthorError) as caught:
            engine.make_plan(assignment.load(course.define(*args, **options).folder))
        (problem,) = caught.value.problems
        return problem.text

    return error_in

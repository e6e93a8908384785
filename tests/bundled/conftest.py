from contextlib import ExitStack
from functools import cache

import pytest

from grader import assignment, engine
from tests.support import ROOT


@pytest.fixture(scope="module")
def grade():
    """Grades the cases of a bundled assignment that have `keyword` in their name.

    As in a class, each assignment is loaded and planned once, and the reference answers each case once.
    """
    with ExitStack() as stack:

        @cache
        def start(name):
            grader = stack.enter_context(engine.Grader(assignment.load(ROOT / "testcases" / name)))
            return grader, grader.plan()

        @cache
        def select(name, keyword):
            grader, plan = start(name)
            return grader.with_answers(plan.matching(keyword) if keyword else plan)

        def grade(name, submission, keyword=""):
            grader, _ = start(name)
            return grader.grade(grader.read(submission), select(name, keyword), engine.GradingOptions(evidence=True))

        yield grade

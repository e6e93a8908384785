from contextlib import ExitStack
from functools import cache

import pytest

from grader import assignment, engine
from tests.support import ROOT


@pytest.fixture(scope="module")
def grade():
    """Grades a bundled assignment, or a copy of one at a path, which is loaded and planned once, as in a class.

    Each of `names` selects the first case that has it in "GROUP: NAME"; without any, all are run. With
    `sample`, of the cases that use the same functions and checkers, only the first is run.
    """
    with ExitStack() as stack:

        @cache
        def start(assignment_id):
            grader = stack.enter_context(engine.Grader(assignment.load(ROOT / "testcases" / assignment_id), slots=1))
            return grader, grader.plan()

        def grade(assignment_id, submission, *names, sample=False):
            grader, plan = start(assignment_id)
            cases = [first_named(plan.cases, name) for name in names] or plan.cases
            if sample:
                cases = {what_it_checks(case): case for case in reversed(cases)}.values()
            plan = plan.with_cases(case for case in plan.cases if case in cases)
            return grader.grade(grader.read(submission), plan, engine.GradingOptions(evidence=True, shrink=False))

        yield grade


def first_named(cases, name):
    return next(case for case in cases if name in f"{case.group.name}: {case.name}")


def what_it_checks(case):
    return frozenset((step.action.title, step.expected.checker) for step in case.spec.steps) if case.spec else case.name

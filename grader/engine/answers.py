"""The reference's answers, for the cases that ask for them."""

from collections.abc import Iterable
from typing import Any

from grader.engine.builder import Builder
from grader.engine.parallel import run_parallel
from grader.engine.plan import Plan
from grader.groups.kind import Case, UsesReference
from grader.model.errors import AuthorError, Location, Problem, ReferenceFails


def add_answers(plan: Plan, cases: Iterable[Case[Any]], builder: Builder, slots: int) -> Plan:
    """Run the reference on those of `cases` that need its answer and lack it, and return the plan with the answers.

    Raise `ReferenceFails`, with one problem for each place in the YAML at which the reference fails.
    """
    unanswered = [case for case in cases if case.key not in plan.answers and case.needs_answer]
    if not unanswered:
        return plan
    reference = builder.build_reference(unanswered[0].where)
    answers = dict(plan.answers)
    problems: dict[Location, Problem] = {}

    def ask_reference(case: Case[Any], slot: int) -> None:
        """Store the reference's answer to a case, or its problem, unless that place in the YAML has one already."""
        if case.where in problems:
            return
        assert isinstance(case.kind, UsesReference)
        try:
            answers[case.key] = case.kind.answer(case, reference, slot)
        except AuthorError as error:
            problems[case.where] = error.problems[0]

    run_parallel(unanswered, ask_reference, lambda: slots, reference.runner.sandbox.cancelled)
    if problems:
        raise ReferenceFails(problems.values())
    return plan._replace(answers=answers)

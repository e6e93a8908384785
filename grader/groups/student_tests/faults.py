"""The solutions that a student's tests run against."""

from collections.abc import Iterable
from typing import NamedTuple

from grader.groups.context import PlanContext
from grader.model.assignment import Group
from grader.model.errors import AuthorError, Location, Problem
from grader.model.submission import Submission
from grader.submission import faulty


class FaultSpec(NamedTuple):
    """One case: a faulty solution that a student's tests must tell from the reference."""

    solution: Submission
    hint: str
    reference: Submission


def read_faults(names: Iterable[str], group: Group, ctx: PlanContext) -> list[FaultSpec]:
    """Read the faulty solutions of these names. Raise `AuthorError` for one that any test would catch."""
    reference = ctx.reference(group.where).submission
    faults = []
    problems = []
    for name in names:
        folder = ctx.assignment.reference / "faulty" / name
        solution = faulty.read(ctx.assignment, folder)
        if reason := ctx.why_unusable(solution.submission):
            problems.append(Problem(Location(str(folder)), f"Any test would catch this faulty solution: {reason}"))
        if not solution.hint:
            text = f"It has no {faulty.HINT}, so a student who misses its fault is told nothing about it."
            ctx.warnings.add(Problem(Location(str(folder)), text))
        faults.append(FaultSpec(solution.submission, solution.hint, reference))
    if problems:
        raise AuthorError(problems)
    return faults

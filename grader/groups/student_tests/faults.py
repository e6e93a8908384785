"""The solutions that a student's tests run against."""

from collections.abc import Iterable

from grader.groups.context import PlanContext
from grader.groups.student_tests import Fault
from grader.model.assignment import Group
from grader.model.errors import AuthorError, Location, Problem
from grader.submission import faulty


def read_faults(names: Iterable[str], group: Group, ctx: PlanContext) -> list[Fault]:
    """Raises `AuthorError` for one that cannot be run, as any test would catch that."""
    reference = ctx.reference(group.where).submission
    faults = []
    problems = []
    for name in names:
        folder = ctx.assignment.reference / "faulty" / name
        solution = faulty.read(ctx.assignment, folder)
        if fault := ctx.why_unusable(solution.submission):
            problems.append(Problem(Location(str(folder)), f"Any test would catch this faulty solution: {fault}"))
        if not solution.hint:
            text = f"It has no {faulty.HINT}, so a student who misses its fault is told nothing about it."
            ctx.warnings.add(Problem(Location(str(folder)), text))
        faults.append(Fault(solution.submission, solution.hint, reference))
    if problems:
        raise AuthorError(problems)
    return faults

"""The solutions that a student's tests run against."""

from collections.abc import Iterable

from grader.drivers.context import Planner
from grader.drivers.student_tests import Fault
from grader.model.assignment import Group
from grader.model.errors import AuthorError, Problem, Where
from grader.submission import faulty


def read_faults(names: Iterable[str], group: Group, planner: Planner) -> list[Fault]:
    """Raises `AuthorError` for one that cannot be run, as any test would catch that."""
    reference = planner.reference(group.where).submission
    faults = []
    problems = []
    for name in names:
        folder = planner.assignment.reference / "faulty" / name
        solution = faulty.read(planner.assignment, folder)
        if fault := planner.why_unusable(solution.submission):
            problems.append(Problem(Where(str(folder)), f"Any test would catch this faulty solution: {fault}"))
        if not solution.hint:
            text = f"It has no {faulty.HINT}, so a student who misses its fault is told nothing about it."
            planner.warnings.add(Problem(Where(str(folder)), text))
        faults.append(Fault(solution.submission, solution.hint, reference))
    if problems:
        raise AuthorError(problems)
    return faults

"""Grading the assignment's faulty solutions like the class, so that a student's mistake can be given a name."""

from collections.abc import Callable
from contextlib import closing, suppress

from grader.course.receiving import describe
from grader.engine.batch.runner import Batch, BatchItem
from grader.model.assignment import Assignment
from grader.model.attempts import Attempt
from grader.model.errors import UsageError
from grader.model.result import Result, Verdict
from grader.reports.mistakes import KnownMistake, failed_cases
from grader.submission import faulty


def grade_faulty_solutions(
    assignment: Assignment, batch: Batch, progress: Callable[[int, int, str], None]
) -> tuple[KnownMistake, ...]:
    """Grade the assignment's faulty solutions, and return the cases that each fails, to compare students with.

    A solution is skipped unless some student in `batch` fails all the groups in its `fails.txt`.
    """
    failing = {groups for result in batch.results.values() if (groups := _failed_groups(result))}
    if not failing:
        return ()

    solutions = {}
    for folder in faulty.folders(assignment):
        with suppress(UsageError):  # `verify` reports it.
            solution = faulty.read(assignment, folder)
            if any(groups.issuperset(name.casefold() for name in solution.fails) for groups in failing):
                solutions[describe(Attempt(owners=()), solution.submission).cache_key] = solution

    items = {key: _batch_item(solution) for key, solution in solutions.items()}
    with closing(batch.grade(items)) as updates:
        for update in updates:
            progress(update.done, update.total, "Trying the faulty solutions, to name mistakes")
    return tuple(
        KnownMistake(solution.name, solution.hint, failed_cases(batch.results[key]))
        for key, solution in solutions.items()
    )


def _failed_groups(result: Result) -> frozenset[str]:
    """Return the case-folded names of the groups in which a case ran and failed."""
    failed = [case for case in result.cases if case.failed and case.verdict is not Verdict.NOT_BUILT]
    return frozenset(case.group.casefold() for case in failed)


def _batch_item(solution: faulty.FaultySolution) -> BatchItem:
    """Wrap a faulty solution, so that a batch grades it like a student's submission."""
    return BatchItem(lambda: solution.submission, f"faulty/{solution.name}")

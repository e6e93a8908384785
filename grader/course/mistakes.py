"""Grading the assignment's faulty solutions like the class, so that a student's mistake can be given a name."""

from collections.abc import Callable
from contextlib import closing, suppress

from grader.course.fingerprints import fingerprint_submission
from grader.engine.batch.runner import Batch, BatchItem
from grader.model.assignment import Assignment
from grader.model.errors import UsageError
from grader.model.result import Verdict
from grader.reports.mistakes import KnownMistake, failed_cases


def known_mistakes(
    assignment: Assignment, grading: Batch, progress: Callable[[int, int, str], None]
) -> tuple[KnownMistake, ...]:
    """Only those are graded whose fails.txt fits some student."""
    failing = {
        frozenset(
            case.group.casefold() for case in result.cases if case.failed and case.verdict is not Verdict.NOT_BUILT
        )
        for result in grading.results.values()
    } - {frozenset()}
    if not failing or not (assignment.reference / "faulty").is_dir():
        return ()
    from grader.submission import faulty

    solutions = {}
    for folder in faulty.folders(assignment):
        with suppress(UsageError):  # `verify` reports it.
            solution = faulty.read(assignment, folder)
            if any(groups.issuperset(name.casefold() for name in solution.fails) for groups in failing):
                solutions[fingerprint_submission(solution.submission).cache_key] = solution

    def work_of(solution: faulty.FaultySolution) -> BatchItem:
        return BatchItem(lambda: solution.submission, f"faulty/{solution.name}")

    with closing(grading.grade({each: work_of(solution) for each, solution in solutions.items()})) as standings:
        for done, total, _ in standings:
            progress(done, total, "Trying the faulty solutions, to name mistakes")
    return tuple(
        KnownMistake(solution.name, solution.hint, failed_cases(grading.results[fingerprint]))
        for fingerprint, solution in solutions.items()
    )

"""What `grader verify` runs and prints, for one assignment or for a whole course."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import click

from grader import assignment as assignments
from grader import engine
from grader.authoring.mutants import verify_mutants
from grader.authoring.verify import verify
from grader.cli.console import ExitStatus, echo, progress_bar, warn
from grader.course.records import check_sheets
from grader.model.course import COURSE_FILE
from grader.model.errors import AuthorError, GraderError, Problem, ReferenceFails, UsageError
from grader.model.text import escape_controls, one_line, pluralize
from grader.model.verify_checks import CheckStatus, VerifyCheck

_COLOURS = {CheckStatus.PASSED: "green", CheckStatus.WARNING: "yellow", CheckStatus.FAILED: "red"}
_OUTCOMES = {
    ExitStatus.PASSED: "is verified",
    ExitStatus.FAILED: "has things to fix",
    ExitStatus.USAGE_ERROR: "has errors",
    ExitStatus.GRADER_ERROR: "could not be verified",
}


def verify_course(mutants: bool) -> ExitStatus:
    """Verify the working folder's course and all its assignments, print a summary, and return the worst status."""
    course = assignments.find_course(Path())
    root = course or Path()
    folders = assignments.assignments_in(root)
    if not course and not folders:
        raise UsageError("This folder has no testcases/ with assignments. Give an ASSIGNMENT, or go to your course.")

    statuses: list[tuple[str, ExitStatus]] = []
    shown: set[Problem] = set()  # An error in course.yaml is one of every assignment too.

    def run(name: str, check: Callable[[], ExitStatus]) -> None:
        """Print a heading and run one part's check. An error ends only that part."""
        echo(click.style(one_line(name), bold=True))
        try:
            status = check()
        except AuthorError as error:
            texts = [str(problem) for problem in error.problems if problem not in shown] or ["See the errors above."]
            shown.update(error.problems)
            status = _print_errors(texts, ExitStatus.USAGE_ERROR)
        except UsageError as error:
            status = _print_errors([str(error)], ExitStatus.USAGE_ERROR)
        except (GraderError, OSError) as error:
            status = _print_errors([f"The grader failed: {error}"], ExitStatus.GRADER_ERROR)
        statuses.append((name, status))
        echo("")

    if course:
        run(COURSE_FILE, partial(_check_course, course))
    for name, folder in folders.items():
        run(name, partial(verify_assignment, folder, mutants))
    for folder in sorted((root / "testcases").glob("[!._]*/")):
        if folder.name not in folders:
            warn(f"{folder} has no assignment.yaml, so it was not verified.")

    echo(click.style("Summary", bold=True))
    _print_checks(
        VerifyCheck(CheckStatus.FAILED if status else CheckStatus.PASSED, f"{name} {_OUTCOMES[status]}")
        for name, status in statuses
    )
    return max(status for _, status in statuses)


def _check_course(folder: Path) -> ExitStatus:
    """Check course.yaml and its sheets, and print the warnings. Raises `AuthorError`."""
    course = assignments.load_course(folder)
    _print_checks(VerifyCheck(CheckStatus.WARNING, str(warning)) for warning in course.warnings)
    _print_checks(VerifyCheck(CheckStatus.WARNING, warning) for warning in check_sheets(course))
    text = f"{course.title} has {pluralize(len(course.policies), 'assignment')}"
    _print_checks([VerifyCheck(CheckStatus.PASSED, text)])
    return ExitStatus.PASSED


def _print_errors(texts: Iterable[str], status: ExitStatus) -> ExitStatus:
    """Print each text as a failed check, and return `status`."""
    for text in texts:
        echo(f"{click.style('✗', fg='red')} {escape_controls(text)}")
    return status


def verify_assignment(folder: Path, mutants: bool) -> ExitStatus:
    """Verify the assignment in a folder, and print each check."""
    loaded = assignments.load(folder)
    with engine.Grader(loaded) as grader:
        try:
            plan = grader.with_answers(grader.plan())
        except ReferenceFails as error:
            return _print_errors([str(error)], ExitStatus.FAILED)
        failed = _print_checks(verify(grader, plan))
        if mutants and not failed:
            with progress_bar("Mutants") as progress:
                checks = list(verify_mutants(grader, plan, progress))
            failed = _print_checks(checks)
        elif mutants:
            warn("`--mutants` has no effect until the checks above pass.")
    echo(f"\n{pluralize(failed, 'thing')} to fix." if failed else one_line(f"`{loaded.id}` is verified."))
    return ExitStatus.FAILED if failed else ExitStatus.PASSED


def _print_checks(checks: Iterable[VerifyCheck]) -> int:
    """Print each of `verify`'s checks as it arrives, and return how many failed."""
    failed = 0
    for check in checks:
        echo(f"{click.style(check.status.value, fg=_COLOURS[check.status])} {one_line(check.text)}")
        for line in escape_controls(check.detail).splitlines():
            echo(f"    {line}")
        if check.status is CheckStatus.FAILED:
            failed += 1
    return failed

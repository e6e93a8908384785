"""`grader release`, `grader term` and `grader backup`."""

from collections.abc import Iterable
from pathlib import Path

import click

from grader.cli.console import ExitStatus, echo, warn
from grader.model.errors import UsageError
from grader.model.policy import REVEALS
from grader.model.text import one_line

_PATH = click.Path(path_type=Path)


@click.command(epilog="Example: grader release hw1 --reveal failed")
@click.argument("assignment", metavar="ID", type=_PATH)
@click.option("--reveal", type=click.Choice(REVEALS), help="Which hidden cases to show in full, in place of `reveal`.")
@click.option("--out", type=_PATH, metavar="DIR", help="The folder to hand out; out/ID/release by default.")
def release(assignment: Path, reveal: str | None, out: Path | None) -> ExitStatus:
    """Write each student's final feedback, to hand out. ID is an assignment's, or its class's output folder."""
    from grader.course.release import release_class

    return _report(*release_class(assignment, reveal, out))


@click.command(epilog="Example: grader term")
def term() -> ExitStatus:
    """Write the grades and totals of the course in this folder."""
    from grader.course.term import report_term

    return _report(*report_term(current_course()))


@click.command(epilog="Example: grader backup ../backups/week-3.zip")
@click.argument("target", metavar="ZIP", type=_PATH)
@click.option("--out", type=_PATH, metavar="DIR", help="The output folder of a class that has no course.")
def backup(target: Path, out: Path | None) -> ExitStatus:
    """Copy the gradebook, with every submission and mark, into a new zip file. Marking may go on meanwhile."""
    from grader.course.backup import back_up

    return _report(back_up(target, out), warnings=())


def current_course() -> Path:
    """Return the folder of the course that the working folder lies in. Raise UsageError if there is none."""
    from grader import assignment as assignments

    course = assignments.find_course(Path())
    if course is None:
        raise UsageError("There is no course.yaml beside a testcases folder here. `grader new --course` makes one.")
    return course


def _report(lines: Iterable[str], warnings: Iterable[str]) -> ExitStatus:
    for warning in warnings:
        warn(one_line(warning))
    for line in lines:
        echo(one_line(line))
    return ExitStatus.PASSED

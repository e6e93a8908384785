"""`grader grade`."""

import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.console import Status, complain, progress_bar, say
from grader.model.errors import UsageError

if TYPE_CHECKING:
    from grader.model.result import Result

isolation_option = click.option(
    "--isolation",
    type=click.Choice(["auto", "namespaces", "landlock", "basic"]),
    default="auto",
    help="How student code is confined; auto takes the strongest level that works.",
)
REPORT = click.Path(dir_okay=False, allow_dash=True)


@click.command()
@click.argument("assignment")
@click.argument("submission", type=click.Path(path_type=Path))
@click.option("--json", type=REPORT, help="Write the result as JSON; - prints it and nothing else.")
@click.option("--junit", type=REPORT, help="Write a JUnit XML report.")
@click.option("-k", "keyword", metavar="TEXT", help="Run only the groups and cases with TEXT in their name.")
@click.option(
    "--audience", type=click.Choice(["staff", "student"]), default="staff", help="Students see no hidden case."
)
@isolation_option
def grade(
    assignment: str, submission: Path, keyword: str | None, audience: str, isolation: str, **reports: str | None
) -> Status:
    """Grade SUBMISSION (a folder, a source file or an archive) against ASSIGNMENT (an id or a folder)."""
    from grader import assignment as assignments
    from grader import engine

    check_targets(reports)
    # An author's code may print, and standard output may be carrying a report.
    with (
        redirect_stdout(sys.stderr),
        engine.Grader(
            assignments.load(assignments.find(assignment)), isolation, private=[submission.absolute().parent]
        ) as grader,
    ):
        handed_in = grader.read(submission)
        with progress_bar("Grading") as progress:
            suite = engine.expand(grader.assignment)
            suite = suite.matching(keyword, hidden_names=audience == "staff") if keyword else suite
            result = grader.grade(handed_in, suite, progress)
    warn_if_unconfined(result.isolation)
    return publish(result.for_student() if audience == "student" else result, reports)


def warn_if_unconfined(level: str) -> None:
    if level == "basic":
        complain("Warning: at the level `basic`, student code can read and change your files. See `grader doctor`.")


def check_targets(reports: Mapping[str, str | None]) -> None:
    targets = [target for target in reports.values() if target]
    if len(set(targets)) < len(targets):
        raise UsageError("Two reports cannot go to the same place.")


def publish(result: "Result", reports: Mapping[str, str | None]) -> Status:
    from grader.model.files import write_whole
    from grader.reports import terminal

    failures = []
    for kind, target in reports.items():
        if target:
            text = import_module(f"grader.reports.{kind}").render(result)
            try:
                click.echo(text.encode(), nl=False) if target == "-" else write_whole(Path(target), text)
            except OSError as error:
                failures.append(f"Cannot write `{target}`: {error.strerror}.")
    if "-" not in reports.values():
        say(terminal.render(result))
    if failures:
        raise UsageError(" ".join(failures))
    if result.withheld:
        return Status.GRADER_FAULT
    return Status.FAILED if any(case.failed for case in result.cases) else Status.PASSED

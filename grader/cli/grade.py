"""`grader grade` and `grader check`."""

from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from grader.cli.console import ExitStatus, echo, progress_bar, warn
from grader.model.errors import UsageError

if TYPE_CHECKING:
    from grader.engine import Grader
    from grader.model.result import Result

isolation_option = click.option(
    "--isolation",
    type=click.Choice(["auto", "namespaces", "landlock", "basic"]),
    default="auto",
    help="How student code is confined; auto takes the strongest level that works.",
)
_REPORT_PATH = click.Path(dir_okay=False, allow_dash=True)

Command = TypeVar("Command", bound=Callable[..., object])


def _grading_options(command: Command) -> Command:
    """Add the options that `grade` and `check` share to a click command."""
    for option in (
        isolation_option,
        click.option(
            "-k",
            "keywords",
            metavar="TEXT",
            multiple=True,
            help="Run only the groups and cases with TEXT in their name. May be given more than once.",
        ),
        click.option("--html", type=_REPORT_PATH, help="Write a self-contained page."),
        click.option("--junit", type=_REPORT_PATH, help="Write a JUnit XML report."),
        click.option("--json", type=_REPORT_PATH, help="Write the result as JSON; - prints it and nothing else."),
    ):
        command = option(command)
    return command


def _open_grader(assignment: str, submission: Path, isolation: str) -> "Grader":
    """Load the assignment, and return a `Grader` that hides the folder around the submission from student code."""
    from grader import assignment as assignments
    from grader import engine

    loaded = assignments.load(assignments.find(assignment))
    return engine.Grader(loaded, isolation, private=[submission.absolute().parent])


@click.command(epilog="Example: grader grade hw7 ann.zip --html report.html")
@click.argument("assignment")
@click.argument("submission", type=click.Path(path_type=Path))
@click.option(
    "--audience", type=click.Choice(["staff", "student"]), default="staff", help="Students see no hidden case."
)
@_grading_options
def grade(
    assignment: str, submission: Path, keywords: tuple[str, ...], audience: str, isolation: str, **reports: str | None
) -> ExitStatus:
    """Grade SUBMISSION (a folder, a source file or an archive) against ASSIGNMENT (an id or a folder)."""
    from grader import engine

    _validate_report_targets(reports)
    with _open_grader(assignment, submission, isolation) as grader:
        handed_in = grader.read(submission, without=_report_paths(reports))
        plan = grader.plan()
        if audience == "staff":
            for warning in (*grader.assignment.warnings, *plan.warnings):
                warn(warning)
        with progress_bar("Grading") as progress:
            plan = plan.matching(*keywords, hidden_names=audience == "staff") if any(keywords) else plan
            result = grader.grade(handed_in, plan, engine.GradingOptions(evidence=audience == "staff"), progress)
    warn_if_unconfined(result.isolation)
    return write_reports(result.for_student() if audience == "student" else result, reports)


@click.command(epilog="Example: grader check -k friends --watch")
@click.argument("assignment", required=False)
@click.argument("submission", required=False, type=click.Path(path_type=Path))
@click.option("--watch", is_flag=True, help="Check again whenever a file changes, until Ctrl-C.")
@click.option("-x", "stop_at_failure", is_flag=True, help="Stop at the first failure.")
@_grading_options
def check(
    assignment: str | None,
    submission: Path | None,
    watch: bool,
    stop_at_failure: bool,
    keywords: tuple[str, ...],
    isolation: str,
    **reports: str | None,
) -> ExitStatus:
    """Run the public cases. Inside a student bundle it needs no arguments, or just the archive to hand in."""
    from grader import assignment as assignments
    from grader.cli.watcher import Watcher
    from grader.engine import GradingOptions, student_check
    from grader.engine.plan import make_public_plan

    _validate_report_targets(reports)
    bundle = assignments.find_bundle(Path.cwd())
    if bundle and (not assignment or (not submission and Path(assignment).is_file())):
        assignment, submission = str(bundle), Path(assignment or bundle.parent)
    if not assignment:
        raise UsageError(
            "This is not a student bundle. Go to the folder that your course gave you, or name the assignment."
        )
    path = submission or Path()
    with _open_grader(assignment, path, isolation) as grader:
        plan = make_public_plan(grader.assignment, grader.builder)
        plan = plan.matching(*keywords) if any(keywords) else plan
        options = GradingOptions(audit=False, stop_at_failure=stop_at_failure)
        if not watch:
            with progress_bar("Checking") as progress:
                result = student_check.check(grader, plan, path, options, progress)
            return write_reports(result.for_student(), reports)
        watcher = Watcher(grader, grader.with_answers(plan), path, ignored=_report_paths(reports))
        return watcher.watch(options, lambda result: write_reports(result.for_student(), reports))


def _report_paths(reports: Mapping[str, str | None]) -> list[Path]:
    return [Path(target).resolve() for target in reports.values() if target]


def warn_if_unconfined(level: str) -> None:
    if level == "basic":
        warn("with the isolation level `basic`, student code can read and change your files. See `grader doctor`.")


def _validate_report_targets(reports: Mapping[str, str | None]) -> None:
    """Raise UsageError if two reports would be written to the same place."""
    targets = [target for target in reports.values() if target]
    if len(set(targets)) < len(targets):
        raise UsageError("Two reports cannot go to the same place.")


def write_reports(result: "Result", reports: Mapping[str, str | None]) -> ExitStatus:
    """Write each report that was asked for, print the result, and return the exit status for it.

    `reports` maps a format, which is a module of `grader.reports`, to a path or to `-` for standard output.
    """
    from grader.reports import terminal
    from grader.storage.files import atomic_write

    failures = []
    for kind, target in reports.items():
        if target:
            text = import_module(f"grader.reports.{kind}").render(result)
            try:
                if target == "-":
                    click.echo(text.encode(), nl=False)
                else:
                    atomic_write(Path(target), text, durable=False)
            except OSError as error:
                failures.append(f"Cannot write `{target}`: {error.strerror}.")
    if "-" not in reports.values():
        echo(terminal.render(result))
    if failures:
        raise UsageError(" ".join(failures))
    if result.withheld:
        return ExitStatus.GRADER_ERROR
    return ExitStatus.FAILED if result.held or any(case.failed for case in result.cases) else ExitStatus.PASSED

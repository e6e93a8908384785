"""`grader grade` and `grader check`."""

import threading
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from grader.cli.console import ExitStatus, echo, echo_error, progress_bar, warn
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
REPORT = click.Path(dir_okay=False, allow_dash=True)
_AUDIENCES = click.Choice(["staff", "student"])


Command = TypeVar("Command", bound=Callable[..., object])


def grading_options(command: Command) -> Command:
    for option in (
        isolation_option,
        click.option(
            "-k",
            "keywords",
            metavar="TEXT",
            multiple=True,
            help="Run only the groups and cases with TEXT in their name. May be given more than once.",
        ),
        click.option("--html", type=REPORT, help="Write a self-contained page."),
        click.option("--junit", type=REPORT, help="Write a JUnit XML report."),
        click.option("--json", type=REPORT, help="Write the result as JSON; - prints it and nothing else."),
    ):
        command = option(command)
    return command


def _grader(assignment: str, submission: Path, isolation: str) -> "Grader":
    from grader import assignment as assignments
    from grader import engine

    loaded = assignments.load(assignments.find(assignment))
    return engine.Grader(loaded, isolation, private=[submission.absolute().parent])


@click.command()
@click.argument("assignment")
@click.argument("submission", type=click.Path(path_type=Path))
@click.option("--audience", type=_AUDIENCES, default="staff", help="Students see no hidden case.")
@grading_options
def grade(
    assignment: str, submission: Path, keywords: tuple[str, ...], audience: str, isolation: str, **reports: str | None
) -> ExitStatus:
    """Grade SUBMISSION (a folder, a source file or an archive) against ASSIGNMENT (an id or a folder)."""
    from grader import engine

    check_targets(reports)
    with _grader(assignment, submission, isolation) as grader:
        handed_in = grader.read(submission, without=_paths(reports))
        plan = grader.plan()
        if audience == "staff":
            for warning in (*grader.assignment.warnings, *plan.warnings):
                warn(warning)
        _import_meanwhile(reports)
        with progress_bar("Grading") as progress:
            plan = plan.matching(*keywords, hidden_names=audience == "staff") if any(keywords) else plan
            result = grader.grade(handed_in, plan, engine.Options(evidence=audience == "staff"), progress)
    warn_if_unconfined(result.isolation)
    return publish(result.for_student() if audience == "student" else result, reports)


@click.command()
@click.argument("assignment", required=False)
@click.argument("submission", required=False, type=click.Path(path_type=Path))
@click.option("--watch", is_flag=True, help="Check again whenever a file changes, until Ctrl-C.")
@click.option("-x", "stop_at_failure", is_flag=True, help="Stop at the first failure.")
@click.option("--audience", type=_AUDIENCES, default="student", hidden=True)  # Released bundles' workflows give it.
@grading_options
def check(
    assignment: str | None,
    submission: Path | None,
    watch: bool,
    stop_at_failure: bool,
    keywords: tuple[str, ...],
    audience: str,
    isolation: str,
    **reports: str | None,
) -> ExitStatus:
    """Run the public cases. Inside a student bundle it needs no arguments, or just the archive to hand in."""
    from grader import assignment as assignments
    from grader.engine import Options, checking
    from grader.engine.plan import public_plan

    check_targets(reports)
    if audience == "staff":
        warn("`--audience staff` has no effect: `check` runs only public cases. `grader grade` runs them all.")
    bundle = assignments.find_bundle(Path.cwd())
    if bundle and (not assignment or (not submission and Path(assignment).is_file())):
        assignment, submission = str(bundle), Path(assignment or bundle.parent)
    if not assignment:
        raise UsageError(
            "This is not a student bundle. Go to the folder that your course gave you, or name the assignment."
        )
    path = submission or Path()
    with _grader(assignment, path, isolation) as grader:
        plan = public_plan(grader.assignment, grader.builder)
        plan = plan.matching(*keywords) if any(keywords) else plan
        options = Options(audit=False, stop_at_failure=stop_at_failure)
        if not watch:
            with progress_bar("Checking") as progress:
                result = checking.check(grader, plan, path, options, progress)
            return publish(result.for_student(), reports)
        from grader.cli.watcher import Watcher

        plan = grader.with_answers(plan)
        watcher = Watcher(
            check=lambda options, partial: checking.check(grader, plan, path, options, partial=partial),
            cancel=grader.builder.cancel,
            close=grader.close,
            read=lambda: grader.read(path, without=_paths(reports)),
            publish=lambda result: publish(result.for_student(), reports),
        )
        return watcher.watch(options)


def _import_meanwhile(reports: Mapping[str, str | None]) -> None:
    """Load the code for the reports while the grader waits for its sandbox to start."""

    def load() -> None:
        for kind in ("terminal", *(kind for kind, target in reports.items() if target)):
            import_module(f"grader.reports.{kind}")

    threading.Thread(target=load).start()


def _paths(reports: Mapping[str, str | None]) -> list[Path]:
    return [Path(target).resolve() for target in reports.values() if target]


def warn_if_unconfined(level: str) -> None:
    if level == "basic":
        echo_error("Warning: at the level `basic`, student code can read and change your files. See `grader doctor`.")


def check_targets(reports: Mapping[str, str | None]) -> None:
    targets = [target for target in reports.values() if target]
    if len(set(targets)) < len(targets):
        raise UsageError("Two reports cannot go to the same place.")


def publish(result: "Result", reports: Mapping[str, str | None]) -> ExitStatus:
    from grader.reports import terminal
    from grader.storage.files import atomic_write

    failures = []
    for kind, target in reports.items():
        if target:
            text = import_module(f"grader.reports.{kind}").render(result)
            try:
                click.echo(text.encode(), nl=False) if target == "-" else atomic_write(
                    Path(target), text, durable=False
                )
            except OSError as error:
                failures.append(f"Cannot write `{target}`: {error.strerror}.")
    if "-" not in reports.values():
        echo(terminal.render(result))
    if failures:
        raise UsageError(" ".join(failures))
    if result.withheld:
        return ExitStatus.GRADER_FAULT
    return ExitStatus.FAILED if result.held or any(case.failed for case in result.cases) else ExitStatus.PASSED

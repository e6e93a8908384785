"""`grader class`."""

import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from grader.cli.console import ExitStatus, echo, echo_error, progress_bar, warn
from grader.cli.grade import isolation_option, warn_if_unconfined
from grader.model.errors import UsageError
from grader.model.text import one_line

_PATH = click.Path(path_type=Path)


@click.command("class", epilog="Example: grader class hw7 submissions.zip --out out --roster gradebook.csv")
@click.argument("assignment")
@click.argument("submissions", type=_PATH)
@click.option("--out", type=_PATH, required=True, help="The folder for results. A second run resumes the first.")
@click.option("--jobs", type=click.IntRange(min=1), help="Parallel workers; one for each core by default.")
@click.option(
    "--roster", type=_PATH, metavar="SHEET", help="The class list, or your Canvas or Moodle sheet to fill in."
)
@click.option("--no-roster", is_flag=True, help="Forget the roster that an earlier run was given.")
@click.option(
    "--marks",
    type=_PATH,
    metavar="SHEET",
    multiple=True,
    help="Marks by hand: student, group, score, comment. May be given more than once.",
)
@click.option("--extensions", type=_PATH, metavar="SHEET", help="Students' own due dates: student, due.")
@click.option("--times", type=_PATH, metavar="SHEET", help="When work was handed in: student, submitted.")
@click.option("--column", metavar="NAME", help="The column of that Canvas or Moodle sheet which takes the grade.")
@click.option(
    "--upload", type=click.Choice(["total", "automatic"]), default="total", help="What goes into that column."
)
@click.option("--cluster", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")
@click.option("--allow-unencrypted", is_flag=True, help="Accept a --cluster on another machine without tls://.")
@click.option("--fresh", is_flag=True, help="Run every case, whatever earlier runs have cached. Marks stay.")
@isolation_option
def class_(assignment: str, **options: Any) -> ExitStatus:
    """Grade SUBMISSIONS: a folder with an entry for each student, or a download from Canvas, Moodle, Gradescope or
    Autolab."""
    from grader.engine.batch import launcher

    if options["jobs"] and options["cluster"]:
        warn("--jobs has no effect with --cluster, where the workers' threads set the number.")
    with launcher.prestart_workers(0 if options["cluster"] else options["jobs"] or _cores()):
        return _grade_class(assignment, options)


def _cores() -> int:
    """Return the number of usable cores, without importing `grader.sandbox`, which would delay the workers."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _grade_class(assignment: str, options: dict[str, Any]) -> ExitStatus:
    """Load the assignment, grade the class with a progress bar, and print the warnings and the summary."""
    from grader import assignment as assignments
    from grader.course.run import ClassOptions, grade_class

    with redirect_stdout(sys.stderr), progress_bar("Grading", when_piped=True) as progress:
        loaded = assignments.load(assignments.find(assignment))
        if loaded.bundle_data and _is_bare_name(assignment):
            raise _bundle_error(assignment, assignments.list_assignments().get(assignment))
        for problem in loaded.warnings:
            warn(problem)
        summary = grade_class(loaded, ClassOptions(**options), progress, lambda text: echo_error(one_line(text)))
    warn_if_unconfined(summary.level)
    for warning in summary.warnings:
        warn(one_line(warning))
    echo("\n".join(map(one_line, summary.lines)))
    if not summary.complete:
        echo_error(
            "The grader failed on some submissions: their result.json says why. The same command tries them again."
        )
    return ExitStatus.PASSED if summary.complete else ExitStatus.GRADER_ERROR


def _is_bare_name(text: str) -> bool:
    """Whether an ASSIGNMENT argument is an id, and not a path."""
    return "/" not in text and os.sep not in text and text not in (os.curdir, os.pardir)


def _bundle_error(name: str, namesake: Path | None) -> UsageError:
    """Return the error for an id that leads to a student bundle. `namesake` is the full assignment with that id."""
    advice = f"Give the assignment's own folder: {namesake}" if namesake else "Give the assignment's own folder."
    return UsageError(f"Here `{name}` is a student bundle, which has only the public cases. {advice}")

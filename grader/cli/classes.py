"""`grader class` and `grader review`."""

import os
import sys
import threading
from contextlib import closing, redirect_stdout
from pathlib import Path
from typing import Any

import click

from grader.cli.console import ExitStatus, echo, echo_error, progress_bar, warn
from grader.cli.grade import isolation_option, warn_if_unconfined
from grader.model.errors import UsageError
from grader.model.text import one_line

_PATH = click.Path(path_type=Path)
jobs_option = click.option("--jobs", type=click.IntRange(min=1), help="Parallel workers; one for each core by default.")
cluster_option = click.option("--cluster", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")
unencrypted_option = click.option(
    "--allow-unencrypted", is_flag=True, help="Accept a --cluster on another machine without tls://."
)


@click.command("class", epilog="Example: grader class hw7 submissions.zip --roster gradebook.csv")
@click.argument("assignment")
@click.argument("submissions", type=_PATH, required=False)
@click.option("--out", type=_PATH, help="The folder for results; out/ID by default. A second run resumes the first.")
@jobs_option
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
@click.option("--withdraw", is_flag=True, help="In a course, make SUBMISSIONS that were given before stop counting.")
@click.option("--column", metavar="NAME", help="The column of that Canvas or Moodle sheet which takes the grade.")
@click.option(
    "--upload", type=click.Choice(["total", "automatic"]), default="total", help="What goes into that column."
)
@cluster_option
@unencrypted_option
@click.option("--fresh", is_flag=True, help="Run every case, whatever earlier runs have cached. Marks stay.")
@isolation_option
def class_(assignment: str, **options: Any) -> ExitStatus:
    """Grade SUBMISSIONS: a folder with an entry for each student, or a download from Canvas, Moodle, Gradescope or
    Autolab. With no SUBMISSIONS, grade again those that were given before."""
    from grader import assignment as assignments
    from grader.course.class_intake import ClassOptions
    from grader.course.run import grade_class
    from grader.engine.batch.local import forked_workers
    from grader.sandbox import cores

    if options["jobs"] and options["cluster"]:
        warn("--jobs has no effect with --cluster, where the workers' threads set the number.")
    with (
        forked_workers(0 if options["cluster"] else options["jobs"] or cores.count()),
        redirect_stdout(sys.stderr),
        progress_bar("Grading", when_piped=True) as progress,
    ):
        folder = assignments.find(assignment)
        loaded = assignments.load(folder)
        if loaded.bundle_data and _is_bare_name(assignment):
            full = assignments.list_assignments().get(assignment)
            advice = f"Give the assignment's own folder: {full}" if full else "Give the assignment's own folder."
            raise UsageError(f"Here `{assignment}` is a student bundle, which has only the public cases. {advice}")
        for problem in loaded.warnings:
            warn(problem)
        course = assignments.course_of(folder)
        summary = grade_class(
            loaded, course, ClassOptions(**options), progress, lambda text: echo_error(one_line(text))
        )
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
    """Return whether an ASSIGNMENT argument is an id, and not a path."""
    return "/" not in text and os.sep not in text and text not in (os.curdir, os.pardir)


@click.command(epilog="Example: grader review hw7")
@click.argument("out", metavar="ID", type=_PATH)
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Where to listen; 0 is any free port.")
@click.option("--no-open", is_flag=True, help="Only print the address, and start no browser.")
def review(out: Path, port: int | None, no_open: bool) -> ExitStatus:
    """Mark a class by hand, in a browser. ID is an assignment's, or its class's output folder."""
    import webbrowser

    from grader.gradebook import privacy
    from grader.web.api import MarkingApi
    from grader.web.ports import earlier_ports, listen
    from grader.web.publisher import Publisher
    from grader.web.server import MarkingServer
    from grader.web.service import MarkingService

    service = MarkingService(out)
    service.overview()  # A damaged gradebook is reported here, and not in the page.
    out = service.out
    for notice in service.notices:
        echo_error(one_line(notice))
    for warning in privacy.restrict_permissions(out):
        warn(warning)
    earlier = earlier_ports(out)
    with listen(out, port) as listener, closing(MarkingApi(service, publisher := Publisher(out))) as api:
        server = MarkingServer(api)
        chosen = listener.getsockname()[1]
        if earlier and chosen not in earlier:
            echo_error(
                f"This class last had port {earlier[0]}. Changes that were left unsaved there wait for that port."
            )
        address = f"http://127.0.0.1:{chosen}/?token={server.token}"
        echo(address)
        sys.stdout.flush()
        echo_error("Each change is saved at once, and the sheets and pages follow. Ctrl-C ends it.")
        if not no_open:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.serve(listener)
    for problem in publisher.problems:
        warn(problem)
    return ExitStatus.PASSED

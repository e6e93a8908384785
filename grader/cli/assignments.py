"""`grader list` and `grader play`."""

import os
import signal
from pathlib import Path

import click

from grader.cli.console import ExitStatus, echo, echo_error, warn
from grader.model.course import Course
from grader.model.errors import AuthorError, UsageError, suggest
from grader.model.policy import Policy
from grader.model.text import format_points, one_line
from grader.storage.assignment_files import read_data_files


@click.command("list", epilog="Example: grader list")
def list_() -> ExitStatus:
    """List the assignments of the course in this folder, and the bundled ones."""
    from grader import assignment as assignments
    from grader.engine.plan import resolve_points

    status = ExitStatus.PASSED
    course = None
    if root := assignments.find_course(Path()):
        try:
            course = assignments.load_course(root)
        except AuthorError as error:
            echo_error(str(error))
            status = ExitStatus.USAGE_ERROR
        else:
            echo(click.style(one_line(course.title), bold=True))
            for warning in course.warnings:
                warn(warning)
    own = assignments.assignments_in(root) if root else {}

    for name, folder in assignments.list_assignments().items():
        try:
            loaded = resolve_points(assignments.load(folder))
        except AuthorError as error:
            echo(one_line(f"{name:<14}has errors; the first: {error.problems[0]}"))
            status = ExitStatus.USAGE_ERROR
            continue
        details = [*(entry.language for entry in loaded.entries), f"{format_points(loaded.points)} points"]
        details += _course_details(name, loaded.policy, course) if name in own else []
        details += ["bundled"] if loaded.course == assignments.bundled_course() else []
        echo(one_line(f"{name:<13} {loaded.title} ({', '.join(details)})"))
    return status


def _course_details(name: str, policy: Policy, course: Course | None) -> list[str]:
    """Return the words for an assignment's due date and, if the course has categories, for its own."""
    details = [f"due {policy.due.astimezone(policy.zone):%Y-%m-%d %H:%M %Z}" if policy.due else "no due date"]
    if course and course.categories:
        details.append(
            next((f"in {each.name}" for each in course.categories if name in each.assignments), "no category")
        )
    return details


@click.command(context_settings={"allow_interspersed_args": False}, epilog="Example: grader play wordladder")
@click.option("--language", metavar="L", help="Which reference to run; the first by default.")
@click.argument("assignment")
@click.argument("args", nargs=-1, type=click.UNPROCESSED)
def play(language: str | None, assignment: str, args: tuple[str, ...]) -> int:
    """Run ASSIGNMENT's reference program. All ARGS go to it."""
    import shutil
    import subprocess
    import tempfile

    from grader import assignment as assignments
    from grader.authoring.files import write_provided
    from grader.languages import language_of

    loaded = assignments.load(assignments.find(assignment))
    entries = {entry.language: entry for entry in loaded.entries if (loaded.reference / entry.language).is_dir()}
    entry = entries.get(language or next(iter(entries), ""))
    if not entry:
        advice = suggest(language, entries) if language and entries else f"Put one in {loaded.reference}."
        raise UsageError(f"`{loaded.id}` has no reference{f' in {language}' if language else ''}. {advice}")
    with tempfile.TemporaryDirectory(prefix="rungrader-play-") as folder:
        source = loaded.reference / entry.language
        if loaded.provided:
            source = shutil.copytree(source, Path(folder, "source"))
            write_provided(loaded, entry, source)
        built = Path(folder, "built")
        built.mkdir()
        command = language_of(entry).play_command(source, entry, built)
        for name, data in read_data_files(loaded).items():  # For a notebook, which runs in that folder.
            (built / name).write_bytes(data)
        # A program runs in the user's folder, where the paths in ARGS lead, so it is told where its data is.
        environment = os.environ | {"GRADER_DATA": str(loaded.folder / "data")}
        with subprocess.Popen([*command, *args], env=environment) as program:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # The terminal sends Ctrl-C to the program too.
            signal.signal(signal.SIGTERM, lambda *_: program.terminate())
    return program.returncode if program.returncode >= 0 else 128 - program.returncode

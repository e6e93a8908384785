"""`grader new`, `grader verify` and `grader export`."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.console import ExitStatus, echo, warn
from grader.model.errors import UsageError, suggest
from grader.model.text import escape_controls, one_line

if TYPE_CHECKING:
    from grader.authoring.importers.draft import ImportFlags
    from grader.groups.kind import LoadedAssignment

_DEFAULT_PROBLEM = "Autograded"


@click.command(epilog="Example: grader new hw1")
@click.argument("name", metavar="[ID]", required=False)
@click.option("--course", "with_course", is_flag=True, help="Make course.yaml, with an empty roster and exceptions.")
@click.option(
    "--from",
    "original",
    metavar="SOURCE",
    help="An assignment to copy; or a folder or zip file with tests and a solution, such as a Gradescope autograder.",
)
@click.option("--entry", "entries", metavar="FILE", multiple=True, help="A file that students write. May be repeated.")
@click.option("--solution", metavar="PATH", help="The file or folder in SOURCE that is the reference.")
@click.option("--starter", metavar="PATH", help="The file or folder in SOURCE that students start from.")
def new(
    name: str | None,
    with_course: bool,
    original: str | None,
    entries: tuple[str, ...],
    solution: str | None,
    starter: str | None,
) -> ExitStatus:
    """Make the assignment ID in the course in this folder, or with --course the course itself."""
    from grader import assignment as assignments
    from grader.authoring.importers.draft import ImportFlags
    from grader.authoring.new import carried_settings, create, free_folders

    flags = ImportFlags(entries, solution, starter)
    if name is None:
        if not with_course or original:
            raise UsageError("Give the new assignment's ID, like hw1. To make only a course, give only --course.")
        flags.reject_if_given()
        _make_course()
        echo("Edit those, then add an assignment with: grader new hw1")
        return ExitStatus.PASSED

    free_folders(Path(), name)  # A slip is reported before anything is written.
    try:
        found = assignments.find(original) if original else None
    except UsageError:
        if not original or not Path(original).exists():
            raise
        status = _import_assignment(name, Path(original), flags)
        if with_course:
            _make_course()
        return status
    flags.reject_if_given()
    source = assignments.load(found) if found else None
    if with_course:
        _make_course()
    for folder in create(Path(), name, source):
        echo(f"Made {folder}")
    if source and (carried := carried_settings(Path(), source)):
        echo(f"Its assignment.yaml now has what `{source.id}` takes from its course.yaml: {', '.join(carried)}.")
    echo(f"Edit those, then prove the cases with: grader verify {name}")
    return ExitStatus.PASSED


def _make_course() -> None:
    """Make the working folder a course, and print what was done with each file."""
    from grader.authoring.new_course import create_course

    for line in create_course(Path()):
        echo(line)


def _import_assignment(name: str, source: Path, flags: "ImportFlags") -> ExitStatus:
    """Make the assignment `name` from another tool's files, and print what was decided and what is left to do."""
    from grader.authoring.importers import import_folder
    from grader.authoring.new import PARTS

    draft = import_folder(Path(), name, source, flags)
    for part in PARTS:
        echo(f"Made {Path(part, name)}")
    last = f"Prove the tests with: grader verify {name}"
    for heading, items in (("Decided", draft.decided), ("Left to do", [*draft.to_do, last])):
        echo(f"\n{heading}:")
        for item in items:
            echo("- " + escape_controls(item).replace("\n", "\n    "))
    return ExitStatus.PASSED


@click.command(epilog="Example: grader verify hw1 --mutants")
@click.argument("assignment", required=False)
@click.option("--mutants", is_flag=True, help="Also grade small changes to the reference.")
def verify(assignment: str | None, mutants: bool) -> ExitStatus:
    """Prove that ASSIGNMENT's cases pass right solutions and fail wrong ones.

    Without ASSIGNMENT, check course.yaml and its sheets, and verify every assignment of the course.
    """
    from grader import assignment as assignments
    from grader.cli.verification import verify_assignment, verify_course

    if assignment is None:
        return verify_course(mutants)
    return verify_assignment(assignments.find(assignment), mutants)


@click.command(epilog="Example: grader export hw1 --for student --out handout")
@click.argument("assignment")
@click.option("--for", "target", type=click.Choice(["student", "gradescope", "autolab"]), required=True)
@click.option(
    "--out", type=click.Path(path_type=Path), required=True, help="A new or empty folder; for Gradescope, a zip file."
)
@click.option(
    "--language",
    metavar="L",
    help="The template's language, the first by default; or the only one that a platform accepts.",
)
@click.option("--allow-basic", is_flag=True, help="Run hidden cases even where the platform gives no isolation.")
@click.option("--any-version", is_flag=True, help="Accept the platform's versions of languages, even older ones.")
@click.option(
    "--problem", default=_DEFAULT_PROBLEM, show_default=True, help="The name of Autolab's problem for the score."
)
@click.option(
    "--time-limit",
    metavar="TIME",
    help="The platform's limit on a run, like 20m or 90s. By default 10m for Gradescope and 180s for Autolab.",
)
def export(
    assignment: str,
    target: str,
    out: Path,
    language: str | None,
    allow_basic: bool,
    any_version: bool,
    problem: str,
    time_limit: str | None,
) -> ExitStatus:
    """Write ASSIGNMENT as a working folder for students, or as a platform's autograder."""
    from grader import assignment as assignments
    from grader import engine
    from grader.authoring import platforms, setup_script
    from grader.engine.plan import check_held_back
    from grader.hosted.job import BundleSettings

    folder = assignments.find(assignment)
    loaded = assignments.load(folder)
    languages = [entry.language for entry in loaded.entries]
    if language and language not in languages:
        raise UsageError(f"`{loaded.id}` has no language `{language}`. {suggest(language, languages)}")
    if loaded.bundle_data:
        raise UsageError("This is a student bundle already. Give the assignment that it was made from.")
    if ":" in problem:
        raise UsageError("Autolab cannot read a problem's name that holds a colon.")
    seconds = platforms.time_limit(target, time_limit)
    for warning in (*loaded.warnings, *platforms.policy_warnings(target, loaded.policy, assignments.course_of(folder))):
        warn(warning)
    for flag, is_given in (("--allow-basic", allow_basic), ("--any-version", any_version)):
        if is_given and target == "student":
            warn(f"`{flag}` has no effect: it is for Gradescope and Autolab.")
    if problem != _DEFAULT_PROBLEM and target != "autolab":
        warn("`--problem` has no effect: it is for Autolab.")
    out = out / "autograder.zip" if target == "gradescope" and out.is_dir() else out
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UsageError(f"{out} exists already. Remove it, or give another --out.")
    if target == "student":
        _export_for_students(loaded, language or languages[0], out)
        return ExitStatus.PASSED
    assert seconds  # Each platform has a default.
    with engine.Grader(loaded) as grader:  # An author's error is better found here than there.
        plan = grader.with_answers(grader.plan())
    for warning in plan.warnings:
        warn(warning)
    if target == "gradescope":
        check_held_back(plan)
    needed = setup_script.requirements(loaded, language, any_version)
    settings = BundleSettings(
        assignment=loaded.id,
        allow_basic=allow_basic,
        problem=problem,
        language=language,
        time_limit=seconds,
        hidden_results=plan.assignment.policy.hidden_results,
        versions={} if any_version else {tool.program: tool.version for tool in needed.tools},
    )
    files = platforms.bundle_files(loaded, settings)
    write = platforms.write_gradescope if target == "gradescope" else platforms.write_autolab
    write(files, needed, out)
    echo(f"Wrote {out}. It holds the answers: upload it, and keep it from students.")
    if target == "gradescope":
        echo(one_line(f"Its setup.sh installs: {needed}."))
    else:
        echo(one_line(f"Autolab's image must have: {needed}. To install them, run {out / 'setup.sh'} as it is built."))
    echo(f"A run stops itself within {seconds} s. If the platform's limit differs, export again with --time-limit.")
    return ExitStatus.PASSED


def _export_for_students(assignment: "LoadedAssignment", language: str, out: Path) -> None:
    """Write a student bundle to `out`, and list the course's files that it hands out."""
    from grader.authoring import bundle
    from grader.authoring.files import copy_folder

    with tempfile.TemporaryDirectory() as draft:  # Nothing is written unless the bundle passes its own checks.
        contents = bundle.export(assignment, language, Path(draft))
        copy_folder(Path(draft), out)
    echo(f"Wrote {out}. Students run `grader check` in it. They get these files of the course:")
    for name in contents.files:
        echo(f"  {one_line(name)}")
    echo("The reference, hidden.yaml, generators.py and evidence.py were left out.")
    if code := ", ".join(contents.checkers):
        echo(f"Students can read all that public checkers reach. Look for answers in: {code}")

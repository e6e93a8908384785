"""`grader new`, `grader verify` and `grader export`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.console import ExitStatus, echo, progress_bar, warn
from grader.model.errors import UsageError, suggest
from grader.model.text import escape_controls, one_line, pluralize

if TYPE_CHECKING:
    from grader.authoring.importers.draft import ImportFlags
    from grader.model.verify_checks import VerifyCheck

_DEFAULT_PROBLEM = "Autograded"
_COLOURS = {"✓": "green", "!": "yellow", "✗": "red"}


@click.command(epilog="Example: grader new hw1")
@click.argument("name", metavar="ID")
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
    name: str, original: str | None, entries: tuple[str, ...], solution: str | None, starter: str | None
) -> ExitStatus:
    """Make the assignment ID in the course in this folder."""
    from grader import assignment as assignments
    from grader.authoring.importers.draft import ImportFlags
    from grader.authoring.new import create

    flags = ImportFlags(entries, solution, starter)
    try:
        found = assignments.find(original) if original else None
    except UsageError:
        if not original or not Path(original).exists():
            raise
        return _import(name, Path(original), flags)
    flags.reject_if_given()
    for folder in create(Path(), name, assignments.load(found) if found else None):
        echo(f"Made {folder}")
    echo(f"Edit those, then prove the cases with: grader verify {name}")
    return ExitStatus.PASSED


def _import(name: str, source: Path, flags: "ImportFlags") -> ExitStatus:
    from grader.authoring.importers import import_folder

    report = import_folder(Path(), name, source, flags)
    for folder in report.folders:
        echo(f"Made {folder}")
    last = f"Prove the tests with: grader verify {name}"
    for heading, items in (("Decided", report.decided), ("Left to do", [*report.to_do, last])):
        echo(f"\n{heading}:")
        for item in items:
            echo("- " + escape_controls(item).replace("\n", "\n    "))
    return ExitStatus.PASSED


@click.command(epilog="Example: grader verify hw1 --mutants")
@click.argument("assignment")
@click.option("--mutants", is_flag=True, help="Also grade small changes to the reference.")
def verify(assignment: str, mutants: bool) -> ExitStatus:
    """Prove that ASSIGNMENT's cases pass right solutions and fail wrong ones."""
    from grader import assignment as assignments
    from grader import engine
    from grader.authoring.mutants import verify_mutants
    from grader.authoring.verify import verify as claims_of
    from grader.model.errors import ReferenceFails

    loaded = assignments.load(assignments.find(assignment))
    with engine.Grader(loaded) as grader:
        try:
            plan = grader.with_answers(grader.plan())
        except ReferenceFails as error:
            echo(f"{click.style('✗', fg='red')} {escape_controls(str(error))}")
            return ExitStatus.FAILED
        failed = _show(claims_of(grader, plan))
        if mutants and not failed:
            with progress_bar("Mutants") as progress:
                claims = list(verify_mutants(grader, plan, progress))
            failed = _show(claims)
        elif mutants:
            warn("`--mutants` has no effect until the checks above pass.")
    echo(f"\n{pluralize(failed, 'thing')} to fix." if failed else one_line(f"`{loaded.id}` is verified."))
    return ExitStatus.FAILED if failed else ExitStatus.PASSED


def _show(claims: "Iterable[VerifyCheck]") -> int:
    failed = 0
    for standing, text, detail in claims:
        echo(f"{click.style(standing.value, fg=_COLOURS[standing.value])} {one_line(text)}")
        for line in escape_controls(detail).splitlines():
            echo(f"    {line}")
        failed += standing.value == "✗"
    return failed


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
    import tempfile

    from grader import assignment as assignments
    from grader import engine
    from grader.authoring import bundle, platforms, setup_script
    from grader.authoring.files import copy_folder
    from grader.engine.batch.runner import course_files
    from grader.storage.digests import grader_files

    loaded = assignments.load(assignments.find(assignment))
    languages = [entry.language for entry in loaded.entries]
    if language and language not in languages:
        raise UsageError(f"`{loaded.id}` has no language `{language}`. {suggest(language, languages)}")
    if loaded.bundle_data:
        raise UsageError("This is a student bundle already. Give the assignment that it was made from.")
    if ":" in problem:
        raise UsageError("Autolab cannot read a problem's name that holds a colon.")
    seconds = platforms.time_limit(target, time_limit)
    for warning in (*loaded.warnings, *platforms.policy_warnings(target, loaded.policy)):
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
        with tempfile.TemporaryDirectory() as draft:  # Nothing is written unless the bundle passes its own checks.
            contents = bundle.export(loaded, language or languages[0], Path(draft))
            copy_folder(Path(draft), out)
        echo(f"Wrote {out}. Students run `grader check` in it. They get these files of the course:")
        for name in contents.files:
            echo(f"  {one_line(name)}" + " (in part)" * (name in contents.cut))
        echo("The reference, hidden.yaml, generators.py and evidence.py were left out.")
        if code := ", ".join(contents.checkers):
            echo(f"Students can read all that public checkers reach. Look for answers in: {code}")
        return ExitStatus.PASSED
    with engine.Grader(loaded) as grader:  # An author's error is better found here than there.
        plan = grader.with_answers(grader.plan())
    for warning in plan.warnings:
        warn(warning)
    if target == "gradescope":
        platforms.check_held_back(plan)
    settings: dict[str, object]
    settings = {"allow_basic": allow_basic, "problem": problem, "language": language, "time_limit": seconds}
    settings["hidden_results"] = plan.assignment.policy.hidden_results
    needed = setup_script.requirements(loaded, language, any_version)
    settings["versions"] = {} if any_version else {tool.program: tool.version for tool in needed.tools}
    files = platforms.bundle_files(loaded, course_files(loaded), grader_files(), settings)
    write = platforms.write_gradescope if target == "gradescope" else platforms.write_autolab
    write(files, needed, out)
    echo(f"Wrote {out}. It holds the answers: upload it, and keep it from students.")
    if target == "gradescope":
        echo(one_line(f"Its setup.sh installs: {needed}."))
    else:
        echo(one_line(f"Autolab's image must have: {needed}. To install them, run {out / 'setup.sh'} as it is built."))
    echo(f"A run stops itself within {seconds} s. If the platform's limit differs, export again with --time-limit.")
    return ExitStatus.PASSED

"""`grader new`, `grader verify` and `grader export`."""

import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.console import Status, progress_bar, say
from grader.model.errors import UsageError
from grader.model.text import count, one_line, visible

if TYPE_CHECKING:
    from grader.authoring.verify import Claim

_COLOURS = {"✓": "green", "!": "yellow", "✗": "red"}


@click.command()
@click.argument("name", metavar="ID")
@click.option("--from", "original", metavar="ASSIGNMENT", help="Copy this assignment.")
def new(name: str, original: str | None) -> Status:
    """Make the assignment ID in the course in this folder."""
    from grader import assignment as assignments
    from grader.authoring.new import create

    for folder in create(Path(), name, assignments.load(assignments.find(original)) if original else None):
        say(f"Made {folder}")
    say(f"Edit those, then prove the cases with: grader verify {name}")
    return Status.PASSED


@click.command()
@click.argument("assignment")
@click.option("--mutants", is_flag=True, help="Also grade small changes to the Python reference.")
def verify(assignment: str, mutants: bool) -> Status:
    """Prove that ASSIGNMENT's cases pass right solutions and fail wrong ones."""
    from grader import assignment as assignments
    from grader import engine
    from grader.authoring.mutants import verify_mutants
    from grader.authoring.verify import verify as claims_of
    from grader.model.errors import ReferenceFails

    with redirect_stdout(sys.stderr):
        loaded = assignments.load(assignments.find(assignment))
    with engine.Grader(loaded) as grader:
        try:
            suite = grader.with_answers(engine.expand(loaded))
        except ReferenceFails as error:
            say(f"{click.style('✗', fg='red')} {visible(str(error))}")
            return Status.FAILED
        failed = _show(claims_of(grader, suite))
        if mutants and not failed:
            with progress_bar("Mutants") as progress:
                claims = list(verify_mutants(grader, suite, progress))
            failed = _show(claims)
    say(f"\n{count(failed, 'thing')} to mend." if failed else one_line(f"`{loaded.id}` is verified."))
    return Status.FAILED if failed else Status.PASSED


def _show(claims: "Iterable[Claim]") -> int:
    failed = 0
    for standing, text, detail in claims:
        say(f"{click.style(standing.value, fg=_COLOURS[standing.value])} {one_line(text)}")
        for line in visible(detail).splitlines():
            say(f"    {line}")
        failed += standing.value == "✗"
    return failed


@click.command()
@click.argument("assignment")
@click.option("--for", "target", type=click.Choice(["student"]), required=True)
@click.option("--out", type=click.Path(path_type=Path), required=True, help="A folder that is new or empty.")
@click.option("--language", metavar="L", help="The template's language; the first by default.")
def export(assignment: str, target: str, out: Path, language: str | None) -> Status:
    """Write ASSIGNMENT as a working folder for students."""
    import tempfile

    from grader import assignment as assignments
    from grader.authoring import bundle
    from grader.authoring.new import copy_folder

    loaded = assignments.load(assignments.find(assignment))
    if loaded.frozen:
        raise UsageError("This is a student bundle already. Give the assignment that it was made from.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UsageError(f"{out} is in the way. Give a folder that is new or empty.")
    with tempfile.TemporaryDirectory() as draft:  # Nothing is written unless the bundle passes its own checks.
        bundle.export(loaded, language, Path(draft))
        copy_folder(Path(draft), out)
    say(f"Wrote {out}. It holds no reference, hidden case or generator. Students run `grader check` in it.")
    return Status.PASSED

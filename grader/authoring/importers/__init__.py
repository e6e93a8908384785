"""`grader new --from FOLDER`: an assignment from tests and a solution that were written for something else."""

from pathlib import Path

from grader.authoring import new
from grader.authoring.importers import folder, java, kattis, python
from grader.authoring.importers.draft import Draft, Kind, Report, write
from grader.authoring.importers.evaluation import try_out
from grader.model.errors import UsageError

_KINDS: tuple[Kind, ...] = (kattis.KIND, java.KIND, python.KIND)


def import_folder(course: Path, name: str, source: Path) -> Report:
    """Write the assignment `name` from a folder or a zip file. Raises `UsageError` before anything is written."""
    targets = new.free_folders(course, name)
    if any(target.resolve().is_relative_to(source.resolve()) for target in targets):
        raise UsageError(f"The assignment would be written into `{source}`. Run this in a folder outside it.")
    files, notes = folder.read(source)
    draft = _draft(source, files)
    write(draft, name, targets)
    new.add_schemas(course, targets[0])
    report = Report(targets, [*draft.decided, *notes], list(draft.to_do))
    try_out(draft, targets[0], report)
    return report


def _draft(source: Path, files: folder.Files) -> Draft:
    for kind in _KINDS:
        if kind.fits(files):
            return kind.draft(files)
    known = ", or ".join(kind.description for kind in _KINDS)
    raise UsageError(f"`{source}` has no assignment.yaml, and no tests to make one from. It needs {known}.")

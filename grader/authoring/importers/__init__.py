"""`grader new --from FOLDER`: an assignment from tests and a solution that were written for something else."""

from pathlib import Path

from grader.authoring import new
from grader.authoring.importers import folder, java, kattis, python
from grader.authoring.importers.draft import Draft, ImportFlags, ImportReport, write_draft
from grader.authoring.importers.evaluation import evaluate_draft
from grader.model.errors import UsageError


def import_folder(course: Path, name: str, source: Path, flags: ImportFlags) -> ImportReport:
    """Write the assignment `name` from a folder or a zip file. Raises `UsageError` before anything is written."""
    targets = new.free_folders(course, name)
    if any(target.resolve().is_relative_to(source.resolve()) for target in targets):
        raise UsageError(f"The assignment would be written into `{source}`. Run this in a folder outside it.")
    files, notes = folder.read_source(source)
    draft = _make_draft(source, files, flags)
    write_draft(draft, name, targets)
    new.add_schemas(course, targets[0])
    report = ImportReport(targets, [*draft.decided, *notes], list(draft.to_do))
    evaluate_draft(draft, targets[0], report)
    return report


def _make_draft(source: Path, files: folder.Files, flags: ImportFlags) -> Draft:
    """Convert the files with the first importer that recognises them. Raises `UsageError`."""
    for importer in (kattis, java):
        if importer.matches(files):
            flags.reject_if_given()
            draft: Draft = importer.make_draft(files)
            return draft
    if python.matches(files):
        return python.make_draft(files, flags)
    known = ", or ".join(importer.DESCRIPTION for importer in (kattis, java, python))
    raise UsageError(f"`{source}` has no assignment.yaml, and no tests to make one from. It needs {known}.")

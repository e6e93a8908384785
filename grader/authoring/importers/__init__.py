"""`grader new --from FOLDER`: an assignment from tests and a solution that were written for something else."""

from pathlib import Path

from grader.authoring import new
from grader.authoring.importers import folder, java, kattis, python
from grader.authoring.importers.draft import Draft, ImportFlags, write_draft
from grader.authoring.importers.evaluation import evaluate_draft
from grader.model.errors import UsageError


def import_folder(course: Path, name: str, source: Path, flags: ImportFlags) -> Draft:
    """Write the assignment `name` from a folder or a zip file. Raises `UsageError` before anything is written."""
    targets = new.free_folders(course, name)
    if any(target.resolve().is_relative_to(source.resolve()) for target in targets):
        raise UsageError(f"The assignment would be written into `{source}`. Run this in a folder outside it.")
    files, notes = folder.read_source(source)
    if kattis.matches(files) or java.matches(files):
        flags.reject_if_given()
        draft = kattis.make_draft(files) if kattis.matches(files) else java.make_draft(files)
    elif python.matches(files):
        draft = python.make_draft(files, flags)
    else:
        known = ", or ".join(importer.DESCRIPTION for importer in (kattis, java, python))
        raise UsageError(f"`{source}` has no assignment.yaml, and no tests to make one from. It needs {known}.")
    draft.decided += notes
    write_draft(draft, name, targets)
    new.add_schemas(course, targets[0])
    evaluate_draft(draft, targets[0], targets[2] / draft.language)
    return draft

"""Laying the course's own code over a template or a reference on disk."""

from pathlib import Path

from grader import submission as submissions
from grader.languages import language_of
from grader.model.assignment import Assignment, Entry
from grader.storage.assignment_files import read_provided_files


def write_provided(assignment: Assignment, entry: Entry, folder: Path) -> None:
    """Write the provided files into the source root of the code in `folder`."""
    language = language_of(entry)
    located = language.locate(submissions.read(folder), entry, assignment)
    root = folder / language.source_root(located.path, entry) if located else folder
    for name, data in read_provided_files(assignment).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)

"""The files of an assignment's folder that student code is given."""

from pathlib import Path

from grader.model.assignment import HIDDEN_FOLDER, Assignment, Entry
from grader.storage.folders import read_course_files


def private_folders(assignment: Assignment) -> tuple[Path, ...]:
    """Return the course's `reference` and `hidden` folders, whose files must not reach student code through a link.

    Each assignment's `hidden` is among them even if it is absent, so no link to an assignment's folder is followed.
    """
    others = [path.parent for path in assignment.folder.parent.glob("*/assignment.yaml")]
    return assignment.reference.parent, *(folder / HIDDEN_FOLDER for folder in (assignment.folder, *others))


def read_data_files(assignment: Assignment) -> dict[str, bytes]:
    """Read the assignment's `files`, keyed by the names that they have in a case's working folder."""
    return {Path(name).name: (assignment.folder / name).read_bytes() for name in assignment.files}


def read_hidden_sources(assignment: Assignment, entry: Entry) -> dict[str, bytes]:
    """Read the sources that only the build for hidden cases gets, keyed by path from a submission's source root."""
    return {name: (assignment.folder / HIDDEN_FOLDER / name).read_bytes() for name in entry.hidden_sources}


def read_provided_files(assignment: Assignment) -> dict[str, bytes]:
    """Read the assignment's `provided` folder, keyed by path from a submission's source root."""
    if not assignment.provided:
        return {}
    return read_course_files(assignment.folder / assignment.provided, private_folders(assignment))

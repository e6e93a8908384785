"""Writing a course's files into a folder."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from grader import submission as submissions
from grader.languages import language_of
from grader.model.assignment import Assignment, Entry
from grader.storage.assignment_files import read_provided_files
from grader.storage.folders import list_files

_NOT_COPIED = {"__pycache__", ".ipynb_checkpoints", ".DS_Store"}


def write_provided(assignment: Assignment, entry: Entry, folder: Path) -> None:
    """Write the provided files into the source root of the code in `folder`."""
    language = language_of(entry)
    located = language.locate(submissions.read(folder), entry, assignment)
    root = folder / language.source_root(located.path, entry) if located else folder
    write_files(read_provided_files(assignment), root)


def write_files(files: Mapping[str, str | bytes] | Mapping[PurePosixPath, bytes], folder: Path) -> None:
    """Write files by their paths from `folder`, making any folders that are missing. Text is written as UTF-8."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def copy_folder(source: Path, target: Path) -> None:
    """Copy the files below `source`, but not their permissions, as an installed package's may be read-only."""
    for name, path in list_files(source, _NOT_COPIED, follow_links=False).items():
        write_files({name: path.read_bytes()}, target)

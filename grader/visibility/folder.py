"""The parts of an assignment's folder, by who may read them."""

import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from grader.model.assignment import DEFINITION_FILES, HIDDEN_FOLDER, Assignment, Entry
from grader.storage.assignment_files import private_folders
from grader.storage.folders import list_files

STAFF_FILES = ("hidden.yaml", "generators.py", "evidence.py")
# What editors, version control and Python's tools leave behind.
CLUTTER = {
    *(".git", ".hg", ".svn", ".idea", ".vscode", ".DS_Store", "__MACOSX", "node_modules", ".venv", "venv", ".tox"),
    *("__pycache__", ".ipynb_checkpoints", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"),
}
_C_SUFFIXES = (".c", ".cc", ".cpp", ".h", ".hpp")
_MAKEFILES = ("Makefile", "makefile", "CMakeLists.txt")


def is_hidden(name: str) -> bool:
    """Return whether a path from the assignment's folder is `hidden/` or lies in it."""
    return name.partition("/")[0] == HIDDEN_FOLDER


def leads_to_hidden(folder: Path, name: str) -> bool:
    """Return whether a path from the assignment's `folder` leads into `hidden/`, however it is spelt or linked."""
    return (folder / name).resolve().is_relative_to((folder / HIDDEN_FOLDER).resolve())


def hidden_files(assignment: Assignment) -> dict[str, Path]:
    """Return the files of `hidden/`, by their paths from there."""
    return dict(sorted(list_files(assignment.folder / HIDDEN_FOLDER, CLUTTER, private_folders(assignment)).items()))


def files_for_tests(assignment: Assignment) -> dict[str, Path]:
    """Return the files that a hidden suite may read: all but the definition files and the provided code."""
    provided = f"{assignment.provided}/"
    files = sorted(list_files(assignment.folder, CLUTTER, private_folders(assignment)).items())
    return {name: path for name, path in files if name not in DEFINITION_FILES and not name.startswith(provided)}


def sources_for_second_build(assignment: Assignment, entry: Entry, named_by_groups: Collection[str]) -> tuple[str, ...]:
    """Return the files of `hidden/` that an entry's commands are given, by their paths from there.

    The student's code can read them, so they are only what a build needs: no answers, and no suite.
    """
    words = set(re.findall(r"[\w./-]+", f"{entry.build} {entry.hidden_build}"))
    suffixes = {PurePosixPath(entry.file).suffix, *_C_SUFFIXES} - {""}
    found = []
    for name, path in hidden_files(assignment).items():
        is_source = path.suffix in suffixes or path.name in _MAKEFILES or bool({name, f"./{name}"} & words)
        if is_source and f"{HIDDEN_FOLDER}/{name}" not in named_by_groups:
            found.append(name)
    return tuple(found)

"""Hashes of files' contents, and of the grader's own code."""

import hashlib
import sys
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

from grader.storage.folders import list_files


def digest(files: Mapping[str, bytes], *more: object) -> str:
    """Hash the names and contents of `files`, and the `repr` of `more`. It is stored, so the formula is fixed."""
    total = hashlib.sha256(repr(more).encode())
    for name, data in sorted(files.items()):
        total.update(f"{name!r}{len(data)}:".encode() + data)
    return total.hexdigest()[:32]


def file_digest(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_digest(folder: Path, without: Collection[str] = ()) -> str:
    """Hash the files below a folder, except the relative paths in `without`. No file is held in memory whole."""
    files = list_files(folder, ["__pycache__"])
    return digest({}, sorted((name, file_digest(path)) for name, path in files.items() if name not in without))


@cache
def grader_files() -> dict[str, bytes]:
    """Read the files of the `grader` package, without the bundled assignments."""
    files = list_files(Path(__file__).parents[1], ["bundled", "__pycache__"])
    return {name: path.read_bytes() for name, path in files.items()}


def grader_digest() -> str:
    """Hash the grader's own code, and the version of Python that runs it."""
    return digest(grader_files(), sys.version_info[:2])

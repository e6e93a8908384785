"""`sources/`: each student's own source files, for a tool that looks for similar code."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from grader.gradebook.output_dir import OutputDir
from grader.model.assignment import Assignment
from grader.model.text import decode
from grader.storage.assignment_files import read_provided_files
from grader.storage.digests import digest
from grader.storage.folders import read_course_files
from grader.storage.output_files import write_file

_SUFFIXES = frozenset({".py", ".ipynb", ".java", ".c", ".h", ".cc", ".cpp", ".hpp"})


class OwnSources:
    """Tells a student's source files from what the course gave them."""

    def __init__(self, assignment: Assignment) -> None:
        self._suffixes = _SUFFIXES | {PurePosixPath(entry.file).suffix for entry in assignment.entries} - {""}
        provided = read_provided_files(assignment)
        self._provided = tuple(f"/{name}" for name in provided)
        given = [*read_course_files(assignment.template).items(), *provided.items()]
        self._given = {_essence(data) for name, data in given if self._is_source(name)}

    def among(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        return {
            name: data
            for name, data in files.items()
            if self._is_source(name) and not f"/{name}".endswith(self._provided) and _essence(data) not in self._given
        }

    def _is_source(self, name: str) -> bool:
        return PurePosixPath(name.lower().removesuffix(".txt")).suffix in self._suffixes


def likeness(files: Mapping[str, bytes]) -> str:
    """The same for sources that differ only in their names, encodings and line ends. Empty if they hold nothing."""
    texts = sorted(filter(None, map(_essence, files.values())))
    return digest({}, texts) if texts else ""


def _essence(data: bytes) -> str:
    return "\n".join(line.rstrip() for line in decode(data).strip().split("\n"))


class SourceFolder:
    """It removes only files that it wrote itself."""

    def __init__(self, folder: OutputDir) -> None:
        self._top = folder.subfolder("sources")
        self._listing = folder.state / "sources.json"
        self._written: set[str] = set()

    def write(self, student: str, files: Mapping[str, bytes]) -> list[str]:
        """Returns the names that this disk does not take."""
        refused = []
        for name, data in files.items():
            try:
                write_file(self._top / student / name, data, durable=False, strict=False)
            except OSError:
                refused.append(name)
            else:
                self._written.add(f"{student}/{name}")
        return refused

    def finish(self) -> None:
        earlier = []
        with suppress(OSError, ValueError):
            earlier = json.loads(self._listing.read_bytes())
        for name in set(earlier) - self._written:
            self._remove(self._top / name)
        write_file(self._listing, json.dumps(sorted(self._written)).encode(), durable=False)

    def _remove(self, path: Path) -> None:
        with suppress(OSError):  # A folder stays while it holds anything.
            path.unlink()
            while (path := path.parent) != self._top:
                path.rmdir()

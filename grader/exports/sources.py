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


class SourceFilter:
    """Tells a student's source files from what the course gave them."""

    def __init__(self, assignment: Assignment) -> None:
        self._suffixes = _SUFFIXES | {PurePosixPath(entry.file).suffix for entry in assignment.entries} - {""}
        provided = read_provided_files(assignment)
        self._provided = tuple(f"/{name}" for name in provided)
        given = [*read_course_files(assignment.template).items(), *provided.items()]
        self._starter_texts = {_normalize(data) for name, data in given if self._is_source(name)}

    def own_sources(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        """Return a submission's source files, without provided files and unchanged starter files."""
        return {
            name: data
            for name, data in files.items()
            if self._is_source(name)
            and not f"/{name}".endswith(self._provided)
            and _normalize(data) not in self._starter_texts
        }

    def _is_source(self, name: str) -> bool:
        return PurePosixPath(name.lower().removesuffix(".txt")).suffix in self._suffixes


def normalized_digest(files: Mapping[str, bytes]) -> str:
    """Return a digest of the files that ignores their names, encodings and line ends. Empty if all are blank."""
    texts = sorted(filter(None, map(_normalize, files.values())))
    return digest({}, texts) if texts else ""


def _normalize(data: bytes) -> str:
    """Decode a file, and strip the white space around it and at the end of each line."""
    return "\n".join(line.rstrip() for line in decode(data).strip().split("\n"))


class SourceFolder:
    """Writes `sources/`. It lists what it wrote in a manifest, and so never deletes a file of the staff's."""

    def __init__(self, folder: OutputDir) -> None:
        self._top = folder.subfolder("sources")
        self._manifest = folder.state / "sources.json"
        self._written: set[str] = set()

    def write(self, student: str, files: Mapping[str, bytes]) -> list[str]:
        """Write the files into the student's folder. Return the names that the file system rejects."""
        failed = []
        for name, data in files.items():
            try:
                write_file(self._top / student / name, data, durable=False, strict=False)
            except OSError:
                failed.append(name)
            else:
                self._written.add(f"{student}/{name}")
        return failed

    def finish(self) -> None:
        """Delete the files that the previous run wrote and this one did not, and update the manifest."""
        earlier = []
        with suppress(OSError, ValueError):
            earlier = json.loads(self._manifest.read_bytes())
        for name in set(earlier) - self._written:
            self._remove(self._top / name)
        write_file(self._manifest, json.dumps(sorted(self._written)).encode(), durable=False)

    def _remove(self, path: Path) -> None:
        """Delete a file, and each folder above it that this leaves empty."""
        with suppress(OSError):  # A folder stays while it holds anything.
            path.unlink()
            while (path := path.parent) != self._top:
                path.rmdir()

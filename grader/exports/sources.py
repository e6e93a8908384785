"""`sources/`: each student's own source files, for a tool that looks for similar code."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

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
        """Read the assignment's provided files and its template, which are not a student's own work."""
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
        """Whether a file's name has the extension of source code, even if `.txt` follows it."""
        return PurePosixPath(name.lower().removesuffix(".txt")).suffix in self._suffixes


def normalized_digest(files: Mapping[str, bytes]) -> str:
    """Return a digest of the files that ignores their names, encodings and line ends. Empty if all are blank."""
    texts = sorted(filter(None, map(_normalize, files.values())))
    return digest({}, texts) if texts else ""


def _normalize(data: bytes) -> str:
    """Decode a file, and strip the white space around it and at the end of each line."""
    return "\n".join(line.rstrip() for line in decode(data).strip().split("\n"))


def write_folder(output: OutputDir, files: Iterable[tuple[str, bytes]]) -> list[str]:
    """Make `sources/` hold these files, given as path and contents. Return the paths that the file system rejects.

    A manifest lists what was written, so that the next run deletes no file of the staff's.
    """
    top, manifest = output.subfolder("sources"), output.state / "sources.json"
    written, rejected = set(), []
    for name, data in files:
        try:
            write_file(top / name, data, durable=False, strict=False)
            written.add(name)
        except OSError:
            rejected.append(name)
    with suppress(OSError, ValueError):
        for path in (top / name for name in set(json.loads(manifest.read_bytes())) - written):
            with suppress(OSError):  # A folder stays while it holds anything.
                path.unlink()
                while (path := path.parent) != top:
                    path.rmdir()
    write_file(manifest, json.dumps(sorted(written)).encode(), durable=False)
    return rejected

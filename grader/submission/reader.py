"""Reads what a student handed in into memory, within limits."""

import io
import os
from collections.abc import Collection, Mapping
from pathlib import Path

from grader.model.errors import UsageError
from grader.model.submission import Submission
from grader.model.text import describe_left_out, format_size
from grader.submission import selection
from grader.submission.listing import (
    MAX_LISTED,
    InvalidSubmission,
    ListedFile,
    disk_file,
    list_archive,
    list_folder,
    list_parts,
)
from grader.submission.paths import ARCHIVE_SUFFIXES

MAX_FILES = 2000  # that are read
MAX_READ_BYTES = 64 * 2**20
MAX_BYTES = 512 * 2**20  # of an archive, and of what is unpacked to list its files
MAX_NESTED = 4
_MAGIC = (b"PK\x03\x04", b"\x1f\x8b")


def read(path: Path, exclude: Collection[Path] = ()) -> Submission:
    """Read the submission at `path`, without the paths in `exclude`. If it is invalid, its `problem` says why."""
    if not path.exists():
        raise UsageError(f"There is no file or folder `{path}`.")
    path = Path(os.path.abspath(path))
    name = path.name if path.is_dir() else path.stem.removesuffix(".tar")
    return read_parts({path.name: path}, exclude)._replace(name=name)


def read_parts(parts: Mapping[str, Path], exclude: Collection[Path] = ()) -> Submission:
    """Read several files or folders as one submission, each under the name that the student gave it."""
    try:
        if len(parts) == 1:
            ((name, path),) = parts.items()
            if not path.is_dir():
                return _read_file(name, path, MAX_BYTES)
        files = []
        for name, path in parts.items():
            if path.is_dir():
                files += list_folder(path.resolve(), exclude)
            else:
                files.append(disk_file(name, path))
        return _SubmissionReader(MAX_BYTES).read(files)
    except InvalidSubmission as error:
        return Submission("", problem=str(error))
    except OSError as error:  # The machine's fault, so not a zero.
        raise UsageError(f"Cannot read `{error.filename}`: {error.strerror}.") from None


def read_upload(parts: Mapping[str, Path], max_bytes: int) -> Submission:
    """Read the files that a browser sent, by their relative paths, as it would read their folder.

    Archives may unpack to `max_bytes`.
    """
    try:
        files = list_parts(parts)
        if len(parts) == len(files) == 1:
            return _read_file(files[0].name, next(iter(parts.values())), max_bytes)
        return _SubmissionReader(max_bytes).read(files)
    except InvalidSubmission as error:
        return Submission("", problem=str(error))


def _read_file(name: str, path: Path, max_bytes: int) -> Submission:
    """Read a submission that is one source file or one archive."""
    with path.open("rb") as opened:
        # A pipe has no size, and can be read only once.
        stream = opened if opened.seekable() else io.BytesIO(opened.read(max_bytes + 1))
        length = stream.seek(0, os.SEEK_END)
        if length > max_bytes:
            raise InvalidSubmission(
                f"The submission is larger than {format_size(max_bytes)}. Hand in only your own work."
            )
        stream.seek(0)
        has_magic = stream.read(4).startswith(_MAGIC)
        stream.seek(0)
        if has_magic or name.lower().endswith(ARCHIVE_SUFFIXES):
            return _SubmissionReader(max_bytes, name).read(list_archive(stream, name, "", max_bytes, MAX_LISTED))
        return _SubmissionReader(max_bytes).read([ListedFile(name, length, lambda: stream)])


class _SubmissionReader:
    """Opens the archives among some listed files, selects the files that fit the limits, and reads them."""

    def __init__(self, max_bytes: int, outermost: str = "") -> None:
        self._outermost = outermost  # the archive that is the whole submission, if there is one
        self._notes: set[str] = set()
        self._max_bytes = self._archive_budget = max_bytes

    def read(self, listed: list[ListedFile]) -> Submission:
        """Return a submission with the contents of the files, and notes about any that were left out."""
        files = self._open_archives(listed, depth=1 if self._outermost else 0)
        contents: dict[str, bytes] = {}
        for file in self._select(files, min(MAX_READ_BYTES, self._max_bytes)):
            data = self._read_bytes(file, file.size)
            if data is not None and contents.setdefault(file.name, data) != data:
                self._notes.add(f"The archive holds two different files called {file.name}; the first was taken.")
        return Submission("", dict(sorted(contents.items())), tuple(sorted(self._notes)))

    def _open_archives(self, listed: list[ListedFile], depth: int) -> list[ListedFile]:
        """Return the files with each archive replaced by its members, down to `MAX_NESTED` levels."""
        plain = []
        archives = []
        readable = [file for file in listed if file.open is not None]
        self._note_left_out(listed, readable, "Links and special files are not read")
        for file in readable:
            if not self._is_archive(file):
                plain.append(file)
            elif depth < MAX_NESTED:
                archives.append(file)
            else:
                self._notes.add(f"{file.name} was left out. Archives are nested more than {MAX_NESTED} deep.")
        archives = self._select(archives, self._archive_budget)
        if not archives:
            return plain
        self._archive_budget -= sum(archive.size for archive in archives)
        members = []
        for archive in archives:
            members += self._list_members(archive, archive_count=len(archives))
        return plain + self._open_archives(members, depth + 1)

    def _is_archive(self, file: ListedFile) -> bool:
        """Whether the file is an archive: by its extension, or by its first bytes if it has none."""
        if file.name.lower().endswith(ARCHIVE_SUFFIXES):
            return True
        if "." in file.name.rpartition("/")[2]:
            return False
        start = self._read_bytes(file, 4)
        return start is not None and start.startswith(_MAGIC)

    def _list_members(self, archive: ListedFile, archive_count: int) -> list[ListedFile]:
        """List an inner archive's files, or add a note and return none if it is invalid.

        Archives side by side get equal shares of the limits, so that many bombs cost no more than one.
        """
        data = self._read_bytes(archive, archive.size)
        if data is None:
            return []
        max_bytes = max(self._max_bytes // archive_count, archive.size)
        try:
            return list_archive(
                io.BytesIO(data), archive.name, archive.name + "/", max_bytes, MAX_LISTED // archive_count
            )
        except InvalidSubmission as error:
            self._notes.add(f"{archive.name} was left out. {error}")
            return []

    def _select(self, files: list[ListedFile], max_bytes: int) -> list[ListedFile]:
        """Return the files that fit in `MAX_FILES` and `max_bytes`, and add notes about the others."""
        few = selection.limit_count(files, MAX_FILES)
        self._note_left_out(files, few, f"Only {MAX_FILES:,} files of a submission are read")
        small = selection.limit_size(few, max_bytes)
        self._note_left_out(few, small, f"Only {format_size(max_bytes)} of a submission's files are read")
        return small

    def _note_left_out(self, files: list[ListedFile], selected: list[ListedFile], reason: str) -> None:
        """Add a note with `reason` that names those of `files` which are not `selected`, if there are any."""
        names = [file.name for file in set(files) - set(selected)]
        if names:
            self._notes.add(f"{reason}, so {describe_left_out(names)}.")

    def _read_bytes(self, file: ListedFile, length: int) -> bytes | None:
        """Read up to `length` bytes. If an inner archive is damaged, add a note and return None: the rest counts."""
        try:
            return file.read(length)
        except InvalidSubmission as error:
            if file.archive == self._outermost:
                raise
            self._notes.add(f"{file.name} was left out. {error}")
            return None

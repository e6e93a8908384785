"""Reading what a student handed in, within limits, into memory."""

import io
import os
from collections.abc import Collection, Mapping
from pathlib import Path

from grader.model.errors import UsageError
from grader.model.submission import Submission
from grader.model.text import describe_left_out, format_size
from grader.submission import selection
from grader.submission.listing import MAX_LISTED, InvalidSubmission, ListedFile, disk_file, list_archive, list_folder
from grader.submission.paths import ARCHIVE_SUFFIXES

MAX_FILES = 2000  # that are kept
MAX_KEPT_BYTES = 64 * 2**20
MAX_BYTES = 512 * 2**20  # of an archive, and of what is unpacked to list its files
MAX_NESTED = 4
_MAGIC = (b"PK\x03\x04", b"\x1f\x8b")


def read(path: Path, exclude: Collection[Path] = ()) -> Submission:
    """The submission at `path`, without the folders in `exclude`. A fault in it is the result's `problem`."""
    if not path.exists():
        raise UsageError(f"There is no file or folder `{path}`.")
    place = Path(os.path.abspath(path))
    return read_parts({place.name: place}, exclude)._replace(name=_name(place))


def read_parts(parts: Mapping[str, Path], exclude: Collection[Path] = ()) -> Submission:
    """Several files or folders as one submission, each under the name that the student gave it."""
    try:
        if len(parts) == 1:
            ((name, path),) = parts.items()
            if not path.is_dir():
                return _read_file(name, path)
        files = []
        for name, path in parts.items():
            if path.is_dir():
                files += list_folder(path.resolve(), exclude)
            else:
                files.append(disk_file(name, path))
        return _Reader().read(files)
    except InvalidSubmission as error:
        return Submission("", problem=str(error))
    except OSError as error:  # The machine's fault, so not a zero.
        raise UsageError(f"Cannot read `{error.filename}`: {error.strerror}.") from None


def _name(path: Path) -> str:
    return path.name if path.is_dir() else path.stem.removesuffix(".tar")


def _read_file(name: str, path: Path) -> Submission:
    """A submission that is one source file or one archive."""
    with path.open("rb") as opened:
        # A pipe has no size, and can be read only once.
        stream = opened if opened.seekable() else io.BytesIO(opened.read(MAX_BYTES + 1))
        length = stream.seek(0, os.SEEK_END)
        if length > MAX_BYTES:
            raise InvalidSubmission(
                f"The submission is larger than {format_size(MAX_BYTES)}. Hand in only your own work."
            )
        stream.seek(0)
        has_magic = stream.read(4).startswith(_MAGIC)
        stream.seek(0)
        if has_magic or name.lower().endswith(ARCHIVE_SUFFIXES):
            return _Reader(outermost=name).read(list_archive(stream, name, "", MAX_BYTES, MAX_LISTED))
        return _Reader().read([ListedFile(name, length, lambda: stream)])


class _Reader:
    """Opens the archives among some listed files, chooses what to keep, and reads that."""

    def __init__(self, outermost: str = "") -> None:
        self._outermost = outermost  # the archive that is the whole submission, if there is one
        self._notes: set[str] = set()
        self._room_for_archives = MAX_BYTES

    def read(self, listed: list[ListedFile]) -> Submission:
        files = self._open_archives(listed, depth=1 if self._outermost else 0)
        contents: dict[str, bytes] = {}
        for file in self._choose(files, MAX_KEPT_BYTES):
            data = self._contents(file, file.size)
            if data is not None and contents.setdefault(file.name, data) != data:
                self._notes.add(f"The archive holds two different files called {file.name}; the first was taken.")
        return Submission("", dict(sorted(contents.items())), tuple(sorted(self._notes)))

    def _open_archives(self, listed: list[ListedFile], depth: int) -> list[ListedFile]:
        """The plain files, with those of each archive in place of it."""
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
        archives = self._choose(archives, self._room_for_archives)
        if not archives:
            return plain
        self._room_for_archives -= sum(archive.size for archive in archives)
        members = []
        for archive in archives:
            members += self._members(archive, sharing=len(archives))
        return plain + self._open_archives(members, depth + 1)

    def _is_archive(self, file: ListedFile) -> bool:
        if file.name.lower().endswith(ARCHIVE_SUFFIXES):
            return True
        if "." in file.name.rpartition("/")[2]:
            return False
        start = self._contents(file, 4)
        return start is not None and start.startswith(_MAGIC)

    def _members(self, archive: ListedFile, sharing: int) -> list[ListedFile]:
        """Archives side by side get equal shares of the limits, so that many bombs cost no more than one."""
        data = self._contents(archive, archive.size)
        if data is None:
            return []
        most_bytes = max(MAX_BYTES // sharing, archive.size)
        try:
            return list_archive(io.BytesIO(data), archive.name, archive.name + "/", most_bytes, MAX_LISTED // sharing)
        except InvalidSubmission as error:
            self._notes.add(f"{archive.name} was left out. {error}")
            return []

    def _choose(self, files: list[ListedFile], room: int) -> list[ListedFile]:
        few = selection.within_count(files, MAX_FILES)
        self._note_left_out(files, few, f"Only {MAX_FILES:,} files of a submission are read")
        small = selection.within_size(few, room)
        self._note_left_out(few, small, f"Only {format_size(room)} of a submission's files are read")
        return small

    def _note_left_out(self, files: list[ListedFile], kept: list[ListedFile], reason: str) -> None:
        names = [file.name for file in set(files) - set(kept)]
        if names:
            self._notes.add(f"{reason}, so {describe_left_out(names)}.")

    def _contents(self, file: ListedFile, length: int) -> bytes | None:
        """None if it lies in an inner archive that is damaged: the other files still count."""
        try:
            return file.read(length)
        except InvalidSubmission as error:
            if file.archive == self._outermost:
                raise
            self._notes.add(f"{file.name} was left out. {error}")
            return None

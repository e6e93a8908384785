"""A class's output folder: its locks, its gradebook, and private files in it."""

import codecs
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from grader.gradebook.book_store import BookStore
from grader.gradebook.class_store import ClassStore
from grader.gradebook.database import FILE, Database, Table
from grader.model.errors import GraderError
from grader.sandbox import folders
from grader.storage.digests import digest
from grader.storage.files import PARTIAL_FILE
from grader.storage.output_files import write_error, write_file

STATE = ".state"
PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700
EXPORTS_LOCK = "outputs-lock"
_EXPORTS_TIMEOUT, _RETRY_INTERVAL = 600, 0.01  # seconds


def database_in(out: Path) -> Database:
    """Return the gradebook of a class's output folder, or of a course's."""
    return Database(out / STATE / FILE)


def file_version(path: Path) -> tuple[int, int] | None:
    """Return (mtime, inode), to detect a replaced file. None if there is no file."""
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_mtime_ns, stat.st_ino


def make_private_folder(path: Path, parents: bool = False) -> Path:
    """Create the folder for its owner only, unless it exists, and return it. Raise GraderError if that fails."""
    try:
        path.mkdir(PRIVATE_FOLDER, parents, exist_ok=True)
    except OSError as error:
        raise write_error(path, error) from None
    return path


class WrittenSheet(NamedTuple):
    path: Path
    edited: list[Path]  # the earlier sheets of that name that a person has edited, and that were left alone


class OutputDir:
    """An output folder, which a run and any number of marking pages may share. One thread uses each object."""

    def __init__(self, out: Path, assignment: str, database: Database | None = None) -> None:
        """`database` is the course's. Without one, the folder has its own."""
        self.out = out
        self.state = out / STATE
        self.assignment = assignment
        self.database = database or database_in(out)
        self.book = BookStore(self.database, assignment)
        self.classes = ClassStore(self.database, assignment)

    def write(self, name: str, data: bytes, durable: bool = True) -> Path:
        """Write a file directly in the folder, readable only by its owner, and return its path."""
        write_file(self.out / name, data, durable, mode=PRIVATE_FILE)
        return self.out / name

    def subfolder(self, name: str) -> Path:
        """Return the path of a subfolder, creating it with access for its owner only if it is missing."""
        return make_private_folder(self.out / name)

    @contextmanager
    def lock_exports(self) -> Iterator[None]:
        """Keep other commands and threads from writing sheets or pages here. Raise GraderError after a long wait."""
        for folder in (self.out, self.state, self.state / EXPORTS_LOCK):
            make_private_folder(folder, parents=True)
        deadline = time.monotonic() + _EXPORTS_TIMEOUT
        while (lock := folders.try_lock(self.state / EXPORTS_LOCK)) is None:
            if time.monotonic() > deadline:
                raise GraderError(
                    f"Another command has been writing to {self.out} for too long. End it, and try again."
                )
            time.sleep(_RETRY_INTERVAL)
        marker = self.state / EXPORTS_LOCK / "held"
        try:
            if marker.exists():  # The last holder was killed.
                self._remove_partial_files()
            make_private_folder(marker)
            yield
        finally:
            with suppress(OSError):
                marker.rmdir()
            os.close(lock)

    def _remove_partial_files(self) -> None:
        """Delete half-written exports. Those of the classes in a course's folder have locks of their own."""
        for place in (".", STATE, "students/*", "sources/**"):
            for path in self.out.glob(f"{place}/{PARTIAL_FILE}"):
                path.unlink(missing_ok=True)

    def record_written(self, contents: Iterable[bytes]) -> None:
        """Record files as ours. Call it before writing them, so that a kill leaves none that looks edited."""
        new = {digest({"": data}) for data in contents} - self.database.read(Table.SHEETS, self.assignment).keys()
        self.database.append(Table.SHEETS, self.assignment, dict.fromkeys(sorted(new), "true"))

    def unedited(self, paths: Iterable[Path]) -> set[Path]:
        """Return those of the paths that are files as we wrote them for this assignment."""
        written = self.database.read(Table.SHEETS, self.assignment)
        return {path for path in paths if path.is_file() and digest({"": path.read_bytes()}) in written}

    def with_excel_copy(self, stem: str, data: bytes) -> dict[str, bytes]:
        """Return a sheet by its file name, with a copy for Excel if it needs one.

        Excel garbles UTF-8 that lacks a byte-order mark. Many programs, Python's `csv` among them, take the mark for
        part of the first heading. So no one file serves both.
        """
        versions = {f"{stem}.csv": data}
        excel_name = f"{stem}-excel.csv"
        if not data.isascii() or (self.out / excel_name).exists():
            versions[excel_name] = codecs.BOM_UTF8 + data
        return versions

    def write_sheets(self, sheets: Mapping[str, bytes]) -> dict[str, WrittenSheet]:
        """Write CSV files by name, and return where each went.

        A file that a person has edited is never overwritten: the sheet goes to `name-2.csv`, and so on.
        """
        written = {}
        self.record_written(sheets.values())
        for name, data in sheets.items():
            path = self.out / name
            edited = []
            while path.exists() and not self.unedited([path]):
                edited.append(path)
                path = self.out / f"{Path(name).stem}-{len(edited) + 1}.csv"
            written[name] = WrittenSheet(self.write(path.name, data), edited)
        return written

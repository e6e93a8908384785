"""A class's output folder: its locks, its gradebook, and private files in it."""

import codecs
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from grader.gradebook import database
from grader.gradebook.book_store import BookStore
from grader.gradebook.class_store import ClassStore
from grader.gradebook.database import Database, Table
from grader.model.errors import GraderError, UsageError
from grader.sandbox import folders
from grader.storage.digests import digest
from grader.storage.output_files import write_error, write_file

STATE = ".state"
PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700
_EXPORTS_LOCK = "outputs-lock"
_PARTIAL_FILE = ".*.[0-9]*.part"
_EXPORTS_TIMEOUT, _RETRY_INTERVAL = 600, 0.01  # seconds


def database_in(out: Path) -> Database:
    """Return the gradebook of a class's output folder, or of a course's."""
    return Database(out / STATE / database.FILE)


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

    def __init__(self, out: Path, assignment: str, gradebook: Database | None = None) -> None:
        """`gradebook` is the course's. Without one, the folder has its own."""
        self.out = out
        self.state = out / STATE
        self.assignment = assignment
        self.database = gradebook or database_in(out)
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
        for folder in (self.out, self.state, self.state / _EXPORTS_LOCK):
            make_private_folder(folder, parents=True)
        deadline = time.monotonic() + _EXPORTS_TIMEOUT
        while (lock := folders.try_lock(self.state / _EXPORTS_LOCK)) is None:
            if time.monotonic() > deadline:
                raise GraderError(
                    f"Another command has been writing to {self.out} for too long. End it, and try again."
                )
            time.sleep(_RETRY_INTERVAL)
        marker = self.state / _EXPORTS_LOCK / "held"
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
            for path in self.out.glob(f"{place}/{_PARTIAL_FILE}"):
                path.unlink(missing_ok=True)

    def is_unedited(self, path: Path) -> bool:
        """Return whether the file is a sheet as we wrote it."""
        return digest({"": path.read_bytes()}) in self.database.read(Table.SHEETS, self.assignment)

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
        # Recorded before it is written, so that a run killed in between does not take it for edited.
        digests = {digest({"": data}) for data in sheets.values()}
        new = digests - self.database.read(Table.SHEETS, self.assignment).keys()
        self.database.append(Table.SHEETS, self.assignment, dict.fromkeys(sorted(new), "true"))
        for name, data in sheets.items():
            path = self.out / name
            edited = []
            while path.exists() and not self.is_unedited(path):
                edited.append(path)
                path = self.out / f"{Path(name).stem}-{len(edited) + 1}.csv"
            written[name] = WrittenSheet(self.write(path.name, data), edited)
        return written


class LockedOutputDir(OutputDir):
    """An output folder that one run of `grader class` holds until `close`, so that no second run can start."""

    def __init__(self, out: Path, assignment: str, gradebook: Database | None = None) -> None:
        """Lock the folder, clear up after a killed run, and check that its gradebook is this assignment's."""
        super().__init__(out, assignment, gradebook)
        self._created = [folder for folder in (self.database.path.parent, out, out.parent) if not folder.exists()]
        self._lock = self._acquire_run_lock()
        try:
            with self.lock_exports():
                for partial_file in out.rglob(_PARTIAL_FILE):  # left by a run that was killed
                    partial_file.unlink()
            if not gradebook and (others := set(self.database.assignments()) - {assignment}):
                raise UsageError(f"{out} holds the grades of `{min(others)}`. Give another --out.")
        except BaseException:
            self.close()
            raise

    def _acquire_run_lock(self) -> int:
        """Create the folder and return the descriptor of its lock. Raise UsageError if it is in use or not ours."""
        if self.out.exists() and not self.out.is_dir():
            raise UsageError(f"--out must be a folder, but {self.out} is a file.")
        if not self.state.is_dir():
            for name in ("grades.csv", "index.html", "junit.xml"):
                if (self.out / name).exists():
                    raise UsageError(f"{self.out / name} was not written by this command. Give another --out.")
        make_private_folder(self.out, parents=True)
        lock = folders.try_lock(self.subfolder(STATE))
        if lock is None:
            raise UsageError(f"Another run is writing to {self.out}. Wait for it, or give another --out.")
        return lock

    def close(self) -> None:
        """Release the lock. If this run created the folder but stored nothing, remove the folder again."""
        os.close(self._lock)
        if self.out not in self._created or self.book.revision():
            return
        if self.database.path.parent in self._created and not self.database.revision():
            self.database.close()
            self.database.path.unlink(missing_ok=True)
        for folder in (self.state / _EXPORTS_LOCK, self.state, *self._created):
            with suppress(OSError):
                if folder.is_relative_to(self.state):
                    (folder / "lock").unlink(missing_ok=True)
                folder.rmdir()

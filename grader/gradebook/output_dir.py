"""A class's output folder: its locks, its book, and private files in it."""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from grader.gradebook.book import FORMAT, Gradebook
from grader.model.errors import GraderError, UsageError
from grader.sandbox import folders
from grader.storage.digests import digest
from grader.storage.output_files import write_error, write_file

STATE, BOOK = ".state", "book.json"
PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700
Migrate = Callable[[Mapping[str, object]], Gradebook]
_BOOK_LOCK, _EXPORTS_LOCK = "book-lock", "outputs-lock"
_BOOK_TIMEOUT, _EXPORTS_TIMEOUT, _RETRY_INTERVAL = 20, 600, 0.01  # seconds


def work_digest(files: Mapping[str, bytes]) -> str:
    """Return the digest of a submission's files, which ties marks to it. The empty values keep format 1's digest."""
    return digest(files, (), "")


def file_version(path: Path) -> tuple[int, int] | None:
    """Return (mtime, inode), to detect a replaced file. None if there is no file."""
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_mtime_ns, stat.st_ino


def _make_private_folder(path: Path, parents: bool = False) -> Path:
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

    def __init__(self, out: Path, assignment: str, migrate: Migrate | None = None) -> None:
        """`migrate` converts the parsed JSON of a format-1 book. Without it, such a book is refused."""
        self.out = out
        self.state = out / STATE
        self.backup: Path | None = None  # of a book that this run migrated
        self._assignment = assignment
        self._migrate = migrate
        self._book_path = self.state / BOOK
        self._cached_book: tuple[bytes | None, Gradebook] | None = None

    def write(self, name: str, data: bytes, durable: bool = True) -> Path:
        """Write a file directly in the folder, readable only by its owner, and return its path."""
        write_file(self.out / name, data, durable, mode=PRIVATE_FILE)
        return self.out / name

    def subfolder(self, name: str) -> Path:
        """Return the path of a subfolder, creating it with access for its owner only if it is missing."""
        return _make_private_folder(self.out / name)

    def read_book(self) -> Gradebook:
        """Return the book as it is on disk now, or an empty one. It is cached: change it only in `edit_book`."""
        data = self._book_path.read_bytes() if self._book_path.exists() else None
        if not self._cached_book or self._cached_book[0] != data:
            book = Gradebook(self._assignment) if data is None else self._open_book(data)
            self._cached_book = data, book
        return self._cached_book[1]

    @contextmanager
    def edit_book(self) -> Iterator[Gradebook]:
        """Lock the book and yield it, then save it unless the block raises."""
        with self._lock_folder(_BOOK_LOCK, _BOOK_TIMEOUT):
            book = self.read_book()
            self._cached_book = None
            yield book
            data = book.encode()
            write_file(self._book_path, data)
            self._cached_book = data, book

    def lock_exports(self) -> AbstractContextManager[None]:
        """Return a context in which no other command or thread writes sheets or pages here."""
        return self._lock_folder(_EXPORTS_LOCK, _EXPORTS_TIMEOUT)

    @contextmanager
    def _lock_folder(self, name: str, timeout: float) -> Iterator[None]:
        """Hold the file lock `.state/<name>`, or raise GraderError if it is not free within `timeout` seconds."""
        folder = _make_private_folder(self.state / name)
        deadline = time.monotonic() + timeout
        while (lock := folders.try_lock(folder)) is None:
            if time.monotonic() > deadline:
                raise GraderError(
                    f"Another command has been writing to {self.out} for too long. End it, and try again."
                )
            time.sleep(_RETRY_INTERVAL)
        try:
            yield
        finally:
            os.close(lock)

    def _open_book(self, data: bytes) -> Gradebook:
        """Parse the contents of `book.json`. Raise UsageError if it is damaged or is another assignment's."""
        try:
            book = self._parse_book(data)
        except (ValueError, RecursionError) as error:
            raise UsageError(
                f"{self._book_path} is damaged: {error}. It holds the marks. Repair it or restore a copy; "
                "or move it away, and give your marks again with --marks."
            ) from None
        if book.assignment != self._assignment:
            raise UsageError(f"{self.out} holds the grades of `{book.assignment}`. Give another --out.")
        return book

    def _parse_book(self, data: bytes) -> Gradebook:
        """Parse `book.json` in any supported format, or raise ValueError. A format-1 book is backed up and migrated."""
        fields = json.loads(data)
        version = fields.get("format") if isinstance(fields, dict) else None
        if type(version) is not int or version < 1:
            raise ValueError("it does not state its format")
        if version > FORMAT:
            raise UsageError(
                f"{self._book_path} was written by a newer grader: it has format {version}, "
                f"and this grader reads up to {FORMAT}. Upgrade the grader."
            )
        if version > 1:
            return Gradebook.from_fields(fields)
        if not self._migrate:
            raise UsageError(f"{self._book_path} is from an older release. Run `grader class` to convert it.")
        book = self._migrate(fields)
        self.backup = self.state / "book-format-1.json"
        write_file(self.backup, data)
        return book

    def write_sheets(self, sheets: Mapping[str, bytes]) -> dict[str, WrittenSheet]:
        """Write CSV files by name, and return where each went.

        A file that a person has edited is never overwritten: the sheet goes to `name-2.csv`, and so on.
        """
        written = {}
        with self.edit_book() as book:
            # Recorded before it is written, so that a run killed in between does not take it for edited.
            known_digests = {*book.sheets, *(digest({"": data}) for data in sheets.values())}
            book.sheets = sorted(known_digests)
        for name, data in sheets.items():
            path = self.out / name
            edited = []
            while path.exists() and digest({"": path.read_bytes()}) not in known_digests:
                edited.append(path)
                path = self.out / f"{Path(name).stem}-{len(edited) + 1}.csv"
            written[name] = WrittenSheet(self.write(path.name, data), edited)
        return written


class LockedOutputDir(OutputDir):
    """An output folder that one run of `grader class` holds until `close`, so that no second run can start."""

    def __init__(self, out: Path, assignment: str, migrate: Migrate) -> None:
        """Lock the folder, clear up after a killed run, and check that its book opens."""
        super().__init__(out, assignment, migrate)
        self._is_new = not out.exists()
        self._lock = self._acquire_run_lock()
        try:
            with self.lock_exports(), self._lock_folder(_BOOK_LOCK, _BOOK_TIMEOUT):
                for partial_file in out.rglob(".*.[0-9]*.part"):  # left by a run that was killed
                    partial_file.unlink()
            self.read_book()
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
        _make_private_folder(self.out, parents=True)
        lock = folders.try_lock(self.subfolder(STATE))
        if lock is None:
            raise UsageError(f"Another run is writing to {self.out}. Wait for it, or give another --out.")
        return lock

    def close(self) -> None:
        """Release the lock. If this run created the folder but wrote no book, remove the folder again."""
        os.close(self._lock)
        if self._is_new and not self._book_path.exists():
            with suppress(OSError):
                for folder in (self.state / _BOOK_LOCK, self.state / _EXPORTS_LOCK, self.state):
                    (folder / "lock").unlink(missing_ok=True)
                    folder.rmdir()
                self.out.rmdir()

"""The output folder: its lock, its book, and writing files into it safely."""

import errno
import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from grader.classroom.book import FORMAT, Book
from grader.model.digests import digest
from grader.model.errors import GraderError, UsageError
from grader.model.files import write_whole
from grader.sandbox import folders

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
Migrate = Callable[[Mapping[str, object]], Book]


def work_digest(files: Mapping[str, bytes]) -> str:
    """Identify a student's work by its files alone. The empty values make it equal to the digest of format 1."""
    return digest(files, (), "")


def write_file(path: Path, data: bytes, durable: bool = True) -> None:
    """Replace the file whole, unless it holds `data` already."""
    try:
        if not path.is_file() or path.read_bytes() != data:
            write_whole(path, data, durable)
    except OSError as error:
        raise _write_error(path, error) from None


def append_to_file(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(exist_ok=True)
        with path.open("ab") as file:
            file.write(data)
    except OSError as error:
        raise _write_error(path, error) from None


def _write_error(path: Path, error: OSError) -> GraderError:
    if error.errno in DISK_FULL:
        advice = "Free some space"
    elif isinstance(error, PermissionError):
        advice = "Close it if it is open in a spreadsheet, or check its permissions"
    else:
        advice = "Fix that"
    return GraderError(
        f"Cannot write {path}: {error.strerror}. {advice}, then run the same command again. Nothing has been lost."
    )


class Store:
    """An output folder, which only one run may use at a time."""

    def __init__(self, out: Path, assignment: str, migrate: Migrate) -> None:
        """`migrate` converts the fields of a book in format 1. The book on disk changes only in `save_book`."""
        self.out = out
        self.state = out / ".state"
        self.backup: Path | None = None  # of a book that this run migrated
        self._book_path = self.state / "book.json"
        self._is_new = not out.exists()
        self._lock = self._take_lock()
        try:
            for draft in out.rglob(".*.part"):  # left by a run that was killed
                draft.unlink()
            self.book = self._open_book(assignment, migrate)
        except BaseException:
            self.close()
            raise

    def _take_lock(self) -> int:
        if self.out.exists() and not self.out.is_dir():
            raise UsageError(f"--out must be a folder, but {self.out} is a file.")
        if not self.state.is_dir():
            for name in ("grades.csv", "index.html", "junit.xml"):
                if (self.out / name).exists():
                    raise UsageError(f"{self.out / name} was not written by this command. Give another --out.")
        try:
            self.state.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise _write_error(self.out, error) from None
        lock = folders.lock(self.state)
        if lock is None:
            raise UsageError(f"Another run is writing to {self.out}. Wait for it, or give another --out.")
        return lock

    def _open_book(self, assignment: str, migrate: Migrate) -> Book:
        path = self._book_path
        if not path.exists():
            return Book(assignment)
        try:
            book = self._parse_book(path.read_bytes(), migrate)
        except (ValueError, RecursionError) as error:
            raise UsageError(
                f"{path} is damaged: {error}. It holds the marks. Repair it or restore a copy; "
                "or move it away, and give your marks again with --marks."
            ) from None
        if book.assignment != assignment:
            raise UsageError(f"{self.out} holds the grades of `{book.assignment}`. Give another --out.")
        return book

    def _parse_book(self, data: bytes, migrate: Migrate) -> Book:
        fields = json.loads(data)
        version = fields.get("format") if isinstance(fields, dict) else None
        if type(version) is not int or version < 1:
            raise ValueError("it does not state its format")
        if version > FORMAT:
            raise UsageError(
                f"{self._book_path} was written by a newer grader: it has format {version}, "
                f"and this grader reads up to {FORMAT}. Upgrade the grader."
            )
        if version == FORMAT:
            return Book.from_fields(fields)
        book = migrate(fields)
        self.backup = self.state / "book-format-1.json"
        write_file(self.backup, data)
        return book

    def save_book(self) -> None:
        write_file(self._book_path, self.book.encode())

    def close(self) -> None:
        os.close(self._lock)
        if self._is_new and not self._book_path.exists():  # A refused command leaves no folder behind.
            with suppress(OSError):
                (self.state / "lock").unlink(missing_ok=True)
                self.state.rmdir()
                self.out.rmdir()

    def write_sheet(self, name: str, data: bytes) -> tuple[Path, list[Path]]:
        """Write a sheet beside any of that name that a person has edited. Return its path, and the edited ones."""
        if digest({"": data}) not in self.book.sheets:
            # Recorded before it is written, so that a run killed in between does not take it for edited.
            self.book.sheets.append(digest({"": data}))
            self.save_book()
        path = self.out / name
        edited = []
        while path.exists() and digest({"": path.read_bytes()}) not in self.book.sheets:
            edited.append(path)
            path = self.out / f"{Path(name).stem}-{len(edited) + 1}.csv"
        write_file(path, data)
        return path, edited

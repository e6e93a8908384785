"""The output folder: its locks, its book, and writing files into it safely."""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from grader.gradebook.book import FORMAT, Gradebook
from grader.model.errors import GraderError, UsageError
from grader.sandbox import folders
from grader.storage.digests import digest
from grader.storage.output_files import write_error, write_file

STATE, BOOK = ".state", "book.json"
PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700
Migrate = Callable[[Mapping[str, object]], Gradebook]
_LOCKS = ("book-lock", "outputs-lock")
_BOOK_PATIENCE, _OUTPUTS_PATIENCE, _RETRY_INTERVAL = 20, 600, 0.01  # seconds


def work_digest(files: Mapping[str, bytes]) -> str:
    """Identify a student's work by its files alone. The empty values make it equal to the digest of format 1."""
    return digest(files, (), "")


def version_of(path: Path) -> tuple[int, int] | None:
    """It changes whenever the file is replaced."""
    try:
        about = path.stat()
    except OSError:
        return None
    return about.st_mtime_ns, about.st_ino


class OutputDir:
    """An output folder, which a run and any number of marking pages may share. One thread uses each object."""

    def __init__(self, out: Path, assignment: str, migrate: Migrate | None = None) -> None:
        """`migrate` converts the fields of a book in format 1. The book on disk changes only in `editing`."""
        self.out = out
        self.state = out / STATE
        self.backup: Path | None = None  # of a book that this run migrated
        self._assignment = assignment
        self._migrate = migrate
        self._book_path = self.state / BOOK
        self._last_read: tuple[bytes | None, Gradebook] | None = None

    def write(self, name: str, data: bytes, durable: bool = True) -> Path:
        """Write a file at the top, for its owner only: the folder itself may be one that others use."""
        write_file(self.out / name, data, durable, mode=PRIVATE_FILE)
        return self.out / name

    def subfolder(self, name: str) -> Path:
        """Return a folder at the top. A new one is made for its owner only."""
        try:
            (self.out / name).mkdir(PRIVATE_FOLDER, exist_ok=True)
        except OSError as error:
            raise write_error(self.out / name, error) from None
        return self.out / name

    def read_book(self) -> Gradebook:
        """As it is on disk now. Only `editing` may change it."""
        data = self._book_path.read_bytes() if self._book_path.exists() else None
        if not self._last_read or self._last_read[0] != data:
            self._last_read = data, Gradebook(self._assignment) if data is None else self._open_book(data)
        return self._last_read[1]

    @contextmanager
    def edit_book(self) -> Iterator[Gradebook]:
        """Nobody else can change the book meanwhile. It is saved at the end, unless there is an error."""
        with self._holding(_LOCKS[0], _BOOK_PATIENCE):
            book = self.read_book()
            self._last_read = None
            yield book
            data = book.encode()
            write_file(self._book_path, data)
            self._last_read = data, book

    def lock_exports(self) -> AbstractContextManager[None]:
        """Nobody else writes sheets or pages meanwhile."""
        return self._holding(_LOCKS[1], _OUTPUTS_PATIENCE)

    @contextmanager
    def _holding(self, name: str, patience: float) -> Iterator[None]:
        try:
            (self.state / name).mkdir(exist_ok=True)
        except OSError as error:
            raise write_error(self.state / name, error) from None
        deadline = time.monotonic() + patience
        while (lock := folders.try_lock(self.state / name)) is None:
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

    def write_sheets(self, sheets: Mapping[str, bytes]) -> dict[str, tuple[Path, list[Path]]]:
        """Write each beside any of its name that a person has edited. Return its path, and the edited ones."""
        places = {}
        with self.edit_book() as book:
            # Recorded before it is written, so that a run killed in between does not take it for edited.
            ours = {*book.sheets, *(digest({"": data}) for data in sheets.values())}
            book.sheets = sorted(ours)
        for name, data in sheets.items():
            path = self.out / name
            edited = []
            while path.exists() and digest({"": path.read_bytes()}) not in ours:
                edited.append(path)
                path = self.out / f"{Path(name).stem}-{len(edited) + 1}.csv"
            places[name] = self.write(path.name, data), edited
        return places


class LockedOutputDir(OutputDir):
    """The output folder of a run, of which there is only one at a time."""

    def __init__(self, out: Path, assignment: str, migrate: Migrate) -> None:
        super().__init__(out, assignment, migrate)
        self._is_new = not out.exists()
        self._lock = self._take_lock()
        try:
            with self.lock_exports(), self._holding(_LOCKS[0], _BOOK_PATIENCE):
                for draft in out.rglob(".*.[0-9]*.part"):  # left by a run that was killed
                    draft.unlink()
            self.read_book()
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
            self.out.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        except OSError as error:
            raise write_error(self.out, error) from None
        lock = folders.try_lock(self.subfolder(STATE))
        if lock is None:
            raise UsageError(f"Another run is writing to {self.out}. Wait for it, or give another --out.")
        return lock

    def close(self) -> None:
        os.close(self._lock)
        if self._is_new and not self._book_path.exists():  # A refused command leaves no folder behind.
            with suppress(OSError):
                for folder in (*(self.state / name for name in _LOCKS), self.state):
                    (folder / "lock").unlink(missing_ok=True)
                    folder.rmdir()
                self.out.rmdir()

"""The gradebook's SQLite file, in which rows are only ever added.

Every table but two has the same columns. A row gives the value of a key in an assignment, as JSON, from one change
on. The latest row of a key is its current value, and NULL removes it. `changes` has the time and the author of each
transaction. `blobs` has files and results, by their digests.
"""

import getpass
import sqlite3
import weakref
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

from grader.model.errors import GraderError, UsageError
from grader.storage.digests import digest
from grader.storage.output_files import write_error

FILE = "gradebook.sqlite"
FORMAT = 1
COURSE = ""  # in place of an assignment, for a row about the whole course
_LOCK_TIMEOUT = 20  # seconds
_LATEST = 2**63 - 1

signed_in_user = ContextVar("signed_in_user", default="")


class Table(StrEnum):
    STUDENTS = "students"  # everybody who is or was on the course's roster
    SUBMISSIONS = "submissions"
    RESULTS = "results"  # the digest of each submission's result
    CREDITS = "credits"  # which submissions are each student's
    CLASSES = "classes"  # an assignment's settings when it was graded
    MARKS = "marks"  # all that staff have entered about each student
    RUBRICS = "rubrics"
    EVENTS = "events"  # each change to a mark, with enough to undo it
    SHEETS = "sheets"  # the digests of the sheets and released pages that we wrote, and so may replace
    RELEASES = "releases"  # what each student was told
    IMPORTS = "imports"  # the digests of the older gradebooks that this one has taken in
    # The rest are written by the course's site.
    HAND_INS = "hand_ins"
    CHECKS = "checks"  # uploads that are only run on the public cases
    OUTCOMES = "outcomes"  # the first result of each of those
    PAIRS = "pairs"  # whom each student has named as a partner
    FIXES = "fixes"  # staff's corrections of submissions
    FEEDBACK = "feedback"  # the released result that each student sees
    REQUESTS = "requests"  # for regrades, and flags
    GRANTS = "grants"  # exceptions, beside those of the course's sheet
    LINKS = "links"  # the hashes of the tokens that sign people in


def now() -> datetime:
    return datetime.now(UTC)


def current_user() -> str:
    """Return the author of a change: whoever is signed in to the site, or else the login that runs the command."""
    return signed_in_user.get() or _login()


@cache
def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # A container's user may have no name.
        return "unknown"


class Database:
    """One connection, which one thread at a time may use. The file is created by the first transaction."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._change: int | None = None  # of the open transaction, once it has written a row
        self._pinned = _LATEST

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep other writers out, and commit what the block writes unless it raises. An inner block joins the outer."""
        connection = self._connection or self._connect()
        if connection.in_transaction:
            yield
            return
        self._execute("BEGIN IMMEDIATE")
        try:
            yield
            self._execute("COMMIT")
        finally:
            self._change = None
            connection.rollback()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Make the block read the gradebook as it is now, whatever others write. That needs no lock."""
        outer, self._pinned = self._pinned, min(self._pinned, self.revision())
        try:
            yield
        finally:
            self._pinned = outer

    def read(self, table: Table, assignment: str, as_of: int = _LATEST) -> dict[str, str]:
        """Return the value of each key, now or as it was after the change `as_of`."""
        rows = self._query(
            f"SELECT key, value, max(rowid) FROM {table} WHERE assignment = ? AND change <= ? GROUP BY key",
            assignment,
            min(as_of, self._pinned),
        )
        return {_decode(key): value for key, value, _ in rows if value is not None}

    def read_since(self, table: Table, row: int) -> list[tuple[int, str, str, str | None]]:
        """Return the number, assignment, key and value of each key's latest committed row, if it follows `row`."""
        rows = self._query(
            f"SELECT max(rowid), assignment, key, value FROM {table} NOT INDEXED "
            "WHERE rowid > ? AND change <= ? AND change IS NOT ? GROUP BY assignment, key ORDER BY 1",
            row,
            self._pinned,
            self._change,
        )
        return [(number, assignment, _decode(key), value) for number, assignment, key, value in rows]

    def read_history(self, table: Table, assignment: str) -> list[str]:
        """Return every value that any key has had."""
        query = f"SELECT DISTINCT value FROM {table} WHERE assignment = ? AND change <= ? AND value IS NOT NULL"
        return [value for (value,) in self._query(query, assignment, self._pinned)]

    def read_last(self, table: Table, assignment: str, count: int) -> list[str]:
        """Return the values of the rows that were added last, oldest first."""
        rows = self._query(
            f"SELECT value FROM {table} WHERE assignment = ? AND change <= ? ORDER BY change DESC, rowid DESC LIMIT ?",
            assignment,
            self._pinned,
            count,
        )
        return [value for (value,) in reversed(rows)]

    def append(self, table: Table, assignment: str, values: Mapping[str, str | None]) -> None:
        """Add a row for each key."""
        with self.transaction():
            for key, value in values.items():
                row = self._current_change(), assignment, _encode(key), value
                self._execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", *row)

    def replace(self, table: Table, assignment: str, values: Mapping[str, str]) -> None:
        """Make these the assignment's only keys and values, by adding a row for each difference."""
        with self.transaction():
            current = self.read(table, assignment)
            changed = {key: value for key, value in values.items() if current.get(key) != value}
            self.append(table, assignment, {**dict.fromkeys(current.keys() - values.keys()), **changed})

    def revision(self, tables: Collection[Table] = (), assignment: str = COURSE) -> int:
        """Return the number of the last change to these tables' rows of an assignment, or else to anything."""
        if not tables:
            rows = self._query("SELECT max(id) FROM changes WHERE id <= ?", self._pinned)
        else:
            query = "SELECT max(change) FROM {} WHERE assignment = ? AND change <= ?"
            rows = [row for table in tables for row in self._query(query.format(table), assignment, self._pinned)]
        return max((number or 0 for (number,) in rows), default=0)

    def assignments(self) -> list[str]:
        """Return the id of each assignment that has students."""
        return [name for (name,) in self._query(f"SELECT DISTINCT assignment FROM {Table.MARKS} ORDER BY 1")]

    def write_blob(self, data: bytes, name: str = "") -> str:
        """Store `data` under its own digest, or under the digest `name`, and return that."""
        name = name or digest({"": data})
        with self.transaction():
            self._execute("INSERT OR IGNORE INTO blobs VALUES (?, ?)", name, data)
        return name

    def read_blob(self, name: str) -> bytes | None:
        rows = self._query("SELECT data FROM blobs WHERE digest = ?", name)
        return rows[0][0] if rows else None

    def merge(self, other: "Database") -> None:
        """Add all of another gradebook, with its history, as changes that follow this one's."""
        with self.transaction():
            offset = self.revision()
            for number, time, author in other._query("SELECT * FROM changes"):
                self._execute("INSERT INTO changes VALUES (?, ?, ?)", number + offset, time, author)
            self._change = None
            for table in Table:
                for change, *rest in other._query(f"SELECT * FROM {table} ORDER BY rowid"):
                    self._execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", change + offset, *rest)
            for (name,) in other._query("SELECT digest FROM blobs"):
                self.write_blob(other.read_blob(name) or b"", name)

    def copy_to(self, path: Path) -> None:
        """Write a consistent copy, even while others are writing."""
        with self._explain_errors(), closing(sqlite3.connect(path)) as copy:
            self._execute("BEGIN")
            try:
                self.revision()  # This waits for a writer, and then keeps writers out.
                (self._connection or self._connect()).backup(copy)
            finally:
                self._execute("ROLLBACK")
            [verdict] = copy.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise self.damage_error(verdict)

    def damage_error(self, cause: object) -> UsageError:
        return UsageError(f"{self.path} is damaged: {cause}. It holds the marks. Restore a backup in its place.")

    def _current_change(self) -> int | None:
        """Return the number of the open transaction's change, which is recorded when it is first needed."""
        if self._change is None:
            row = now().isoformat(timespec="seconds"), _encode(current_user())
            self._change = self._execute("INSERT INTO changes VALUES (NULL, ?, ?)", *row).lastrowid
        return self._change

    def _query(self, sql: str, *parameters: object) -> list[Any]:
        """Return the rows of a query; none if there is no file yet."""
        if not self._connection and not self.path.exists():
            return []
        with self._explain_errors():
            return self._execute(sql, *parameters).fetchall()

    def _execute(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        with self._explain_errors():
            return (self._connection or self._connect()).execute(sql, parameters)

    def _connect(self) -> sqlite3.Connection:
        """Open the file, or create it. Raise UsageError if it is damaged or of a newer format."""
        # This exists until the tables do. So a file without them is either new, or one that has been emptied.
        marker = self.path.with_name(f"{self.path.name}-new")
        with self._explain_errors():
            if not self.path.exists():
                self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
                marker.touch(0o600)
                self.path.touch(0o600)
            is_new = marker.exists()
            # It keeps the default journal, because a write-ahead log is unsafe on a network disk.
            connection = sqlite3.connect(self.path, _LOCK_TIMEOUT, isolation_level=None, check_same_thread=False)
            weakref.finalize(self, connection.close)
            if is_new:
                if not connection.execute("PRAGMA user_version").fetchone()[0]:
                    connection.executescript(_schema())
                marker.unlink(missing_ok=True)
            self._validate(connection)
        self._connection = connection
        return connection

    def _validate(self, connection: sqlite3.Connection) -> None:
        """Raise UsageError unless the file is a whole gradebook that this release can read."""
        with connection:
            connection.execute("BEGIN")  # No writer may change the size meanwhile.
            version, pages, page_size = (
                connection.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("user_version", "page_count", "page_size")
            )
            size = self.path.stat().st_size
        if version > FORMAT:
            raise UsageError(
                f"{self.path} was written by a newer grader: it has format {version}, "
                f"and this grader reads up to {FORMAT}. Upgrade the grader."
            )
        if version < 1:
            raise self.damage_error("it holds no gradebook")
        if size < pages * page_size:  # SQLite would read zeros for the rest of the last page.
            raise self.damage_error("its end is missing")

    @contextmanager
    def _explain_errors(self) -> Iterator[None]:
        """Turn SQLite's errors and the system's into ours, which say what to do."""
        try:
            yield
        except OSError as error:
            raise write_error(self.path, error) from None
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            # Python raises one with no code for text that is not UTF-8.
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise self.damage_error(error) from None
            advice = {
                sqlite3.SQLITE_BUSY: "Another command has been using it for too long. End that",
                sqlite3.SQLITE_FULL: "Free some space",
            }.get(code, "Fix that")
            raise GraderError(
                f"Cannot use {self.path}: {error}. {advice}, then try again. Nothing has been lost."
            ) from None


def _schema() -> str:
    """Return the script that creates the tables, with triggers that forbid changing or deleting a row."""
    statements = [
        "CREATE TABLE IF NOT EXISTS changes (id INTEGER PRIMARY KEY, time TEXT NOT NULL, author TEXT NOT NULL)",
        "CREATE TABLE IF NOT EXISTS blobs (digest TEXT PRIMARY KEY, data BLOB NOT NULL)",
    ]
    for table in Table:
        columns = "change INTEGER NOT NULL REFERENCES changes, assignment TEXT NOT NULL, key TEXT NOT NULL, value TEXT"
        statements.append(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
        statements.append(f"CREATE INDEX IF NOT EXISTS {table}_by_change ON {table} (assignment, change)")
    for name in ("changes", "blobs", *Table):
        statements += [
            f"CREATE TRIGGER IF NOT EXISTS no_{verb}_{name} BEFORE {verb} ON {name} "
            "BEGIN SELECT RAISE(ABORT, 'history is never overwritten'); END"
            for verb in ("update", "delete")
        ]
    return ";\n".join(["BEGIN IMMEDIATE", *statements, f"PRAGMA user_version = {FORMAT}", "COMMIT"])


def _encode(key: str) -> str | bytes:
    """Return a key as SQLite can store it. One from a file name that is not UTF-8 becomes bytes."""
    data = key.encode(errors="surrogatepass")
    return key if data == key.encode(errors="ignore") else data


def _decode(key: str | bytes) -> str:
    return key if isinstance(key, str) else key.decode(errors="surrogatepass")

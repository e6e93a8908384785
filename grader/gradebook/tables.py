"""Reading and writing the gradebook's tables as typed records."""

import json
from collections.abc import Mapping
from typing import Generic, TypeVar

from grader.gradebook.database import Database, Table
from grader.storage.serialization import from_data, to_data

T = TypeVar("T")


def encode(record: object) -> str:
    return json.dumps(to_data(record), separators=(",", ":"))


def decode(database: Database, kind: type[T], text: str | bytes | None) -> T:
    """Return the record that the database stored as `text`. Raise UsageError if that is damaged or missing."""
    try:
        return from_data(kind, json.loads(text or ""))
    except (ValueError, RecursionError) as error:
        raise database.damage_error(error) from None


def store_as_blob(database: Database, record: object) -> str:
    """Store a large record, such as a result, and return its digest."""
    return database.write_blob(encode(record).encode())


def read_records(database: Database, table: Table, assignment: str, kind: type[T]) -> dict[str, T]:
    """Return an assignment's current records in a table, by key."""
    return {key: decode(database, kind, text) for key, text in database.read(table, assignment).items()}


def replace_records(database: Database, table: Table, assignment: str, records: Mapping[str, object]) -> None:
    """Make these an assignment's only records in a table. The earlier ones stay as its history."""
    database.replace(table, assignment, {key: encode(record) for key, record in records.items()})


class LiveTable(Generic[T]):
    """A table's current records in memory. Rows are only ever added, so `update` reads only the new ones."""

    def __init__(self, database: Database, table: Table, kind: type[T]) -> None:
        self._database, self._table, self._kind = database, table, kind
        self._records: dict[str, dict[str, T]] = {}
        self._versions: dict[str, int] = {}
        self.version = 0  # It grows with each change.

    def update(self) -> None:
        for number, assignment, key, text in self._database.read_since(self._table, self.version):
            records = self._records.setdefault(assignment, {})
            if text is None:
                records.pop(key, None)
            else:
                records[key] = decode(self._database, self._kind, text)
            self.version = self._versions[assignment] = number

    def of(self, assignment: str) -> dict[str, T]:
        """Return an assignment's records by key, as of the last `update`. Do not change them."""
        return self._records.get(assignment, {})

    def assignments(self) -> set[str]:
        return set(self._records)

    def version_of(self, assignment: str) -> int:
        return self._versions.get(assignment, 0)

    def put(self, assignment: str, key: str, record: T | None) -> None:
        """Store a record, or remove it with None. It shows in `of` once it is committed, after an `update`."""
        self._database.append(self._table, assignment, {key: None if record is None else encode(record)})

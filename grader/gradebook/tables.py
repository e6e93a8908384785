"""Reading and writing the gradebook's tables as typed records."""

import json
from collections.abc import Mapping
from typing import TypeVar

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


def read_records(database: Database, table: Table, assignment: str, kind: type[T]) -> dict[str, T]:
    """Return an assignment's current records in a table, by key."""
    return {key: decode(database, kind, text) for key, text in database.read(table, assignment).items()}


def replace_records(database: Database, table: Table, assignment: str, records: Mapping[str, object]) -> None:
    """Make these an assignment's only records in a table. The earlier ones stay as its history."""
    database.replace(table, assignment, {key: encode(record) for key, record in records.items()})

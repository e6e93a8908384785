"""A sheet with a student and a date on each row, as --extensions and --times take."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from grader.model.errors import Location
from grader.model.normalization import normalize_text
from grader.model.scheme import Scheme
from grader.sheets import assignment_column, tables
from grader.sheets.columns import STUDENT_HEADINGS
from grader.sheets.dates import DateParser

_OPTIONAL = {
    assignment_column.NAME: (*assignment_column.SYNONYMS, "lab", "task", "exercise"),
    "time": ("due time", "time due", "time of day", "submission time", "time submitted"),
    "time zone": ("timezone", "zone", "tz"),
}
_FRACTION = re.compile(r"0[.,]\d+")
_MIDNIGHT = re.compile(r"[ T]0?0:00(:00)?$")  # which a spreadsheet may add to a date


class DateColumn(NamedTuple):
    """How to find and read the column of dates in one kind of sheet."""

    headings: Sequence[str]  # that the column of dates may have, the usual one first
    needs_time: bool
    conflicting: re.Pattern[str]  # matches the heading of another column whose dates could be the ones that are meant


class DatedRow(NamedTuple):
    where: Location
    student: str
    time: datetime | None  # None if the cell says `none`, which cancels an earlier date


def read_dated_rows(
    path: Path, column: DateColumn, scheme: Scheme, find_student: Callable[[str], str], warnings: list[str]
) -> list[DatedRow]:
    """Read a student and a date from each row that is for this assignment. Raise AuthorError for invalid rows.

    `find_student` turns a cell into a student's key, or raises ValueError.
    """
    date, *other_headings = column.headings
    synonyms = {"student": STUDENT_HEADINGS, date: other_headings, **_OPTIONAL}
    table = tables.read_table(path, ("student", date), list(_OPTIONAL), prose=[date], synonyms=synonyms)
    warnings += table.warnings
    rows = [row for row in table.records if row.cells[date] or row.cells["time"]]
    parser = DateParser(scheme.policy, (row.cells[date] for row in rows))
    _reject_second_date_column(table, column, parser)
    if not rows:
        warnings.append(f"{path} has no dates, so it has no effect.")
    rows = assignment_column.filter_rows(table, rows, scheme, warnings)

    def parse_row(row: tables.SheetRow) -> DatedRow:
        """Combine the date, time and zone cells, and look the student up. Raise ValueError with advice."""
        cells = row.cells
        if not cells[date]:
            raise ValueError("This row has a time of day, but no date.")
        if _FRACTION.fullmatch(cells["time"]):
            raise ValueError(f"`{cells['time']}` could be a time or a fraction of a day. Write it like 18:00.")
        time = None
        if normalize_text(cells[date]) != "none":
            day = _MIDNIGHT.sub("", cells[date]) if cells["time"] else cells[date]
            time = parser.parse(" ".join(filter(None, [day, cells["time"], cells["time zone"]])), column.needs_time)
        return DatedRow(row.where, find_student(cells["student"]), time)

    return tables.parse_each(rows, parse_row)


def _reject_second_date_column(table: tables.Table, column: DateColumn, parser: DateParser) -> None:
    """Raise AuthorError if a column that is not read has other dates, like `new due date` beside `due`."""
    sheet = table.sheet
    chosen = table.columns[column.headings[0]]
    for index, heading in enumerate(sheet.headings):
        if index in table.columns.values() or not column.conflicting.match(heading):
            continue
        if any(row[index] != row[chosen] and parser.is_date(row[index]) for _, row in sheet.body()):
            first, second = sheet.header[chosen].strip(), sheet.header[index].strip()
            text = f"Both `{first}` and `{second}` have dates. Remove one, and name the other `{column.headings[0]}`."
            raise sheet.header_error(text)

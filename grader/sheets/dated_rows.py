"""A sheet with a student and a date on each row, as --extensions and --times take."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from grader.model.errors import AuthorError, Location, Problem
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
    headings: Sequence[str]  # that the column of dates may have, the usual one first
    needs_time: bool
    rivals: re.Pattern[str]  # matches the heading of another column whose dates could be the ones that are meant


class DatedRow(NamedTuple):
    where: Location
    student: str
    time: datetime | None  # None takes the student's date back.


def read(
    path: Path, layout: DateColumn, scheme: Scheme, find_student: Callable[[str], str], warnings: list[str]
) -> list[DatedRow]:
    """Return this assignment's rows that have a date, or raise AuthorError."""
    date, *other_headings = layout.headings
    synonyms = {"student": STUDENT_HEADINGS, date: other_headings, **_OPTIONAL}
    table = tables.read(path, ("student", date), list(_OPTIONAL), prose=[date], synonyms=synonyms)
    warnings += table.warnings
    records = [record for record in table.records if record.cells[date] or record.cells["time"]]
    parser = DateParser(scheme.policy, (record.cells[date] for record in records))
    _refuse_rival_columns(table, layout, parser)
    if not records:
        warnings.append(f"{path} has no dates, so it has no effect.")
    records, left_out = assignment_column.select(table, records, scheme.id, scheme.title)
    warnings += left_out

    def parse(record: tables.TableRow) -> DatedRow:
        cells = record.cells
        if not cells[date]:
            raise ValueError("This row has a time of day, but no date.")
        if _FRACTION.fullmatch(cells["time"]):
            raise ValueError(f"`{cells['time']}` could be a time or a fraction of a day. Write it like 18:00.")
        time = None
        if normalize_text(cells[date]) != "none":
            day = _MIDNIGHT.sub("", cells[date]) if cells["time"] else cells[date]
            time = parser.parse(" ".join(filter(None, [day, cells["time"], cells["time zone"]])), layout.needs_time)
        return DatedRow(record.where, find_student(cells["student"]), time)

    return tables.parse_each(records, parse)


def _refuse_rival_columns(table: tables.Table, layout: DateColumn, parser: DateParser) -> None:
    """Raise AuthorError if a column that is not read has other dates, like `new due date` beside `due`."""
    sheet = table.sheet
    chosen = table.columns[layout.headings[0]]
    for index, heading in enumerate(sheet.headings):
        if index in table.columns.values() or not layout.rivals.match(heading):
            continue
        if any(row[index] != row[chosen] and parser.is_date(row[index]) for _, row in sheet.body()):
            first, second = (sheet.header[each].strip() for each in (chosen, index))
            text = f"Both `{first}` and `{second}` have dates. Remove one, and head the other `{layout.headings[0]}`."
            raise AuthorError([Problem(Location(str(sheet.path), sheet.header_index + 1), text)])

"""A sheet with fixed column names, such as marks or extensions, as one record for each row."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from grader.model.errors import AuthorError, Location, Problem
from grader.model.text import pluralize
from grader.sheets.reader import parse_sheet, read_sheet_bytes
from grader.sheets.sheet import Sheet

MAX_ERRORS = 20  # Each costs a search for the nearest name, so another class's sheet would take minutes.

Parsed = TypeVar("Parsed")


class SheetRow(NamedTuple):
    where: Location
    cells: Mapping[str, str]  # by column name, and "" for a column that the sheet lacks


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    columns: Mapping[str, int]  # the index of each column that was read
    records: list[SheetRow]
    warnings: list[str]  # about all that was not read


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    prose: Collection[str] = (),
    ignored: Collection[str] = (),
    synonyms: Mapping[str, Sequence[str]] | None = None,
) -> Table:
    """Read the columns with these names, which may also be headed in the plural, or by the first of their `synonyms`.

    `prose` is as for `parse_sheet`. Any other column that holds something gets a warning, unless it is `ignored`.
    """

    def spellings(name: str) -> list[str]:
        """Return the headings that a column may have: its name, the plural and the synonyms."""
        return [name, f"{name}s", *(synonyms or {}).get(name, ())]

    def is_header(cells: list[str], _: list[str]) -> bool:
        """Whether the cells have a spelling of each required column."""
        return all(set(spellings(name)) & set(cells) for name in required)

    prose = [each for name in prose for each in spellings(name)]
    sheet = parse_sheet(path, read_sheet_bytes(path), is_header, f"the columns {', '.join(required)}", prose)
    headings = sheet.headings
    names = (*required, *optional)
    columns: dict[str, int] = {}
    for name in names:
        taken = [headings[index] for index in columns.values()]
        present = [each for each in spellings(name) if each in headings and each not in taken]
        if not present:
            continue
        if headings.count(present[0]) > 1:
            raise sheet.header_error(f"There are two columns `{present[0]}`. Remove one.")
        columns[name] = headings.index(present[0])

    records = []
    for where, row in sheet.body():
        cells = {name: row[index].strip() for name, index in columns.items()}
        records.append(SheetRow(where, dict.fromkeys(names, "") | cells))
    known = {*columns.values(), *(index for index, heading in enumerate(headings) if heading in ignored)}
    advice = f"The supported columns are {', '.join(names)}."
    return Table(sheet, columns, records, [*sheet.warnings, *sheet.unused_column_warnings(known, advice)])


def parse_each(records: Sequence[SheetRow], parse: Callable[[SheetRow], Parsed]) -> list[Parsed]:
    """Return what `parse` makes of each record. Raise its ValueErrors as one AuthorError, which names their rows."""
    parsed = []
    problems: list[Problem] = []
    for index, record in enumerate(records):
        if len(problems) == MAX_ERRORS:
            rest = pluralize(len(records) - index, "row")
            problems.append(Problem(record.where, f"The last {rest} went unchecked. Is this the right sheet?"))
            break
        try:
            parsed.append(parse(record))
        except ValueError as error:
            problems.append(Problem(record.where, str(error)))
    if problems:
        raise AuthorError(problems)
    return parsed

"""Sheets as people type them and as spreadsheets save them, and as we write them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice, zip_longest
from operator import eq
from pathlib import Path

from grader.model.errors import AuthorError, Location, Problem, UsageError
from grader.model.text import (
    clip,
    compose_accents,
    detect_encoding,
    format_points,
    format_size,
    normalize_text_file,
    one_line,
)
from grader.sheets import delimited, workbooks

MAX_BYTES = 20 * 2**20

_FORMULA = ("=", "+", "-", "@")
_MAX_TITLE_ROWS = 30
_SEARCHED_FOR_HEADINGS = 100_000  # characters, so that a wrong file is refused at once
# With Windows-1250 among them, most Western lists are misread. With Korean's wider 949, many Japanese ones are.
_OTHER_SCRIPTS = {"cp1251": "Windows-1251", "gb18030": "GBK", "cp932": "Shift-JIS", "euc_kr": "Korean", "big5": "Big5"}
_CODE_PAGES = ("cp1252", *_OTHER_SCRIPTS)

HeadingTest = Callable[[list[str], list[str]], bool]


def plain(text: str) -> str:
    """Return the form in which names are compared."""
    text = unicodedata.normalize("NFKC", text).replace("\u200b", "").replace("’", "'")
    return " ".join(text.split()).casefold().removeprefix("'")


def heading(text: str) -> str:
    """Return the form in which headings are compared."""
    return plain(text.replace("_", " ").replace("-", " "))


def id_key(text: str) -> str:
    """Return the form in which ids are compared: a spreadsheet drops leading zeros, and may add `.0`."""
    return re.sub(r"^0*(\d+)(?:[.,]0+)?$", r"\1", plain(text))


@dataclass
class Sheet:
    path: Path
    rows: list[list[str]]
    top: int  # the index of the row of headings
    delimiter: str
    marked: bool  # It had a byte-order mark, or would need one.
    tab: str = ""  # its name, in a workbook
    warnings: list[str] = field(default_factory=list)  # about the file as a whole
    is_guessed: bool = False  # whether its encoding is

    @property
    def headings(self) -> list[str]:
        return [heading(cell) for cell in self.rows[self.top]]

    def body(self) -> list[tuple[Location, list[str]]]:
        """Return the rows that hold data, with their places. Each is at least as long as the headings."""
        headings = self.headings
        body = []
        for index in range(self.top + 1, len(self.rows)):
            row = self.rows[index]
            repeats_headings = len(row) == len(headings) and all(map(eq, map(heading, row), headings))
            if _is_empty(row) or repeats_headings:
                continue
            padding = [""] * (len(headings) - len(row))
            body.append((Location(str(self.path), index + 1), row + padding))
        return body

    def continuation_lines(self, where: Location) -> list[str]:
        """Return the lines after the first in each cell of a row. Two stray quotation marks put whole rows there."""
        return [line for cell in self.rows[where.line - 1] for line in cell.split("\n")[1:]]

    def unread_columns(self, read: Collection[int], advice: str) -> list[str]:
        """Return a warning that names each column which holds something, and whose index is not in `read`."""
        filled = {index for _, row in self.body() for index, cell in enumerate(row) if cell.strip()}
        titles = dict(enumerate(cell.strip() for cell in self.rows[self.top]))
        names = [
            f"`{titles[index]}`" if titles.get(index) else f"number {index + 1}"
            for index in sorted(filled.difference(read))
        ]
        if len(names) == 1:
            return [f"The column {names[0]} of {self.path} is not used. {advice}"]
        return [f"The columns {', '.join(names)} of {self.path} are not used. {advice}"] if names else []

    def encoded(self) -> bytes:
        """Return the sheet as CSV, without the rows above its headings: an importer takes the first line for those."""
        rows = self.rows[self.top :]
        while rows and not rows[-1]:
            rows.pop()
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter).writerows(rows)
        return text.getvalue().encode("utf-8-sig" if self.marked else "utf-8")


def read(path: Path, is_heading: HeadingTest, wanted: str, prose: Collection[str] = ()) -> Sheet:
    return parse(path, read_bytes(path), is_heading, wanted, prose)


def read_bytes(path: Path) -> bytes:
    """Return the content of a sheet's file, or raise UsageError."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read `{path}`: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise UsageError(
            f"`{path}` is larger than a sheet may be, which is {format_size(MAX_BYTES)}. Is it the right file?"
        )
    return data


def parse(path: Path, data: bytes, is_heading: HeadingTest, wanted: str, prose: Collection[str] = ()) -> Sheet:
    """Parse a workbook, or CSV in a common encoding and with a common delimiter. Title rows may come first.

    `is_heading` is given a row's cells as headings, and the next row. `wanted` describes them for the error message.
    A last column whose heading is in `prose` may hold the delimiter without quotes.
    """
    if not data.strip():
        raise UsageError(f"`{path}` is empty. It needs {wanted}.")

    if workbooks.is_workbook(data):
        sheet = _read_workbook(path, data, is_heading)
    else:
        sheet = _read_csv(path, data, is_heading, prose)
    if not sheet:
        raise AuthorError([Problem(Location(str(path), 1), f"No row of headings was found. It needs {wanted}.")])
    return sheet


def _read_workbook(path: Path, data: bytes, is_heading: HeadingTest) -> Sheet | None:
    tabs = workbooks.read(path, data)
    found = []
    for tab in tabs:
        if tab.is_visible and (tops := list(_heading_rows(tab.rows, is_heading))):
            _, top = max(tops, key=_likelihood)
            found.append(Sheet(path, tab.rows, top, ",", marked=False, tab=tab.name))
    found = [sheet for sheet in found if sheet.body()] or found[:1]
    if len(found) > 1:
        names = ", ".join(f"`{sheet.tab}`" for sheet in found)
        raise UsageError(
            f"Several tabs of `{path}` could be meant: {names}. Put their rows into one, or hide the rest."
        )
    if not found:
        return None
    sheet = found[0]
    if others := ", ".join(f"`{tab.name}`" for tab in tabs if tab.name != sheet.tab):
        sheet.warnings.append(f"Only the tab `{sheet.tab}` of {path} is used, and not {others}.")
    return sheet


def _read_csv(path: Path, data: bytes, is_heading: HeadingTest, prose: Collection[str]) -> Sheet | None:
    match = detect_encoding(data, _CODE_PAGES)
    text = compose_accents(normalize_text_file(str(match)))
    start = text[:_SEARCHED_FOR_HEADINGS]
    candidates = [
        (found, delimiter)
        for delimiter in delimited.DELIMITERS
        for found in _heading_rows((row.cells for row in delimited.split(start, delimiter)), is_heading)
    ]
    if not candidates:
        return None
    (_, top), delimiter = max(candidates, key=lambda candidate: _likelihood(candidate[0]))
    if text.count(delimiter) + text.count("\n") > workbooks.MAX_CELLS:
        raise UsageError(f"`{path}` has more than {workbooks.MAX_CELLS:,} cells. Delete what is not needed.")
    rows = list(delimited.split(text, delimiter))
    sheet = Sheet(path, [row.cells for row in rows], top, delimiter, marked=str(match).encode() != data)
    sheet.is_guessed = match.encoding in _CODE_PAGES

    ends_in_prose = sheet.headings[-1] in prose
    problems = []
    for where, _ in sheet.body():
        index = where.line - 1
        try:
            sheet.rows[index] = delimited.fit(rows[index], sheet.rows[top], delimiter, ends_in_prose)
        except ValueError as error:
            problems.append(Problem(where, str(error)))
    if problems:
        raise AuthorError(problems)
    if match.encoding in _OTHER_SCRIPTS:
        sample = next(cell for row in sheet.rows for cell in row if not cell.isascii())
        sheet.warnings.append(
            f"{path} does not state its encoding, and was read as {_OTHER_SCRIPTS[match.encoding]}. "
            f"If `{clip(sample.strip(), 40)}` is garbled, save it as CSV UTF-8 or as .xlsx."
        )
    return sheet


def _is_empty(row: list[str]) -> bool:
    return not any(cell.strip() for cell in row)


def _heading_rows(rows: Iterable[list[str]], is_heading: HeadingTest) -> Iterator[tuple[list[str], int]]:
    """Yield each of the first rows that could be the headings, with its index."""
    first = list(islice(((row, index) for index, row in enumerate(rows) if not _is_empty(row)), _MAX_TITLE_ROWS))
    for (row, index), (next_row, _) in zip_longest(first, first[1:], fillvalue=([], 0)):
        if is_heading([heading(cell) for cell in row], next_row):
            yield row, index


def _likelihood(candidate: tuple[list[str], int]) -> tuple[int, int]:
    """The widest candidate is the row of headings, and of those the first."""
    row, index = candidate
    return max((number for number, cell in enumerate(row, 1) if heading(cell)), default=0), -index


def as_text(cell: str) -> str:
    """Protect somebody's text, so that a spreadsheet does not take it for a formula."""
    cell = one_line(cell)
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA) else cell


def as_points(value: Fraction | None) -> str:
    return "" if value is None else format_points(value)


def table(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()

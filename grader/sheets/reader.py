"""Reads a file into a `Sheet`: detects its format, encoding, delimiter and header row."""

from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path

from grader.model.errors import AuthorError, Location, Problem, UsageError
from grader.model.normalization import normalize_heading
from grader.model.text import clip, compose_accents, detect_encoding, format_size, normalize_text_file
from grader.sheets import delimited, workbooks
from grader.sheets.sheet import Sheet, is_blank

MAX_BYTES = 20 * 2**20

_MAX_TITLE_ROWS = 30
_MAX_HEADER_SEARCH = 100_000  # characters, so that a wrong file is refused at once
# With Windows-1250 among them, most Western lists are misread. With Korean's wider 949, many Japanese ones are.
_OTHER_SCRIPTS = {"cp1251": "Windows-1251", "gb18030": "GBK", "cp932": "Shift-JIS", "euc_kr": "Korean", "big5": "Big5"}
_CODE_PAGES = ("cp1252", *_OTHER_SCRIPTS)

HeaderTest = Callable[[list[str], list[str]], bool]  # takes a row's cells as normalized headings, and the next row


def read_sheet_bytes(path: Path) -> bytes:
    """Return the content of a sheet's file. Raise UsageError if it is unreadable or too large."""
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


def parse_sheet(path: Path, data: bytes, is_header: HeaderTest, wanted: str, prose: Collection[str] = ()) -> Sheet:
    """Parse a workbook, or CSV in a common encoding and with a common delimiter. Title rows may come first.

    `is_header` recognizes the header row, and `wanted` describes it for the error message.
    A last column whose heading is in `prose` may hold the delimiter without quotes.
    """
    if not data.strip():
        raise UsageError(f"`{path}` is empty. It needs {wanted}.")
    if workbooks.is_workbook(data):
        sheet = _parse_workbook(path, data, is_header)
    else:
        sheet = _parse_csv(path, data, is_header, prose)
    if not sheet:
        raise AuthorError([Problem(Location(str(path), 1), f"No row of headings was found. It needs {wanted}.")])
    return sheet


def _parse_workbook(path: Path, data: bytes, is_header: HeaderTest) -> Sheet | None:
    """Return the visible tab that has the header, or None. Raise UsageError if several such tabs hold data."""
    tabs = workbooks.read_tabs(path, data)
    found = []
    for tab in tabs:
        if tab.is_visible and (sheet := _find_header(path, tab.rows, is_header)):
            found.append(replace(sheet, tab=tab.name))
    if not found:
        return None
    with_data = [sheet for sheet in found if sheet.body()]
    if len(with_data) > 1:
        names = ", ".join(f"`{sheet.tab}`" for sheet in with_data)
        raise UsageError(
            f"Several tabs of `{path}` could be meant: {names}. Put their rows into one, or hide the rest."
        )
    sheet = (with_data or found)[0]
    if others := ", ".join(f"`{tab.name}`" for tab in tabs if tab.name != sheet.tab):
        sheet.warnings.append(f"Only the tab `{sheet.tab}` of {path} is used, and not {others}.")
    return sheet


def _parse_csv(path: Path, data: bytes, is_header: HeaderTest, prose: Collection[str]) -> Sheet | None:
    """Decode CSV and split it at the delimiter that gives the widest header. Return None if none gives a header."""
    match = detect_encoding(data, _CODE_PAGES, sample_size=2**16)
    if not match:
        raise UsageError(f"The encoding of `{path}` is not known. Save it as CSV UTF-8 or as .xlsx.")
    text = compose_accents(normalize_text_file(str(match)))
    starts = []
    for delimiter in delimited.DELIMITERS:
        first_rows = delimited.split_rows(text[:_MAX_HEADER_SEARCH], delimiter)
        if start := _find_header(path, [row.cells for row in first_rows], is_header):
            starts.append(replace(start, delimiter=delimiter))
    if not starts:
        return None
    sheet = max(starts, key=_header_rank)
    delimiter = sheet.delimiter
    if text.count(delimiter) + text.count("\n") > workbooks.MAX_CELLS:
        raise UsageError(f"`{path}` has more than {workbooks.MAX_CELLS:,} cells. Delete what is not needed.")
    rows = list(delimited.split_rows(text, delimiter))
    sheet.rows = [row.cells for row in rows]
    sheet.has_bom = str(match).encode() != data
    sheet.is_encoding_guessed = match.encoding in _CODE_PAGES

    ends_in_prose = sheet.headings[-1] in prose
    problems = []
    for where, _ in sheet.body():
        index = where.line - 1
        try:
            sheet.rows[index] = delimited.align_row(rows[index], sheet.header, delimiter, ends_in_prose)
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


def _find_header(path: Path, rows: list[list[str]], is_header: HeaderTest) -> Sheet | None:
    """Return the rows as a sheet whose header is the widest of the first rows that `is_header` accepts, or None."""
    non_blank = ((index, row) for index, row in enumerate(rows) if not is_blank(row))
    candidates = [
        Sheet(path, rows, index)
        for (index, row), (_, next_row) in pairwise([*islice(non_blank, _MAX_TITLE_ROWS), (0, [])])
        if is_header([normalize_heading(cell) for cell in row], next_row)
    ]
    return max(candidates, key=_header_rank, default=None)


def _header_rank(sheet: Sheet) -> tuple[int, int]:
    """Return a sort key by which the widest header is the greatest, and of equally wide ones the first."""
    return max((number for number, heading in enumerate(sheet.headings, 1) if heading), default=0), -sheet.header_index

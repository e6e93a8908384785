"""The tabs of an Excel or OpenDocument workbook, with each cell as text."""

import io
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from itertools import product
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import ParseError

from grader.model.errors import UsageError
from grader.model.text import format_size
from grader.sheets import cell_formats
from grader.sheets.cell_formats import TabFormats

MAX_UNPACKED_BYTES = 200 * 2**20
MAX_CELLS = 2_000_000  # in all tabs, each from A1 to its last row and column

_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


class Tab(NamedTuple):
    name: str
    is_visible: bool
    rows: list[list[str]]


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_tabs(path: Path, data: bytes) -> list[Tab]:
    """Read the non-empty tabs of the workbook `data`. Raise UsageError, which names `path`, if that fails."""
    import python_calamine as calamine  # Hosted bundles do not carry it.

    tabs = []
    cell_count = 0
    try:
        if data.startswith(_ZIP):
            _check_unpacked_size(path, data)
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            formats = _read_formats(data)
            for tab in workbook.sheets_metadata:
                if tab.typ != calamine.SheetTypeEnum.WorkSheet:
                    continue
                sheet = workbook.get_sheet_by_name(tab.name, load_merged_cells=False)
                if sheet.end is None:
                    continue
                corners = [sheet.end, *formats[tab.name].uncomputed]
                height = max(row for row, _ in corners) + 1
                width = max(column for _, column in corners) + 1
                cell_count += height * width
                if cell_count > MAX_CELLS:
                    raise UsageError(
                        f"`{path}` has more than {MAX_CELLS:,} cells. Its tab `{tab.name}` reaches row {height:,} "
                        f"and column {width:,}. Delete what is not needed."
                    )
                is_visible = tab.visible == calamine.SheetVisibleEnum.Visible
                values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                tabs.append(Tab(tab.name, is_visible, _format_rows(values, formats[tab.name], height, width)))
    except calamine.PasswordError:
        raise UsageError(f"`{path}` has a password. Save it without one.") from None
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, ParseError, OSError, ValueError) as error:
        raise UsageError(f"Cannot read `{path}` as a workbook: {error}. Give an .xlsx, .ods or CSV file.") from None
    return tabs


def _check_unpacked_size(path: Path, data: bytes) -> None:
    """Raise UsageError if the zip file `data` unpacks to more than `MAX_UNPACKED_BYTES`."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise UsageError(f"`{path}` unpacks to more than {format_size(MAX_UNPACKED_BYTES)}. Is it the right file?")


def _read_formats(data: bytes) -> Mapping[str, TabFormats]:
    """Return each tab's cell formats. Raise ValueError unless the file is .xlsx or .ods.

    The binary kinds of workbook are refused, because 80% could not be told from 0.8 in them.
    """
    if not data.startswith(_ZIP):
        raise ValueError("it is in the old format, .xls")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        try:
            return cell_formats.read_formats(archive)
        except KeyError:
            raise ValueError("it lacks a part that .xlsx and .ods files have") from None


def _format_rows(values: Sequence[Sequence[object]], formats: TabFormats, height: int, width: int) -> list[list[str]]:
    """Return the cells as a CSV file of the tab would have them, but with all their digits.

    A cell that is merged over several rows, like a team's name, counts for each of them.
    """
    rows = [[""] * width for _ in range(height)]
    for cells, filled in zip(rows, values, strict=False):
        cells[: len(filled)] = map(_format_cell, filled)
    for (top, left), (bottom, right) in formats.percentages:
        for row, column in product(range(len(values))[top : bottom + 1], range(len(values[0]))[left : right + 1]):
            if isinstance(value := values[row][column], int | float):
                rows[row][column] = f"{_format_cell(100.0 * value)}%"
    for row, column in formats.with_clock:
        if row < len(values) and column < len(values[row]) and type(values[row][column]) is date:
            rows[row][column] += " 00:00:00"
    for (row, column), formula in formats.uncomputed.items():
        rows[row][column] = f"={formula}"
    for (top, column), (bottom, _) in formats.merged:
        for cells in rows[top + 1 : bottom + 1]:
            cells[column : column + 1] = rows[top][column : column + 1]
    return rows


def _format_cell(cell: object) -> str:
    """Return a cell's value as text, as a spreadsheet shows it without a number format."""
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else f"{cell:.15g}"  # Spreadsheets show 15 digits.
    if isinstance(cell, datetime):
        return cell.isoformat(" ", "seconds")
    return str(getattr(cell, "value", cell))  # An error's value is like `#N/A`.

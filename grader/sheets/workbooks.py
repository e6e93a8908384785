"""The tabs of an Excel or OpenDocument workbook, with each cell as text."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import ParseError

from grader.model.errors import UsageError
from grader.model.text import format_size
from grader.sheets.cell_formats import Formats, read_xlsx_formats, validate_ods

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
        formats = _read_formats(path, data) if data.startswith(_ZIP) else None
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            if formats is None:  # Only now, as a file with a password looks the same. In .xls, 80% looks like 0.8.
                raise ValueError("it is in the old format, .xls")
            for tab in workbook.sheets_metadata:
                if tab.typ != calamine.SheetTypeEnum.WorkSheet:
                    continue
                sheet = workbook.get_sheet_by_name(tab.name, load_merged_cells=tab.name in formats)
                if sheet.end is None:
                    continue
                height, width = sheet.end[0] + 1, sheet.end[1] + 1
                cell_count += height * width
                if cell_count > MAX_CELLS:
                    raise UsageError(
                        f"`{path}` has more than {MAX_CELLS:,} cells. Its tab `{tab.name}` reaches row {height:,} "
                        f"and column {width:,}. Delete what is not needed."
                    )
                values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                rows = _format_rows(values, formats.get(tab.name, {}))
                # A cell that is merged over several rows, like a team's name, counts for each of them.
                for (top, column), (bottom, _) in sheet.merged_cell_ranges if tab.name in formats else ():
                    for cells in rows[top + 1 : bottom + 1]:
                        cells[column : column + 1] = rows[top][column : column + 1]
                tabs.append(Tab(tab.name, tab.visible == calamine.SheetVisibleEnum.Visible, rows))
    except calamine.PasswordError:
        raise UsageError(f"`{path}` has a password. Save it without one.") from None
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, ParseError, OSError, ValueError) as error:
        raise UsageError(f"Cannot read `{path}` as a workbook: {error}. Save it as .xlsx or as CSV.") from None
    return tabs


def _read_formats(path: Path, data: bytes) -> dict[str, Formats]:
    """Return the cell formats of each tab of an .xlsx file, and none for .ods. Raise an error for another zip file."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise UsageError(f"`{path}` unpacks to more than {format_size(MAX_UNPACKED_BYTES)}. Is it the right file?")
        if "content.xml" in archive.namelist():
            validate_ods(archive)
            return {}
        try:
            return dict(read_xlsx_formats(archive))
        except KeyError:
            raise ValueError("it lacks a part that .xlsx and .ods files have") from None


def _format_rows(values: Sequence[Sequence[object]], formats: Formats) -> list[list[str]]:
    """Return a tab's values as a CSV file of it would have them, but with all their digits."""
    return [
        [_format_cell(value, formats.get((row, column), "")) for column, value in enumerate(cells)]
        for row, cells in enumerate(values)
    ]


def _format_cell(value: object, number_format: str) -> str:
    """Return a cell's value as text. Its format decides only if it is a percentage, and if midnight is shown."""
    if isinstance(value, int | float) and "%" in number_format:
        return f"{100 * value:.15g}%"
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.15g}"  # Spreadsheets show 15 digits.
    if isinstance(value, datetime) or (isinstance(value, date) and "h" in number_format):
        return f"{value:%Y-%m-%d %H:%M:%S}"
    return str(getattr(value, "value", value))  # An error's value is like `#N/A`.

"""What python-calamine does not report of a workbook's cells, though it changes what they mean."""

import posixpath
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

Formats = dict[tuple[int, int], str]  # number formats, by row and column from 0

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%", "22": "m/d/yy h:mm"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]')  # the parts of a number format that are only text
_UNREADABLE_IN_ODS = re.compile(rb':value-type="percentage"|:number-rows-spanned="(?!1")')


def validate_ods(archive: ZipFile) -> None:
    """Raise ValueError if an .ods file has cells that would be misread, as 80% would be for 0.8."""
    if _UNREADABLE_IN_ODS.search(archive.read("content.xml")):
        raise ValueError("it has percentages, or cells that are merged over rows, which are not read from .ods")


def read_xlsx_formats(archive: ZipFile) -> Iterator[tuple[str, Formats]]:
    """Yield each tab's name, with the number formats of its cells that show a percentage or a time of day.

    Raise ValueError for a formula that was saved without its result, which would be read as empty or as 0.
    """
    workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    paths = {
        link.get("Id"): posixpath.join("/xl", link.attrib["Target"]).lstrip("/")
        for link in ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    }
    codes = _number_formats(archive)
    # A program that cannot compute formulas asks for this, and may save 0 for each result.
    has_placeholders = any(each.get("fullCalcOnLoad") in ("1", "true") for each in workbook.iterfind("{*}calcPr"))

    for tab in workbook.iterfind("{*}sheets/{*}sheet"):
        formats = {}
        [link_id] = (value for name, value in tab.items() if name.endswith("}id"))
        with archive.open(paths[link_id]) as file:
            for cell in (element for _, element in ElementTree.iterparse(file) if element.tag.endswith("}c")):
                value, code = cell.findtext("{*}v"), codes.get(int(cell.get("s", 0)), "")
                lacks_result = (value == "0" and has_placeholders) or (not value and cell.get("t", "n") == "n")
                if lacks_result and cell.find("{*}f") is not None:
                    raise ValueError(f"the formula in {cell.get('r')} has no result until a spreadsheet saves the file")
                if value and ("%" in code or "h" in code):
                    formats[_parse_reference(cell.attrib["r"])] = code
                cell.clear()
        yield tab.attrib["name"], formats


def _number_formats(archive: ZipFile) -> dict[int, str]:
    """Return the number format of each cell style of an .xlsx file, in lower case and without its literal text."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = _BUILT_IN_FORMATS | {
        each.attrib["numFmtId"]: each.attrib["formatCode"] for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    return {
        index: _LITERAL.sub("", codes.get(style.get("numFmtId", ""), "")).lower()
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    }


def _parse_reference(reference: str) -> tuple[int, int]:
    """Return the row and the column, from 0, of a cell like `AB12`."""
    letters = reference.rstrip("0123456789")
    column = 0
    for letter in letters.upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(reference.removeprefix(letters)) - 1, column - 1

"""What python-calamine does not report of a workbook's cells, though it changes what they mean.

It does report merged cells, but not those of an .ods file, so they are read here for both formats.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

Range = tuple[tuple[int, int], tuple[int, int]]  # the first and the last cell, as row and column

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%", "22": "m/d/yy h:mm"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]')  # the parts of a number format that are only text
_REFERENCE = re.compile(r"([A-Z]{1,3})(\d+)")


@dataclass
class TabFormats:
    """The special cells of one tab."""

    percentages: list[Range] = field(default_factory=list)
    with_clock: list[tuple[int, int]] = field(default_factory=list)  # These show a time of day, even at midnight.
    merged: list[Range] = field(default_factory=list)
    uncomputed: dict[tuple[int, int], str] = field(default_factory=dict)  # formulas that were saved without a result


def read_formats(archive: ZipFile) -> Mapping[str, TabFormats]:
    """Return the formats of an .xlsx or .ods file by the tabs' names. Raise KeyError if it is neither."""
    is_ods = "content.xml" in archive.namelist()
    return defaultdict(TabFormats, _read_ods(archive) if is_ods else _read_xlsx(archive))


def _read_xlsx(archive: ZipFile) -> Iterator[tuple[str, TabFormats]]:
    """Yield each tab's name, with its percentages, times of day, merged cells and formulas without a result."""
    workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    paths = {
        link.get("Id"): posixpath.join("/xl", link.attrib["Target"]).lstrip("/")
        for link in ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    }
    codes = _number_formats(archive)
    # A program that cannot compute formulas asks for this, and may save 0 for each result.
    has_placeholders = any(each.get("fullCalcOnLoad") in ("1", "true") for each in workbook.iterfind("{*}calcPr"))

    for tab in workbook.iterfind("{*}sheets/{*}sheet"):
        formats = TabFormats()
        row = -1
        for name, element in _stream_elements(archive, paths[_attributes(tab)["id"]], ("row", "mergeCell")):
            if name == "mergeCell":
                first, _, last = element.attrib["ref"].partition(":")
                formats.merged.append((_parse_reference(first), _parse_reference(last or first)))
                continue
            row = int(element.attrib["r"]) - 1 if "r" in element.attrib else row + 1
            column = -1
            for cell in element.iterfind("{*}c"):
                row, column = _parse_reference(cell.attrib["r"]) if "r" in cell.attrib else (row, column + 1)
                value, formula = cell.findtext("{*}v"), cell.findtext("{*}f")
                lacks_result = (value == "0" and has_placeholders) or (not value and cell.get("t", "n") == "n")
                code = codes.get(int(cell.get("s", 0)), "") if value else ""
                if formula is not None and lacks_result:
                    formats.uncomputed[row, column] = formula
                elif "%" in code:
                    formats.percentages.append(((row, column), (row, column)))
                elif "h" in code:
                    formats.with_clock.append((row, column))
        yield tab.attrib["name"], formats


def _number_formats(archive: ZipFile) -> dict[int, str]:
    """Return the number format of each cell style, in lower case and without its literal text."""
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
    found = _REFERENCE.fullmatch(reference.upper())
    if not found:
        raise ValueError(f"`{reference}` names no cell")
    column = 0
    for letter in found[1]:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(found[2]) - 1, column - 1


def _read_ods(archive: ZipFile) -> Iterator[tuple[str, TabFormats]]:
    """Yield each tab's name, with its percentages and its cells that are merged over several rows."""
    formats = TabFormats()
    row = 0
    for name, element in _stream_elements(archive, "content.xml", ("table", "table-row")):
        if name == "table":
            yield _attributes(element).get("name", ""), formats
            formats, row = TabFormats(), 0
            continue
        height = int(_attributes(element).get("number-rows-repeated", 1))
        column = 0
        for cell in map(_attributes, element):
            width = int(cell.get("number-columns-repeated", 1))
            if cell.get("value-type") == "percentage":
                formats.percentages.append(((row, column), (row + height - 1, column + width - 1)))
            if (span := int(cell.get("number-rows-spanned", 1))) > 1:
                formats.merged.append(((row, column), (row + span - 1, column)))
            column += width
        row += height


def _stream_elements(archive: ZipFile, path: str, names: tuple[str, ...]) -> Iterator[tuple[str, Element]]:
    """Parse an XML file of the archive, and yield each complete element with one of these names, then free it."""
    with archive.open(path) as file:
        for _, element in ElementTree.iterparse(file):
            name = element.tag.rpartition("}")[2]
            if name in names:
                yield name, element
                element.clear()


def _attributes(element: Element) -> dict[str, str]:
    """Return an XML element's attributes by their names without the namespace."""
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}

"""Jupyter notebooks, in nbformat 3 and 4. Only the sources of their cells are read."""

import json
import re
from typing import Any, NamedTuple

from grader.model.text import decode

SUFFIX = ".ipynb"
MAX_CELLS = 5000
_MAX_VALUES = 5_000_000  # in its JSON, each of which takes memory. An image is a single one.
_CELL_NAME = re.compile(r"(.+) cell (\d+)")
_SAVE_AGAIN = "Open it in Jupyter, save it, and hand it in again"


class NotebookError(Exception):
    """A notebook cannot be parsed. The message is for the student, and continues after the file's name."""


class Cell(NamedTuple):
    number: int  # from 1, counting cells of every kind
    kind: str  # like `code` or `markdown`
    source: str


class Notebook(NamedTuple):
    cells: tuple[Cell, ...]
    language: str  # of its kernel, in lower case; "" if it does not say

    @property
    def code_cells(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind == "code" and cell.source.strip()]


def is_notebook(name: str, data: bytes) -> bool:
    """Return whether a file is a notebook, by its name or, as students rename files, by its contents."""
    if name.lower().removesuffix(".txt").endswith(SUFFIX):
        return True
    return data[:100].lstrip().startswith(b"{") and b'"cell_type"' in data and b'"nbformat"' in data


def cell_name(file: str, number: int) -> str:
    """Return the name that stands for a cell wherever a source file would be named, like `lab.ipynb cell 3`."""
    return f"{file} cell {number}"


def split_cell_name(name: str) -> tuple[str, int]:
    """Split `lab.ipynb cell 3` into the file and the cell's number. The number is 0 for a plain file name."""
    found = _CELL_NAME.fullmatch(name)
    return (found[1], int(found[2])) if found else (name, 0)


def file_of(name: str) -> str:
    """Return the file in a source's name: `lab.ipynb` for `lab.ipynb cell 3`, and a plain file name unchanged."""
    return split_cell_name(name)[0]


def read(data: bytes) -> Notebook:
    """Parse a notebook file into its cells and its language. Raises `NotebookError`."""
    document = _parse_json(data)
    cells = [_parse_cell(number, cell) for number, cell in enumerate(_raw_cells(document), 1)]
    named = _lookup(document, "metadata", "kernelspec", "language")
    named = named or _lookup(document, "metadata", "language_info", "name")
    return Notebook(tuple(cells), named.lower() if isinstance(named, str) else "")


def with_source(data: bytes, number: int, source: str) -> bytes:
    """Return a notebook file with the source of cell `number`, counted from 1, replaced."""
    document = _parse_json(data)
    cell = _raw_cells(document)[number - 1]
    cell[_source_key(cell)] = source
    return json.dumps(document).encode()


def without_outputs(data: bytes) -> bytes:
    """Return a notebook file without its saved outputs and widget state. Raises `NotebookError`."""
    document = _parse_json(data)
    cells = [cell for cell in _raw_cells(document) if _lookup(cell, "outputs")]
    for cell in cells:
        cell["outputs"] = []
        if "execution_count" in cell:
            cell["execution_count"] = None
    has_widgets = _lookup(document, "metadata", "widgets") and document["metadata"].pop("widgets")
    return json.dumps(document, indent=1).encode() + b"\n" if cells or has_widgets else data


def _parse_json(data: bytes) -> dict[str, Any]:
    """Parse a notebook file's JSON. Raises `NotebookError`, with advice, if it is empty, too large or damaged."""
    text = decode(data)
    if not text.strip():
        raise NotebookError(f"is empty. {_SAVE_AGAIN}")
    if not text.lstrip().startswith("{"):
        raise NotebookError("is not a notebook, though it is named like one. In Jupyter, download it as .ipynb")
    if sum(map(text.count, ",[{")) > _MAX_VALUES:
        raise NotebookError("is too large to read. Clear its outputs, save it, and hand it in again")
    try:
        document: dict[str, Any] = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        if re.search(r"^<{7} ", text, re.MULTILINE):
            raise NotebookError(f"has an unresolved merge conflict at line {error.lineno}. Resolve it") from None
        raise _damaged_error(f"its JSON ends too early or has an error at line {error.lineno}") from None
    except (RecursionError, ValueError):
        raise _damaged_error("its JSON cannot be read") from None
    return document


def _damaged_error(why: str) -> NotebookError:
    return NotebookError(f"is damaged: {why}. {_SAVE_AGAIN}")


def _lookup(value: object, *keys: str) -> object:
    """Return `value[key1][key2]...` from nested dicts, or None if any level is missing or is no dict."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _raw_cells(document: dict[str, Any]) -> list[Any]:
    """Return the JSON objects of a notebook's cells. Raises `NotebookError` if there is no list, or too long a one."""
    sheets = [document] if "cells" in document else document.get("worksheets")  # The latter is version 3.
    if not isinstance(sheets, list) or not all(isinstance(_lookup(sheet, "cells"), list) for sheet in sheets):
        raise _damaged_error("it has no list of cells")
    cells = [cell for sheet in sheets for cell in sheet["cells"]]
    if len(cells) > MAX_CELLS:
        raise NotebookError(f"has more than {MAX_CELLS:,} cells. Hand in only your own work")
    return cells


def _source_key(cell: dict[str, Any]) -> str:
    """Return the key under which a cell's JSON has its source: `input` in nbformat 3, and otherwise `source`."""
    return "input" if "input" in cell and "source" not in cell else "source"


def _parse_cell(number: int, cell: Any) -> Cell:
    """Convert one cell's JSON to a `Cell`. Raises `NotebookError` if its type or its source is invalid."""
    kind = _lookup(cell, "cell_type")
    if not isinstance(kind, str):
        raise _damaged_error(f"cell {number} has no type")
    source = cell.get(_source_key(cell), "")
    lines = source if isinstance(source, list) else [source]
    if not all(isinstance(line, str) for line in lines):
        raise _damaged_error(f"the source of cell {number} is not text")
    # Early notebooks of version 3 kept their lines without the ends.
    lacks_ends = "input" in cell and not any(line.endswith("\n") for line in lines)
    text = ("\n" if lacks_ends else "").join(lines)
    return Cell(number, kind, decode(text.replace("\0", "").encode(errors="replace")))

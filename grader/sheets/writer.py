"""CSV output that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence
from fractions import Fraction

from grader.model.text import format_points, one_line


def escape_formula(cell: str) -> str:
    """Return the text on one line, with `'` before it if a spreadsheet would run it as a formula."""
    cell = one_line(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def points_cell(value: Fraction | None) -> str:
    return "" if value is None else format_points(value)


def encode_csv(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()

"""`Sheet`: the rows of a CSV file or of a workbook's tab."""

import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from grader.model.errors import AuthorError, Location, Problem
from grader.model.normalization import normalize_heading, normalize_text

_NUMBER = re.compile(r"[-+]?([0-9]{1,9}([.,][0-9]{0,20})?|[.,][0-9]{1,20})(e[-+]?[0-9]{1,2})?")


@dataclass
class Sheet:
    path: Path
    rows: list[list[str]]  # all of them, with any title rows above the header
    header_index: int
    delimiter: str = ","
    has_bom: bool = False  # It had a byte-order mark, or needs one when it is written as UTF-8.
    tab: str = ""  # its name, in a workbook
    warnings: list[str] = field(default_factory=list)  # about the file as a whole
    is_encoding_guessed: bool = False

    @property
    def header(self) -> list[str]:
        """The headings as they are written."""
        return self.rows[self.header_index]

    @property
    def headings(self) -> list[str]:
        """The normalized headings."""
        return [normalize_heading(cell) for cell in self.header]

    def body(self) -> list[tuple[Location, list[str]]]:
        """Return the data rows with their locations, padded to the header's length. Skip blank and repeated headers."""
        headings = self.headings
        body = []
        for index in range(self.header_index + 1, len(self.rows)):
            row = self.rows[index]
            if not is_blank(row) and list(map(normalize_heading, row)) != headings:
                padding = [""] * (len(headings) - len(row))
                body.append((Location(str(self.path), index + 1), row + padding))
        return body

    def header_error(self, text: str) -> AuthorError:
        """Return an error with this message, located at the header row."""
        return AuthorError([Problem(Location(str(self.path), self.header_index + 1), text)])

    def unused_column_warnings(self, used: Collection[int], advice: str) -> list[str]:
        """Return one warning that names the non-empty columns whose index is not in `used`, or none if all are."""
        filled = {index for _, row in self.body() for index, cell in enumerate(row) if cell.strip()}
        titles = dict(enumerate(cell.strip() for cell in self.header))
        names = [
            f"`{titles[index]}`" if titles.get(index) else f"number {index + 1}"
            for index in sorted(filled.difference(used))
        ]
        if len(names) == 1:
            return [f"The column {names[0]} of {self.path} is not used. {advice}"]
        return [f"The columns {', '.join(names)} of {self.path} are not used. {advice}"] if names else []

    def to_csv(self) -> bytes:
        """Return the sheet as CSV without its title rows, because importers take the first line for the header."""
        rows = self.rows[self.header_index :]
        while rows and not rows[-1]:
            rows.pop()
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter).writerows(rows)
        return text.getvalue().encode("utf-8-sig" if self.has_bom else "utf-8")


def parse_number(text: str) -> Fraction | None:
    """Parse a decimal number as people type it, with a point or a comma. Return None for any other text."""
    number = normalize_text(text).replace("−", "-")
    return Fraction(number.replace(",", ".")) if _NUMBER.fullmatch(number) else None


def is_blank(row: list[str]) -> bool:
    return not any(cell.strip() for cell in row)

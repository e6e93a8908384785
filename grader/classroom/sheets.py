"""CSV files as spreadsheets save them, and as we write them."""

import codecs
import csv
import io
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.model.errors import AuthorError, Problem, UsageError, Where
from grader.model.text import decode, one_line

_FORMULA = ("=", "+", "-", "@")


def plain(text: str) -> str:
    """The form in which names and headings are compared."""
    text = " ".join(unicodedata.normalize("NFKC", text).replace("\u200b", "").replace("’", "'").split()).casefold()
    return text.removeprefix("'")


def heading(text: str) -> str:
    return plain(text.replace("_", " ").replace("-", " "))


@dataclass
class Sheet:
    path: Path
    rows: list[list[str]]
    top: int  # the index of the row of headings
    delimiter: str
    marked: bool  # It had a byte-order mark, or would need one.

    @property
    def headings(self) -> list[str]:
        return list(map(heading, self.rows[self.top]))

    def body(self) -> list[tuple[Where, list[str]]]:
        """The rows that hold something, each at least as long as the headings."""
        width, numbered = len(self.rows[self.top]), list(enumerate(self.rows, 1))[self.top + 1 :]
        kept = [
            (n, row) for n, row in numbered if any(map(str.strip, row)) and list(map(heading, row)) != self.headings
        ]
        return [(Where(str(self.path), n), row + [""] * (width - len(row))) for n, row in kept]

    def encoded(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter).writerows(self.rows)
        return text.getvalue().encode("utf-8-sig" if self.marked else "utf-8")


def read(path: Path, is_heading: Callable[[list[str], list[str]], bool], wanted: str) -> Sheet:
    """`is_heading` is given a row's cells and the next row's. Title rows may come before it."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read `{path}`: {error.strerror}.") from None
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf")):
        raise UsageError(f"`{path}` is a workbook. Save it as CSV.")
    text, found = decode(data), []
    for delimiter in ",;\t|":
        try:
            rows = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=f'{delimiter} "' in text))
        except csv.Error:
            continue
        filled = [index for index, row in enumerate(rows) if any(map(str.strip, row))][:30]
        for index, following in zip(filled, [*filled[1:], None], strict=False):
            if is_heading(list(map(heading, rows[index])), [] if following is None else rows[following]):
                marked = data.startswith(codecs.BOM_UTF8) or text.encode()[:200] != data.replace(b"\r", b"")[:200]
                found.append(Sheet(path, rows, index, delimiter, marked))
    if not found:
        raise AuthorError([Problem(Where(str(path), 1), f"No row of headings was found. It needs {wanted}.")])
    sheet = max(found, key=lambda each: (sum(map(bool, each.headings)), -each.top))
    if text.count('"') % 2 and (open_ended := [where for where, row in sheet.body() if "\n" in row[-1] + "".join(row)]):
        raise AuthorError([Problem(open_ended[-1], "A quotation mark is never closed, so later rows would be lost.")])
    return sheet


def as_text(cell: str) -> str:
    """Somebody's text, which a spreadsheet must not take for a formula."""
    cell = one_line(cell)
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA) else cell


def table(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()

"""Splits CSV that people have typed.

Valid CSV is split as the `csv` module splits it. That module lets a stray quotation mark swallow the rows below it, and
drops the marks of `"Good" work`. Here a cell counts as quoted only if its closing mark ends it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

DELIMITERS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
_MARKDOWN_FENCE = re.compile(r"(`{3,}|~{3,}) ?\w*")
_MARKDOWN_RULE = re.compile(r":?-{3,}:?")


class CsvRow(NamedTuple):
    cells: list[str]
    has_open_quote: bool = False


def split_rows(text: str, delimiter: str) -> Iterator[CsvRow]:
    """Yield the rows of `text`. Markdown's own lines become empty rows, so that the others keep their numbers."""
    ends = re.escape(delimiter) + r"\n"
    cell_pattern = rf"""
        (?:
            [ ]*+ " (?P<quoted> (?:[^"]++|"")*+ ) " [ ]*+       # "Good, but slow"
        |
            (?P<bare>
                (?: [ ]*+ "[^"\n]*+" | (?P<open> [ ]*+ ") )?    # The start of `"Good" work`, or of `"Good work`
                [^{ends}]*+
            )
        )
        (?P<end> [{ends}] )
    """
    cells = []
    has_open_quote = False
    for found in re.finditer(cell_pattern, text.removesuffix("\n") + "\n", re.VERBOSE):
        cells.append(found["bare"] if found["quoted"] is None else found["quoted"].replace('""', '"'))
        has_open_quote |= found["open"] is not None
        if found["end"] == "\n":
            is_blank = len(cells) == 1 and found[0] == "\n"
            yield CsvRow([] if is_blank or _is_markdown(cells) else cells, has_open_quote)
            cells = []
            has_open_quote = False


def align_row(row: CsvRow, headings: list[str], delimiter: str, ends_in_prose: bool) -> list[str]:
    """Return the row's cells, or raise ValueError if an unquoted delimiter may have shifted them.

    With `ends_in_prose`, cells beyond the last heading are joined to the last column, which is free text.
    """
    if row.has_open_quote:
        raise ValueError("A quotation mark is never closed. Close it, or remove it.")
    cells, extra = row.cells[: len(headings)], row.cells[len(headings) :]
    if not extra:
        return cells

    # In `Lee, Ann,Style,3` the space shows that an early cell was split, unless the headings are typed so too.
    is_split_early = _has_leading_space(cells) and not _has_leading_space(headings)
    if not is_split_early:
        if not "".join(extra).strip():
            return row.cells
        # In `ann,Style,3,5,Good` the 5 may be the score's decimals.
        if ends_in_prose and cells[-1].strip() and not cells[-1].isdigit():
            return [*cells[:-1], delimiter.join([cells[-1], *extra]).rstrip(delimiter)]
    cause = f"A {DELIMITERS[delimiter]} may have split a cell, as there is one too many."
    raise ValueError(f'{cause} Put that cell in "quotes".')


def _has_leading_space(cells: list[str]) -> bool:
    """Whether a cell after the first starts with a space, as after a comma in a sentence."""
    return any(cell.startswith(" ") and cell.strip() for cell in cells[1:])


def _is_markdown(row: list[str]) -> bool:
    """Whether the row is a code fence, or the line under a table's headings."""
    cells = [cell.strip() for cell in row if cell.strip()]
    if len(cells) == 1 and _MARKDOWN_FENCE.fullmatch(cells[0]):
        return True
    return bool(cells) and all(_MARKDOWN_RULE.fullmatch(cell) for cell in cells)

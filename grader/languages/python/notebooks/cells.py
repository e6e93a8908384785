"""A notebook's code cells as Python, in the order in which they run."""

import ast
import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from grader.languages.python import modules, source
from grader.languages.python.notebooks import magics
from grader.languages.python.statements import script_of
from grader.model import notebook
from grader.model.text import clip, format_size

_RUN_NOTEBOOK = re.compile(r"""%run[ \t]+(?:-i[ \t]+)?["']?([^"'\n]+\.ipynb)["']?[ \t]*""")
_MAX_NOTEBOOKS = 20  # that one entry runs
_UNDERSCORES = re.compile(r"(?<![\w.])_{1,3}(?!\w| in\b)")  # They hold the values that the last cells showed.


class CellPart(NamedTuple):
    """A cell, or as much of it as runs before or after another notebook."""

    name: str
    cell: notebook.Cell
    lines: list[str]  # of Python, each at its place in the cell. For a text cell, its headings.


class NotebookCells:
    """The cells of the notebook `file`, with those of each notebook that it starts with `%run`, in running order.

    `around` has the submission's files by their paths from there. Raises `notebook.NotebookError`.
    """

    def __init__(self, file: str, data: bytes, around: Mapping[str, bytes]) -> None:
        self.notebook = _read_notebook(data)
        self.translations: dict[str, magics.Translation] = {}  # by the name of the cell
        self._around = around
        self._variables: set[str] = set()
        self._started = [posixpath.basename(file)]
        self.parts = list(self._split(clip(file, 200), self.notebook))  # Each cell is also a file, with a longer name.
        if any(_UNDERSCORES.search(each.python) for each in self.translations.values()):
            self.parts = [part._replace(lines=_with_saved_output(part.lines)) for part in self.parts]

    def _split(self, file: str, parsed: notebook.Notebook) -> Iterator[CellPart]:
        """Yield the parts of each cell of a notebook: the Python of code cells, and the headings of text cells."""
        for cell in parsed.cells:
            name = notebook.cell_name(file, cell.number)
            if cell.kind != "code":
                is_entrys_text = cell.kind == "markdown" and parsed is self.notebook
                # A heading is a comment as it stands, so it can be the line of `cut_at`.
                headings = [line for line in cell.source.split("\n") if line.startswith("#")]
                yield CellPart(name, cell, headings if is_entrys_text else [])
            elif cell.source.strip():
                yield from self._split_code_cell(name, cell)

    def _split_code_cell(self, name: str, cell: notebook.Cell) -> Iterator[CellPart]:
        """Yield a code cell as Python. Where it has a `%run` of another notebook, yield that one's cells in between."""
        translation = self.translations[name] = magics.translate(cell.source, self._variables)
        self._variables |= magics.shadowed_magics(translation.python)
        lines = translation.python.split("\n")
        for skipped in list(translation.skipped):
            if lines[skipped.line - 1] == magics.NOTHING and (other := self._notebook_run_by(skipped.text)):
                translation.skipped.remove(skipped)
                yield CellPart(name, cell, lines[: skipped.line])
                yield from self._split(*other)
                lines[: skipped.line] = [""] * skipped.line
        yield CellPart(name, cell, lines)

    def _notebook_run_by(self, magic: str) -> tuple[str, notebook.Notebook] | None:
        """Return the name and contents of the notebook that a `%run` starts, or None if it is unreadable or has run."""
        if not (found := _RUN_NOTEBOOK.fullmatch(magic)):
            return None
        path = posixpath.normpath(found[1])
        name = posixpath.basename(path)
        data = self._around.get(path) or self._around.get(name)
        if not data or name in self._started or len(self._started) > _MAX_NOTEBOOKS:
            return None
        self._started.append(name)
        try:
            return clip(name, 200), _read_notebook(data)
        except notebook.NotebookError:
            return None


def _read_notebook(data: bytes) -> notebook.Notebook:
    """Parse a notebook. Raise `notebook.NotebookError` if it is not for Python or has too much code."""
    found = notebook.read(data)
    if found.language and "python" not in found.language:
        raise notebook.NotebookError(f"is a notebook for `{clip(found.language, 40)}`. It must be one for Python")
    if sum(len(cell.source) for cell in found.code_cells) > modules.MAX_SOURCE_SIZE:
        raise notebook.NotebookError(
            f"has more than {format_size(modules.MAX_SOURCE_SIZE)} of code. Hand in only your own"
        )
    return found


def _with_saved_output(cell: list[str]) -> list[str]:
    """Return a cell's lines with its last expression assigned to `_notebook.shown`, unless `;` follows it."""
    tree, broken = source.parse("\n".join(cell))
    if broken or not tree.body or not isinstance(last := tree.body[-1], ast.Expr) or script_of(last):
        return cell
    lines = [line.encode(errors="surrogatepass") for line in cell]  # Columns count bytes.
    if not lines[(last.end_lineno or 1) - 1][last.end_col_offset :].lstrip().startswith(b";"):
        first = lines[last.lineno - 1]
        lines[last.lineno - 1] = first[: last.col_offset] + b"_notebook.shown = " + first[last.col_offset :]
    return [line.decode(errors="surrogatepass") for line in lines]

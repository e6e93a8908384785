"""A notebook as an entry: its code cells, one after another, are one module."""

import __future__

import ast
import inspect
import marshal
from dataclasses import replace
from types import CodeType

from grader.languages.python import facts, magics, modules, source
from grader.languages.python.entry import IMPORT_JUPYTER, JUPYTER, EntryCode, own_statement
from grader.languages.python.modules import CellLines, Module, Statement
from grader.model import notebook
from grader.model.text import clip, size

_END_CELL, _END_NOTEBOOK = "_notebook.end_cell()", "_notebook.end_notebook()"
_ANNOTATIONS = __future__.annotations.compiler_flag  # The one future feature that has an effect.


class NotebookCode(EntryCode):
    """Its text has all its cells, and its syntax tree counts lines in that text. Code objects count them by cell."""

    def __init__(self, file: str, data: bytes, script: str, cut_at: str) -> None:
        self._notebook = _read(data)
        self._name = clip(file, 200)  # Each cell is also a file, whose name is longer.
        self._cells: list[CellLines] = []
        lines: list[str] = []
        for cell in self._notebook.cells:
            if cell.kind == "markdown":  # A heading is a comment as it stands, so it can be the line of `cut_at`.
                lines += [line for line in cell.source.split("\n") if line.startswith("#")]
            elif cell.kind == "code" and cell.source.strip():
                first = len(lines) + 1
                lines += magics.as_python(cell.source).split("\n")
                self._cells.append(CellLines(notebook.cell_name(self._name, cell.number), first, len(lines)))
        self._lines = lines
        super().__init__(script, b"", cut_at, for_notebook=True)
        self._text = "\n".join(lines)
        self._above, self.below_cut = source.cut(self._text, cut_at)

    def module(self, root: str, whole: bool) -> Module:
        text = self._text if whole else self._above
        lines = text.split("\n")
        cells = [cell for cell in self._cells if cell.first <= len(lines)]
        module = Module(self.file, text, ast.Module([], []), [], [own_statement(IMPORT_JUPYTER, 1)], cells=tuple(cells))
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        for cell in cells:
            part = _compile_cell(cell, lines, root, flags, salvages=len(module.broken) < source.MOST_SYNTAX_ERRORS)
            if any(code.co_flags & _ANNOTATIONS for _, code in part.statements):
                flags |= _ANNOTATIONS
            module.tree.body += part.tree.body
            module.broken += part.broken
            module.statements += [(node, _runnable(code)) for node, code in part.statements]
            module.statements.append(own_statement(_END_CELL, cell.last))
        module.statements.append(own_statement(_END_NOTEBOOK, len(lines)))
        return module

    def script(self, whole: Module) -> bytes:
        by_cell: dict[str, list[Statement]] = {cell.name: [] for cell in self._cells}
        own = set(whole.tree.body)
        for node, code in whole.statements:
            if node in own:
                by_cell[whole.where(node.lineno).file].append((node, code))
        broken = {whole.where(fault.line).file for fault in whole.broken}
        start = [IMPORT_JUPYTER]
        if any(code.co_flags & _ANNOTATIONS for _, code in whole.statements):
            start.insert(0, "from __future__ import annotations")
        parts = ["\n".join(start)]
        for cell in self._cells:
            text = _cell_script(self._python(cell), by_cell[cell.name], cell.name in broken)
            parts.append(f"# %% cell {notebook.split_cell_name(cell.name)[1]}\n{text}\n{_END_CELL}")
        return "\n\n".join([*parts, f"{_END_NOTEBOOK}\n"]).encode()

    def staged(self) -> dict[str, bytes]:
        return {cell.name: f"{self._python(cell)}\n".encode() for cell in self._cells}

    def sources(self) -> dict[str, str]:
        cells = {notebook.cell_name(self._name, cell.number): cell.source for cell in self._notebook.code_cells}
        return cells or {self._name: ""}

    def sources_below_cut(self) -> frozenset[str]:
        last = self._above.count("\n") + 1
        return frozenset(cell.name for cell in self._cells if cell.first > last)

    def header(self) -> str:
        """Students put their names in a text cell at the top."""
        first_code = next((cell.number for cell in self._notebook.code_cells), len(self._notebook.cells) + 1)
        texts = [cell.source for cell in self._notebook.cells[: first_code - 1]]
        return "\n".join([*texts, facts.header(self._text)])

    def _python(self, cell: CellLines) -> str:
        return "\n".join(self._lines[cell.first - 1 : cell.last])


def script_files(file: str, data: bytes, script: str) -> dict[str, bytes]:
    """The notebook as the Python file `script`, with what that needs. Raises `notebook.Unreadable`."""
    code = NotebookCode(file, data, script, cut_at="")
    return {script: code.script(code.module("", whole=True)), **JUPYTER}


def _read(data: bytes) -> notebook.Notebook:
    found = notebook.read(data)
    if found.language and "python" not in found.language:
        raise notebook.Unreadable(f"is a notebook for `{clip(found.language, 40)}`. It must be one for Python")
    if sum(len(cell.source) for cell in found.code_cells) > modules.LONGEST_SOURCE:
        raise notebook.Unreadable(f"has more than {size(modules.LONGEST_SOURCE)} of code. Hand in only your own")
    return found


def _compile_cell(cell: CellLines, lines: list[str], root: str, flags: int, salvages: bool) -> Module:
    """With the lines of the whole text. Past a syntax error, it keeps only what any cell that fails would."""
    text = "\n".join(lines[cell.first - 1 : cell.last])
    if not salvages and (whole := source.fault(text)):
        part = Module(cell.name, text, ast.Module([], []), [whole], [])
    else:
        part = modules.compile_module(cell.name, text, root, flags)
    ast.increment_lineno(part.tree, cell.first - 1)
    broken = sorted((fault._replace(line=fault.line + cell.first - 1) for fault in part.broken), key=lambda f: f.line)
    end = broken[0].line if broken else cell.last
    kept = [(node, code) for node, code in part.statements if node.lineno <= end or modules.is_definition(node)]
    return replace(part, broken=broken, statements=kept)


def _runnable(code: CodeType) -> CodeType:
    """`exec` would make a coroutine of a statement with `await`, and drop that."""
    if not code.co_flags & inspect.CO_COROUTINE:
        return code
    call = f"_notebook.run_awaiting(__import__('marshal').loads({marshal.dumps(code)!r}), globals())"
    return source.compiled(call, "<grader>")


def _cell_script(text: str, statements: list[Statement], is_broken: bool) -> str:
    """The cell as written, unless it has something that cannot stand in the middle of a file."""
    nodes = [node for node, _ in statements if not _belongs_at_the_top(node)]
    if is_broken or len(nodes) < len(statements):
        try:
            text = ast.unparse(ast.Module(nodes, []))
        except RecursionError:
            return "raise SyntaxError('this cell is nested too deeply')"
    awaits = any(code.co_filename == "<grader>" for _, code in statements)
    return f"_notebook.run_awaiting({text!r}, globals())" if awaits else text


def _belongs_at_the_top(node: ast.stmt) -> bool:
    return isinstance(node, ast.Global) or (isinstance(node, ast.ImportFrom) and node.module == "__future__")

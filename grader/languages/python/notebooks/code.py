"""A notebook as an entry: its code cells, one after another, are one module."""

import __future__

import ast
import inspect
import marshal
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePosixPath
from types import CodeType

from grader.languages.python import modules, omissions, source
from grader.languages.python.entry import EntryFile
from grader.languages.python.modules import CellLines, Module, Statement, injected_statement
from grader.languages.python.notebooks import outside_paths
from grader.languages.python.notebooks.cells import NotebookCells
from grader.languages.python.notebooks.exported import ExportedCode
from grader.languages.python.notebooks.magics import written_modules
from grader.languages.python.statements import as_main, is_main_guard
from grader.model import notebook
from grader.model.errors import Location

_END_CELL, _END_NOTEBOOK = "_notebook.end_cell()", "_notebook.end_notebook()"
_ANNOTATIONS = __future__.annotations.compiler_flag  # The one future feature that has an effect.


class NotebookCode(ExportedCode):
    """An entry that is a notebook. Its text and tree count lines through all cells, and its code objects by cell."""

    def __init__(self, entry: EntryFile, cut_at: str, runs_guards: bool) -> None:
        around = outside_paths.relative_to(entry.path, entry.submitted)
        self._notebook_cells = NotebookCells(entry.name, entry.data, around)
        self._runs_guards = runs_guards
        parts, translations = self._notebook_cells.parts, self._notebook_cells.translations
        self._written = written_modules(translations.values(), around)
        stem = PurePosixPath(entry.script).stem
        self._has_namesake = f"{stem}.py" in around.keys() | self._written.keys() and "/" not in entry.script
        self._cells: list[CellLines] = []
        self._lines: list[str] = []
        for part in parts:
            if part.cell.kind == "code":
                self._cells.append(CellLines(part.name, len(self._lines) + 1, len(self._lines) + len(part.lines)))
            self._lines += [_redirect_own_import(line, stem) if self._has_namesake else line for line in part.lines]
        sources = {part.name: part.cell.source for part in parts if part.cell.kind == "code"} or {entry.name: ""}
        super().__init__(entry._replace(name=entry.script), "\n".join(self._lines), cut_at, sources)

        last = self._above.count("\n") + 1
        graded = dict.fromkeys(cell.name for cell in self._cells if cell.first <= last)
        self.sources_below_cut = frozenset(cell.name for cell in self._cells if cell.first > last)
        self.cell_files = {name: f"{each.python}\n".encode() for name, each in translations.items()}
        self.notes = omissions.skipped_notes(
            [(Location(name, magic.line), magic.text) for name in graded for magic in translations[name].skipped]
        )
        introduction = takewhile(lambda part: part.cell.kind != "code", parts)
        self.header = "\n".join([*(part.cell.source for part in introduction), self.header])

    def own_files(self, data: Mapping[str, bytes]) -> dict[str, bytes]:
        """Return the student's files, with the modules that `%%writefile` writes and one of the notebook's name."""
        files = super().own_files(data) | self._written
        if self._has_namesake and self.file in files:
            files[f"{modules.namesake_of(self.file)}.py"] = files[self.file]
        return files

    def not_run(self, module: Module) -> dict[str, str]:
        """Return why each name that only a text cell, a cell magic or a `__main__` guard defines is missing."""
        reasons: dict[str, str] = {}
        for part in self._notebook_cells.parts:
            reasons |= omissions.of_cell_without_code(part.name, part.cell, part.lines)
        for node in filter(is_main_guard, module.tree.body):
            reasons |= omissions.of_guard(module, node, self._runs_guards)
        defined = {name for node in module.tree.body if not is_main_guard(node) for name in modules.bound_names(node)}
        return {name: reason for name, reason in reasons.items() if name not in defined}

    def _compile(self, root: str, whole: bool) -> Module:
        """Compile the cells into one module, with statements between them that do what Jupyter does after a cell."""
        text = self._text if whole else self._above
        lines = text.split("\n")
        cells = [cell for cell in self._cells if cell.first <= len(lines)]
        module = Module(self.file, text, ast.Module([], []), [], [], cells=tuple(cells))
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        for cell in cells:
            salvages = len(module.broken) < source.MAX_SYNTAX_ERRORS
            part = _compile_cell(cell, lines, root, flags, salvages, self._runs_guards)
            if any(code.co_flags & _ANNOTATIONS for _, code in part.statements):
                flags |= _ANNOTATIONS
            module.tree.body += part.tree.body
            module.broken += part.broken
            module.statements += [(node, _wrap_if_async(code)) for node, code in part.statements]
            module.statements.append(injected_statement(_END_CELL, cell.last))
        module.statements.append(injected_statement(_END_NOTEBOOK, len(lines)))
        return module

    def script(self, whole: Module) -> bytes:
        """Return the notebook as one Python file, without the statements that do not compile."""
        by_cell: dict[CellLines, list[Statement]] = {cell: [] for cell in self._cells}
        own = set(whole.tree.body)
        for node, code in whole.statements:
            if node in own:
                by_cell[whole.cell_at(node.lineno)].append((node, code))
        broken = {whole.where(fault.line).file for fault in whole.broken}
        start = [self._prelude]
        if any(code.co_flags & _ANNOTATIONS for _, code in whole.statements):
            start.insert(0, "from __future__ import annotations")
        parts = ["\n".join(start)]
        for cell in self._cells:
            text = _cell_script("\n".join(self._lines[cell.first - 1 : cell.last]), by_cell[cell], cell.name in broken)
            parts.append(f"# %% cell {notebook.split_cell_name(cell.name)[1]}\n{text}\n{_END_CELL}")
        return "\n\n".join([*parts, f"{_END_NOTEBOOK}\n"]).encode()


def script_files(path: str, files: Mapping[str, bytes], script: str) -> dict[str, bytes]:
    """Return `files` with the notebook at `path` as the Python file `script`. Raises `notebook.NotebookError`."""
    code = NotebookCode(
        EntryFile(modules.module_name(script), path, script, files, path, files), cut_at="", runs_guards=False
    )
    return {**code.own_files({}), script: code.script(code.module("", whole=True)), **code.support}


def _redirect_own_import(line: str, stem: str) -> str:
    """Rewrite an import of `stem` in this line so that it gets the student's `stem.py`, and not the notebook.

    The notebook `lab.ipynb` is the module `lab` here. In Jupyter it is not, and its `import lab` means `lab.py`.
    """
    alias, name = modules.namesake_of(f"{stem}.py"), re.escape(stem)
    if re.match(r"\s*import\s", line):
        imports = rf"(import\s+|,\s*){name}(\s+as\s+\w+)?(?=\s*(?:[,;#]|$))"
        return re.sub(imports, lambda found: f"{found[1]}{alias}{found[2] or f' as {stem}'}", line)
    return re.sub(rf"^(\s*from\s+){name}(?=\s+import\b)", rf"\g<1>{alias}", line)


def _compile_cell(
    cell: CellLines, lines: list[str], root: str, flags: int, salvages: bool, runs_guards: bool
) -> Module:
    """Compile one cell, with the line numbers of the whole text. Past a syntax error, keep only its definitions.

    Unless `salvages`, a cell with a syntax error is left out whole.
    """
    text = "\n".join(lines[cell.first - 1 : cell.last])
    if not salvages and (whole := source.fault(text)):
        part = Module(cell.name, text, ast.Module([], []), [whole], [])
    else:
        part = modules.compile_module(cell.name, text, root, flags)
    for index, (node, _) in enumerate(part.statements):
        if runs_guards and isinstance(node, ast.If) and is_main_guard(node):
            part.statements[index] = node, source.compile_quietly(as_main(node), f"{root}/{cell.name}", flags)
    ast.increment_lineno(part.tree, cell.first - 1)
    broken = sorted((fault._replace(line=fault.line + cell.first - 1) for fault in part.broken), key=lambda f: f.line)
    end = broken[0].line if broken else cell.last
    statements = [(node, code) for node, code in part.statements if node.lineno <= end or modules.is_definition(node)]
    return replace(part, broken=broken, statements=statements)


def _wrap_if_async(code: CodeType) -> CodeType:
    """Return `code`, wrapped in a call of the event loop if it has a top-level `await`, which `exec` would not run."""
    if not code.co_flags & inspect.CO_COROUTINE:
        return code
    call = f"_notebook.run_awaiting(__import__('marshal').loads({marshal.dumps(code)!r}), globals())"
    return source.compile_quietly(call, "<grader>")


def _cell_script(text: str, statements: list[Statement], is_broken: bool) -> str:
    """Return a cell's text for the middle of a script, without what does not compile or must stand at a file's top."""
    nodes = [node for node, _ in statements if not _belongs_at_the_top(node)]
    if is_broken or len(nodes) < len(statements):
        try:
            text = ast.unparse(ast.Module(nodes, []))
        except RecursionError:
            return "raise SyntaxError('this cell is nested too deeply')"
    awaits = any(code.co_filename == "<grader>" for _, code in statements)
    return f"_notebook.run_awaiting({text!r}, globals())" if awaits else text


def _belongs_at_the_top(node: ast.stmt) -> bool:
    """Return whether a statement can be a syntax error anywhere but at the start of a file."""
    return isinstance(node, ast.Global) or (isinstance(node, ast.ImportFrom) and node.module == "__future__")

"""The code of a submission's entry, whether that is a Python file or a notebook."""

import ast
from dataclasses import replace
from pathlib import Path

from grader.languages.python import facts, modules, source
from grader.languages.python.modules import Module
from grader.model import notebook
from grader.model.text import size

# What a notebook's code expects of Jupyter, and the statement that installs it.
JUPYTER = {"_notebook.py": Path(__file__).with_name("jupyter.py").read_bytes()}
IMPORT_JUPYTER = "import _notebook"


class EntryCode:
    """That of a Python file. If it stands in for a notebook, it may have been exported from one, and need `JUPYTER`."""

    def __init__(self, file: str, data: bytes, cut_at: str, for_notebook: bool) -> None:
        self.file = file
        self.support = JUPYTER if for_notebook else {}  # files that it needs beside it
        self._data = data
        self._text = source.text_of(data)
        self._above, self.below_cut = source.cut(self._text, cut_at)

    def module(self, root: str, whole: bool) -> Module:
        """Compiled as if it lay in the folder `root`: all of it, or what is above `cut_at`."""
        module = modules.compile_module(self.file, self._text if whole else self._above, root)
        if not self.support:
            return module
        return replace(module, statements=[own_statement(IMPORT_JUPYTER, 1), *module.statements])

    def script(self, whole: Module) -> bytes:
        """As a file that Python can run."""
        return self._data

    def staged(self) -> dict[str, bytes]:
        """The files that its code objects name, other than the submission's own."""
        return {}

    def sources(self) -> dict[str, str]:
        return {self.file: self._text}

    def sources_below_cut(self) -> frozenset[str]:
        return frozenset()

    def header(self) -> str:
        return facts.header(self._text)


def own_statement(text: str, line: int) -> modules.Statement:
    """A statement of the grader's among a student's, which counts as being on this line."""
    node = ast.Import([], lineno=line, end_lineno=line)  # Like an import, it is never left out for another's fault.
    return node, source.compiled(text, "<grader>")


def read_entry(file: str, data: bytes, script: str, cut_at: str, for_notebook: bool) -> EntryCode:
    """`script` is what a Python file with its code should be called. Raises `notebook.Unreadable`."""
    if notebook.is_notebook(file, data):
        from grader.languages.python.notebooks import NotebookCode

        return NotebookCode(file, data, script, cut_at)
    if len(data) > modules.LONGEST_SOURCE:
        raise notebook.Unreadable(f"is larger than {size(modules.LONGEST_SOURCE)}. Hand in only your own code")
    return EntryCode(file, data, cut_at, for_notebook)

"""The code of a submission's entry, whether that is a Python file or a notebook."""

import ast
import posixpath
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grader.languages.python import facts, modules, notebook_files, source
from grader.languages.python.modules import Module
from grader.model import notebook
from grader.model.text import format_size

# What a notebook's code expects of Jupyter, and of the student's computer.
_JUPYTER = {"_notebook.py": Path(__file__).with_name("jupyter.py").read_bytes()}
_PATHS = {"_notebook_paths.py": Path(__file__).with_name("jupyter_paths.py").read_bytes()}


class EntryFile(NamedTuple):
    name: str  # from the source root
    path: str  # in the submission
    submitted: Mapping[str, bytes]
    script: str  # what a Python file with its code should be called

    @property
    def data(self) -> bytes:
        return self.submitted[self.path]


class EntryCode:
    """That of a Python file. If it stands in for a notebook, it may have been exported from one, and need Jupyter."""

    def __init__(self, entry: EntryFile, text: str, cut_at: str, for_notebook: bool) -> None:
        self.file = entry.name
        self._entry = entry
        self._text = text
        self._above, self.below_cut = source.cut(text, cut_at)
        texts = []
        if for_notebook:
            helpers = notebook_files.modules_named(text, entry.submitted)
            texts = [*self.sources().values(), *map(source.text_of, helpers)]
        self._outside = notebook_files.outside_paths(texts)
        self.support: dict[str, bytes] = {}  # files that it needs beside it
        self._prelude = ""  # the statements that install those
        if for_notebook:
            self.support, self._prelude = _JUPYTER, "import _notebook"
        if self._outside:
            roots = sorted(set(map(notebook_files.root_of, self._outside)))
            self.support = _JUPYTER | _PATHS
            folders = notebook_files.expected_folders(texts)
            self._prelude += f"; __import__('_notebook_paths').redirect({roots!r}, {folders!r})"

    def own_files(self, own: Mapping[str, bytes], data: Mapping[str, bytes]) -> dict[str, bytes]:
        """Return the student's files of the source root, with those that the code looks for elsewhere.

        `data` are the assignment's files, which win over the student's copies.
        """
        if not self._outside:
            return dict(own)
        around = notebook_files.relative_to(self._entry.path, self._entry.submitted)
        files = notebook_files.files_above(around, self._outside) | dict(own)
        if "sys.path" in self._text:
            files = notebook_files.modules_on_path(files, self._outside) | files
        return {name: data.get(posixpath.basename(name), content) for name, content in files.items()}

    def module(self, root: str, whole: bool) -> Module:
        """Compiled as if it lay in the folder `root`: all of it, or what is above `cut_at`."""
        module = modules.compile_module(self.file, self._text if whole else self._above, root)
        if not self.support:
            return module
        return replace(module, statements=[own_statement(self._prelude, 1), *module.statements])

    def notes(self) -> list[str]:
        """Return one for each thing that Jupyter would have done, and the grader does not."""
        return []

    def not_run(self, module: Module) -> dict[str, str]:
        """Return why each name that the student can see in their file is not in its `module`."""
        return {}

    def script(self, whole: Module) -> bytes:
        """As a file that Python can run."""
        return self._entry.data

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


def read_entry(entry: EntryFile, cut_at: str, for_notebook: bool, runs_guards: bool = False) -> EntryCode:
    """Return its code. With `runs_guards`, a notebook takes itself for `__main__`. Raises `notebook.Unreadable`."""
    if notebook.is_notebook(entry.name, entry.data):
        from grader.languages.python.notebooks import NotebookCode

        return NotebookCode(entry, cut_at, runs_guards)
    if len(entry.data) > modules.LONGEST_SOURCE:
        raise notebook.NotebookError(
            f"is larger than {format_size(modules.LONGEST_SOURCE)}. Hand in only your own code"
        )
    return EntryCode(entry, source.text_of(entry.data), cut_at, for_notebook)

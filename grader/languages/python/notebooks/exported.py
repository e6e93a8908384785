"""Python code that was written in Jupyter, and needs its built-ins and the paths of the student's computer."""

import ast
import posixpath
import re
from bisect import insort
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from grader.languages.python import source
from grader.languages.python.entry import EntryCode, EntryFile
from grader.languages.python.modules import Module, injected_statement, module_name, namesake_of
from grader.languages.python.notebooks import outside_paths
from grader.languages.python.statements import script_of

_JUPYTER = {"_notebook.py": Path(__file__).with_name("jupyter.py").read_bytes()}
_PATHS = {"_notebook_paths.py": Path(__file__).with_name("jupyter_paths.py").read_bytes()}
_MAX_MATCHES = 5  # files that one `%run` may mean


class ExportedCode(EntryCode):
    """A Python file that is handed in for a notebook, and may have been exported from one."""

    def __init__(self, entry: EntryFile, text: str, cut_at: str) -> None:
        super().__init__(entry, text, cut_at)
        helpers = outside_paths.modules_named(text, entry.submitted)
        texts = [*self.sources().values(), *map(source.decode_source, helpers)]
        self._outside = outside_paths.find_outside_paths(texts)
        self.support = _JUPYTER
        self._prelude = "import _notebook"  # the statements that install `support`
        if self._outside:
            roots = sorted(set(map(outside_paths.root_of, self._outside)))
            folders = outside_paths.expected_folders(texts)
            self.support = _JUPYTER | _PATHS
            self._prelude += f"; __import__('_notebook_paths').redirect({roots!r}, {folders!r})"

    def own_files(self, own: Mapping[str, bytes], data: Mapping[str, bytes]) -> dict[str, bytes]:
        """Return the student's files below the source root, and those that the code looks for outside it.

        `data` are the assignment's data files, which win over the student's copies.
        """
        if not self._outside:
            return dict(own)
        around = outside_paths.relative_to(self._entry.path, self._entry.submitted)
        files = outside_paths.files_above(around, self._outside) | dict(own)
        if "sys.path" in self._text:
            files = outside_paths.modules_on_path(files, self._outside) | files
        return {name: data.get(posixpath.basename(name), content) for name, content in files.items()}

    def module(self, root: str, whole: bool) -> Module:
        """Compile the code, with a first statement that installs the replacements for Jupyter."""
        module = super().module(root, whole)
        return replace(module, statements=[injected_statement(self._prelude, 1), *module.statements])

    def add_script_imports(self, module: Module, files: Collection[str]) -> None:
        """Add a star import for each of `files` that the code starts with `%run`, so that rules read it.

        The import runs only if the `%run` was left out, as when the script asks for input. Like any module, the script
        then loses only the statements that fail.
        """
        for node in [node for node in ast.walk(module.tree) if isinstance(node, ast.Expr)]:
            for path in _matching_files(script_of(node), files)[:_MAX_MATCHES]:
                name = namesake_of(path) if path == module.file else module_name(path)
                star = ast.copy_location(ast.ImportFrom(name, [ast.alias("*")], 0), node)
                insort(module.tree.body, star, key=lambda statement: statement.lineno)
                place = next((index for index, (each, _) in enumerate(module.statements) if each is node), None)
                if place is not None:
                    fallback = f"_notebook.import_unless_run({name!r})"
                    module.statements.insert(place + 1, injected_statement(fallback, node.lineno))


def _matching_files(script: str, files: Collection[str]) -> list[str]:
    """Return the files that a `%run` of `script` may mean: the one at that path, or else all with its file name."""
    if not script:
        return []
    path = re.sub(r"^(\.\./)+", "", posixpath.normpath(script))
    return [path] if path in files else [name for name in files if posixpath.basename(name) == posixpath.basename(path)]

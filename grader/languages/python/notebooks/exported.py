"""Python code that was written in Jupyter, and needs its built-ins and the paths of the student's computer."""

import ast
import glob
import posixpath
import re
from bisect import insort
from collections.abc import Collection, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from grader.languages.python import source
from grader.languages.python.entry import EntryCode, EntryFile
from grader.languages.python.modules import Module, injected_statement, module_name, namesake_of
from grader.languages.python.notebooks import outside_paths
from grader.languages.python.notebooks.magics import RUN_THEIR_BODY, translate, written_modules
from grader.languages.python.statements import script_of

_JUPYTER = {"_notebook.py": Path(__file__).with_name("jupyter.py").read_bytes()}
_PATHS = {"_notebook_paths.py": Path(__file__).with_name("jupyter_paths.py").read_bytes()}
_EXPANDED = re.compile(r"\$[\w.]+|\{[^}]*\}?")  # `$name` or `{expression}` in a magic
_NAMED_IN_STRING = re.compile(r"""["'/]([\w -]+)(?:\.py)?(?=["' ])""")
_MAX_SCRIPTS = 50  # that one `%run` may mean


class ExportedCode(EntryCode):
    """A Python file that is handed in for a notebook, and may have been exported from one."""

    def __init__(self, entry: EntryFile, text: str, cut_at: str, sources: dict[str, str] | None = None) -> None:
        super().__init__(entry, text, cut_at, sources)
        helpers = outside_paths.modules_named(text, entry.submitted)
        texts = [*self.sources.values(), *map(source.decode_source, helpers)]
        self._outside = outside_paths.find_outside_paths(texts)
        self.support = _JUPYTER
        self._prelude = "import _notebook"  # the statements that install `support`
        if self._outside:
            roots = sorted(set(map(outside_paths.root_of, self._outside)))
            folders = outside_paths.expected_folders(texts)
            self.support = _JUPYTER | _PATHS
            self._prelude += f"; __import__('_notebook_paths').redirect({roots!r}, {folders!r})"

    def own_files(self, data: Mapping[str, bytes]) -> dict[str, bytes]:
        """Add the modules that the code writes, and files that it seeks outside its folder, where `data` win."""
        tree = source.parse(self._text)[0] if ".run_cell_magic(" in self._text else ast.Module([], [])
        cells = [translate(f"%%{name} {options}\n{body}") for _, name, options, body in _cell_magics(tree)]
        own = super().own_files(data) | written_modules(cells, self._entry.own)
        if not self._outside:
            return own
        around = outside_paths.relative_to(self._entry.path, self._entry.submitted)
        files = outside_paths.files_above(around, self._outside) | own
        if "sys.path" in self._text:
            files = outside_paths.modules_on_path(files, self._outside) | files
        return {name: data.get(posixpath.basename(name), content) for name, content in files.items()}

    def module(self, root: str, whole: bool, files: Collection[str] = ()) -> Module:
        """Compile the code, with a first statement that installs the replacements for Jupyter.

        The tree gets a star import of each of `files` that `%run` may start, so that rules read those.
        """
        module = self._compile(root, whole)
        statements = [injected_statement(self._prelude, 1)]
        for node, code in module.statements:
            statements.append((node, code))
            # A script that asks for input is left out. Imported instead, it loses only the statements that fail.
            if not _EXPANDED.search(script_of(node)):
                for name in self._scripts_started_by(node, files):
                    statements.append(injected_statement(f"_notebook.import_unless_run({name!r})", node.lineno))
        for node in [node for node in ast.walk(module.tree) if isinstance(node, ast.Expr)]:
            for name in self._scripts_started_by(node, files):
                star = ast.copy_location(ast.ImportFrom(name, [ast.alias("*")], 0), node)
                insort(module.tree.body, star, key=lambda statement: statement.lineno)
        return replace(module, statements=statements)

    def _compile(self, root: str, whole: bool) -> Module:
        """Compile the student's own statements. The tree also gets those of cells like `%%time`, for rules to read."""
        module = super().module(root, whole)
        for line, name, _, body in _cell_magics(module.tree):
            if name in RUN_THEIR_BODY:
                module.tree.body += _statements_on_line(body, line)
        module.tree.body.sort(key=lambda statement: statement.lineno)
        return module

    def _scripts_started_by(self, node: ast.stmt, files: Collection[str]) -> list[str]:
        """Return the module names of those `files` that a statement may start, if it is a `%run`.

        Where the script's whole name is a variable, they are those that a string of the code names, or else all.
        """
        if not (script := script_of(node)):
            return []
        path = re.sub(r"^(\.\./)+", "", posixpath.normpath(script))
        pattern = _EXPANDED.sub("*", glob.escape(path)).rpartition("/")[2]
        found = [name for name in files if name.endswith(".py") and fnmatchcase(posixpath.basename(name), pattern)]
        if path in files:
            found = [path]
        elif pattern.removesuffix(".py") == "*":
            named = set(_NAMED_IN_STRING.findall(self._text))
            found = [name for name in found if PurePosixPath(name).stem in named] or found
        return [namesake_of(name) if name == self.file else module_name(name) for name in found[:_MAX_SCRIPTS]]


def _cell_magics(tree: ast.Module) -> list[tuple[int, str, str, str]]:
    """Return the line, name, options and body of each cell magic in an export, which keeps the cell in a string."""
    found = []
    for node in ast.walk(tree):
        match node:
            case ast.Call(
                ast.Attribute(attr="run_cell_magic"),
                [ast.Constant(str(name)), ast.Constant(str(options)), ast.Constant(str(body))],
            ):
                found.append((node.lineno, name, options, body))
    return found


def _statements_on_line(code: str, line: int) -> list[ast.stmt]:
    """Parse `code` as if all of it stood on one `line`. Its nodes keep distinct columns, which identify functions."""
    tree, _ = source.parse(code)
    for column, node in enumerate((node for node in ast.walk(tree) if hasattr(node, "lineno")), 1):
        vars(node).update(lineno=line, end_lineno=line, col_offset=-column)
    return tree.body

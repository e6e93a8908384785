"""The Python files that a notebook starts with `%run`, as far as its source tells."""

import ast
import posixpath
import re
from bisect import insort
from collections.abc import Collection

from grader.languages.python.modules import Module, injected_statement, module_name, namesake_of
from grader.languages.python.statements import script_of

_MAX_MATCHES = 5


def add_imports(module: Module, files: Collection[str]) -> None:
    """Add a star import for each script among `files`, so that rules read it.

    The import runs only if the `%run` was left out, as when the script asks for input. Like any module, the script then
    loses only the statements that fail.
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

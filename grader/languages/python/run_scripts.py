"""The Python files that a notebook starts with `%run`, as far as its source tells."""

import ast
import posixpath
import re
from bisect import insort
from collections.abc import Collection

from grader.languages.python.entry import own_statement
from grader.languages.python.magics import RUN_MAGIC
from grader.languages.python.modules import Module, module_name, namesake_of

_SCRIPT = re.compile(r"""\s*(?:-\w+\s+)*(?:"([^"]+)"|'([^']+)'|(\S+))""")
_MAX_NAMESAKES = 5


def script_of(node: ast.AST) -> str:
    """Return the path that this statement runs, or "" if it is no `%run`."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr=method), [ast.Constant("run"), ast.Constant(str(line))])):
            if method in (RUN_MAGIC, "run_line_magic") and (found := _SCRIPT.match(line)):
                return (found[1] or found[2] or found[3]).replace("\\", "/").removesuffix(".py") + ".py"
    return ""


def add_imports(module: Module, files: Collection[str]) -> None:
    """Add a star import for each script among `files`, so that rules read it.

    The import runs only if the `%run` was left out, as when the script asks for input. Like any module, the script then
    loses only the statements that fail.
    """
    for node in [node for node in ast.walk(module.tree) if isinstance(node, ast.Expr)]:
        for path in _meant_by(script_of(node), files)[:_MAX_NAMESAKES]:
            name = namesake_of(path) if path == module.file else module_name(path)
            star = ast.copy_location(ast.ImportFrom(name, [ast.alias("*")], 0), node)
            insort(module.tree.body, star, key=lambda statement: statement.lineno)
            place = next((index for index, (each, _) in enumerate(module.statements) if each is node), None)
            if place is not None:
                fallback = f"_notebook.import_unless_run({name!r})"
                module.statements.insert(place + 1, own_statement(fallback, node.lineno))


def _meant_by(script: str, files: Collection[str]) -> list[str]:
    """After `%cd`, or with a path of another computer, only the file's name tells which it is."""
    if not script:
        return []
    path = re.sub(r"^(\.\./)+", "", posixpath.normpath(script))
    return [path] if path in files else [name for name in files if posixpath.basename(name) == posixpath.basename(path)]

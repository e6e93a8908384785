"""The syntax trees of Python files and notebooks."""

import ast
import re
import warnings
from collections.abc import Iterable

from grader.model import notebook
from grader.model.text import decode

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef

_MAGIC_LINE = re.compile(r"^([ \t]*)(?:[%!?].*|[\w, ]+= *[%!].*|[\w.]+\?+)$", re.MULTILINE)


def parse(text: str) -> ast.Module | None:
    """Return the syntax tree of Python source, or None if it is not valid."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def walk_source(text: str) -> list[ast.AST]:
    """Return every node of a source's syntax tree, or none if it is not Python."""
    tree = parse(text)
    return list(ast.walk(tree)) if tree else []


def parse_cell(text: str) -> ast.Module | None:
    """Parse a notebook's cell, with IPython's magics taken as `pass`. Return None if it is not valid."""
    return parse(text) or parse(_MAGIC_LINE.sub(r"\1pass", text))


def code_cells(data: bytes) -> list[str]:
    """Return the source of each code cell of a notebook, or nothing if it cannot be read."""
    try:
        return [cell.source for cell in notebook.read(data).code_cells]
    except notebook.NotebookError:
        return []


def parse_file(name: str, data: bytes) -> list[ast.Module]:
    """Return the syntax tree of a Python file, or of each cell of a notebook, leaving out any that is not valid."""
    trees = map(parse_cell, code_cells(data)) if name.endswith(notebook.SUFFIX) else [parse(decode(data))]
    return [tree for tree in trees if tree]


def names_in(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the variables, attributes and imported names among the nodes."""
    return {node.name if isinstance(node, ast.alias) else last_name(node) for node in nodes} - {""}


def bound_name(alias: ast.alias) -> str:
    """Return the variable that an import binds: `a` for `import a.b`, and `c` for `import a.b as c`."""
    return alias.asname or alias.name.partition(".")[0]


def last_name(node: ast.AST) -> str:
    """Return the `b` of `b` and of `a.b`, or "" for any other node."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def decorators_of(node: ast.AST) -> list[ast.expr]:
    return node.decorator_list if isinstance(node, Definition) else []


def is_main_block(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"

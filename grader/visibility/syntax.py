"""The syntax trees of Python files and notebooks."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any, cast

from grader.model import notebook
from grader.model.text import decode

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef

_MAGIC_LINE = re.compile(r"^([ \t]*)(?:[%!?].*|[\w, ]+= *[%!].*|[\w.]+\?+)$", re.MULTILINE)


def syntax_tree(source: str, mode: str = "exec") -> Any:
    """Parse Python source as `ast.parse` does, but without warnings. Raise `SyntaxError` for every kind of failure."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source, mode=mode)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error) or "it is nested too deeply") from None


def parse(text: str) -> ast.Module | None:
    """Return the syntax tree of Python source, or None if it is not valid."""
    try:
        return cast(ast.Module, syntax_tree(text))
    except SyntaxError:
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


def byte_span(node: ast.stmt | ast.expr, source: bytes) -> tuple[int, int]:
    """Return the offsets in `source` at which a node, with any decorators, starts and ends."""
    assert node.end_lineno and node.end_col_offset is not None
    line_starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]
    start = line_starts[node.lineno - 1] + node.col_offset
    if decorators := decorators_of(node):
        start = source.rindex(b"@", 0, byte_span(decorators[0], source)[0])
    return start, line_starts[node.end_lineno - 1] + node.end_col_offset


def walk_scopes(tree: ast.AST) -> Iterator[tuple[ast.AST, tuple[Definition, ...]]]:
    """Yield every node, in order, with the definitions that it lies in or is, from the outermost."""
    pending: list[tuple[ast.AST, tuple[Definition, ...]]] = [(tree, ())]
    while pending:
        node, outer = pending.pop()
        owners = (*outer, node) if isinstance(node, Definition) else outer
        yield node, owners
        pending += reversed([(child, owners) for child in ast.iter_child_nodes(node)])

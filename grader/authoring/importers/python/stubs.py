"""A template from a solution. It is built up from signatures and docstrings, so nothing else can get in."""

import ast
import builtins
import json
from collections.abc import Iterator
from pathlib import PurePosixPath

from grader.authoring.importers.folder import Files
from grader.authoring.importers.python.source import CODE_SUFFIXES
from grader.model import notebook
from grader.visibility.syntax import Function, bound_name, names_in, parse_file

_Import = ast.Import | ast.ImportFrom


def make_stubs(solution: Files, tested: set[str]) -> Files:
    """Return a stub for each Python file or notebook of a solution. `tested` has the names that the tests use."""
    trees = {path: parse_file(path.name, data) for path, data in solution.items() if path.suffix in CODE_SUFFIXES}
    nodes = [node for parts in trees.values() for tree in parts for node in tree.body]
    wanted = tested | {alias.name for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names}
    files = {}
    for path, parts in trees.items():
        if not path.stem.startswith("test_") and not path.stem.endswith("_test"):
            module = ast.Module([node for tree in parts for node in tree.body], [])
            files[path] = _serialize(path, _stub_blocks(module, wanted, tested))
    return files


def _serialize(path: PurePosixPath, blocks: list[str]) -> bytes:
    """Return blocks of code as a Python file or, if `path` is a notebook's, as its cells."""
    if path.suffix != notebook.SUFFIX:
        return "\n\n".join(f"{block}\n" for block in blocks).encode()
    empty: dict[str, object] = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
    cells = [empty | {"source": block.splitlines(keepends=True)} for block in blocks]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    document = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(document, indent=1).encode()


def _stub_blocks(module: ast.Module, wanted: set[str], tested: set[str]) -> list[str]:
    """Return the stub of a module as blocks of code: its docstring, the imports that it needs, and each definition."""
    imports = [node for node in module.body if isinstance(node, _Import)]
    known = {bound_name(alias) for node in imports for alias in node.names} | set(dir(builtins))
    body = list(_stub_definitions(module.body, wanted, known, in_class=False))
    nodes = [node for statement in body for node in ast.walk(statement)]
    used = names_in(nodes) | tested
    lines = []
    if any(isinstance(node, ast.Name) and node.id not in known and isinstance(node.ctx, ast.Load) for node in nodes):
        lines.append("from __future__ import annotations")  # An annotation may name what was left out.
    for node in imports:
        node.names = [alias for alias in node.names if bound_name(alias) in used or alias.name in ("*", "annotations")]
        if node.names:
            lines.append(ast.unparse(node))
    blocks = [ast.unparse(ast.Module(_docstring(module), [])), "\n".join(dict.fromkeys(lines))]
    blocks += [ast.unparse(ast.fix_missing_locations(node)) for node in body]
    return [block for block in dict.fromkeys(blocks) if block]


def _docstring(node: ast.Module | ast.ClassDef | Function) -> list[ast.stmt]:
    """Return the statement that is a node's docstring, in a list; or an empty list."""
    return node.body[:1] if ast.get_docstring(node) else []


def _stub_definitions(body: list[ast.stmt], wanted: set[str], known: set[str], in_class: bool) -> Iterator[ast.stmt]:
    """Yield the functions, classes and variables of `body` without their contents.

    Private definitions, and assigned variables, stay only if they are `wanted`. Each class that stays is added to
    `known`, the names that a decorator or a base class may use.
    """
    for node in body:
        if isinstance(node, Function | ast.ClassDef):
            if node.name.startswith("_") and not node.name.endswith("__") and node.name not in wanted:
                continue
            node.decorator_list = [each for each in node.decorator_list if _is_safe_to_keep(each, known | {node.name})]
            if isinstance(node, ast.ClassDef):
                yield _stub_class(node, wanted, known)
                known.add(node.name)
            else:
                yield _stub_function(node)
        elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
            if in_class or node.target.id in wanted:
                yield ast.AnnAssign(node.target, node.annotation, ast.Constant(...) if node.value else None, simple=1)
        elif isinstance(node, ast.Assign):
            targets = [part for target in node.targets for part in getattr(target, "elts", [target])]
            for target in targets:
                if isinstance(target, ast.Name) and target.id in wanted and not target.id.startswith("__"):
                    yield ast.Assign([target], ast.Constant(...))


def _stub_class(node: ast.ClassDef, wanted: set[str], known: set[str]) -> ast.ClassDef:
    """Reduce a class, in place, to its docstring and the stubs of its members."""
    members = [*_docstring(node), *_stub_definitions(node.body, wanted, set(known), in_class=True)]
    node.body = members or [ast.Pass()]
    node.bases = [base for base in node.bases if _is_safe_to_keep(base, known)]
    node.keywords = [keyword for keyword in node.keywords if _is_safe_to_keep(keyword.value, known)]
    return node


def _stub_function(node: Function) -> Function:
    """Replace a function's body with `raise NotImplementedError`, and its computed defaults with `...`."""
    node.body = [*_docstring(node), ast.Raise(ast.Name("NotImplementedError", ast.Load()))]
    node.args.defaults = [_stub_default(value) for value in node.args.defaults]
    node.args.kw_defaults = [_stub_default(value) if value else None for value in node.args.kw_defaults]
    return node


def _stub_default(value: ast.expr) -> ast.expr:
    """Return a parameter's default if it is a literal, and otherwise `...`."""
    literal = value.operand if isinstance(value, ast.UnaryOp) else value
    return value if isinstance(literal, ast.Constant) else ast.Constant(...)


def _is_safe_to_keep(expression: ast.expr, known: set[str]) -> bool:
    """Return whether a decorator or base class has no logic of its own, and uses only `known` names."""
    for node in ast.walk(expression):
        if isinstance(node, ast.Lambda | ast.comprehension) or (isinstance(node, ast.Name) and node.id not in known):
            return False
    return True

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


def of_solution(solution: Files, tested: set[str]) -> Files:
    """A stub for each file of code. `tested` has the names that the tests use."""
    trees = {path: parse_file(path.name, data) for path, data in solution.items() if path.suffix in CODE_SUFFIXES}
    nodes = [node for parts in trees.values() for tree in parts for node in tree.body]
    wanted = tested | {alias.name for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names}
    files = {}
    for path, parts in trees.items():
        if not path.stem.startswith("test_") and not path.stem.endswith("_test"):
            module = ast.Module([node for tree in parts for node in tree.body], [])
            files[path] = _file(path, _module(module, wanted, tested))
    return files


def _file(path: PurePosixPath, blocks: list[str]) -> bytes:
    if path.suffix != notebook.SUFFIX:
        return "\n\n".join(f"{block}\n" for block in blocks).encode()
    empty: dict[str, object] = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
    cells = [empty | {"source": block.splitlines(keepends=True)} for block in blocks]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    document = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(document, indent=1).encode()


def _module(module: ast.Module, wanted: set[str], tested: set[str]) -> list[str]:
    """The text of its docstring, of its imports, and of each definition."""
    imports = [node for node in module.body if isinstance(node, _Import)]
    known = {bound_name(alias) for node in imports for alias in node.names} | set(dir(builtins))
    body = list(_definitions(module.body, wanted, known, in_class=False))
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
    return node.body[:1] if ast.get_docstring(node) else []


def _definitions(body: list[ast.stmt], wanted: set[str], known: set[str], in_class: bool) -> Iterator[ast.stmt]:
    """Adds the classes that it keeps to `known`, the names that a decorator or a base may use."""
    for node in body:
        if isinstance(node, Function | ast.ClassDef):
            if node.name.startswith("_") and not node.name.endswith("__") and node.name not in wanted:
                continue
            node.decorator_list = [each for each in node.decorator_list if _is_plain(each, known | {node.name})]
            if isinstance(node, ast.ClassDef):
                yield _class(node, wanted, known)
                known.add(node.name)
            else:
                yield _function(node)
        elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
            if in_class or node.target.id in wanted:
                yield ast.AnnAssign(node.target, node.annotation, node.value and ast.Constant(...), simple=1)
        elif isinstance(node, ast.Assign):
            targets = [part for target in node.targets for part in getattr(target, "elts", [target])]
            for target in targets:
                if isinstance(target, ast.Name) and target.id in wanted and not target.id.startswith("__"):
                    yield ast.Assign([target], ast.Constant(...))


def _class(node: ast.ClassDef, wanted: set[str], known: set[str]) -> ast.ClassDef:
    members = [*_docstring(node), *_definitions(node.body, wanted, set(known), in_class=True)]
    node.body = members or [ast.Pass()]
    node.bases = [base for base in node.bases if _is_plain(base, known)]
    node.keywords = [keyword for keyword in node.keywords if _is_plain(keyword.value, known)]
    return node


def _function(node: Function) -> Function:
    node.body = [*_docstring(node), ast.Raise(ast.Name("NotImplementedError", ast.Load()))]
    node.args.defaults = [_default(value) for value in node.args.defaults]
    node.args.kw_defaults = [value and _default(value) for value in node.args.kw_defaults]
    return node


def _default(value: ast.expr) -> ast.expr:
    literal = value.operand if isinstance(value, ast.UnaryOp) else value
    return value if isinstance(literal, ast.Constant) else ast.Constant(...)


def _is_plain(expression: ast.expr, known: set[str]) -> bool:
    """Whether it has no logic of its own, and needs nothing that is left out."""
    for node in ast.walk(expression):
        if isinstance(node, ast.Lambda | ast.comprehension) or (isinstance(node, ast.Name) and node.id not in known):
            return False
    return True

"""An assignment's Python files, cut down to what some checkers reach. Nothing here runs them."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from grader.model.text import decode
from grader.visibility import statements
from grader.visibility.excerpts import extract_statements
from grader.visibility.syntax import bound_name

_Name = tuple[str, str]  # a module and one of its globals, or one of the three below in their place
_MEMBER = "/"  # in place of the module, as no file has this name: a member of any class
_IMPORT = ""  # in place of the global: what importing the module runs
_ALL = "*"  # in place of the global: each that the module has


class _Part(NamedTuple):
    """A statement of a module, or a member of a class."""

    node: ast.stmt
    conditions: list[set[_Name]]  # It is kept if a name in each of these sets is needed.
    uses: set[_Name]


def reachable_sources(folder: Path, checkers: Iterable[str]) -> dict[str, str]:
    """Return checks.py and the modules that it imports from `folder`, by name, cut down to what `checkers` use."""
    texts = {path.stem: decode(path.read_bytes()) for path in folder.glob("*.py") if path.is_file()}
    needed = {("checks", name) for name in (_IMPORT, *checkers)}
    parts: dict[str, list[_Part]] = {}
    kept: set[ast.stmt] = set()
    count = 0
    while count < len(needed):
        count = len(needed)
        for module in texts.keys() & {module for module, _ in needed}:
            if module not in parts:
                parts[module] = list(_split_module(module, ast.parse(texts[module])))
            for node, conditions, uses in parts[module]:
                if all(names & needed for names in conditions):
                    kept.add(node)
                    needed |= uses
                if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
                    needed |= {(node.module or "", name) for owner, name in needed if owner == module and name != _ALL}
    keep_docstrings = (_MEMBER, "__doc__") in needed
    return {
        f"{module}.py": extract_statements(texts[module], [part.node for part in own], kept, keep_docstrings)
        for module, own in parts.items()
    }


def _split_module(module: str, tree: ast.Module) -> Iterator[_Part]:
    """Yield a part for each statement of a module, followed by those for the members that its classes can lose."""
    body = list(statements.split_imports(tree.body))
    changes = statements.changed_names(body)
    libraries = statements.imported_names(body)
    variables = set[str]().union(*changes.values()) - libraries
    imports = [alias for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
    modules = {bound_name(alias): alias.name for alias in imports}
    for node in body:
        names = {(module, name) for name in (*changes[node], _ALL) if changes[node]}
        if _affects_all_code(node, changes[node], libraries, variables):
            names.add((module, _IMPORT))
        members = list(statements.optional_members(node))
        rest = statements.without_members(node, [member for _, member in members])
        yield _Part(node, [names], _used_names(rest, module, modules))
        for name, member in members:
            yield _Part(member, [names, {(_MEMBER, name), (_MEMBER, "getattr")}], _used_names(member, module, modules))


def _affects_all_code(node: ast.stmt, changed: set[str], libraries: set[str], variables: set[str]) -> bool:
    """Return whether a statement is like `from x import *` or `sys.setrecursionlimit(9999)`.

    It binds or modifies the names `changed`. Its file imports the `libraries`, and defines the `variables`.
    """
    if isinstance(node, ast.ImportFrom):
        return node.module == "__future__" or node.names[0].name == "*"
    if not isinstance(node, ast.Expr | ast.Assign) or not changed:
        return False
    # `random.shuffle(TABLE)` is about the table, and is kept only with it.
    return "sys" in changed & libraries or (changed <= libraries and not statements.global_names(node) & variables)


def _used_names(node: ast.stmt, module: str, modules: dict[str, str]) -> set[_Name]:
    """Return all that a statement of `module` may use. `modules` has what `import` binds each variable to."""
    own = statements.global_names(node)
    names = {(module, _ALL if name == "globals" else name) for name in own}
    visible = own | {bound_name(each) for each in ast.walk(node) if isinstance(each, ast.alias)}
    attributes = {each.value: each.attr for each in ast.walk(node) if isinstance(each, ast.Attribute)}
    for each in ast.walk(node):
        match each:
            case ast.Import(aliases):
                names |= {(alias.name, _IMPORT) for alias in aliases}
            case ast.ImportFrom(str(other), aliases):
                names |= {(other, _IMPORT), *((other, alias.name) for alias in aliases if alias.name != "*")}
            case ast.Name(name) if name in modules and name in visible:
                names |= {(modules[name], _IMPORT), (modules[name], attributes.get(each, _ALL))}
            case ast.Name(name, ast.Load()) | ast.Attribute(attr=name) | ast.Constant(str(name)):
                names.add((_MEMBER, name))
    return names

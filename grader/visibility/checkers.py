"""An assignment's Python files, cut down to what some checkers reach. Nothing here runs them."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from grader.model.text import decode
from grader.visibility import statements
from grader.visibility.excerpts import extract_statements


@dataclass
class _Module:
    text: str
    body: list[ast.stmt]
    changes: dict[ast.stmt, set[str]]  # the global names that each statement may bind or modify
    imports: dict[str, str]  # the module that each `import` gives a name to
    wanted: set[str] = field(default_factory=set)
    retained: set[ast.stmt] = field(default_factory=set)

    def want_everything(self) -> None:
        self.wanted.update(*self.changes.values())


def reachable_sources(folder: Path, checkers: Iterable[str]) -> dict[str, str]:
    """Return checks.py and the modules that it imports from `folder`, by name, cut down to what `checkers` use."""
    reachability = _Reachability(folder)
    checks = reachability.load("checks")
    assert checks
    checks.wanted.update(checkers)
    reachability.propagate()
    return {f"{name}.py": reachability.extract(module) for name, module in reachability.modules.items()}


class _Reachability:
    """Finds the statements of an assignment's Python files that some wanted names depend on."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.modules: dict[str, _Module] = {}
        self._attributes: set[str] = set()  # every attribute's name in the code that is kept

    def load(self, name: str) -> _Module | None:
        """Return the folder's module of this name, and include it in the result. Return None if it is a library's."""
        path = self._folder / f"{name}.py"
        if name not in self.modules and path.is_file():
            text = decode(path.read_bytes())
            tree = ast.parse(text)
            body = list(statements.split_imports(tree.body))
            self.modules[name] = _Module(text, body, statements.changed_names(body), statements.imported_modules(tree))
        return self.modules.get(name)

    def propagate(self) -> None:
        """Retain the statements that define wanted names, and want what those use, until nothing changes."""
        before = None
        while (size := self._progress()) != before:
            before = size
            for module in list(self.modules.values()):
                for node in module.body:
                    if module.changes[node] & module.wanted or self._is_global_setting(module, node):
                        module.retained.add(node)
                        self._add_dependencies(module, node)

    def extract(self, module: _Module) -> str:
        """Return the source of a module's retained statements, without comments or unused class members."""
        retained = [node for node in module.body if node in module.retained]
        unused = [member for node in retained for member in self._unused_members(node)]
        return extract_statements(module.text, retained, unused, keep_docstrings="__doc__" in self._attributes)

    def _progress(self) -> int:
        """Return a count that grows whenever a module, name, statement or attribute is found to be needed."""
        names = sum(1 + len(module.wanted) + len(module.retained) for module in self.modules.values())
        return names + len(self._attributes)

    def _is_global_setting(self, module: _Module, node: ast.stmt) -> bool:
        """Return whether a statement affects all code, like `from x import *` or `sys.setrecursionlimit(9999)`."""
        if isinstance(node, ast.ImportFrom):
            return node.module == "__future__" or node.names[0].name == "*"
        if not isinstance(node, ast.Expr | ast.Assign) or not module.changes[node]:
            return False
        libraries = statements.imported_names(module.body)
        if "sys" in module.changes[node] & libraries:
            return True
        # `random.shuffle(TABLE)` is about the table, and is kept only with it.
        own = set().union(*module.changes.values()) - libraries
        return module.changes[node] <= libraries and not statements.global_names(node) & own

    def _add_dependencies(self, module: _Module, node: ast.stmt) -> None:
        """Mark as wanted the globals, attributes and other modules' names that a statement uses."""
        node = statements.without_members(node, self._unused_members(node))
        names = statements.global_names(node)
        module.wanted |= names
        if "globals" in names:  # Then any name may be looked up.
            module.want_everything()
        self._attributes |= statements.attribute_names(node)
        for inner in ast.walk(node):
            if isinstance(inner, ast.Import):
                for alias in inner.names:
                    self.load(alias.name)
            elif isinstance(inner, ast.ImportFrom) and (other := self.load(inner.module or "")):
                for alias in inner.names:
                    other.wanted |= module.wanted if alias.name == "*" else {alias.name}
        for name, attribute in statements.uses_of(node, module.imports):
            if other := self.load(module.imports[name]):
                if attribute:
                    other.wanted.add(attribute)
                else:
                    other.want_everything()

    def _unused_members(self, node: ast.stmt) -> list[ast.stmt]:
        """Return the members of a class definition that no retained code names.

        With `getattr` about, there are none.
        """
        if "getattr" in self._attributes:
            return []
        return [member for name, member in statements.optional_members(node) if name not in self._attributes]

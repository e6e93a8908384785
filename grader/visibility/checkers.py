"""An assignment's Python files, cut down to what some checkers reach. Nothing here runs them."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from grader.model.text import decode
from grader.visibility import statements
from grader.visibility.excerpts import excerpt


@dataclass
class _Module:
    text: str
    body: list[ast.stmt]
    changes: dict[ast.stmt, set[str]]  # the global names that each statement may bind or modify
    imports: dict[str, str]  # the module that each `import` gives a name to
    wanted: set[str] = field(default_factory=set)
    kept: set[ast.stmt] = field(default_factory=set)

    def want_everything(self) -> None:
        self.wanted.update(*self.changes.values())


def reachable_sources(folder: Path, checkers: Iterable[str]) -> dict[str, str]:
    """The text of checks.py and of the neighbours that it needs, by file name, with only what `checkers` reach."""
    reach = _Reach(folder)
    checks = reach.module("checks")
    assert checks
    checks.wanted.update(checkers)
    reach.follow()
    return {f"{name}.py": reach.text(module) for name, module in reach.modules.items()}


class _Reach:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.modules: dict[str, _Module] = {}
        self._attributes: set[str] = set()  # every attribute's name in the code that is kept

    def module(self, name: str) -> _Module | None:
        """A file of the folder, which is shipped from then on. None for a library."""
        path = self._folder / f"{name}.py"
        if name not in self.modules and path.is_file():
            text = decode(path.read_bytes())
            tree = ast.parse(text)
            body = list(statements.split_imports(tree.body))
            self.modules[name] = _Module(text, body, statements.changes(body), statements.imported_modules(tree))
        return self.modules.get(name)

    def follow(self) -> None:
        """Keep statements until those that are kept need no more."""
        before = None
        while (size := self._size()) != before:
            before = size
            for module in list(self.modules.values()):
                for node in module.body:
                    if module.changes[node] & module.wanted or self._is_setting(module, node):
                        module.kept.add(node)
                        self._want_from(module, node)

    def text(self, module: _Module) -> str:
        kept = [node for node in module.body if node in module.kept]
        unused = [member for node in kept for member in self._unused_members(node)]
        return excerpt(module.text, kept, unused, keep_docstrings="__doc__" in self._attributes)

    def _size(self) -> int:
        names = sum(1 + len(module.wanted) + len(module.kept) for module in self.modules.values())
        return names + len(self._attributes)

    def _is_setting(self, module: _Module, node: ast.stmt) -> bool:
        """Whether a statement affects all code, like `from x import *` or `sys.setrecursionlimit(9999)`."""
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

    def _want_from(self, module: _Module, node: ast.stmt) -> None:
        node = statements.without_members(node, self._unused_members(node))
        names = statements.global_names(node)
        module.wanted |= names
        if "globals" in names:  # Then any name may be looked up.
            module.want_everything()
        self._attributes |= statements.attribute_names(node)
        for inner in ast.walk(node):
            if isinstance(inner, ast.Import):
                for alias in inner.names:
                    self.module(alias.name)
            elif isinstance(inner, ast.ImportFrom) and (other := self.module(inner.module or "")):
                for alias in inner.names:
                    other.wanted |= module.wanted if alias.name == "*" else {alias.name}
        for name, attribute in statements.uses_of(node, module.imports):
            if other := self.module(module.imports[name]):
                if attribute:
                    other.wanted.add(attribute)
                else:
                    other.want_everything()

    def _unused_members(self, node: ast.stmt) -> list[ast.stmt]:
        if "getattr" in self._attributes:
            return []
        return [member for name, member in statements.optional_members(node) if name not in self._attributes]

"""What a Python file or notebook says, found without running it."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from grader.authoring.importers.folder import Files
from grader.model import notebook
from grader.visibility.syntax import Function, names_in, parse_file

CODE_SUFFIXES = (".py", notebook.SUFFIX)
_IMPORTERS = ("import_module", "__import__", "importorskip", "run_module")


@dataclass(frozen=True)
class Source:
    path: PurePosixPath
    nodes: tuple[ast.AST, ...]  # none if it cannot be parsed

    @classmethod
    def of(cls, path: PurePosixPath, data: bytes) -> "Source":
        return cls(path, tuple(node for tree in parse_file(path.name, data) for node in ast.walk(tree)))

    @cached_property
    def imports(self) -> list[str]:
        """The dotted names of what may be modules. Those of relative imports start with dots."""
        names = []
        for node in self.nodes:
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                module = "." * node.level + (node.module or "")
                prefix = f"{module}." if node.module else module
                names += [module, *(prefix + alias.name for alias in node.names)]
        for call in self.calls(*_IMPORTERS):
            names += texts_in(call.args[:1])
        return names

    @cached_property
    def texts(self) -> list[str]:
        return texts_in(node for node in self.nodes if isinstance(node, ast.Constant))

    @cached_property
    def names(self) -> set[str]:
        return names_in(self.nodes)

    @property
    def test_count(self) -> int:
        return sum(isinstance(node, Function) and node.name.startswith("test") for node in self.nodes)

    @property
    def has_weight(self) -> bool:
        """Whether some test has a weight that is not plainly 0."""
        weights = [weight for call in self.calls("weight", "partial_credit") for weight in call.args]
        decorated = [node for node in self.nodes if isinstance(node, Function)]
        in_decorators = {part for node in decorated for each in node.decorator_list for part in ast.walk(each)}
        return any(each in in_decorators and getattr(each, "value", True) for each in weights)

    def calls(self, *names: str) -> Iterator[ast.Call]:
        """The calls of functions or methods with those names."""
        for node in self.nodes:
            if isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", "")) in names:
                yield node


def texts_in(nodes: Iterable[ast.AST]) -> list[str]:
    constants = [part for node in nodes for part in ast.walk(node) if isinstance(part, ast.Constant)]
    return [constant.value for constant in constants if isinstance(constant.value, str)]


def module_files(name: str) -> list[PurePosixPath]:
    """The paths that a module may have, from a source root."""
    if not all(part.isidentifier() for part in name.split(".")):
        return []
    path = PurePosixPath(*name.split("."))
    return [path.with_suffix(".py"), path / "__init__.py"]


def reached(
    sources: Iterable[Source], files: Files, roots: Sequence[PurePosixPath]
) -> dict[PurePosixPath, PurePosixPath]:
    """The files that the sources import, directly or not, each with its path from the root where it was found."""
    found = {}
    waiting = list(sources)
    while waiting:
        for place in _imported_files(waiting.pop()):
            path = next((root / place for root in roots if root / place in files), None)
            if path and path not in found:
                found[path] = place
                waiting.append(Source.of(place, files[path]))
    return found


def _imported_files(source: Source) -> Iterator[PurePosixPath]:
    for name in source.imports:
        level = len(name) - len(name.lstrip("."))
        package = source.path.parts[:-level] if level else ()
        parts = [*package, *name.lstrip(".").split(".")]
        for length in range(1, len(parts) + 1):
            yield from module_files(".".join(parts[:length]))

"""What a Python file or notebook says, found without running it."""

import ast
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from grader.authoring.importers.folder import Files
from grader.model import notebook
from grader.visibility.python_source import imported_paths
from grader.visibility.syntax import last_name, parse_file

CODE_SUFFIXES = (".py", notebook.SUFFIX)
_IMPORT_FUNCTIONS = ("import_module", "__import__", "importorskip", "run_module")


@dataclass(frozen=True)
class PythonFile:
    path: PurePosixPath
    nodes: tuple[ast.AST, ...]  # none if it cannot be parsed

    @classmethod
    def parse(cls, path: PurePosixPath, data: bytes) -> "PythonFile":
        return cls(path, tuple(node for tree in parse_file(path.name, data) for node in ast.walk(tree)))

    @cached_property
    def imported_files(self) -> list[PurePosixPath]:
        """The paths, from a source root, that its import statements and calls like `import_module` may mean."""
        names = [name for call in self.calls(*_IMPORT_FUNCTIONS) for name in strings_in(call.args[:1])]
        paths = imported_paths([*self.nodes, ast.Import([ast.alias(name) for name in names])])
        rooted = [self.path.parent / path if path.startswith(".") else path for path in paths]
        return [PurePosixPath(posixpath.normpath(path)) for path in rooted]

    @cached_property
    def strings(self) -> list[str]:
        return strings_in(node for node in self.nodes if isinstance(node, ast.Constant))

    def calls(self, *names: str) -> Iterator[ast.Call]:
        """Yield the calls of functions or methods with one of these names."""
        for node in self.nodes:
            if isinstance(node, ast.Call) and last_name(node.func) in names:
                yield node


def strings_in(nodes: Iterable[ast.AST]) -> list[str]:
    """Return the string literals in and below these nodes."""
    constants = [part for node in nodes for part in ast.walk(node) if isinstance(part, ast.Constant)]
    return [constant.value for constant in constants if isinstance(constant.value, str)]


def follow_imports(
    sources: Iterable[PythonFile], files: Files, roots: Sequence[PurePosixPath]
) -> dict[PurePosixPath, PurePosixPath]:
    """Return the files that `sources` import, directly or not, each mapped to its path from the root that has it."""
    found = {}
    pending = list(sources)
    while pending:
        modules = pending.pop().imported_files
        packages = [folder / "__init__.py" for module in modules for folder in module.parents if folder.name]
        for relative in (*modules, *packages):
            path = next((root / relative for root in roots if root / relative in files), None)
            if path and path not in found:
                found[path] = relative
                pending.append(PythonFile.parse(relative, files[path]))
    return found

"""The modules that a student's entry file needs, as statements that can be left out one by one."""

import __future__

import ast
import sys
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from types import CodeType
from typing import NamedTuple

from grader.languages.python import source
from grader.languages.python.constructs import possible_uses
from grader.languages.python.statements import find_imports
from grader.model.errors import GraderError, Location

MAX_SOURCE_SIZE = 2 * 2**20
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
Statement = tuple[ast.stmt, CodeType]


class CellLines(NamedTuple):
    """Where a notebook's cell lies in the text of its module."""

    name: str
    first: int
    last: int


@dataclass
class Module:
    """A source file, compiled one top-level statement at a time, with the parts that did not compile."""

    file: str
    text: str
    tree: ast.Module
    broken: list[source.SyntaxFault]
    statements: list[Statement]
    is_provided: bool = False  # by the course
    cells: tuple[CellLines, ...] = ()  # if it is a notebook

    def cell_at(self, line: int) -> CellLines:
        """Return the notebook cell that holds a line of the module's text."""
        return self.cells[max(bisect_right(self.cells, line, key=lambda cell: cell.first) - 1, 0)]

    def where(self, line: int) -> Location:
        """Return where the student would look for a line of the module's text: in the file, or in a cell."""
        if not self.cells:
            return Location(self.file, line)
        cell = self.cell_at(line)
        return Location(cell.name, max(line - cell.first, 0) + 1)


def module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def namesake_of(file: str) -> str:
    """Return the name under which a notebook imports the student's `file`, whose own name the notebook has taken."""
    return f"{module_name(file)}__py"


class ModuleFinder:
    """Finds and compiles modules among the `files` of a source root. `entry` is the name of the one in `file`."""

    def __init__(
        self, entry: str, file: str, files: Mapping[str, bytes], provided: Collection[str], stage: str
    ) -> None:
        self._entry = entry
        self._files = files
        self._provided = provided
        self._stage = stage
        paths = [path for path, data in files.items() if path.endswith(".py") and len(data) <= MAX_SOURCE_SIZE]
        paths.sort(key=lambda path: path.endswith("__init__.py"))  # A package wins over a module of its name.
        paths = [path for path in paths if path != file]
        folder = file.removesuffix(file.rpartition("/")[2])
        # Modules beside the entry can be imported by their bare names too, as when it runs as a script.
        self._paths = {module_name(path.removeprefix(folder)): path for path in paths if path.startswith(folder)}
        self._paths |= {module_name(path): path for path in paths}
        if namesake_of(file) in self._paths:  # Messages should have the name that the student knows.
            self._paths[namesake_of(file)] = file

    def collect(self, entry: Module, others: Iterable[str]) -> dict[str, Module]:
        """Return the entry, the `others`, the provided modules and all that they import, compiled and by name."""
        modules = {self._entry: entry}
        provided = [module_name(path) for path in self._provided if path.endswith(".py")]
        wanted = [self._entry, *others, *_imported_paths(self._entry, modules[self._entry]), *provided]
        for path in wanted:  # The list grows meanwhile.
            for name in _with_parents(path):
                if name in self._paths and name not in modules and not _is_built_in(name):
                    modules[name] = self._compile_file(self._paths[name])
                    wanted += _imported_paths(name, modules[name])
        # Without an `__init__.py`, the entry's package would lose to any library of the same name.
        for name in _with_parents(self._entry):
            if name not in modules:
                modules[name] = compile_module(f"{name.replace('.', '/')}/__init__.py", "", self._stage)
        return modules

    def _compile_file(self, path: str) -> Module:
        """Compile a file of the source root. Raise `GraderError` if it is the course's, and has a syntax error."""
        text = source.decode_source(self._files[path])
        if path not in self._provided:
            return compile_module(path, text, f"{self._stage}/code")
        module = compile_module(path, text, f"{self._stage}/provided")  # Tracebacks show only the lines under `code`.
        if module.broken:
            fault = module.broken[0]
            raise GraderError(f"The course's own {path} does not compile. Line {fault.line}: {fault.reason}.")
        return replace(module, is_provided=True)


def _imported_paths(name: str, module: Module) -> list[str]:
    """Return the full dotted paths that the module called `name` imports."""
    return [path for _, path, _ in find_imports(module.tree, name, module.file.endswith("__init__.py"))]


def _with_parents(name: str) -> list[str]:
    """Return a dotted name after its packages: `a`, `a.b`, `a.b.c`."""
    parts = name.split(".")
    return [".".join(parts[: length + 1]) for length in range(len(parts))]


def _is_built_in(name: str) -> bool:
    return name.partition(".")[0] in (*sys.builtin_module_names, "os")


def raising_syntax_error(module: Module, reason: str) -> Module:
    """Return `module` with its code replaced by one statement that raises `SyntaxError`, as Python would."""
    replacement = compile_module(module.file, f"raise SyntaxError({reason!r})", "<grader>")
    return replace(module, statements=replacement.statements)


def compile_module(file: str, text: str, root: str, flags: int = 0) -> Module:
    """Compile each top-level statement of `text` by itself. The code objects say that `file` lies in `root`."""
    tree, broken = source.parse(text)
    tree.body = list(_split_imports(tree.body))
    statements = []
    for node in tree.body:
        try:
            statements.append((node, source.compile_quietly(ast.Module([node], []), f"{root}/{file}", flags)))
        except (RecursionError, SyntaxError) as error:
            left_out = "\n".join(text.split("\n")[node.lineno - 1 : node.end_lineno])
            reason = source.explain(error, "") if isinstance(error, SyntaxError) else "this is nested too deeply"
            broken.append(source.SyntaxFault(getattr(node, "name", ""), node.lineno, reason, left_out))
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            flags |= sum(getattr(__future__, alias.name).compiler_flag for alias in node.names)
    return Module(file, text, tree, broken, statements)


def injected_statement(text: str, line: int) -> Statement:
    """Compile a statement of the grader's to insert among a student's, where it counts as being on `line`."""
    node = ast.Import([], lineno=line, end_lineno=line)  # Like an import, it is never left out for another's fault.
    return node, source.compile_quietly(text, "<grader>")


def _split_imports(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield the statements with one name per import, so that `import math, missing` does not cost `math`."""
    for node in body:
        if isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (
                ast.copy_location(ast.ImportFrom(node.module, [alias], node.level), node) for alias in node.names
            )
        elif node is body[0] or not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            yield node  # Compiled alone, any other bare string would replace the docstring.


def unread_uses(modules: Mapping[str, Module], files: Mapping[str, bytes]) -> frozenset[str]:
    """Return the names that source rules might have found in the statements that do not compile."""
    words: set[str] = set()
    for module in modules.values():
        for fault in module.broken:
            words |= source.words(fault.text)
    if "import" in words:
        # What a broken import would have loaded was not read either.
        unread = {module_name(file).rpartition(".")[2]: data for file, data in files.items() if file.endswith(".py")}
        while wanted := (words & unread.keys()) - modules.keys():
            for name in wanted:
                words |= source.words(source.decode_source(unread.pop(name)[:MAX_SOURCE_SIZE]))
    for name, module in modules.items():
        for alias, path, _ in find_imports(module.tree, name, False):
            if alias in words:
                words.add(path.rpartition(".")[2])
    return possible_uses(words)


def bound_names(node: ast.stmt) -> list[str]:
    """Return the names that a top-level statement defines, assigns or imports."""
    if isinstance(node, DEFINITIONS):
        return [node.name]
    stored = [each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)]
    return stored + [name for name, _, _ in find_imports(node, "", False)]


def is_definition(node: ast.stmt) -> bool:
    """Return whether a statement only imports or defines a name, so that what failed before it cannot matter."""
    if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        is_literal = not any(isinstance(each, ast.Name | ast.Call) for each in ast.walk(node.value))
        return all(isinstance(each, ast.Name) for each in targets) and (
            is_literal or isinstance(node.value, ast.Lambda)
        )
    return isinstance(node, (*DEFINITIONS, ast.Import, ast.ImportFrom))

"""The modules that a student's entry file needs, as statements that can be left out one by one."""

import __future__

import ast
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import CodeType

from grader.languages.python import source
from grader.languages.python.facts import imported, possible_uses

LONGEST_SOURCE = 2 * 2**20
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass
class Module:
    file: str
    text: str
    tree: ast.Module
    broken: list[source.Broken]
    statements: list[tuple[ast.stmt, CodeType]]


def module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def gather(entry: str, file: str, text: str, files: Mapping[str, bytes], root: str) -> dict[str, Module]:
    """The entry, then the modules among `files` that it imports, directly or not, by name."""
    available = {
        module_name(name): name
        for name, data in sorted(files.items(), key=lambda each: each[0].endswith("__init__.py"))
        if name.endswith(".py") and name != file and len(data) <= LONGEST_SOURCE
    }
    modules = {entry: _module(file, text, root)}
    pending = [entry]
    while pending:
        module = modules[name := pending.pop(0)]
        for _, path, _ in imported(module.tree, name, module.file.endswith("__init__.py")):
            parts = path.split(".")
            for wanted in (".".join(parts[: length + 1]) for length in range(len(parts))):
                if wanted in available and wanted not in modules and parts[0] not in (*sys.builtin_module_names, "os"):
                    modules[wanted] = _module(available[wanted], source.text_of(files[available[wanted]]), root)
                    pending.append(wanted)
    return modules


def _module(file: str, text: str, root: str) -> Module:
    tree, broken = source.parse(text)
    flags, statements = 0, []
    for node in _split_imports(tree.body):
        try:
            statements.append((node, source.compiled(ast.Module([node], []), f"{root}/{file}", flags)))
        except RecursionError:
            left_out = "\n".join(text.split("\n")[node.lineno - 1 : node.end_lineno])
            broken.append(source.Broken(getattr(node, "name", ""), node.lineno, "this is nested too deeply", left_out))
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            flags |= sum(getattr(__future__, alias.name).compiler_flag for alias in node.names)
    return Module(file, text, tree, broken, statements)


def _split_imports(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """`import math, missing` must not cost `math`."""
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
    """The names that rules might have found in the statements that do not compile."""
    words: set[str] = set()
    for module in modules.values():
        for fault in module.broken:
            words |= source.words(fault.text)
    if "import" in words:
        # What a broken import would have loaded was not read either.
        unread = {module_name(file).rpartition(".")[2]: data for file, data in files.items() if file.endswith(".py")}
        while wanted := (words & unread.keys()) - modules.keys():
            for name in wanted:
                words |= source.words(source.text_of(unread.pop(name)[:LONGEST_SOURCE]))
    for name, module in modules.items() if words else ():
        for alias, path, _ in imported(module.tree, name, False):
            if alias in words:
                words.add(path.rpartition(".")[2])
    return possible_uses(words)


def bound_names(node: ast.stmt) -> list[str]:
    if isinstance(node, DEFINITIONS):
        return [node.name]
    stored = [each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)]
    return stored + [name for name, _, _ in imported(node, "", False)]

"""Finding answers that a student bundle would give away."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grader.model import notebook
from grader.model.api import bare_name
from grader.model.assignment import Assignment, Entry
from grader.model.errors import Problem, Where
from grader.model.text import decode

STAFF_FILES = ("hidden.yaml", "generators.py", "evidence.py")
_SHORTEST_SECRET = 40  # characters, without white space
_MAGIC_LINE = re.compile(r"^([ \t]*)(?:[%!?].*|[\w, ]+= *[%!].*|[\w.]+\?+)$", re.MULTILINE)


def leaks(assignment: Assignment, bundle: Path) -> Iterator[Problem]:
    """A template may share given code with the reference, but not what `api` asks for."""
    asked = {f"`{bare_name(name)}`" for name in assignment.api.functions}
    asked |= {f"`{name}`" for name in assignment.api.attributes}
    asked |= {Path(entry.file).stem + suffix for entry in assignment.entries for suffix in _suffixes(entry)}
    staff_only = [assignment.folder / name for name in STAFF_FILES if (assignment.folder / name).is_file()]
    shipped = {}
    for path in bundle.rglob("*"):
        if path.is_file():
            shipped[path.relative_to(bundle)] = _squeezed(_shown_text(path))
    for secret in (*staff_only, *_solutions(assignment)):
        for what, text in _definitions(secret):
            is_answer = secret in staff_only or what.partition(" ")[0] in asked
            if not is_answer or len(text) < _SHORTEST_SECRET:
                continue
            for path, content in shipped.items():
                if text in content:
                    yield Problem(
                        Where(str(secret)), f"The bundle's {path} would give away {what}. Remove it from there."
                    )


def _suffixes(entry: Entry) -> tuple[str, ...]:
    """A notebook can stand in for a Python file, and the reverse."""
    suffix = Path(entry.file).suffix
    return (".py", notebook.SUFFIX) if suffix in (".py", notebook.SUFFIX) else (suffix,)


def _solutions(assignment: Assignment) -> Iterator[Path]:
    """The source files of the references, but for their copies of provided ones."""
    provided = assignment.provided_files()
    for entry in assignment.entries:
        for suffix in _suffixes(entry):
            for path in (assignment.reference / entry.language).rglob(f"*{suffix}"):
                if path.is_file() and not any(path.match(name) for name in provided):
                    yield path


def _shown_text(path: Path) -> str:
    """What a student can read in a file. A notebook's JSON would hide code from the search."""
    data = path.read_bytes()
    if notebook.is_notebook(path.name, data):
        with suppress(notebook.Unreadable):
            cells = sorted(notebook.read(data).cells, key=lambda cell: cell.kind != "code")
            return "\n".join(cell.source for cell in cells)
    return decode(data)


def _squeezed(text: str) -> str:
    """Without white space or comments, so that a copy is recognised after the export has removed its comments."""
    return "".join(re.sub(r"(?<!\S)#(?!include|define).*", "", text).split())


def _definitions(path: Path) -> Iterator[tuple[str, str]]:
    """A secret file, whole and function by function, with white space removed."""
    data = path.read_bytes()
    if path.suffix == notebook.SUFFIX:
        yield from _notebook_definitions(path.name, data)
        return
    text = decode(data)
    yield path.name, _squeezed(text)
    if path.suffix == ".py" and (tree := _parsed(text)):
        yield from _functions(path.name, text, tree)


def _notebook_definitions(name: str, data: bytes) -> Iterator[tuple[str, str]]:
    """Its variables too, as they are often the answers."""
    try:
        cells = [cell.source for cell in notebook.read(data).code_cells]
    except notebook.Unreadable:
        return
    yield name, _squeezed("\n".join(cells))
    for text in cells:
        if tree := _parsed(text) or _parsed(_MAGIC_LINE.sub(r"\1pass", text)):
            yield from _functions(name, text, tree)
            for node in tree.body:
                if isinstance(node, ast.Assign):
                    yield f"`{ast.unparse(node.targets[0])}` from {name}", _lines(text, node, node)


def _parsed(text: str) -> ast.Module | None:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError):
        return None


def _functions(name: str, text: str, tree: ast.Module) -> Iterator[tuple[str, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and (body := node.body[bool(ast.get_docstring(node)) :]):
            yield f"`{node.name}` from {name}", _lines(text, body[0], node)


def _lines(text: str, first: ast.stmt, last: ast.stmt) -> str:
    return _squeezed("\n".join(text.split("\n")[first.lineno - 1 : last.end_lineno]))

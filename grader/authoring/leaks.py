"""Finding answers that a student bundle would give away."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from grader.model.api import bare_name
from grader.model.assignment import Assignment
from grader.model.errors import Problem, Where
from grader.model.text import decode

STAFF_FILES = ("hidden.yaml", "generators.py", "evidence.py")
_SHORTEST_SECRET = 40  # characters, without white space


def leaks(assignment: Assignment, bundle: Path) -> Iterator[Problem]:
    """A template may share given code with the reference, but not what `api` asks for."""
    asked = {f"`{bare_name(name)}`" for name in assignment.api.functions}
    asked |= {Path(entry.file).name for entry in assignment.entries}
    staff_only = [assignment.folder / name for name in STAFF_FILES if (assignment.folder / name).is_file()]
    shipped = {}
    for path in bundle.rglob("*"):
        if path.is_file():
            shipped[path.relative_to(bundle)] = _squeezed(decode(path.read_bytes()))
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


def _solutions(assignment: Assignment) -> Iterator[Path]:
    """The source files of the references, but for their copies of provided ones."""
    provided = assignment.provided_files()
    for entry in assignment.entries:
        for path in (assignment.reference / entry.language).rglob(f"*{Path(entry.file).suffix}"):
            if path.is_file() and not any(path.match(name) for name in provided):
                yield path


def _squeezed(text: str) -> str:
    """Without white space or comments, so that a copy is recognised after the export has removed its comments."""
    return "".join(re.sub(r"(?<!\S)#(?!include|define).*", "", text).split())


def _definitions(path: Path) -> Iterator[tuple[str, str]]:
    """A secret file, whole and function by function, with white space removed."""
    text = decode(path.read_bytes())
    yield path.name, _squeezed(text)
    try:
        tree = ast.parse(text if path.suffix == ".py" else "")
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            body = node.body[bool(ast.get_docstring(node)) :]
            lines = text.split("\n")[body[0].lineno - 1 : node.end_lineno] if body else []
            yield f"`{node.name}` from {path.name}", _squeezed("\n".join(lines))

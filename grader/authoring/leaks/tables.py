"""Tables that public checkers need, but that have rows for hidden cases too."""

import ast
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from grader.authoring.leaks.code import Bundle
from grader.authoring.leaks.rows import ADVICE
from grader.authoring.leaks.written import written_cases
from grader.model.assignment import BUNDLE_FOLDER, Assignment
from grader.model.errors import Location, Problem
from grader.model.text import decode
from grader.visibility.syntax import parse

Table = ast.Dict | ast.List | ast.Tuple | ast.Set
_SHORTEST_INPUT = 4  # characters, below which it may be in any table by chance


def leaks(assignment: Assignment, bundle: Bundle, public_files: Collection[str]) -> Iterator[Problem]:
    cases = bundle.folder / BUNDLE_FOLDER
    checkers = [path for path in sorted(cases.glob("*.py")) if path.name not in public_files]
    yield from _of_checkers(assignment, [path for path in checkers if (assignment.folder / path.name).is_file()])


def _tree(path: Path) -> ast.Module:
    return (parse(decode(path.read_bytes())) if path.is_file() else None) or ast.Module([], [])


def _of_checkers(assignment: Assignment, paths: Iterable[Path]) -> Iterator[Problem]:
    """A row gives a hidden case away if it has all of that case's inputs, and something more."""
    public = {each for case in written_cases(assignment.folder / "public.yaml") for each in case.inputs}
    hidden = {each: case.line for case in written_cases(assignment.folder / "hidden.yaml") for each in case.inputs}
    for path in paths:
        for table in (node for node in ast.walk(_tree(path)) if isinstance(node, Table)):
            rows = list(_rows(table))
            if len(rows) < 2:
                continue
            others = [row for row in rows if not any(inputs == row[0] for inputs in public)]
            for inputs in hidden.keys() - public:
                is_telling = len(others) < len(rows) or len("".join(inputs)) >= _SHORTEST_INPUT
                if is_telling and any(inputs == key or (inputs < whole and not key) for key, whole in others):
                    text = f"A table in the bundle's {path.name} has a row for this hidden case. {ADVICE}"
                    yield Problem(Location(str(assignment.folder / "hidden.yaml"), hidden[inputs]), text)


def _rows(table: Table) -> Iterator[tuple[frozenset[str], frozenset[str]]]:
    """Yield the plain values of each row's key, and of all of it. A row of a list has its last part as its answer."""
    if isinstance(table, ast.Dict):
        for key, value in zip(table.keys, table.values, strict=True):
            yield _values([key] if key else []), _values(filter(None, [key, value]))
    else:
        for row in table.elts:
            if isinstance(row, ast.Tuple | ast.List):
                yield _values(row.elts[:-1]), _values([row])
            elif isinstance(row, ast.Dict | ast.Call):
                yield frozenset(), _values([row])


def _values(nodes: Iterable[ast.AST]) -> frozenset[str]:
    found: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Constant | ast.UnaryOp):
            found.add(str(node.value).strip() if isinstance(node, ast.Constant) else ast.unparse(node))
        else:
            found |= _values(ast.iter_child_nodes(node))
    return frozenset(found)

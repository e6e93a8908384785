"""Tables that public checkers need, but that have rows for hidden cases too."""

import ast
from collections.abc import Collection, Iterable, Iterator

from grader.authoring.leaks.snippets import BundleIndex
from grader.authoring.leaks.yaml_cases import read_yaml_cases
from grader.model.assignment import BUNDLE_FOLDER, Assignment
from grader.model.errors import Location, Problem
from grader.model.text import decode
from grader.visibility.syntax import walk_source

Table = ast.Dict | ast.List | ast.Tuple | ast.Set
_ADVICE = "Give the hidden rows a table of their own, which nothing public uses."
_MIN_INPUT_LENGTH = 4  # characters, below which it may be in any table by chance


def find_leaks(assignment: Assignment, bundle: BundleIndex, public_files: Collection[str]) -> Iterator[Problem]:
    """Yield a problem for each hidden case whose inputs, and something more, are a row of a checker's table."""
    public = {each for case in read_yaml_cases(assignment.folder / "public.yaml") for each in case.inputs}
    hidden = {each: case.line for case in read_yaml_cases(assignment.folder / "hidden.yaml") for each in case.inputs}
    for path in sorted((bundle.folder / BUNDLE_FOLDER).glob("*.py")):
        if path.name in public_files or not (assignment.folder / path.name).is_file():
            continue
        tables = [list(_rows(node)) for node in walk_source(decode(path.read_bytes())) if isinstance(node, Table)]
        for rows in (rows for rows in tables if len(rows) > 1):
            others = [(key, whole) for key, whole in rows if key not in public]
            for inputs in hidden.keys() - public:
                is_telling = len(others) < len(rows) or len("".join(inputs)) >= _MIN_INPUT_LENGTH
                if is_telling and any(inputs == key or (inputs < whole and not key) for key, whole in others):
                    text = f"A table in the bundle's {path.name} has a row for this hidden case. {_ADVICE}"
                    yield Problem(Location(str(assignment.folder / "hidden.yaml"), hidden[inputs]), text)


def _rows(table: Table) -> Iterator[tuple[frozenset[str], frozenset[str]]]:
    """Yield the literals of each row's key, and those of the whole row. A list's key is all but its last item."""
    if isinstance(table, ast.Dict):
        for key, value in zip(table.keys, table.values, strict=True):
            yield _literals([key] if key else []), _literals(filter(None, [key, value]))
    else:
        for row in table.elts:
            if isinstance(row, ast.Tuple | ast.List):
                yield _literals(row.elts[:-1]), _literals([row])
            elif isinstance(row, ast.Dict | ast.Call):
                yield frozenset(), _literals([row])


def _literals(nodes: Iterable[ast.AST]) -> frozenset[str]:
    """Return the text of every literal in and below these nodes."""
    found: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Constant | ast.UnaryOp):
            found.add(str(node.value).strip() if isinstance(node, ast.Constant) else ast.unparse(node))
        else:
            found |= _literals(ast.iter_child_nodes(node))
    return frozenset(found)

"""Reading a Python test file or helper: its units, its imports and the file names in its strings."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import PurePosixPath

from grader.model.suites import Test
from grader.visibility import statements
from grader.visibility.syntax import Function, bound_name, parse
from grader.visibility.units import COMPUTED_MARK, HOLE, Need, Unit, instance_of

# pytest reads these from the folders around a test file.
PYTEST_IMPLICIT_FILES = (
    *("conftest.py", "__init__.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)
_USED_UNASKED = re.compile(r"pytest_|pytestmark|collect_ignore|load_tests|__|(async)?(set_?up|tear_?down)", re.I)
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[-+0-9.]*[sdifr]")
_NAME = re.compile(r"[\w.]+")


def test_names(test: Test) -> list[str]:
    """Return the names of the classes around a test, and of its function."""
    return test.name.partition("[")[0].split("::")


def read_units(file: str, text: str) -> Unit:
    """Return the unit of a whole file. It has no members if the text is not Python."""
    path = PurePosixPath(file)
    module = Unit(file, {path.parent.name if path.stem == "__init__" else path.stem})
    tree = parse(text)
    return module.adopt(_Reader(file, text, tree).units(tree.body, 0, False)) if tree else module


class _Reader:
    def __init__(self, file: str, text: str, tree: ast.Module) -> None:
        self._file = file
        self._text = text
        self._lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._foreign = statements.imported_names(tree.body) | set(dir(builtins))
        self._has_star = "*" in self._foreign

    def units(self, body: list[ast.stmt], above: int, is_in_class: bool) -> list[Unit]:
        """`above` is the last line that belongs to something before them."""
        changes = statements.changes(body)
        units = []
        for nodes in _by_line(body):
            first, last = _first_line(nodes[0]), _last_line(nodes[-1])
            indent, own_last = self._indent(first), last
            if len(nodes) == 1 and not isinstance(nodes[0], ast.Import | ast.ImportFrom):
                own_last = self._end_of_body(last, len(indent))
                first, last = self._with_comments(first, own_last, above)
            for node in nodes:
                for unit in self._statement(node, changes[node], is_in_class):
                    unit.span = self._starts[first - 1], self._starts[last] - 1
                    unit.lines = _first_line(node), _last_line(node)
                    if len(nodes) > 1 or unit.text_alone:
                        alone = unit.text_alone or ast.get_source_segment(self._text, node)
                        unit.text_alone = f"{indent}{alone}"
                    units.append(unit)
            above = own_last
        return units

    def _statement(self, node: ast.stmt, changed: set[str], is_in_class: bool) -> Iterator[Unit]:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from map(self._import, statements.split_imports([node]))
        elif parts := statements.split_assignment(node):
            for part, names in statements.changes(parts).items():
                for unit in self._statement(part, names, is_in_class):
                    unit.text_alone = ast.unparse(part)
                    yield unit
        elif isinstance(node, ast.ClassDef) and _starts_its_line(node.body[0], self._lines):
            unit = self._unit(statements.without_members(node, node.body), {node.name}, _need(node, is_in_class))
            unit.empty_body = f"{self._indent(node.body[0].lineno)}pass"
            for member in unit.adopt(self.units(node.body, node.lineno, True)).members:
                if member.need is Need.UNLESS_HIDDEN:
                    member.names.add(instance_of(node.name))
            yield unit
        else:
            names = changed - self._foreign | {node.name} if hasattr(node, "name") else changed - self._foreign
            sets_up_a_library = not names and not _is_main_block(node) and not isinstance(node, ast.Assert)
            is_unasked = sets_up_a_library or "sys" in changed or any(map(_USED_UNASKED.match, names))
            yield self._unit(
                node, names | _fixture_names(node), Need.ALWAYS if is_unasked else _need(node, is_in_class)
            )

    def _import(self, node: ast.stmt) -> Unit:
        assert isinstance(node, ast.Import | ast.ImportFrom)
        name = bound_name(node.names[0])
        need = Need.ALWAYS if name == "*" or _USED_UNASKED.match(name) else Need.UNLESS_HIDDEN
        return Unit(self._file, {name}, need, uses=_foreign_names(node), text_alone=ast.unparse(node))

    def _unit(self, node: ast.stmt, names: set[str], need: Need) -> Unit:
        local = statements.global_names(node)
        uses = _foreign_names(node) | (local if self._has_star else set())
        return Unit(self._file, names, need, local_uses=local, uses=uses, mark=_mark(node))

    def _end_of_body(self, last: int, depth: int) -> int:
        """Return a statement's last line, counting the comments below it that are indented further."""
        line = last + 1
        while line <= len(self._lines) and self._is_filler(line):
            if self._lines[line - 1].strip() and len(self._indent(line)) > depth:
                last = line
            line += 1
        return last

    def _with_comments(self, first: int, last: int, above: int) -> tuple[int, int]:
        """Return a statement's lines with the comments above it, and those below that do not head the next one.

        A comment that stands apart may be about either neighbour, so it is in the lines of both.
        """
        while first - 1 > above and self._is_filler(first - 1):
            first -= 1
        line = last + 1
        while line <= len(self._lines) and self._is_filler(line):
            if not self._lines[line - 1].strip() or line == len(self._lines):
                last = line
            line += 1
        return first, last

    def _is_filler(self, line: int) -> bool:
        return self._lines[line - 1].lstrip()[:1] in ("", "#")

    def _indent(self, line: int) -> str:
        text = self._lines[line - 1]
        return text.removesuffix(text.lstrip())


def _by_line(body: list[ast.stmt]) -> list[list[ast.stmt]]:
    """Statements that share a line are in one list."""
    groups: list[list[ast.stmt]] = []
    for node in body:
        if groups and _last_line(groups[-1][-1]) == node.lineno:
            groups[-1].append(node)
        else:
            groups.append([node])
    return groups


def _decorators(node: ast.AST) -> list[ast.expr]:
    return node.decorator_list if isinstance(node, Function | ast.ClassDef) else []


def _first_line(node: ast.stmt) -> int:
    return min([node.lineno, *(decorator.lineno for decorator in _decorators(node))])


def _last_line(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def _starts_its_line(node: ast.stmt, lines: list[str]) -> bool:
    return not lines[node.lineno - 1][: node.col_offset].strip()


def _is_main_block(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


def _need(node: ast.stmt, is_in_class: bool) -> Need:
    if any(keyword.arg == "autouse" for keyword in _fixture_keywords(node)):
        return Need.ALWAYS
    if isinstance(node, ast.Assert) or (isinstance(node, Function) and node.name.startswith("test")):
        return Need.BY_NAME
    is_definition = isinstance(node, Function | ast.ClassDef | ast.Assign | ast.AnnAssign) or _is_main_block(node)
    return Need.BY_NAME if is_definition and not is_in_class else Need.UNLESS_HIDDEN


def _fixture_keywords(node: ast.stmt) -> list[ast.keyword]:
    calls = [each for each in _decorators(node) if isinstance(each, ast.Call) and "fixture" in ast.unparse(each.func)]
    return [keyword for call in calls for keyword in call.keywords]


def _fixture_names(node: ast.stmt) -> set[str]:
    values = [keyword.value for keyword in _fixture_keywords(node) if keyword.arg == "name"]
    return {str(value.value) for value in values if isinstance(value, ast.Constant)}


def _mark(node: ast.stmt) -> str:
    for decorator in _decorators(node):
        match decorator:
            case ast.Call(ast.Name("visibility") | ast.Attribute(attr="visibility"), arguments, keywords):
                match [*arguments, *(keyword.value for keyword in keywords)]:
                    case [ast.Constant(str(value))]:
                        return value
                return COMPUTED_MARK
    return ""


def _foreign_names(node: ast.stmt) -> set[str]:
    """Return the attributes, modules and fixtures that a statement names."""
    dotted = []
    for each in ast.walk(node):
        match each:
            case ast.Attribute(attr=name) | ast.alias(name) | ast.ImportFrom(str(name)):
                dotted.append(name)
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
                dotted.append(instance_of(name))
            case ast.Constant(str(text)) if _NAME.fullmatch(text):  # as in `usefixtures` and `getattr`
                dotted.append(text)
            case ast.FunctionDef() | ast.AsyncFunctionDef() if each.name.startswith("test") or each.decorator_list:
                dotted += [argument.arg for argument in (*each.args.args, *each.args.kwonlyargs)]
    return {part for name in dotted for part in name.split(".")}


def imported_paths(nodes: Iterable[ast.AST]) -> list[str]:
    """Return the files that the imports among `nodes` may mean.

    Each is relative to a folder on the import path or, if it starts with a dot, to the importing file's folder.
    """
    modules = []
    for node in nodes:
        if isinstance(node, ast.Import):
            modules += [alias.name.replace(".", "/") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            up = "./" + "../" * (node.level - 1) if node.level else ""
            package = up + (f"{node.module.replace('.', '/')}/" if node.module else "")
            modules += [package.rstrip("/"), *(package + alias.name for alias in node.names)]
    return [module + ending for module in modules for ending in (".py", "/__init__.py")]


def strings(text: str) -> set[str]:
    """Return the strings of a source, but for docstrings. One that the code completes has a `HOLE` in that place."""
    tree = parse(text) or ast.Pass()
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    found = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant | ast.JoinedStr | ast.BinOp) and node not in docstrings:
            found |= {_spelled(node), _PLACEHOLDER.sub(HOLE, _spelled(node))}
    return {each for each in found if each.strip(HOLE)}


def _spelled(node: ast.expr) -> str:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(parts):
            return "".join(map(_spelled, parts))
        case ast.BinOp(left, ast.Add(), right):
            return _spelled(left) + _spelled(right)
        case ast.BinOp(left, ast.Div(), right):
            return f"{_spelled(left)}/{_spelled(right)}".removeprefix(f"{HOLE}/")
    return HOLE

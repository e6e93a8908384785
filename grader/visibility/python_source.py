"""Reading a Python test file or helper: its units, its imports and the file names in its strings."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, takewhile
from pathlib import PurePosixPath

from grader.visibility import statements
from grader.visibility.syntax import Definition, Function, bound_name, decorators_of, is_main_block, parse, walk_source
from grader.visibility.units import COMPUTED_MARK, WILDCARD, Retention, Unit, instance_name

PYTEST_IMPLICIT_FILES = (
    *("conftest.py", "__init__.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)
_IMPLICITLY_USED = re.compile(r"pytest_|pytestmark|collect_ignore|load_tests|__|(async)?(set_?up|tear_?down)", re.I)
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[-+0-9.]*[sdifr]")
_NAME = re.compile(r"[\w.]+")


def implicit_files(test_files: Iterable[str]) -> set[str]:
    """Return the paths, like tests/conftest.py, that pytest reads for these test files if they exist."""
    folders = {folder for path in test_files for folder in PurePosixPath(path).parents}
    return {(folder / name).as_posix() for folder in folders for name in PYTEST_IMPLICIT_FILES}


def read_units(file: str, text: str) -> Unit:
    """Parse a Python file into a tree of units, and return its root. It has no members if the text is not Python."""
    path = PurePosixPath(file)
    module = Unit(file, {path.parent.name if path.stem == "__init__" else path.stem})
    if tree := parse(text):
        module.with_members(_UnitParser(file, text, tree).parse_body(tree.body, 0, is_in_class=False))
    return module


class _UnitParser:
    """Splits the source of one Python file into units. Lines count from 1."""

    def __init__(self, file: str, text: str, tree: ast.Module) -> None:
        self._file = file
        self._text = text
        self._lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._library_names = statements.imported_names(tree.body) | set(dir(builtins))
        self._has_star = "*" in self._library_names

    def parse_body(self, body: list[ast.stmt], above: int, is_in_class: bool) -> list[Unit]:
        """Return the units of a module's or a class's statements. `above` is the last line of what precedes them."""
        changes = statements.changed_names(body)
        units = []
        for nodes in _group_by_line(body):
            first, last = _first_line(nodes[0]), _last_line(nodes[-1])
            indent, own_last = self._indent(first), last
            if len(nodes) == 1 and not isinstance(nodes[0], ast.Import | ast.ImportFrom):
                first, own_last, last = self._with_comments(first, last, above)
            for node in nodes:
                for unit in self._parse_statement(node, changes[node], is_in_class):
                    unit.span = self._starts[first - 1], self._starts[last] - 1
                    unit.lines = _first_line(node), _last_line(node)
                    if len(nodes) > 1 or unit.text_alone:
                        alone = unit.text_alone or ast.get_source_segment(self._text, node)
                        unit.text_alone = f"{indent}{alone}"
                    units.append(unit)
            above = own_last
        return units

    def _parse_statement(self, node: ast.stmt, changed: set[str], is_in_class: bool) -> Iterator[Unit]:
        """Yield a statement's units: one for each name of an import or a multiple assignment, and otherwise one.

        `changed` has the globals that the statement binds or modifies.
        """
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from map(self._import_unit, statements.split_imports([node]))
        elif parts := statements.split_assignment(node):
            for part, names in statements.changed_names(parts).items():
                for unit in self._parse_statement(part, names, is_in_class):
                    unit.text_alone = ast.unparse(part)
                    yield unit
        elif isinstance(node, ast.ClassDef) and self._starts_its_line(node.body[0]):
            header = statements.without_members(node, node.body)
            unit = self._make_unit(header, {node.name}, _retention(node, is_in_class))
            unit.empty_body = f"{self._indent(node.body[0].lineno)}pass"
            members = self.parse_body(node.body, node.lineno, is_in_class=True)
            for member in members:
                if member.retention is Retention.UNLESS_HIDDEN:
                    member.names.add(instance_name(node.name))
            yield unit.with_members(members)
        else:
            names = changed - self._library_names
            if isinstance(node, Definition):
                names.add(node.name)
            sets_up_a_library = not names and not is_main_block(node) and not isinstance(node, ast.Assert)
            is_implicit = sets_up_a_library or "sys" in changed or any(map(_IMPLICITLY_USED.match, names))
            retention = Retention.ALWAYS if is_implicit else _retention(node, is_in_class)
            names |= {value for key, value in _fixture_options(node).items() if key == "name"}
            yield self._make_unit(node, names, retention)

    def _import_unit(self, node: ast.stmt) -> Unit:
        """Return the unit of an import statement that has a single name."""
        assert isinstance(node, ast.Import | ast.ImportFrom)
        name = bound_name(node.names[0])
        retention = Retention.ALWAYS if name == "*" or _IMPLICITLY_USED.match(name) else Retention.UNLESS_HIDDEN
        return Unit(self._file, {name}, retention, uses=_external_names(node), text_alone=ast.unparse(node))

    def _make_unit(self, node: ast.stmt, names: set[str], retention: Retention) -> Unit:
        """Return the unit of a statement that defines `names`, with the names that it uses and its visibility mark."""
        local = statements.global_names(node)
        uses = _external_names(node) | (local if self._has_star else set())
        return Unit(self._file, names, retention, local_uses=local, uses=uses, mark=_visibility_mark(node))

    def _with_comments(self, first: int, last: int, above: int) -> tuple[int, int, int]:
        """Widen the lines of a statement to the comments around it. Nothing up to line `above` is taken.

        Return its first line, the last that is indented under it, and the last before the next statement's own
        comment. So a comment that stands apart, and may be about either neighbour, is in the lines of both.
        """
        depth, body_end = len(self._indent(first)), last
        while first - 1 > above and self._is_blank_or_comment(first - 1):
            first -= 1
        for line in takewhile(self._is_blank_or_comment, range(last + 1, len(self._lines) + 1)):
            is_blank = not self._lines[line - 1].strip()
            if not is_blank and len(self._indent(line)) > depth:
                body_end = last = line
            elif is_blank or line == len(self._lines):
                last = line
        return first, body_end, last

    def _is_blank_or_comment(self, line: int) -> bool:
        return self._lines[line - 1].lstrip()[:1] in ("", "#")

    def _starts_its_line(self, node: ast.stmt) -> bool:
        """Return whether only white space stands before a statement on its line."""
        return not self._lines[node.lineno - 1][: node.col_offset].strip()

    def _indent(self, line: int) -> str:
        """Return the white space at the start of the line with this number."""
        text = self._lines[line - 1]
        return text.removesuffix(text.lstrip())


def _group_by_line(body: list[ast.stmt]) -> list[list[ast.stmt]]:
    """Split statements into lists, so that those which share a line are in one."""
    groups: list[list[ast.stmt]] = []
    for node in body:
        if groups and _last_line(groups[-1][-1]) == node.lineno:
            groups[-1].append(node)
        else:
            groups.append([node])
    return groups


def _first_line(node: ast.stmt) -> int:
    """Return the line on which a statement, or its first decorator, starts."""
    return min([node.lineno, *(decorator.lineno for decorator in decorators_of(node))])


def _last_line(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def _retention(node: ast.stmt, is_in_class: bool) -> Retention:
    """Return when a statement must stay in a file from which hidden tests are cut."""
    if "autouse" in _fixture_options(node):
        return Retention.ALWAYS
    if isinstance(node, ast.Assert) or (isinstance(node, Function) and node.name.startswith("test")):
        return Retention.BY_NAME
    is_definition = isinstance(node, Definition | ast.Assign | ast.AnnAssign) or is_main_block(node)
    return Retention.BY_NAME if is_definition and not is_in_class else Retention.UNLESS_HIDDEN


def _fixture_options(node: ast.stmt) -> dict[str | None, str]:
    """Return the keyword arguments of a function's `@pytest.fixture(...)`, as source code without quotes."""
    calls = [each for each in decorators_of(node) if isinstance(each, ast.Call) and "fixture" in ast.unparse(each.func)]
    return {keyword.arg: ast.unparse(keyword.value).strip("'") for call in calls for keyword in call.keywords}


def _visibility_mark(node: ast.stmt) -> str:
    """Return the argument of a definition's `@visibility(...)`, `COMPUTED_MARK` if that is no literal, or ""."""
    for decorator in decorators_of(node):
        match decorator:
            case ast.Call(ast.Name("visibility") | ast.Attribute(attr="visibility"), arguments, keywords):
                match [*arguments, *(keyword.value for keyword in keywords)]:
                    case [ast.Constant(str(value))]:
                        return value
                return COMPUTED_MARK
    return ""


def _external_names(node: ast.stmt) -> set[str]:
    """Return the attributes, modules and fixtures that a statement names, which any file may define."""
    dotted = []
    for each in ast.walk(node):
        match each:
            case ast.Attribute(attr=name) | ast.alias(name) | ast.ImportFrom(str(name)):
                dotted.append(name)
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
                dotted.append(instance_name(name))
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


def string_literals(text: str) -> set[str]:
    """Return the strings of Python source, except docstrings. Where the code completes one, it has a `WILDCARD`."""
    nodes = walk_source(text)
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    found = set()
    for node in nodes:
        if isinstance(node, ast.Constant | ast.JoinedStr | ast.BinOp) and node not in docstrings:
            pattern = _string_pattern(node)
            found |= {pattern, _PLACEHOLDER.sub(WILDCARD, pattern)}
    return {each for each in found if each.strip(WILDCARD)}


def _string_pattern(node: ast.expr) -> str:
    """Return the text of a string, f-string, `a + b` or `a / b`, with a `WILDCARD` for each computed part."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(parts):
            return "".join(map(_string_pattern, parts))
        case ast.BinOp(left, ast.Add(), right):
            return _string_pattern(left) + _string_pattern(right)
        case ast.BinOp(left, ast.Div(), right):
            return f"{_string_pattern(left)}/{_string_pattern(right)}".removeprefix(f"{WILDCARD}/")
    return WILDCARD

"""Which names the statements at the top level of a Python file read and change."""

import ast
import copy
import symtable
from collections.abc import Iterator

from grader.visibility.syntax import Definition, Function, bound_name, decorators_of, is_main_block

_MUTATORS = {"add", "append", "extend", "insert", "pop", "popitem", "popleft", "setdefault", "update"}
_PLAIN_DECORATORS = {"cache", "cached_property", "classmethod", "functools", "lru_cache", "property", "staticmethod"}


def split_imports(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield the statements, with each import of several names split into one import for each."""
    for node in body:
        if isinstance(node, ast.Import):
            yield from (ast.Import([alias]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (ast.ImportFrom(node.module, [alias], node.level) for alias in node.names)
        else:
            yield node


def split_assignment(node: ast.stmt) -> list[ast.stmt]:
    """Return `a = 1` and `b = 2` for `a, b = 1, 2`, or nothing if the statement cannot be split so."""
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            names = {target.id for target in targets if isinstance(target, ast.Name)}
            is_plain = len(names) == len(targets) and not any(isinstance(value, ast.Starred) for value in values)
            if is_plain and names.isdisjoint(global_names(node)):
                pairs = zip(targets, values, strict=True)
                return [ast.copy_location(ast.Assign([target], value), node) for target, value in pairs]
    return []


def imported_names(body: list[ast.stmt]) -> set[str]:
    """Return the variables that the imports among these statements bind."""
    return {bound_name(alias) for node in body if isinstance(node, ast.Import | ast.ImportFrom) for alias in node.names}


def global_names(node: ast.stmt) -> set[str]:
    """Return the globals that a statement reads, at once or in a function that it defines, except its temporaries."""
    names = set()
    tables = [symtable.symtable(ast.unparse(node), "<statement>", "exec")]
    while tables:
        table = tables.pop()
        tables += table.get_children()
        is_function = isinstance(table, symtable.Function)
        for symbol in table.get_symbols():
            is_read = symbol.is_referenced() or symbol.is_declared_global()
            if is_read and (symbol.is_global() or not is_function):
                names.add(symbol.get_name())
    return names - _temporary_names(node)


def _temporary_names(node: ast.stmt) -> set[str]:
    """Return the variables of a statement's loops and `with` blocks, which others often reuse for other things."""
    targets: list[ast.expr] = []
    for each in _walk_executed(node):
        if isinstance(each, ast.For | ast.comprehension):
            targets.append(each.target)
        elif isinstance(each, ast.withitem) and each.optional_vars:
            targets.append(each.optional_vars)
    return {each.id for target in targets for each in ast.walk(target) if isinstance(each, ast.Name)}


def optional_members(node: ast.stmt) -> Iterator[tuple[str, ast.stmt]]:
    """Yield the members of a class, with their names, that can be dropped if no code names them.

    A class with a base has none, as the base could use any.
    """
    if not isinstance(node, ast.ClassDef) or node.bases or node.keywords:
        return
    for member in node.body:
        match member:
            case ast.FunctionDef(name, decorator_list=decorators):
                is_optional = all(_base_name(decorator) in _PLAIN_DECORATORS for decorator in decorators)
            case ast.Assign([ast.Name(name)]):
                is_optional = True
            case ast.AnnAssign(ast.Name(name)):
                is_optional = not node.decorator_list  # A dataclass's fields are its constructor's parameters.
            case _:
                continue
        if is_optional and not name.startswith("__"):
            yield name, member


def without_members(node: ast.stmt, members: list[ast.stmt]) -> ast.stmt:
    """Return a copy of a class definition without these members. Any other statement is returned as it is."""
    if not isinstance(node, ast.ClassDef):
        return node
    smaller = copy.copy(node)
    smaller.body = [member for member in node.body if member not in members] or [ast.Pass()]
    return smaller


def changed_names(body: list[ast.stmt]) -> dict[ast.stmt, set[str]]:
    """Map each top-level statement to the globals that it may bind or modify while the file loads."""
    functions = {node.name: node for node in body if isinstance(node, Function)}
    libraries = imported_names(body)
    found: dict[ast.stmt, set[str]] = {}
    for node in body:
        if is_main_block(node):
            found[node] = set()
            continue
        executed = list(_walk_executed(node))
        found[node] = _bound_names(executed) | _modified_names(executed)
        calls = [each.value for each in executed if isinstance(each, ast.Expr) and isinstance(each.value, ast.Call)]
        decorators = [decorator for each in executed for decorator in decorators_of(each)]
        found[node] |= _modified_by_functions(set(map(_base_name, (*calls, *decorators))), functions)
        # `@table.register` modifies the table. A library's `@functools.cache` modifies nothing.
        owners = {_base_name(each) for each in decorators_of(node) if "." in ast.unparse(each).partition("(")[0]}
        found[node] |= owners - libraries
        found[node] -= _temporary_names(node)
    return found


def _walk_executed(node: ast.AST) -> Iterator[ast.AST]:
    """Yield a node and those below it, except the insides of the functions and classes that it defines."""
    yield node
    if not isinstance(node, Definition | ast.Lambda):
        for child in ast.iter_child_nodes(node):
            yield from _walk_executed(child)


def _bound_names(nodes: list[ast.AST]) -> set[str]:
    """Return the names that these nodes define, import or assign to."""
    names = set()
    for node in nodes:
        if isinstance(node, Definition):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(bound_name(node))
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def _modified_names(nodes: list[ast.AST]) -> set[str]:
    """Return the variables whose objects these nodes may modify, by assignment or by a call."""
    objects: list[ast.expr] = []
    for node in nodes:
        if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
            objects.append(node)
        elif isinstance(node, ast.Attribute) and node.attr in _MUTATORS:
            objects.append(node.value)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and _base_name(node.value) != "print":
            objects += node.value.args
            objects += [keyword.value for keyword in node.value.keywords]
            if not isinstance(node.value.func, ast.Name):
                objects.append(node.value.func)
    return set(map(_base_name, objects)) - {""}


def _modified_by_functions(called: set[str], functions: dict[str, Function]) -> set[str]:
    """Return the globals that may change if those of a file's `functions` are run that are named in `called`."""
    names: set[str] = set()
    pending, unseen = set(called), dict(functions)
    while pending:
        if function := unseen.pop(pending.pop(), None):
            nodes, reads = list(ast.walk(function)), global_names(function)
            names |= _modified_names(nodes) & reads
            names.update(*(node.names for node in nodes if isinstance(node, ast.Global)))
            pending |= reads
    return names


def _base_name(node: ast.expr) -> str:
    """Return the `a` of `a.b[0].c()`, or "" if the expression does not start with a variable."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""

"""Which keys Python code reads a table with, as far as its source tells."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping

from grader.authoring.leaks.rows import Keys
from grader.visibility.syntax import Function, last_name, walk_source

UNKNOWN = object()  # a value that only running the code tells
_MAX_DEPTH = 3  # of the variables and calls through which a key is followed


class KeyTracer:
    """Follows constants through the variables, loops and calls of some Python files, to the keys of tables."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self.nodes = [(file, node) for file, text in texts.items() for node in walk_source(text)]
        self.parents = {child: node for _, node in self.nodes for child in ast.iter_child_nodes(node)}
        self._calls: defaultdict[str, list[ast.Call]] = defaultdict(list)
        for _, node in self.nodes:
            if isinstance(node, ast.Call):
                self._calls[last_name(node.func)].append(node)

    def function_of(self, node: ast.AST) -> Function | None:
        """Return the innermost function around a node."""
        return next((each for each in self._ancestors(node) if isinstance(each, Function)), None)

    def class_of(self, node: ast.AST) -> str:
        """Return the name of the innermost class around a node, if any."""
        return next((each.name for each in self._ancestors(node) if isinstance(each, ast.ClassDef)), "")

    def assigned_values(self, node: ast.expr) -> list[ast.expr]:
        """Return the values that the function around a variable assigns to it."""
        function = self.function_of(node)
        if not function or not isinstance(node, ast.Name):
            return []
        assignments = [each for each in ast.walk(function) if isinstance(each, ast.Assign)]
        return [each.value for each in assignments if node.id in map(ast.unparse, each.targets)]

    def keys(self, table: ast.expr) -> list[Keys]:
        """Return the keys that may follow an expression, as in `table["a"].get(0)`, up to the first unknown one."""
        parent = self.parents[table]
        match parent, self.parents.get(parent):
            case ast.Subscript(value, ctx=ast.Store()), ast.Assign() if value is table:
                return []
            case ast.Subscript(value, key) as read, _ if value is table:
                return self._keys_from(key, read)
            case ast.Attribute(attr="get"), ast.Call(function, [key, *_]) as call if function is parent:
                return self._keys_from(key, call)
            case ast.Call(function) as call, _ if function is table:
                return self.keys(call)
        return [()]

    def _keys_from(self, key: ast.expr, read: ast.expr) -> list[Keys]:
        """Return each value that `key` may have, followed by the keys that are applied to the expression `read`."""
        values = self._possible_values(key, _MAX_DEPTH)
        if UNKNOWN in values:
            return [()]
        further_keys = self.keys(read) or [()]
        return [(value, *rest) for value in values for rest in further_keys]

    def _possible_values(self, node: ast.expr | None, depth: int) -> list[object]:
        """Return the values that an expression may have: its own, a loop's, or those that a parameter is given."""
        if isinstance(node, ast.Slice):
            bounds = [literal_key(each) if each else None for each in (node.lower, node.upper, node.step)]
            is_known = all(isinstance(each, int | None) for each in bounds) and bounds[2] != 0
            return [slice(*bounds) if is_known else UNKNOWN]
        if not isinstance(node, ast.Name) or not depth:
            return [literal_key(node)]
        origins = self.assigned_values(node) + list(self._origins(node))
        return [value for origin in origins for value in self._possible_values(origin, depth - 1)] or [UNKNOWN]

    def _origins(self, variable: ast.Name) -> Iterator[ast.expr | None]:
        """Yield the expressions that a loop variable or a parameter takes its values from. None is an unknown one."""
        for scope in self._ancestors(variable):
            for loop in getattr(scope, "generators", [scope] if isinstance(scope, ast.For) else []):
                if variable.id in map(last_name, ast.walk(loop.target)):
                    yield from _items(loop.iter) if isinstance(loop.target, ast.Name) else [None]
                    return
            if isinstance(scope, Function):
                yield from self._arguments(scope, variable.id)
                return

    def _arguments(self, function: Function, parameter: str) -> Iterator[ast.expr | None]:
        """Yield what each call of a function, and each `parametrize` on it, passes for `parameter`. None is unknown."""
        names = [each.arg for each in function.args.args if each.arg not in ("self", "cls")]
        if parameter not in names:
            return
        for call in self._calls[function.name]:
            given = dict(zip(names, call.args, strict=False)) | {str(each.arg): each.value for each in call.keywords}
            yield given.get(parameter)
        for decorator in function.decorator_list:
            if parameter in (columns := parametrized_names(decorator)):
                assert isinstance(decorator, ast.Call)
                for row in _items(decorator.args[1]):
                    yield row if len(columns) == 1 else dict(zip(columns, _items(row), strict=False)).get(parameter)

    def _ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node


def parametrized_names(node: ast.AST) -> list[str]:
    """Return the parameters that a call of pytest's `parametrize` gives values to."""
    match node:
        case ast.Call(ast.Attribute(attr="parametrize"), [names, _, *_]):
            texts = [text for text in map(literal_key, [names, *_items(names)]) if isinstance(text, str)]
            return ",".join(texts).replace(",", " ").split()
    return []


def literal_key(node: ast.expr | None) -> object:
    """Return the value of a literal that can be a key, or `UNKNOWN`."""
    try:
        value = ast.literal_eval(node) if node else UNKNOWN
        hash(value)
    except (ValueError, TypeError):
        return UNKNOWN
    return value


def _items(node: ast.expr | None) -> list[ast.expr | None]:
    """Return the elements of a list or tuple literal. Any other expression gives `[None]`: one unknown value."""
    return [*node.elts] if isinstance(node, ast.List | ast.Tuple) else [None]

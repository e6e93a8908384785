"""Lenient imports of a suite: a statement that fails costs only the tests that use what it would have made.

Each statement at the top of a module or class is wrapped in a `try`, whose handler binds the statement's names to an
`Unavailable`. A statement whose effect cannot be told from its text is left alone, and fails its whole file.
"""

import ast
import builtins
import copy
import dis
import inspect
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType, MethodType
from typing import Any, NoReturn

from _pytest.assertion import rewrite

from ..proxies.classes import SPECIAL_METHODS
from .files import SuiteFiles

Failure = dict[str, Any]  # the members of a report
_HANDLER = "@defer"  # a built-in that no source can name
_IMPORTS = (ast.Import, ast.ImportFrom)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class DeferredError(BaseException):
    """Raised when an `Unavailable` is used. `failure` describes the statement that failed earlier."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Unavailable:
    """What a failed statement leaves in place of a value. Doing anything with it calls `use`, which raises."""

    def __init__(self, use: Callable[[], NoReturn]) -> None:
        vars(self)["_use"] = use

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith(("_", "pytest")):  # pytest looks for these on all that a module holds.
            raise AttributeError(name)
        _use(self)

    def __iter__(self) -> Iterator[object]:
        """Raise the deferred error, except in `parametrize`, where it gives no parameters."""
        is_parameter_list = sys._getframe(1).f_globals["__name__"].startswith("_pytest.mark")
        return iter(()) if is_parameter_list else _use(self)  # An error in `parametrize` would fail the whole file.

    def __repr__(self) -> str:
        return "<missing>"


def _use(self: Unavailable, /, *args: object, **keywords: object) -> NoReturn:
    """Raise the deferred error of an `Unavailable`. This implements each of its special methods."""
    use: Callable[[], NoReturn] = vars(self)["_use"]
    use()


for _name in {*SPECIAL_METHODS, "__setattr__", "__mro_entries__", "__instancecheck__"}:
    if _name not in ("__iter__", "__repr__", "__hash__", "__get__"):
        setattr(Unavailable, _name, _use)


class ErrorDeferrer:
    """Defers the errors of a suite's top-level statements to the tests that depend on them.

    `describe` turns an exception into a failure, and `on_use` is called each time that a failure is met again.
    """

    def __init__(self, describe: Callable[[BaseException], Failure], on_use: Callable[[Failure], None]) -> None:
        self.failures: dict[str, Failure] = {}  # by each name that is unavailable
        self._describe = describe
        self._on_use = on_use

    def install(self, files: SuiteFiles) -> None:
        """Wrap the statements of each of the suite's files that is imported from now on."""
        vars(builtins)[_HANDLER] = self._defer
        rewrite_asserts, source_to_code = rewrite.rewrite_asserts, SourceFileLoader.source_to_code

        def wrap_and_rewrite(tree: ast.Module, source: bytes, path: str, config: Any) -> None:
            """Replace pytest's `rewrite_asserts`: first wrap a suite file's statements in error handlers."""
            if files.is_own(path):
                _wrap_module(tree)
            rewrite_asserts(tree, source, path, config)

        def wrap_and_compile(loader: Any, source: Any, path: str, *args: Any, **options: Any) -> CodeType:
            """Replace `source_to_code`: first wrap a suite file's statements in error handlers."""
            if files.is_own(path):
                return compile(_wrap_module(ast.parse(source, path)), path, "exec", dont_inherit=True)
            return source_to_code(loader, source, path, *args, **options)

        vars(rewrite)["rewrite_asserts"] = wrap_and_rewrite  # for test files and conftest.py
        SourceFileLoader.source_to_code = wrap_and_compile  # type: ignore[method-assign,assignment]

    def _defer(self, *names: str) -> Unavailable:
        """Record the exception being handled as the failure of these names, and return an `Unavailable` for them."""
        error = sys.exception()
        assert error
        failure = error.failure if isinstance(error, DeferredError) else self._describe(error)
        self.failures |= dict.fromkeys(names, failure)

        def use() -> NoReturn:
            """Report that a name whose definition failed has been used, and raise that failure."""
            self._on_use(failure)
            raise DeferredError(failure)

        return Unavailable(use)


def _wrap_module(tree: ast.Module) -> ast.Module:
    """Wrap each top-level statement of a module in an error handler, in place, and return the module."""
    tree.body = _wrap_all(tree.body)
    return ast.fix_missing_locations(tree)


def _wrap_all(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Return the statements, each wrapped in an error handler, with one import statement for each name."""
    return [_wrap(part) for statement in statements for part in _split_import(statement)]


def _split_import(statement: ast.stmt) -> list[ast.stmt]:
    """Return an import for each name, so that a missing one does not cost the others."""
    if not isinstance(statement, _IMPORTS):
        return [statement]
    parts = [copy.copy(statement) for _ in statement.names]
    for part, alias in zip(parts, statement.names, strict=True):
        part.names = [alias]
    return list(parts)


def _wrap(statement: ast.stmt) -> ast.stmt:
    """Return a statement inside a `try` whose handler binds its names to an `Unavailable`, if they can be told."""
    if isinstance(statement, ast.Try) and all(isinstance(each, _IMPORTS) for each in statement.body):
        # The suite's own handlers go first. If they give up, each name is imported again by itself.
        return _with_handler(statement, _wrap_all(copy.deepcopy(statement.body + statement.orelse)))
    names = _affected_names(statement)
    if isinstance(statement, ast.ClassDef | ast.If):
        statement.body = _wrap_all(statement.body)
    if not names:
        return statement
    call = ast.Call(ast.Name(_HANDLER, ast.Load()), [ast.Constant(name) for name in names], [])
    return _with_handler(statement, [ast.Assign([ast.Name(name, ast.Store()) for name in names], call)])


def _with_handler(statement: ast.stmt, handler: list[ast.stmt]) -> ast.stmt:
    """Return the syntax tree of `try: statement`, followed by `except: handler`."""
    return ast.copy_location(ast.Try([statement], [ast.ExceptHandler(None, None, handler)], [], []), statement)


def _affected_names(statement: ast.stmt) -> list[str]:
    """Return the names that a statement binds or whose objects it changes; none if it may do more than that."""
    names = []
    for node in _nodes_in_scope(statement):
        match node:
            case ast.Assert() | ast.Expr(ast.Call(ast.Name())) | ast.ImportFrom("__future__") | ast.alias("*"):
                return []
            case ast.alias(name, other_name):
                names.append(other_name or name.partition(".")[0])
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
                names.append(name)
            case ast.Expr(target) | (ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()) as target):
                names += _root_name(target)
    return list(dict.fromkeys(names))


def _nodes_in_scope(node: ast.AST) -> Iterator[ast.AST]:
    """Yield a node and its descendants, without entering functions, classes or comprehensions."""
    yield node
    if not isinstance(node, (*_DEFINITIONS, ast.Lambda, ast.comprehension)):
        for child in ast.iter_child_nodes(node):
            yield from _nodes_in_scope(child)


def _root_name(node: ast.expr) -> list[str]:
    """Return ["shop"] for an expression like `shop.items[0].add(3)`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return [node.id] if isinstance(node, ast.Name) else []


def raise_if_unavailable(test: Any, owner: type | None, parameters: dict[str, object]) -> None:
    """Raise the deferred error if a test, or a helper that it names, refers to an `Unavailable`.

    A test like `assert missing is not None` would otherwise pass. `owner` is the test's class.
    """
    values: list[Any] = [test, *parameters.values()]
    home: dict[str, Any] = getattr(inspect.unwrap(test), "__globals__", {})
    seen = set()
    for value in values:  # The list grows meanwhile, by what the test and its helpers name.
        if type(value) is Unavailable:
            _use(value)
        function = inspect.unwrap(value) if type(value) in (FunctionType, MethodType) else None
        if function and getattr(function, "__globals__", None) is home and function not in seen:
            seen.add(function)
            for kind, name in _loaded_names(function.__code__):
                is_global = kind == "LOAD_GLOBAL"
                values.append(home.get(name) if is_global else inspect.getattr_static(owner, name, None))


def _loaded_names(code: CodeType) -> Iterator[tuple[str, str]]:
    """Yield the opcode and name of each global or attribute that a code object loads, nested ones too."""
    for each in dis.get_instructions(code):
        if each.opname in ("LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD"):
            yield each.opname, each.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _loaded_names(constant)

"""Static analysis of Python code for source rules: its functions, calls, constructs and imports."""

import ast
import builtins
import io
import tokenize
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from grader.languages.python.constructs import EXITS, construct_names
from grader.languages.python.modules import Module
from grader.languages.python.statements import find_imports
from grader.model.submission import Function, Use

_BUILT_IN_METHODS = {name for kind in (list, dict, set, str) for name in dir(kind)} | {"popleft", "appendleft", "put"}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)


@dataclass(eq=False)
class _Scope:
    """A module, class or function, with the names that it binds and the nodes that are directly in it."""

    name: str
    node: ast.AST
    file: str
    parent: "_Scope | None"
    names: "dict[str, _Scope | str | None]" = field(default_factory=dict)  # a definition, an import's path, or data
    star_imports: list[str] = field(default_factory=list)
    nodes: list[ast.AST] = field(default_factory=list)

    @property
    def id(self) -> str:
        return f"{self.file}:{getattr(self.node, 'lineno', 0)}:{getattr(self.node, 'col_offset', 0)}"

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    @property
    def is_function(self) -> bool:
        return self.parent is not None and not self.is_class

    @property
    def chain(self) -> tuple[str, ...]:
        """The names of the enclosing classes and functions, the outermost first, ending with this one."""
        return (*self.parent.chain, self.name) if self.parent else ()


def header(text: str) -> str:
    """Return the comments and strings above the first definition."""
    parts = []
    with suppress(SyntaxError, ValueError, tokenize.TokenError):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if token.string in ("def", "class"):
                break
            if token.type in (tokenize.COMMENT, tokenize.STRING):
                parts.append(token.string)
    return "\n".join(parts)


class SourceAnalysis:
    """The `functions`, `uses` and `imports` of a submission's modules, found without running them."""

    def __init__(self, modules: Mapping[str, Module], provided: Collection[str]) -> None:
        """Analyse the student's `modules`, given by name. `provided` names the course's modules."""
        self._where = {module.file: module.where for module in modules.values()}
        self._local = {name.partition(".")[0] for name in (*modules, *provided)}
        self.functions: list[Function] = []
        self.uses: list[Use] = []
        self.imports: list[Use] = []
        self._modules = {name: _Scope(name, module.tree, module.file, None) for name, module in modules.items()}
        self._scopes: list[_Scope] = []
        for name, scope in self._modules.items():
            self._build_scopes(scope, name)
        lines = {module.file: module.text.split("\n") for module in modules.values()}
        self._methods = [
            scope for scope in self._scopes if scope.is_function and scope.parent and scope.parent.is_class
        ]
        for scope in self._scopes:
            self._record_uses(scope, lines[scope.file])

    def _build_scopes(self, top: _Scope, module: str) -> None:
        """Walk a module, create a scope for each definition, and record each scope's nodes and names.

        There is no recursion here, as a student's tree may be very deep.
        """
        self._scopes.append(top)
        pending = [(top, node) for node in reversed(list(ast.iter_child_nodes(top.node)))]
        lambdas: dict[ast.AST, str] = {}
        while pending:
            scope, node = pending.pop()
            scope.nodes.append(node)
            match node:
                case ast.Assign([ast.Name(name)], ast.Lambda()):
                    lambdas[node.value] = name
                case ast.Assign([ast.Name(name) as target], ast.Name(other)) if isinstance(
                    scope.names.get(other), _Scope
                ):
                    scope.names[name] = scope.names[other]
                    lambdas[target] = name
                case ast.Name(name, ast.Store()) | ast.arg(name) if node not in lambdas:
                    scope.names.setdefault(name, None)
                case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
                    scope.names.setdefault(name, None)
                case ast.Import() | ast.ImportFrom():
                    self._record_import(scope, node, module)
            if isinstance(node, _DEFINITIONS):
                inner = _Scope(getattr(node, "name", None) or lambdas.get(node, "<lambda>"), node, scope.file, scope)
                self._scopes.append(inner)
                scope.names[inner.name] = inner
                scope = inner
            pending += [(scope, child) for child in reversed(list(ast.iter_child_nodes(node)))]

    def _record_import(self, scope: _Scope, node: ast.Import | ast.ImportFrom, module: str) -> None:
        """Bind an import's names in `scope`, and add it to `imports` unless it is of the submission's own code."""
        for name, path, line in find_imports(node, module, scope.file.endswith("__init__.py")):
            if name == "*":
                scope.star_imports.append(path.removesuffix(".*"))
            elif "." in name:
                scope.names[name.partition(".")[0]] = name.partition(".")[0]
            else:
                scope.names[name] = path
            if path.partition(".")[0] not in self._local:
                self.imports.append(Use((path.removesuffix(".*"),), self._where[scope.file](line), scope.chain))

    def _lookup(self, name: str, scope: _Scope, depth: int = 0) -> _Scope | str | None:
        """Return what a name means in `scope`: a student's definition, a library's dotted name, or None for data."""
        holder: _Scope | None = scope
        while holder and depth < 20:
            if name in holder.names and (holder is scope or not holder.is_class):
                found = holder.names[name]
                return self._resolve_path(found, depth) if isinstance(found, str) else found
            for star in holder.star_imports:
                if star in self._modules and name in self._modules[star].names:
                    return self._lookup(name, self._modules[star], depth + 1)
            holder = holder.parent
        return name

    def _resolve_path(self, path: str, depth: int) -> _Scope | str | None:
        """Return the student's module or definition that a dotted path leads to, None for data, or else the path."""
        module, _, name = path.rpartition(".")
        if module in self._modules and path not in self._modules:
            return self._lookup(name, self._modules[module], depth + 1)
        return self._modules.get(path, path)

    def _resolve(self, node: ast.AST, scope: _Scope) -> _Scope | str | None:
        """Return the student's definition that an expression names, or else its dotted name, or None if it is data."""
        attributes = []
        while isinstance(node, ast.Attribute):
            attributes.append(node.attr)
            node = node.value
        if not isinstance(node, ast.Name):
            return None
        found = (self._class_of_self(node.id, scope) if attributes else None) or self._lookup(node.id, scope)
        for attribute in reversed(attributes):
            if isinstance(found, str):
                found = self._resolve_path(f"{found}.{attribute}", 0)
            elif found:
                found = self._lookup(attribute, found) if attribute in found.names else None
        return found

    def _class_of_self(self, name: str, scope: _Scope | None) -> _Scope | None:
        """Return the enclosing class if `name` is `self` or `cls`, and otherwise None."""
        while scope and name in ("self", "cls") and not scope.is_class:
            scope = scope.parent
        return scope if name in ("self", "cls") else None

    def _record_uses(self, scope: _Scope, lines: list[str]) -> None:
        """Add a scope's constructs and calls to `uses` and, if it is a function, add it to `functions`."""
        calls: list[tuple[str, int]] = []
        may_call: list[str] = []
        # `f.cache` inside `f` keeps data on the function, and passes it nowhere.
        owners = {node.value for node in scope.nodes if isinstance(node, ast.Attribute)}
        not_values = owners | _callees_and_annotations(scope)
        for node in scope.nodes:
            positioned = node.ifs[0] if isinstance(node, ast.comprehension) and node.ifs else node
            where = self._where[scope.file](getattr(positioned, "lineno", 0))
            if names := construct_names(node):
                self.uses.append(Use(names, where, scope.chain))
            match node:
                case ast.ClassDef(name, body=body):
                    is_record = not any(isinstance(item, _DEFINITIONS) for item in body)
                    self.uses.append(Use(("class",), where, (*scope.chain, name) if is_record else scope.chain))
                case ast.Raise(ast.Name("SystemExit")):
                    self.uses.append(Use(("SystemExit", "exit"), where, scope.chain))
                case ast.Call(callee):
                    target = self._resolve(callee, scope)
                    if isinstance(target, _Scope):
                        made = target.names.get("__init__") if target.is_class else target
                        if isinstance(made, _Scope):
                            calls.append((made.id, where.line))
                    elif isinstance(callee, ast.Attribute) and target is None:
                        may_call += self._methods_called(callee.attr, scope)
                    if names := _call_names(callee, target) + self._star_import_names(callee, scope):
                        self.uses.append(Use(names, where, scope.chain, own=isinstance(target, _Scope)))
                case ast.Lambda():
                    may_call.append(_Scope("", node, scope.file, scope).id)
                case ast.Name(ctx=ast.Load()) | ast.Attribute(ctx=ast.Load()):  # It may be passed on, as to `map`.
                    if isinstance(target := self._resolve(node, scope), _Scope) and node not in owners:
                        may_call.append(target.id)
                    elif isinstance(target, str) and "." in target and node not in not_values:  # like `sys.argv`
                        self.uses.append(Use(_with_parents(target), where, scope.chain))
                    elif node not in not_values and (names := self._star_import_names(node, scope)):
                        self.uses.append(Use(names, where, scope.chain))
        if scope.is_function:
            where = self._where[scope.file](getattr(scope.node, "lineno", 0))
            owner = scope.parent.name if scope.parent and scope.parent.is_class else ""
            length = _count_code_lines(scope.node, lines)
            self.functions.append(Function(scope.id, scope.name, where, length, tuple(calls), tuple(may_call), owner))

    def _star_import_names(self, node: ast.AST, scope: _Scope) -> tuple[str, ...]:
        """Return `math.sqrt` and `math` for a `sqrt` that can only have come with `from math import *`."""
        if not isinstance(node, ast.Name) or self._lookup(node.id, scope) != node.id or hasattr(builtins, node.id):
            return ()
        while scope.parent and node.id not in scope.names:
            scope = scope.parent
        if node.id in scope.names or node.id.startswith("_"):
            return ()
        paths = [f"{star}.{node.id}" for star in scope.star_imports if star.partition(".")[0] not in self._local]
        return _with_parents(paths[0]) if len(scope.star_imports) == len(paths) == 1 else tuple(paths)

    def _methods_called(self, name: str, caller: _Scope) -> list[str]:
        """Return the ids of the student's methods that `x.name()` may call, as the class of `x` is unknown.

        A call like `self.items.pop()` inside a method `pop` is taken for a list's, and not for recursion.
        """
        return [m.id for m in self._methods if m.name == name and not (m is caller and name in _BUILT_IN_METHODS)]


def _callees_and_annotations(scope: _Scope) -> set[ast.AST]:
    """Return the nodes of a scope that are called or are part of a type annotation, and so are not used as values."""
    found: set[ast.AST] = set()
    for node in (scope.node, *scope.nodes):
        match node:
            case ast.Call(callee):
                found.add(callee)
            case ast.arg(annotation=hint) | ast.AnnAssign(annotation=hint) | ast.FunctionDef(returns=hint) if hint:
                found.update(ast.walk(hint))
    return found


def _call_names(callee: ast.expr, target: _Scope | str | None) -> tuple[str, ...]:
    """Return the names by which a rule can refer to a call, given what its callee was resolved to."""
    if isinstance(target, _Scope):
        owner = target.parent
        return (target.name, f"{owner.name}.{target.name}") if owner and owner.is_class else (target.name,)
    if target is None:
        return (f".{callee.attr}",) if isinstance(callee, ast.Attribute) else ()
    path = target.removeprefix("builtins.")
    return *_with_parents(path), "exit" if path in EXITS else f".{path.rpartition('.')[2]}"


def _with_parents(path: str) -> tuple[str, ...]:
    """Return a dotted name and its prefixes: `os.path.join`, `os.path`, `os`. A built-in's attribute has none."""
    parts = path.split(".")
    if hasattr(builtins, parts[0]):
        return (path,)
    return tuple(".".join(parts[:length]) for length in range(len(parts), 0, -1))


def _count_code_lines(node: ast.AST, lines: list[str]) -> int:
    """Count a function's lines, without its docstring, comments and blank lines."""
    numbers = set(range(getattr(node, "lineno", 1), (getattr(node, "end_lineno", 0) or 0) + 1))
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and ast.get_docstring(node, clean=False) is not None:
        numbers -= set(range(max(node.body[0].lineno, node.lineno + 1), (node.body[0].end_lineno or 0) + 1))
    return sum(lines[number - 1].strip()[:1] not in ("", "#") for number in numbers if number <= len(lines))

"""Tables of test data, like `CASES = {...}`, of which public tests pick some rows and hidden tests others."""

import ast
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.model.graphs import reachable
from grader.visibility import java_source
from grader.visibility.syntax import Function, last_name, names_in, walk_scopes, walk_source

_LISTINGS = {"glob", "rglob", "iglob", "iterdir", "listdir", "scandir"}
_FILLERS = {"append", "extend", "insert", "update"}


class Variable(NamedTuple):
    name: str
    file: str
    class_name: str = ""
    function: str = ""


class Read(NamedTuple):
    """A mention of a name, with the keys that follow it, as in `CASES["a"].get(0)`."""

    place: Variable  # the name, and the innermost scope in which it is looked up
    keys: tuple[str, ...]  # as source code; none for a use of the whole value
    is_computed: bool = False  # Some key is not a literal.
    function: str = ""  # in which it stands; a constructor has its class's name


@dataclass
class TableUsage:
    tables: dict[Variable, int] = field(default_factory=dict)  # with their lines
    variables: set[Variable] = field(default_factory=set)  # all that are defined, tables or not
    reads: Counter[Read] = field(default_factory=Counter)


def tables_with_hidden_rows(public: TableUsage, whole: TableUsage) -> Iterator[Variable]:
    """Yield each table of which public tests only pick rows, while hidden tests read it in some other way.

    `public` is the code that students get, and `whole` the code before the hidden tests were cut from it.
    """
    direct = whole.reads - public.reads  # A hidden test also makes the reads in each public function that it names.
    hidden = set(reachable(direct, lambda call: [read for read in public.reads if read.function == call.place.name]))
    for table in public.tables:
        shown = [read for read in public.reads if read.place.name == table.name]
        rows = [read.keys for read in shown if not read.is_computed]
        others = [read for read in hidden if _may_mean(read.place, table, whole.variables)]
        if shown and not all(any(read.keys[: len(keys)] == keys for keys in rows) for read in others):
            yield table


def _may_mean(place: Variable, table: Variable, variables: set[Variable]) -> bool:
    """Return whether a name that stands at `place` may mean `table`, and not another of `variables` that is nearer."""
    scopes = (place, place._replace(function=""), Variable(place.name, place.file))
    return place.name == table.name and next((each for each in scopes if each in variables), table) == table


def python_usage(texts: Mapping[str, str], data_files: Collection[str] = ()) -> TableUsage:
    """Find the tables and reads in Python files, given by path. A table may be loaded from one of `data_files`."""
    usage = TableUsage()
    values: list[tuple[Variable, ast.expr]] = []
    filled = set()  # as by `CASES["a"] = 1`
    for file, text in texts.items():
        nodes = walk_source(text)
        parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
        targets = {target for node in nodes if isinstance(node, ast.Assign) for target in node.targets}
        for node, owners in walk_scopes(nodes[0]) if nodes else ():
            class_name = next((each.name for each in reversed(owners) if isinstance(each, ast.ClassDef)), "")
            function = next((each.name for each in reversed(owners) if isinstance(each, Function)), "")
            scope = Variable("", file, class_name, function)
            values += _defined_values(node, scope)
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                keys = _keys_after(node, parents)
                is_computed = any(names_in(ast.walk(key)) for key in keys)
                if not function and getattr(parents[node], "attr", "") in _FILLERS:
                    filled.add(last_name(node))
                elif not keys or parents[node] not in targets:
                    caller = class_name if function == "__init__" else function
                    usage.reads[Read(_variable(node, scope), tuple(map(ast.unparse, keys)), is_computed, caller)] += 1
                elif not is_computed:
                    filled.add(last_name(node))
    usage.variables = {variable for variable, _ in values}
    shared = {variable.name for variable in usage.variables if not variable.function}
    names = filled | {variable.name for variable, value in values if _is_table(value, shared, data_files)}
    while aliases := {each.name for each, value in values if last_name(getattr(value, "func", value)) in names} - names:
        names |= aliases
    usage.tables = {each: value.lineno for each, value in values if each.name in names and not each.function}
    return usage


def _variable(node: ast.expr, scope: Variable) -> Variable:
    """Return the variable that a name or an attribute is in `scope`. An attribute is not local to its function."""
    return scope._replace(name=last_name(node), function=scope.function if isinstance(node, ast.Name) else "")


def _defined_values(node: ast.AST, scope: Variable) -> Iterator[tuple[Variable, ast.expr]]:
    """Yield each variable that a node assigns, with the value. A function counts as a variable with what it returns."""
    if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        yield from ((_variable(target, scope), node.value) for target in targets if last_name(target))
    elif isinstance(node, ast.Return | ast.Yield) and node.value:
        yield scope._replace(name=scope.function, function=""), node.value


def _keys_after(node: ast.AST, parents: Mapping[ast.AST, ast.AST]) -> list[ast.expr]:
    """Return the keys in the chain of `[key]`, `.get(key)` and calls that follows an expression."""
    match parents[node], parents.get(parents[node]):
        case ast.Subscript(value, key) as read, _ if value is node:
            return [key, *_keys_after(read, parents)]
        case ast.Attribute(attr="get") as method, ast.Call(function, [key, *_]) as call if function is method:
            return [key, *_keys_after(call, parents)]
        case ast.Call(function) as call, _ if function is node:
            return _keys_after(call, parents)
    return []


def _is_table(value: ast.expr, global_names: set[str], data_files: Collection[str]) -> bool:
    """Return whether an expression loads `data_files`, or is a dict, list or tuple of literals or `global_names`."""
    match value:
        case ast.Call(ast.Attribute(ast.Name("json" | "yaml"), function)) if "load" in function:
            return any(name.endswith((".json", ".yaml", ".yml")) for name in data_files)
        case ast.DictComp():
            return bool(data_files and _LISTINGS & names_in(ast.walk(value)))
        case ast.Dict() | ast.List() | ast.Tuple() | ast.Call(ast.Name("dict")):
            return any(isinstance(part, ast.Constant) or last_name(part) in global_names for part in ast.walk(value))
    return False


def java_usage(texts: Mapping[str, str]) -> TableUsage:
    """Find the tables and reads in Java files, given by path. A read with a computed key is one of the whole table."""
    usage = TableUsage()
    for file, text in texts.items():
        words = [token.text for token in java_source.tokenize(text)]
        filled = set()
        for at, word in enumerate(words):
            after = words[at + 1 : at + 3]
            if after[:1] == ["="] and after != ["=", "="]:
                usage.variables.add(Variable(word, file))
            elif after == [".", "put"]:
                filled.add(word)
            elif after != [".", "length"]:
                usage.reads[Read(Variable(word, file), _java_keys(words, at + 1))] += 1
        for unit in java_source.read_units(file, text).walk():
            for name in unit.names if unit.uses & {"{", "of", "asList"} else unit.names & filled:
                usage.tables.setdefault(Variable(name, file), unit.lines[0])
    return usage


def _java_keys(words: list[str], at: int) -> tuple[str, ...]:
    """Return the literal keys in the chain of `[key]` and `.get(key)` that starts at `words[at]`."""
    match words[at : at + 5]:
        case ["[", key, "]", *_] | [".", "get", "(", key, ")"] if not key.isidentifier():
            return key, *_java_keys(words, at + (3 if words[at] == "[" else 5))
    return ()

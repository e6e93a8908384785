"""The names that source rules have for Python's statements and expressions."""

import ast
import keyword

from grader.languages.python.statements import is_main_guard
from grader.model.terms import RuleWords

EXITS = {"sys.exit", "exit", "quit", "os._exit", "os.abort", "SystemExit"}
_NAMES: dict[type[ast.AST], tuple[str, ...]] = {
    ast.For: ("for", "loop"),
    ast.AsyncFor: ("for", "loop", "async"),
    ast.While: ("while", "loop"),
    ast.ListComp: ("comprehension", "loop"),
    ast.SetComp: ("comprehension", "loop"),
    ast.DictComp: ("comprehension", "loop"),
    ast.GeneratorExp: ("comprehension", "loop"),
    ast.Break: ("break",),
    ast.Continue: ("continue",),
    ast.If: ("if",),
    ast.IfExp: ("if",),
    ast.Match: ("match",),
    ast.FunctionDef: ("def",),
    ast.AsyncFunctionDef: ("def", "async"),
    ast.Lambda: ("lambda",),
    ast.Return: ("return",),
    ast.Yield: ("yield",),
    ast.YieldFrom: ("yield",),
    ast.Await: ("await",),
    ast.Try: ("try",),
    ast.TryStar: ("try",),
    ast.Raise: ("raise",),
    ast.Assert: ("assert",),
    ast.With: ("with",),
    ast.AsyncWith: ("with", "async"),
    ast.Global: ("global",),
    ast.Nonlocal: ("nonlocal",),
    ast.Delete: ("del",),
    ast.Pass: ("pass",),
    ast.Slice: ("slicing",),
}
_ALIASES = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot"}


def _suggested_spelling(name: str) -> str:
    """Return the spelling under which a rule can find a call: `.sort` for `list.sort`, `numpy.sort` for `np.sort`.

    Code does not say that `xs` in `xs.sort()` is a list, and each student chooses their own aliases.
    """
    first, dot, rest = name.partition(".")
    if first in ("list", "dict", "set", "str", "tuple") and rest and rest not in ("fromkeys", "maketrans"):
        return dot + rest
    return _ALIASES.get(first, first) + dot + rest


RULE_WORDS = RuleWords(
    constructs=frozenset({"class", "exit"}.union(*_NAMES.values())),
    reserved=frozenset(keyword.kwlist),
    respelled=_suggested_spelling,
)


def construct_names(node: ast.AST) -> tuple[str, ...]:
    """Return what a rule may call this node, the most exact first. Calls and classes are not covered."""
    if isinstance(node, ast.comprehension) and node.ifs:
        return ("if",)
    return () if is_main_guard(node) else _NAMES.get(type(node), ())


def possible_uses(words: set[str]) -> frozenset[str]:
    """Return the names of the calls and constructs that unparsable code with these words may contain."""
    names = set(words)
    if "for" in words:
        names |= {"loop", "comprehension"}
    if "while" in words:
        names.add("loop")
    if any(name.rpartition(".")[2] in words for name in EXITS):
        names.add("exit")
    if words:  # No word gives it away.
        names.add("slicing")
    return frozenset(names)

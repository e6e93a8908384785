"""Finding examples that hold their own answer, which then reaches the student's process with their source."""

import ast
from collections.abc import Iterable, Iterator

from grader.model.doctests import Doctest, Example
from grader.model.text import clip
from grader.model.verify_checks import CheckStatus, VerifyCheck
from grader.visibility.syntax import last_name, syntax_tree

_ADVICE = (
    "Student code can read an example's source, or return an object that equals anything. "
    "Write the call alone, with its result on the line below."
)
_WRAPPERS = ("print", "bool", "all", "any")
_COMPARISONS = ("isclose", "allclose", "array_equal")


def warn_of_giveaways(doctests: Iterable[Doctest]) -> Iterator[VerifyCheck]:
    """Yield a warning for each example whose source holds its expected answer."""
    examples = {example.where: example for doctest in doctests for example in doctest.examples}
    for where, example in examples.items():
        if holds_its_answer(example):
            source = clip(" ".join(example.source.split()), 60)
            yield VerifyCheck(CheckStatus.WARNING, f"{where}: `{source}` holds its own answer", _ADVICE)


def holds_its_answer(example: Example) -> bool:
    """Return whether an example asserts, or compares with a literal, as in `f(2) == 4`."""
    if example.exception:
        return False
    tree = syntax_tree(example.source)
    statements = [each for each in tree.body if not isinstance(each, ast.FunctionDef | ast.ClassDef)]
    nodes = [node for statement in statements for node in ast.walk(statement)]
    if any(map(_is_assertion, nodes)):
        return True
    words = set(example.output.split())
    if not words or not words <= {"True", "False"}:
        return False
    return any(_compares_with_literal(node.value) for node in nodes if isinstance(node, ast.Expr))


def _is_assertion(node: ast.AST) -> bool:
    """Return whether this is an `assert`, or a call of a function like `assert_equal`."""
    return isinstance(node, ast.Assert) or (isinstance(node, ast.Call) and last_name(node.func).startswith("assert"))


def _compares_with_literal(node: ast.expr) -> bool:
    """Return whether an expression compares something with a literal, also inside `print`, `all` or `and`."""
    match node:
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[container]):
            return _is_literal(container)  # In `3 in tree`, the 3 is an input.
        case ast.Compare(left, _, others):
            return any(map(_is_literal, [left, *others]))
        case ast.BoolOp(values=parts):
            return any(map(_compares_with_literal, parts))
        case ast.UnaryOp(operand=part) | ast.GeneratorExp(part) | ast.ListComp(part):
            return _compares_with_literal(part)
        case ast.Call(function, args) if last_name(function) in _WRAPPERS:
            return any(map(_compares_with_literal, args))
        case ast.Call(function, args) if last_name(function) in _COMPARISONS:
            return any(map(_is_literal, args))
    return False


def _is_literal(node: ast.expr) -> bool:
    """Return whether an expression has no variable or function name in it."""
    return not any(isinstance(part, ast.Name) for part in ast.walk(node))

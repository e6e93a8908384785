"""Small changes to Python source, of the kinds that students make by mistake."""

import ast
import copy
from collections.abc import Collection, Iterator

from grader.languages.language import Mutant
from grader.languages.python import source

_SWAPS: dict[type[ast.AST], tuple[type[ast.AST], ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add,),
    ast.Div: (ast.FloorDiv, ast.Mult),
    ast.FloorDiv: (ast.Mod, ast.Mult),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.BitOr: (ast.BitAnd,),
    ast.BitAnd: (ast.BitOr,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_OPPOSITES = {
    "all": "any",
    "any": "all",
    "min": "max",
    "max": "min",
    "lower": "upper",
    "upper": "lower",
    "popleft": "pop",
}


def mutants(text: str, functions: Collection[int]) -> Iterator[Mutant]:
    """Yield variants of `text` with one change each: in the functions that start on these lines, or else anywhere."""
    tree, lines = source.parse(text)[0], text.split("\n")
    roots = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and node.lineno in functions]
    seen = {text}
    for node in _mutable_nodes([part for root in roots for part in root.body] if functions else tree.body):
        for changed in _mutations(node):
            first, last = node.lineno - 1, node.end_lineno or node.lineno
            start, end = lines[first].encode()[: node.col_offset], lines[last - 1].encode()[node.end_col_offset :]
            needs_brackets = isinstance(changed, ast.BinOp | ast.BoolOp | ast.Compare | ast.UnaryOp | ast.IfExp)
            written = f"({ast.unparse(changed)})" if needs_brackets else ast.unparse(changed)
            after = start.decode() + written + end.decode()
            if (whole := "\n".join([*lines[:first], after, *lines[last:]])) not in seen:
                seen.add(whole)
                yield Mutant(node.lineno, "\n".join(lines[first:last]), after, whole)


def _mutable_nodes(nodes: list[ast.stmt]) -> Iterator[ast.stmt | ast.expr]:
    """Yield the nodes below `nodes` in source order, except annotations, docstrings, f-strings and error messages."""
    pending: list[ast.AST] = list(reversed(nodes))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue
        if isinstance(node, ast.stmt | ast.expr):
            yield node
        skipped = (getattr(node, "annotation", None), getattr(node, "returns", None))
        if not isinstance(node, ast.JoinedStr | ast.Raise | ast.Assert):
            pending += reversed([child for child in ast.iter_child_nodes(node) if child not in skipped])


def _mutations(node: ast.AST) -> Iterator[ast.AST]:
    """Yield each node that can replace `node` as a plausible mistake."""

    def copy_with(**fields: object) -> ast.AST:
        changed = copy.copy(node)
        vars(changed).update(fields)
        return changed

    match node:
        case ast.BinOp(left, op, right):
            yield from (copy_with(op=other()) for other in _SWAPS.get(type(op), ()))
            yield left
            if isinstance(op, ast.Add):
                yield right
        case ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (copy_with(op=other()) for other in _SWAPS.get(type(op), ()))
            yield from node.values if isinstance(node, ast.BoolOp) else [ast.Pass()]
        case ast.Compare(ops=ops):
            for at, each in enumerate(ops):
                yield from (copy_with(ops=[*ops[:at], other(), *ops[at + 1 :]]) for other in _SWAPS[type(each)])
        case ast.UnaryOp(ast.Not() | ast.USub(), operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + step) for step in (1, -1))
        case ast.Constant(str(value)):
            yield ast.Constant("" if value else "?")
        case ast.IfExp(_, one, other):
            yield from (one, other)
        case ast.Call(ast.Name(name)) if name in _OPPOSITES:
            yield copy_with(func=ast.Name(_OPPOSITES[name]))
        case ast.Attribute(attr=name) if name in _OPPOSITES:
            yield copy_with(attr=_OPPOSITES[name])
        case ast.Return(value) if value and ast.unparse(value) != "None":
            yield ast.Return(None)
        case ast.Break() | ast.Continue():
            yield ast.Continue() if isinstance(node, ast.Break) else ast.Break()
        case ast.Raise() | ast.Expr(ast.Call()) | ast.Assign([ast.Subscript() | ast.Attribute()]):
            yield ast.Pass()

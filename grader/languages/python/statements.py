"""Recognising special statements: the `if __name__ == "__main__":` guard, and a notebook's `%run`."""

import ast
import copy
import re

# Functions of `notebooks/jupyter.py` that a notebook's translated code calls.
RUN_MAGIC, KEEP_OUTPUT = "run_magic", "keep_output"
_SCRIPT = re.compile(r"""\s*(?:-\w+\s+)*(?:"([^"]+)"|'([^']+)'|(\S+))""")


def script_of(node: ast.AST) -> str:
    """Return the path of the script that a translated `%run` statement starts, or "" for any other node."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr=method), [ast.Constant("run"), ast.Constant(str(line))])):
            if method in (RUN_MAGIC, "run_line_magic") and (found := _SCRIPT.match(line)):
                return (found[1] or found[2] or found[3]).replace("\\", "/").removesuffix(".py") + ".py"
    return ""


def is_main_guard(node: ast.AST) -> bool:
    """Return whether a node is an `if` whose condition uses `__name__`."""
    return isinstance(node, ast.If) and any(map(_is_module_name, ast.walk(node.test)))


def as_main(guard: ast.stmt) -> ast.Module:
    """Return a copy of a guard with "__main__" in place of `__name__` in its condition, so that its body runs."""
    assert isinstance(guard, ast.If)
    changed = copy.copy(guard)
    changed.test = _AsMain().visit(copy.deepcopy(guard.test))
    return ast.Module([changed], [])


def _is_module_name(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id == "__name__" and isinstance(node.ctx, ast.Load)


class _AsMain(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.copy_location(ast.Constant("__main__"), node) if _is_module_name(node) else node

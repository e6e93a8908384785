"""Recognising special statements: imports, the `if __name__ == "__main__":` guard, and a notebook's `%run`."""

import ast
import re
from collections.abc import Iterator

_SCRIPT = re.compile(r"""\s*(?:-\w+\s+)*(?:"([^"]+)"|'([^']+)'|(\S+))""")


def find_imports(tree: ast.AST, module: str, is_package: bool) -> Iterator[tuple[str, str, int]]:
    """Yield, for each import below `tree`, the name that it binds, the full path of what it imports, and its line."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.asname or alias.name, alias.name, node.lineno) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = module.split(".") if is_package else module.split(".")[:-1]
            base = package[: max(len(package) - node.level + 1, 0)] if node.level else []
            for alias in node.names:
                yield alias.asname or alias.name, ".".join(filter(None, [*base, node.module, alias.name])), node.lineno


def script_of(node: ast.AST) -> str:
    """Return the path of the script that a translated `%run` statement starts, or "" for any other node."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr="run_line_magic"), [ast.Constant("run"), ast.Constant(str(line))])):
            if found := _SCRIPT.match(line):
                return (found[1] or found[2] or found[3]).replace("\\", "/").removesuffix(".py") + ".py"
    return ""


def is_main_guard(node: ast.AST) -> bool:
    """Return whether a node is an `if` whose condition uses `__name__`."""
    names = ast.walk(node.test) if isinstance(node, ast.If) else ()
    return any(isinstance(name, ast.Name) and name.id == "__name__" for name in names)


def as_main(guard: ast.If) -> ast.Module:
    """Return a guard as a module in whose condition `__name__` is "__main__", so that its body runs."""
    test = ast.parse(f"(lambda __name__: {ast.unparse(guard.test)})('__main__')", mode="eval").body
    changed = ast.If(ast.increment_lineno(test, guard.lineno - 1), guard.body, guard.orelse)
    return ast.Module([ast.copy_location(changed, guard)], [])

"""`_`, `__` and `___` in a notebook: the values that its last cells showed."""

import ast
import re

from grader.languages.python import source
from grader.languages.python.statements import KEEP_OUTPUT, script_of

_UNDERSCORES = re.compile(r"(?<![\w.])_{1,3}(?!\w)")


def reads_output(python: str) -> bool:
    """Return whether a cell reads `_`, `__` or `___`."""
    if not _UNDERSCORES.search(python):
        return False
    names = (node for node in ast.walk(source.parse(python)[0]) if isinstance(node, ast.Name))
    return any(isinstance(node.ctx, ast.Load) and _UNDERSCORES.fullmatch(node.id) for node in names)


def with_saved_output(python: str) -> str:
    """Return a cell's Python with its last expression saved as `_`, unless `;` follows it. Line numbers stay."""
    tree, broken = source.parse(python)
    if broken or not tree.body or not isinstance(last := tree.body[-1], ast.Expr):
        return python
    lines = python.encode(errors="surrogatepass").split(b"\n")  # Columns count bytes.
    first, final, end = last.lineno - 1, (last.end_lineno or last.lineno) - 1, last.end_col_offset
    is_magic = ast.unparse(last) == "..." if isinstance(last.value, ast.Constant) else bool(script_of(last))
    if is_magic or lines[final][end:].lstrip().startswith(b";"):
        return python
    lines[final] = lines[final][:end] + b"))" + lines[final][end:]
    start = last.col_offset
    lines[first] = lines[first][:start] + f"_notebook.{KEEP_OUTPUT}((".encode() + lines[first][start:]
    return b"\n".join(lines).decode(errors="surrogatepass")

"""Finding the docstrings of a Python file without running it, and copying them without its code."""

import ast
from collections.abc import Iterable
from typing import NamedTuple

from grader.visibility.syntax import Definition, byte_span, walk_scopes


class Docstring(NamedTuple):
    owners: tuple[Definition, ...]  # what it is inside of, the outermost first
    text: str
    literal: str  # as it is written
    line: int  # on which the literal starts

    @property
    def name(self) -> str:
        """The dotted name of what it documents, like `Tree.size`; empty for the module."""
        return ".".join(owner.name for owner in self.owners)

    @property
    def first_line(self) -> int:
        """The number of the line on which its text starts, which is the next one after a backslash."""
        opening = self.literal.partition("\n")[0]
        return self.line + 1 if opening.endswith(('"""\\', "'''\\")) else self.line

    @property
    def is_local(self) -> bool:
        """Whether it belongs to something inside a function, where doctest does not look."""
        return not all(isinstance(owner, ast.ClassDef) for owner in self.owners[:-1])


def find(tree: ast.AST, source: str) -> list[Docstring]:
    """Return all docstrings of a parsed Python file, in the order of its lines."""
    data = source.encode()
    found = []
    for node, owners in walk_scopes(tree):
        match node.body if isinstance(node, ast.Module | Definition) else None:
            case [ast.Expr(ast.Constant(str(text))) as statement, *_]:
                written = data[slice(*byte_span(statement, data))].decode()
                # Between the parts of a string in brackets there may be comments, which are for staff.
                literal = repr(text) if written.startswith("(") else written
                found.append(Docstring(owners, text, literal, statement.lineno))
    return found


def excerpt(docstrings: Iterable[Docstring]) -> str:
    """Return the source of a Python file that has only these docstrings, under the same names and on the same lines."""
    lines: list[str] = []
    written: set[Definition] = set()

    def append_at(line: int, depth: int, text: str) -> None:
        """Append `text` at this line number and depth of indentation, padding with blank lines."""
        if len(lines) >= line:  # It shares the line of its `def`.
            text = f"{lines.pop()} {text}"
        else:
            lines.extend([""] * (line - 1 - len(lines)))
            text = "    " * depth + text
        lines.extend(text.split("\n"))

    for docstring in docstrings:
        for depth, owner in enumerate(docstring.owners):
            if owner not in written:
                written.add(owner)
                header = f"class {owner.name}:" if isinstance(owner, ast.ClassDef) else f"def {owner.name}():"
                append_at(owner.lineno, depth, header)
        append_at(docstring.line, len(docstring.owners), docstring.literal)
    return "\n".join(lines) + "\n"

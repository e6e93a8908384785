"""Copies of an author's files without the notes that were written for staff."""

import ast
import io
import re
import tokenize

import yaml

from grader.parsing import nodes
from grader.visibility.syntax import Definition, byte_span

_YAML_COMMENT = re.compile(r"[ \t]*#.*")
_GAP_BEFORE_A_STATEMENT = re.compile(r"(?m)^([ \t]+)\0\s*\n(?=\1\S)")  # Any other gap needs a `pass`.


def yaml_without_comments(text: str) -> str:
    """Return YAML text without its comments. Every value stays on its line."""
    text = nodes.with_plain_indents(text)
    parts = []
    end = 0
    after_block = False
    for token in yaml.scan(text, nodes.LOADER):
        assert token.start_mark and token.end_mark
        start = max(token.start_mark.index, end)
        # A blank line in place of a comment would become a part of the block of text above it.
        parts.append(_YAML_COMMENT.sub("#" if after_block else "", text[end:start]))
        end = max(token.end_mark.index, end)
        source = text[start:end]
        after_block = getattr(token, "style", None) in ("|", ">")
        if after_block:
            header, newline, rest = source.partition("\n")
            source = _YAML_COMMENT.sub("", header) + newline + rest
        parts.append(source)
    return "".join(parts)


def without_hidden_build(text: str) -> str:
    """Return assignment.yaml with a command that does nothing in place of each `hidden_build`, on the same lines."""
    root = yaml.compose(text, yaml.SafeLoader)
    assert root
    entries = [entry for key, value in root.value if key.value == "entry" for _, entry in value.value]
    fields = [field for entry in entries if isinstance(entry, yaml.MappingNode) for field in entry.value]
    spans = {(value.start_mark.index, value.end_mark.index) for key, value in fields if key.value == "hidden_build"}
    for start, end in sorted(spans, reverse=True):
        source = text[start:end].rstrip(" ")
        text = text[:start] + '"true"' + "\n" * source.count("\n") + text[start + len(source) :]
    return text


def extract_statements(text: str, optional: list[ast.stmt], kept: set[ast.stmt], keep_docstrings: bool) -> str:
    """Return a Python file without comments, docstrings, or those of its `optional` statements that are not `kept`.

    The text is cut rather than unparsed, as a newer Python may write f-strings that a student's cannot read.
    """
    source = _python_without_comments(text).encode()
    inner = [
        each for node in optional for owner in ast.walk(node) if isinstance(owner, Definition) for each in owner.body
    ]
    removed = [each for each in inner if each in optional and each not in kept]
    removed += [each for each in inner if _is_docstring_like(each) and not keep_docstrings]
    gaps = sorted(byte_span(each, source) for each in removed)
    parts = []
    for node in (node for node in optional if node in kept and node not in inner):
        if isinstance(node, ast.Import | ast.ImportFrom):
            parts.append(f"{ast.unparse(node)}\n".encode())
            continue
        position, end = byte_span(node, source)
        parts.append(b"\n\n")
        for start, stop in gaps:
            if position <= start < end:
                parts += [source[position:start], b"\0"]
                position = stop
        parts += [source[position:end], b"\n"]
    return _GAP_BEFORE_A_STATEMENT.sub("", b"".join(parts).decode()).replace("\0", "pass").lstrip("\n")


def _python_without_comments(text: str) -> str:
    """Return Python source without its comments. All code keeps its line and column."""
    lines = text.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column].rstrip()
    return "\n".join(lines)


def _is_docstring_like(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)

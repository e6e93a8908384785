"""Copies of an author's files without the notes that were written for staff."""

import ast
import io
import re
import tokenize
from itertools import accumulate
from typing import NamedTuple

import yaml

from grader.parsing import nodes

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_YAML_COMMENT = re.compile(r"[ \t]*#.*")


def yaml_without_comments(text: str) -> str:
    """The same values, on the same lines."""
    text = nodes.with_plain_indents(text)
    parts = []
    end = 0
    after_block = False
    for token in yaml.scan(text, nodes.LOADER):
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


class _Cut(NamedTuple):
    start: int
    end: int
    replacement: str = ""


class _Source:
    """Python text, addressed by offsets."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]

    def span(self, node: ast.stmt) -> tuple[int, int]:
        """Where a statement starts and ends, with its decorators."""
        assert node.end_lineno is not None and node.end_col_offset is not None
        start = self._offset(node.lineno, node.col_offset)
        if isinstance(node, _DEFINITIONS) and node.decorator_list:
            first = node.decorator_list[0]
            start = self.text.rindex("@", 0, self._offset(first.lineno, first.col_offset))
        return start, self._offset(node.end_lineno, node.end_col_offset)

    def comments(self) -> list[_Cut]:
        cuts = []
        for token in tokenize.generate_tokens(io.StringIO(self.text).readline):
            if token.type == tokenize.COMMENT:
                start = self._starts[token.start[0] - 1] + token.start[1]
                cuts.append(self._with_space_before(start, start + len(token.string)))
        return cuts

    def removal(self, node: ast.stmt, needs_pass: bool) -> _Cut:
        start, end = self.span(node)
        before = self.text[self.text.rfind("\n", 0, start) + 1 : start]
        shares_line = bool(before.strip()) or self.text[end : end + 80].lstrip(" ").startswith(";")
        if needs_pass or shares_line:
            return _Cut(start, end, "pass")
        return self._with_space_before(start, end)

    def _with_space_before(self, start: int, end: int) -> _Cut:
        while start and self.text[start - 1].isspace():
            start -= 1
        return _Cut(start, end)

    def _offset(self, line: int, utf8_column: int) -> int:
        return self._starts[line - 1] + len(self._lines[line - 1].encode()[:utf8_column].decode())


def excerpt(text: str, kept: list[ast.stmt], unused: list[ast.stmt], keep_docstrings: bool) -> str:
    """The statements `kept` of a Python file, without comments, docstrings or the class members in `unused`.

    The text is cut rather than unparsed, as a newer Python may write f-strings that a student's cannot read.
    """
    source = _Source(text)
    cuts = source.comments()
    for node in (inner for each in kept for inner in ast.walk(each) if isinstance(inner, _DEFINITIONS)):
        removed = [each for each in node.body if each in unused or (_is_text(each) and not keep_docstrings)]
        for each in removed:
            needs_pass = len(removed) == len(node.body) and each is removed[0]
            cuts.append(source.removal(each, needs_pass))
    cuts.sort()
    parts = []
    for statement in kept:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            parts.append(f"{ast.unparse(statement)}\n")
        else:
            parts.append(f"\n\n{_apply(text, *source.span(statement), cuts)}\n")
    return "".join(parts).lstrip("\n")


def _is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def _apply(text: str, start: int, end: int, cuts: list[_Cut]) -> str:
    parts = []
    for cut in cuts:
        if start <= cut.start and cut.end <= end:  # A cut inside an earlier one is passed over.
            parts += [text[start : cut.start], cut.replacement]
            start = cut.end
    return "".join([*parts, text[start:end]])

"""Copies of an author's files without the notes that were written for staff."""

import ast
import io
import re
import tokenize
from itertools import accumulate
from typing import NamedTuple

import yaml

from grader.parsing import nodes
from grader.visibility.syntax import Definition

_YAML_COMMENT = re.compile(r"[ \t]*#.*")


def yaml_without_comments(text: str) -> str:
    """Return YAML text without its comments. Every value stays on its line."""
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


class _Edit(NamedTuple):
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
        """Return the offsets at which a statement, with its decorators, starts and ends."""
        assert node.end_lineno is not None and node.end_col_offset is not None
        start = self._offset(node.lineno, node.col_offset)
        if isinstance(node, Definition) and node.decorator_list:
            first = node.decorator_list[0]
            start = self.text.rindex("@", 0, self._offset(first.lineno, first.col_offset))
        return start, self._offset(node.end_lineno, node.end_col_offset)

    def comment_removals(self) -> list[_Edit]:
        """Return an edit for each comment, which deletes it and the white space before it."""
        edits = []
        for token in tokenize.generate_tokens(io.StringIO(self.text).readline):
            if token.type == tokenize.COMMENT:
                start = self._starts[token.start[0] - 1] + token.start[1]
                edits.append(self._with_space_before(start, start + len(token.string)))
        return edits

    def removal(self, node: ast.stmt, needs_pass: bool) -> _Edit:
        """Return the edit that deletes a statement, or replaces it with `pass` where the syntax needs one."""
        start, end = self.span(node)
        before = self.text[self.text.rfind("\n", 0, start) + 1 : start]
        shares_line = bool(before.strip()) or self.text[end : end + 80].lstrip(" ").startswith(";")
        if needs_pass or shares_line:
            return _Edit(start, end, "pass")
        return self._with_space_before(start, end)

    def _with_space_before(self, start: int, end: int) -> _Edit:
        """Return the edit that deletes a range of the text and any white space before it."""
        while start and self.text[start - 1].isspace():
            start -= 1
        return _Edit(start, end)

    def _offset(self, line: int, utf8_column: int) -> int:
        """Convert a position of `ast`, whose column counts UTF-8 bytes, to an offset in the text."""
        return self._starts[line - 1] + len(self._lines[line - 1].encode()[:utf8_column].decode())


def extract_statements(text: str, retained: list[ast.stmt], unused: list[ast.stmt], keep_docstrings: bool) -> str:
    """Return the source of the `retained` statements, without comments, docstrings or the `unused` class members.

    The text is cut rather than unparsed, as a newer Python may write f-strings that a student's cannot read.
    """
    source = _Source(text)
    edits = source.comment_removals()
    for node in (inner for each in retained for inner in ast.walk(each) if isinstance(inner, Definition)):
        removed = [each for each in node.body if each in unused or (_is_bare_string(each) and not keep_docstrings)]
        for each in removed:
            needs_pass = len(removed) == len(node.body) and each is removed[0]
            edits.append(source.removal(each, needs_pass))
    edits.sort()
    parts = []
    for statement in retained:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            parts.append(f"{ast.unparse(statement)}\n")
        else:
            parts.append(f"\n\n{_apply_edits(text, *source.span(statement), edits)}\n")
    return "".join(parts).lstrip("\n")


def _is_bare_string(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def _apply_edits(text: str, start: int, end: int, edits: list[_Edit]) -> str:
    """Return `text[start:end]` with those of the sorted `edits` applied that lie inside it."""
    parts = []
    for edit in edits:
        if start <= edit.start and edit.end <= end:  # An edit inside an earlier one is skipped.
            parts += [text[start : edit.start], edit.replacement]
            start = edit.end
    return "".join([*parts, text[start:end]])

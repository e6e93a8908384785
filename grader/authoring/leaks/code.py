"""Code in forms in which a copy of it is recognised, whatever its layout, its comments and its names."""

import ast
import keyword
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from grader.model import notebook
from grader.model.text import decode
from grader.storage.folders import list_files
from grader.visibility.java_source import closers, tokens
from grader.visibility.syntax import Function, code_cells, parse, parse_cell

SHORTEST_TEXT = 40  # characters without white space, below which a text may occur anywhere by chance
_WITH_BRACES = (".java", ".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".js", ".ts", ".go", ".rs", ".kt")
_GIVEN = re.compile(r"(#|//|/\*)\s*given\b", re.IGNORECASE)
_WORD = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\w+|\S""")
_KEYWORDS = {*keyword.kwlist, "switch", "catch", "synchronized", "do", "new", "throw", "true", "false", "null", "this"}
_OPERATORS = {*"+-*/%<>&|^([", "and", "or", "not", "in"}
_LONGEST_SIGNATURE_END = 12  # words between a function's parameters and its body


class Definition(NamedTuple):
    name: str  # of a function or a variable; "" for a whole file
    text: str  # without white space
    is_marked_given: bool = False
    shape: str = ""  # of a function's body, with its variables numbered
    computes: bool = False  # A function works something out from a parameter, as no stub or setter does.


class Bundle:
    """The files of a student bundle, by their paths in it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        paths = list_files(folder)
        self.texts = {name: squeezed(_shown_text(path)) for name, path in paths.items()}
        self._by_shape: defaultdict[str, list[str]] = defaultdict(list)
        for name, path in paths.items():
            for function in functions(name, path.read_bytes()):
                self._by_shape[function.shape].append(name)

    def files_with_text(self, text: str) -> set[str]:
        """Return the files that hold a squeezed text, unless it is too short to tell."""
        return {name for name, whole in self.texts.items() if len(text) >= SHORTEST_TEXT and text in whole}

    def files_with_shape(self, function: Definition) -> set[str]:
        """Return the files that have the same function, under any name."""
        return set(self._by_shape.get(function.shape, ()) if function.shape else ())


def _shown_text(path: Path) -> str:
    """What a student can read in a file. A notebook's JSON would hide code from the search."""
    data = path.read_bytes()
    if notebook.is_notebook(path.name, data):
        with suppress(notebook.NotebookError):
            cells = sorted(notebook.read(data).cells, key=lambda cell: cell.kind != "code")
            return "\n".join(cell.source for cell in cells)
    return decode(data)


def squeezed(text: str) -> str:
    """Without white space or comments, so that a copy is recognised after the export has removed its comments."""
    return "".join(re.sub(r"#(?<!\S#)(?!include|define).*", "", text).split())


def definitions(path: Path) -> Iterator[Definition]:
    """Yield a file, whole and function by function; and a notebook's variables, as they are often the answers."""
    data = path.read_bytes()
    yield from functions(path.name, data)
    if path.suffix != notebook.SUFFIX:
        yield Definition("", squeezed(decode(data)))
        return
    cells = code_cells(data)
    yield Definition("", squeezed("\n".join(cells)))
    for text in cells:
        lines = text.split("\n")
        for node in tree.body if (tree := parse_cell(text)) else ():
            if isinstance(node, ast.Assign):
                yield Definition(ast.unparse(node.targets[0]), _lines(lines, node, node), _is_given(lines, node))


def functions(name: str, data: bytes) -> Iterator[Definition]:
    """Yield the functions of a file in Python, or in a language with braces."""
    suffix = PurePosixPath(name).suffix
    if suffix == notebook.SUFFIX:
        for text in code_cells(data):
            yield from _python_functions(text, parse_cell(text))
    elif suffix == ".py":
        yield from _python_functions(decode(data), parse(decode(data)))
    elif suffix in _WITH_BRACES:
        yield from _functions_with_braces(decode(data))


def _python_functions(text: str, tree: ast.Module | None) -> Iterator[Definition]:
    lines = text.split("\n")
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, Function) and (body := node.body[bool(ast.get_docstring(node)) :]):
            words = _WORD.findall(" ; ".join(map(ast.unparse, body)))
            parameters = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)} - {"self", "cls"}
            shape, computes = _shape(node.name, words), _computes(words, parameters)
            yield Definition(node.name, _lines(lines, body[0], node), _is_given(lines, node), shape, computes)


def _is_given(lines: list[str], node: ast.stmt) -> bool:
    return bool(_GIVEN.search(lines[node.lineno - 1]))


def _lines(lines: list[str], first: ast.stmt, last: ast.stmt) -> str:
    start = lines[first.lineno - 1].encode()[first.col_offset :].decode(errors="replace")
    return squeezed("\n".join([start, *lines[first.lineno : last.end_lineno]]))


def _functions_with_braces(text: str) -> Iterator[Definition]:
    found = tokens(text)
    words = [token.text for token in found]
    ends = closers(words)
    for opening, closing in ends.items():
        name = words[opening - 1]
        if words[opening] != "(" or not name.isidentifier() or name in _KEYWORDS or words[opening - 2] in ("@", "."):
            continue
        after = range(closing + 1, min(closing + _LONGEST_SIGNATURE_END, len(words)))
        brace = next((position for position in after if words[position] in "{}();=@"), closing)
        if words[brace] == "{" and brace in ends:
            body = words[brace + 1 : ends[brace]]
            is_given = bool(_GIVEN.search(text[found[opening].start : found[brace + 1].start].partition("\n")[0]))
            parameters = {word for word in words[opening:closing] if word.isidentifier()}
            yield Definition(name, squeezed("".join(body)), is_given, _shape(name, body), _computes(body, parameters))


def _shape(name: str, words: list[str]) -> str:
    """Attributes, classes, constants and the names of other functions stay, as they say what the code does."""
    numbers = {name: 0}
    shape = []
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        is_variable = word.isidentifier() and word not in _KEYWORDS and not word[0].isupper() and after != "("
        is_renamed = before != "." and (is_variable or word == name)
        shape.append(f"${numbers.setdefault(word, len(numbers))}" if is_renamed else word)
    return " ".join(shape)


def _computes(words: list[str], parameters: set[str]) -> bool:
    is_stub = words[:1] in (["raise"], ["throw"])
    return not is_stub and not _OPERATORS.isdisjoint(words) and not parameters.isdisjoint(words)

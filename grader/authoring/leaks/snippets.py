"""Code in normalised forms, by which a copy is recognised whatever its layout, comments and variable names."""

import ast
import keyword
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.model import notebook
from grader.model.errors import Location, Problem
from grader.model.text import decode
from grader.storage.folders import list_files
from grader.visibility.java_source import match_brackets, tokenize
from grader.visibility.syntax import Function, code_cells, parse_cell

MIN_TEXT_LENGTH = 40  # characters without white space, below which a text may occur anywhere by chance
_BRACE_SUFFIXES = (".java", ".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".js", ".ts", ".go", ".rs", ".kt")
GIVEN_MARK = re.compile(r"(#|//|/\*)\s*given[\s.*/]*$", re.IGNORECASE)
_WORD = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\w+|\S""")
_KEYWORDS = {*keyword.kwlist, "switch", "catch", "synchronized", "do", "new", "throw", "true", "false", "null", "this"}
_OPERATORS = {*"+-*/%<>&|^([", "and", "or", "not", "in"}
_MAX_SIGNATURE_END = 12  # words between a function's parameters and its body


class Snippet(NamedTuple):
    """A function, a notebook's variable or a whole file, to search a bundle for."""

    name: str  # of a function or a variable; "" for a whole file
    text: str  # without white space
    is_marked_given: bool = False
    shape: str = ""  # of a function's body, with its variables numbered
    computes: bool = False  # A function works something out from a parameter, as no stub or setter does.


class BundleIndex:
    """The files of a student bundle, by their paths in it, ready to be searched by text or by a function's shape."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        paths = list_files(folder)
        self.texts = {name: normalize(_readable_text(path)) for name, path in paths.items()}
        functions = {name: function_snippets(name, path.read_bytes()) for name, path in paths.items()}
        self._shapes = {(name, function.shape) for name in functions for function in functions[name]}

    def files_with_text(self, text: str) -> set[str]:
        """Return the files that contain a normalised text. One that is too short to be telling matches none."""
        return {name for name, whole in self.texts.items() if len(text) >= MIN_TEXT_LENGTH and text in whole}

    def files_with_shape(self, function: Snippet) -> set[str]:
        """Return the files that have a function with the same body, whatever its variables are called."""
        return {name for name, shape in self._shapes if shape and shape == function.shape}


def report_copies(where: Location, what: str, found: set[str], advice: str = "") -> Iterator[Problem]:
    """Yield a problem for each of the bundle's files `found`, which has a copy of the secret `what` at `where`."""
    for name in sorted(found):
        yield Problem(where, f"The bundle's {name} would give away {what}. Remove it from there.{advice}")


def _readable_text(path: Path) -> str:
    """Return a file's text or, for a notebook, that of its cells, as JSON escapes would hide code from a search."""
    data = path.read_bytes()
    if notebook.is_notebook(path.name, data):
        with suppress(notebook.NotebookError):
            cells = sorted(notebook.read(data).cells, key=lambda cell: cell.kind != "code")
            return "\n".join(cell.source for cell in cells)
    return decode(data)


def normalize(text: str) -> str:
    """Return text without white space or `#` comments, so that a copy matches whatever its layout."""
    return "".join(re.sub(r"#(?<!\S#)(?!include|define).*", "", text).split())


def read_snippets(path: Path) -> Iterator[Snippet]:
    """Yield a file's functions, its whole text and, for a notebook, its variables, which are often the answers."""
    data = path.read_bytes()
    cells = code_cells(data) if path.suffix == notebook.SUFFIX else []
    yield from function_snippets(path.name, data)
    yield Snippet("", normalize("\n".join(cells) if path.suffix == notebook.SUFFIX else decode(data)))
    for text in cells:
        tree = parse_cell(text)
        for node in tree.body if tree else ():
            if isinstance(node, ast.Assign):
                yield _python_snippet(ast.unparse(node.targets[0]), text, node, node)


def function_snippets(name: str, data: bytes) -> Iterator[Snippet]:
    """Yield the functions of a file in Python, or in a language with braces."""
    if name.endswith(_BRACE_SUFFIXES):
        yield from _brace_functions(decode(data))
    elif name.endswith((".py", notebook.SUFFIX)):
        for text in code_cells(data) if name.endswith(notebook.SUFFIX) else [decode(data)]:
            yield from _python_functions(text)


def _python_functions(text: str) -> Iterator[Snippet]:
    """Yield a snippet for the body of each function in a Python file, or in a notebook's cell."""
    tree = parse_cell(text)
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, Function) and (body := node.body[1:] if ast.get_docstring(node) else node.body):
            words = _WORD.findall(" ; ".join(map(ast.unparse, body)))
            parameters = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)} - {"self", "cls"}
            snippet = _python_snippet(node.name, text, node, body[0])
            yield snippet._replace(shape=_shape(node.name, words), computes=_computes(words, parameters))


def _python_snippet(name: str, text: str, node: ast.stmt, first: ast.stmt) -> Snippet:
    """Return the snippet of a statement in `text`. Its code starts at `first`, which is the statement or lies in it."""
    lines = text.split("\n")
    start = lines[first.lineno - 1].encode()[first.col_offset :].decode(errors="replace")
    code = normalize("\n".join([start, *lines[first.lineno : node.end_lineno]]))
    return Snippet(name, code, is_marked_given=bool(GIVEN_MARK.search(lines[node.lineno - 1])))


def _brace_functions(text: str) -> Iterator[Snippet]:
    """Yield a snippet for each `name(...) { ... }` in the source of Java, C or a similar language."""
    found = tokenize(text)
    words = [token.text for token in found]
    ends = match_brackets(words)
    for opening, closing in ends.items():
        name = words[opening - 1]
        if words[opening] != "(" or not name.isidentifier() or name in _KEYWORDS or words[opening - 2] in ("@", "."):
            continue
        after = range(closing + 1, min(closing + _MAX_SIGNATURE_END, len(words)))
        brace = next((position for position in after if words[position] in "{}();=@"), closing)
        if words[brace] == "{" and brace in ends:
            body = words[brace + 1 : ends[brace]]
            is_given = bool(GIVEN_MARK.search(text[found[opening].start : found[brace + 1].start].partition("\n")[0]))
            parameters = {word for word in words[opening:closing] if word.isidentifier()}
            yield Snippet(name, normalize("".join(body)), is_given, _shape(name, body), _computes(body, parameters))


def _shape(name: str, words: list[str]) -> str:
    """Return a function's tokens with its own name and its variables replaced by numbers.

    Attributes, classes, constants and the names of other functions stay, as they say what the code does.
    """
    numbers = {name: 0}
    shape = []
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        is_variable = word.isidentifier() and word not in _KEYWORDS and not word[0].isupper() and after != "("
        is_renamed = before != "." and (is_variable or word == name)
        shape.append(f"${numbers.setdefault(word, len(numbers))}" if is_renamed else word)
    return " ".join(shape)


def _computes(words: list[str], parameters: set[str]) -> bool:
    """Return whether a function's tokens use both a parameter and an operator, which a stub or setter does not."""
    is_stub = words[:1] in (["raise"], ["throw"])
    return not is_stub and not _OPERATORS.isdisjoint(words) and not parameters.isdisjoint(words)

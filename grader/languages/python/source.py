"""Parsing a student's Python file into as much of its syntax tree as compiles. Nothing here runs it."""

import ast
import re
import unicodedata
import warnings
from itertools import pairwise
from types import CodeType
from typing import NamedTuple

from grader.model.text import decode, detect_encoding, normalize_text_file

MAX_SYNTAX_ERRORS = 200
_CODING = re.compile(rb"\A(?:[ \t]*(?:#.*)?\r?\n)?[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)")
_MARGIN = re.compile(r"^[ \xa0]+", re.MULTILINE)
_COMMENT_OR_STRING = re.compile(
    r"""\#[^\n]*|(?P<long>\"{3}|'{3})(?:\\.|[^\\])*?(?:(?P=long)|(?P<open>\Z))|(?P<short>["'])(?:\\.|[^\\\n])*?(?P=short)""",
    re.DOTALL,
)
_STRAY = re.compile(r"[)\]}]|\s+(def|class|import|from)\s")
_CONTINUES = re.compile(r"[)\]}#]|(else|elif|except|finally)\b")
_DEFINITION = re.compile(r"(?:async\s+)?(?:def|class)\s+(\w+)")
_UNFINISHED = ("was never closed", "unterminated triple-quoted", "unexpected EOF")
_PYTHON_2 = re.compile(
    r"""(^|[:;])\s*(print|exec)\s+[\w"'\[>-]|^\s*except\s+[\w.]+\s*,\s*\w+\s*:|^\s*raise\s+\w+\s*,"""
    r"""|<>|`.+`|\b\d+L\b|\bur["']|\blambda\s*\(|^\s*def\s+\w+\(([^()]*,\s*)?\("""
)
_TYPESET = {"\u201c": '"', "\u201d": '"', "\u2018": "'", "\u2019": "'", "\u2013": "-", "\u2212": "-", "\u00d7": "*"}


class SyntaxFault(NamedTuple):
    """Lines that do not compile."""

    name: str  # that they define
    line: int
    reason: str
    text: str = ""  # all that was left out


def decode_source(data: bytes) -> str:
    """Return the text of a Python file.

    Editors convert files and leave the comment that declares the encoding. So valid UTF-8 is read as that whatever
    it declares, and a declaration that does not fit the bytes is ignored.
    """
    found = _CODING.match(data)
    declared = detect_encoding(data, [found[1].decode()]) if found else None
    text = normalize_text_file(str(declared)) if declared else decode(data)
    return text.replace("\0", "")


def as_utf8(data: bytes) -> bytes:
    """Return a source file in a form that Python itself reads as `decode_source` does."""
    converted = decode_source(data).encode(errors="replace")
    found = _CODING.match(converted)
    return converted[: found.start(1)] + b"utf-8" + converted[found.end(1) :] if found else converted


def cut(text: str, marker: str) -> tuple[str, str]:
    """Split `text` at the comment line that starts with `marker`, and return the parts above it and from it on."""
    lines = text.split("\n")
    pattern = re.compile(rf"\s*#\W*{re.escape(marker)}(?!\w)", re.IGNORECASE)
    found = [index for index, line in enumerate(lines) if marker and pattern.match(line)]
    quoted = _quoted_lines(text) if found else set()
    found = [index for index in found if index not in quoted]
    # A comment above all code that happens to start with the word is not the marker, if another is.
    first_definition = next((index for index, line in enumerate(lines) if _DEFINITION.match(line)), 0)
    end = next((index for index in found if index > first_definition), found[0] if found else len(lines))
    return "\n".join(lines[:end]), "\n".join(lines[end:])


def _quoted_lines(text: str) -> set[int]:
    """Return the indexes of the lines that start inside a string, or none if a string is never closed."""
    quoted: set[int] = set()
    for found in _COMMENT_OR_STRING.finditer(text):
        if found["open"] is not None:
            return set()
        if breaks := found[0].count("\n"):
            first = text.count("\n", 0, found.start()) + 1
            quoted.update(range(first, first + breaks))
    return quoted


def words(text: str) -> set[str]:
    """Return the names and keywords in code that may not compile.

    Comments and docstrings do not count. Short strings do, as a stray quote makes code look like one.
    """

    def code_or_blank(found: re.Match[str]) -> str:
        """Return a matched string as it is if it may hold code, and a space for a comment or a docstring."""
        is_formatted = "f" in text[max(found.start() - 2, 0) : found.start()].lower()
        is_code = found["short"] or found["open"] is not None or (found["long"] and is_formatted)
        return found[0] if is_code else " "

    return set(re.findall(r"\w+", _COMMENT_OR_STRING.sub(code_or_blank, text)))


def compile_quietly(source: str | ast.Module, path: str, flags: int = 0) -> CodeType:
    """Compile a module's source or tree without warnings, and without the grader's own compiler settings."""
    with warnings.catch_warnings(action="ignore"):
        code: CodeType = compile(source, path, "exec", flags, dont_inherit=True, optimize=0)
        return code


def _syntax_error(text: str) -> SyntaxError | None:
    """Return the error that keeps `text` from compiling, or None."""
    try:
        compile_quietly(text, "<student>", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)  # A notebook may have it.
        _parse_quietly(text)
    except SyntaxError as error:
        return error
    except (RecursionError, MemoryError, ValueError):
        return SyntaxError("this is nested too deeply", ("", 1, 0, ""))
    return None


def _parse_quietly(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def parse(text: str) -> tuple[ast.Module, list[SyntaxFault]]:
    """Return the tree of all in `text` that compiles, with its line numbers unchanged, and what was left out."""
    if not _syntax_error(text):
        return _parse_quietly(text), []
    lines = _MARGIN.sub(lambda margin: margin[0].replace("\xa0", " "), text).split("\n")  # Pasted from a web page.
    broken: list[SyntaxFault] = []
    _blank_out_faults(lines, 0, len(lines), 0, broken)
    while (error := _syntax_error("\n".join(lines))) is not None:  # Parts that compile alone, but not together.
        at = min(max(error.lineno or 1, 1), len(lines)) - 1
        hopeless = len(broken) >= MAX_SYNTAX_ERRORS or not lines[at].strip()
        left_out = "\n".join(lines) if hopeless else lines[at]
        broken.append(SyntaxFault("", at + 1, explain(error, lines[at]), left_out))
        lines = [] if hopeless else [*lines[:at], "", *lines[at + 1 :]]
    return _parse_quietly("\n".join(lines)), broken


def fault(text: str) -> SyntaxFault | None:
    """Return the first syntax error as a fault that covers all of `text`, or None if it compiles."""
    if error := _syntax_error(text):
        return SyntaxFault("", error.lineno or 1, explain(error, error.text or ""), text)
    return None


def _indent_width(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs())


def _statement_starts(lines: list[str], start: int, end: int, indent: int) -> list[int]:
    """Return the indexes of the lines at which a statement with this indentation may start, and then `end`."""
    quoted = _quoted_lines("\n".join(lines[start:end]))
    code = [index for index in range(start, end) if lines[index].strip() and index - start not in quoted]
    level = [
        index for index in code if _indent_width(lines[index]) <= indent and not _CONTINUES.match(lines[index].lstrip())
    ]
    undecorated = [index for before, index in pairwise(level) if not lines[before].lstrip().startswith("@")]
    return sorted({start, *level[:1], *undecorated, end})


def _blank_out_faults(lines: list[str], start: int, end: int, indent: int, broken: list[SyntaxFault]) -> None:
    """Blank out each statement in `lines[start:end]` that does not compile, and add it to `broken`."""
    prefix = ["class _:"] if indent else []
    starts = _statement_starts(lines, start, end, indent)
    first = 0
    while first < len(starts) - 1:
        top, last = starts[first], first + 1
        error = _syntax_error("\n".join(prefix + lines[top : starts[last]]))
        if error and any(phrase in error.msg for phrase in _UNFINISHED):  # A string or a list may go on unindented.
            reach = range(last + 1, min(last + 300, len(starts)))
            whole = next((at for at in reach if not _syntax_error("\n".join(prefix + lines[top : starts[at]]))), None)
            if whole:
                last, error = whole, None
        if error and any(line.strip() and not line.lstrip().startswith("#") for line in lines[top : starts[last]]):
            if len(broken) > MAX_SYNTAX_ERRORS:
                last = len(starts) - 1
            if not _blank_out_methods(lines, top, starts[last], broken):
                at = min(top + max((error.lineno or 1) - 1 - len(prefix), 0), starts[last] - 1)
                margin = lines[top][: len(lines[top]) - len(lines[top].lstrip())]
                if _is_after_definition(lines, top, at) and not _syntax_error("\n".join(prefix + lines[top:at])):
                    top = at
                statement = lines[top : starts[last]]
                broken.append(
                    SyntaxFault(_defined_name(statement), at + 1, explain(error, lines[at]), "\n".join(statement))
                )
                lines[top : starts[last]] = [f"{margin}..." if indent else ""] + [""] * (starts[last] - top - 1)
        first = last


def _is_after_definition(lines: list[str], top: int, at: int) -> bool:
    """Return whether the faulty line `at` is a stray one below the definition at `top`, and not a part of it."""
    body = next(
        (line for line in lines[top + 1 : at] if _indent_width(line) > _indent_width(lines[top]) and line.strip()), ""
    )
    return _indent_width(lines[at]) < _indent_width(body) and bool(_STRAY.match(lines[at]) or not lines[at - 1].strip())


def _defined_name(lines: list[str]) -> str:
    """Return the name of the function or class that these lines define, or ""."""
    header = next((line.lstrip() for line in lines if line.strip() and line.lstrip()[0] not in "@#"), "")
    return found[1] if (found := _DEFINITION.match(header)) else ""


def _blank_out_methods(lines: list[str], top: int, end: int, broken: list[SyntaxFault]) -> bool:
    """If `lines[top:end]` is a class that compiles without its faulty methods, blank those out and return True."""
    header = next((index for index in range(top, end) if not lines[index].lstrip().startswith("@")), top)
    body = [index for index in range(header + 1, end) if lines[index].strip()[:1] not in ("", "#")]
    if not lines[header].startswith("class ") or not body or _syntax_error(lines[header] + "\n pass"):
        return False
    salvaged, found = list(lines), list[SyntaxFault]()
    _blank_out_faults(salvaged, body[0], end, max(_indent_width(lines[body[0]]), 1), found)
    if _syntax_error("\n".join(salvaged[top:end])):
        return False
    lines[:] = salvaged
    broken += found
    return True


def explain(error: SyntaxError, line: str) -> str:
    """Return a syntax error in words for the student. `line` is the source line, in which Python 2 is recognised."""
    message = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg).rstrip(".")
    code = _COMMENT_OR_STRING.sub(lambda found: "" if found[0][0] == "#" else '""', line)
    if "Missing parentheses in call" in message or _PYTHON_2.search(code):
        return f"this is Python 2 syntax, and the course uses Python 3 ({message})"
    return f"{type(error).__name__}: {message}{_advice(error)}"


def _advice(error: SyntaxError) -> str:
    """Return a sentence to append on how to fix an indentation error or a look-alike character, or ""."""
    if isinstance(error, IndentationError):
        return ". Check the spaces at the start of that line"
    if found := re.match(r"invalid character '(.)'", error.msg):
        plain = _TYPESET.get(found[1]) or unicodedata.normalize("NFKC", found[1])
        if plain.isascii():
            return f". It only looks like `{plain}`: type that instead"
    return ""

"""Searching source files in any language for `main`, for imports, and for calls that end the program."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

_HASH_COMMENT_SUFFIXES = {".py", ".rb", ".sh", ".bash", ".pl", ".r", ".jl", ".ex", ".exs", ".tcl"}
_STRING = rb"""(?P<string>"{3}.*?(?:"{3}|\Z)|"(?:\\.|[^"\\\n])*+"?|(?<!\\)'(?:\\.|[^'\\\n]){0,500}+')"""
_C_STYLE = re.compile(_STRING + rb"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_HASH_STYLE = re.compile(_STRING + rb"|(?<![${])#[^\n]*", re.DOTALL)

_MAIN = re.compile(rb"(?:(?<![a-z])main|\b_start)\s*[(:]", re.IGNORECASE)  # also in a macro's name, and as a label
_IMPORT = re.compile(rb"\b(?:import|from|require\w*|include|mod|use|source|load)\b.*|^[ \t]*\. .*", re.MULTILINE)
_MAY_EXIT = re.compile(
    rb"""
    \b(?! (?:exit|SystemExit) \( "" \) )  # Python's exit("message") is a failure.
    (?:
        (?: _?[eE]xit!? | (?:quick|pthread|thrd)_exit | quit | halt | v?errx? | _?f?exec[lv]p?e?  # exit(0)
          | (?:[eE]xit|Terminate)(?:Process|Thread) | syscall | (?:__)?asm(?:__)?(?:\ \w+)? ) \s*+ \(
      | (?: exit!? | exitSuccess | SystemExit ) (?= [ \t]*+ (?: [0;($] | \r?$ | if\b | unless\b ) )  # exit 0
    )
    (?! [ (]*+ (?: -?[1-9]\d? | EXIT_FAILURE ) \s*+ [),] )  # but not exit(1)
    """,
    re.MULTILINE | re.VERBOSE,
)


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def has_main(name: str, source: bytes) -> bool:
    """Return whether a source file's code mentions `main` or `_start`."""
    return bool(_MAIN.search(_code_only(name, source)))


def imports_any(text: bytes, modules: Collection[bytes]) -> bool:
    """Return whether a line of `text` looks like an import of one of `modules`."""
    return any(word in modules for line in _IMPORT.findall(text) for word in re.findall(rb"[\w-]+", line))


def find_exit(name: str, source: bytes) -> int | None:
    """Return the number of the first line that may end the program with status 0, or None."""
    code = _code_only(name, source)
    found = _MAY_EXIT.search(code)
    return code.count(b"\n", 0, found.start()) + 1 if found else None


def _code_only(name: str, source: bytes) -> bytes:
    """Return a source file with its comments removed and its strings emptied. Its lines keep their numbers."""

    def blank(found: re.Match[bytes]) -> bytes:
        return (b'""' if found["string"] else b"") + b"\n" * found[0].count(b"\n")

    return (_HASH_STYLE if suffix(name) in _HASH_COMMENT_SUFFIXES else _C_STYLE).sub(blank, source)

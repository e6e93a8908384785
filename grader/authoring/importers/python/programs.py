"""A C or C++ program that a Python suite runs."""

import re
import shlex
from collections.abc import Iterable
from pathlib import PurePosixPath

from grader.authoring.importers.folder import Files
from grader.authoring.importers.python.suite import SuiteLayout
from grader.model.text import decode

LANGUAGES = {".c": "c", ".cc": "cpp", ".cpp": "cpp"}
_COMPILERS = {"c": "gcc", "cpp": "g++"}
_HEADER_SUFFIXES = (".h", ".hpp")
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"', re.MULTILINE)
_PROGRAM = re.compile(r"\./([\w-]+(?:\.out)?)(?: |$)")


def c_files(paths: list[PurePosixPath]) -> list[PurePosixPath]:
    """Return the C and C++ sources among `paths`, followed by the headers. Headers alone give nothing."""
    sources = [path for path in paths if path.suffix in LANGUAGES]
    return sources + [path for path in paths if path.suffix in _HEADER_SUFFIXES] if sources else []


def entry_settings(entry: PurePosixPath, solution: Iterable[PurePosixPath], suite: SuiteLayout) -> dict[str, str]:
    """Return the `file`, `build` and `run` of the entry. The program gets the name that the tests run it by."""
    commands = [_PROGRAM.match(text) for source in suite.sources.values() for text in source.strings]
    name = next((command[1] for command in commands if command), entry.stem)
    sources = [str(path) for path in solution if path.suffix in LANGUAGES]
    build = [_COMPILERS[LANGUAGES[entry.suffix]], "-O2", "-o", name, *sources, "-lm"]
    return {"file": str(entry), "build": shlex.join(build), "run": f"./{name}"}


def included_headers(solution: Files) -> list[str]:
    """Return the name in each `#include "..."` of a solution's C and C++ files."""
    return [name for path in c_files(list(solution)) for name in _INCLUDE.findall(decode(solution[path]))]


def empty_program(entry: PurePosixPath, solution: Files) -> Files:
    """Return a template with the solution's file names, in which the entry has an empty `main`."""
    return dict.fromkeys(c_files(list(solution)), b"") | {entry: b"int main(void) {}\n"}

"""A C or C++ program that a Python suite runs."""

import re
import shlex
from collections.abc import Iterable
from pathlib import PurePosixPath

from grader.authoring.importers import native
from grader.authoring.importers.folder import Files
from grader.authoring.importers.python.suite import Suite
from grader.model.text import decode

LANGUAGES = {suffix: language for language in (native.C, native.CPP) for suffix in language.suffixes}
_HEADER_SUFFIXES = (".h", ".hpp")
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"', re.MULTILINE)
_PROGRAM = re.compile(r"\./([\w-]+(?:\.out)?)(?: |$)")


def among(paths: list[PurePosixPath]) -> list[PurePosixPath]:
    """The source files and then the headers, if there is a source file."""
    sources = [path for path in paths if path.suffix in LANGUAGES]
    return sources and sources + [path for path in paths if path.suffix in _HEADER_SUFFIXES]


def commands(entry: PurePosixPath, solution: Iterable[PurePosixPath], suite: Suite) -> dict[str, str]:
    """The entry's settings. The program gets the name that the tests run it by."""
    texts = [text for source in suite.sources.values() for text in source.texts]
    name = next((match[1] for text in texts if (match := _PROGRAM.match(text))), entry.stem)
    sources = [str(path) for path in solution if path.suffix in LANGUAGES]
    build = [LANGUAGES[entry.suffix].compiler, "-O2", "-o", name, *sources, "-lm"]
    return {"file": str(entry), "build": shlex.join(build), "run": f"./{name}"}


def included(solution: Files) -> set[PurePosixPath]:
    """The headers that it names in quotes."""
    return {PurePosixPath(name) for path in among(list(solution)) for name in _INCLUDE.findall(decode(solution[path]))}


def stubs(entry: PurePosixPath, solution: Files) -> Files:
    """A program that does nothing, in files with the solution's names."""
    return dict.fromkeys(among(list(solution)), b"") | {entry: LANGUAGES[entry.suffix].empty_program.encode()}

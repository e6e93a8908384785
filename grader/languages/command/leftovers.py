"""Files of the student's own builds, which must not change what the course's build makes."""

import posixpath
import re
import shlex
import sys
from collections.abc import Collection, Mapping

from grader.languages.files import FilesWithNotes

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")  # `make` reads only the first that it finds.
_PRECOMPILED_HEADERS = (".gch", ".pch")  # A compiler prefers them to the header, however old they are.
_DEPENDENCIES = re.compile(rb"[^\n:]+\.o(bj)?\b[^\n:]*: ")  # starts a .d file that a compiler wrote, and no source in D
_OBJECTS = (".o", ".obj")
_MAGIC_NUMBERS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ", b"!<arch>")


def without_overrides(own: Mapping[str, bytes], course: Collection[str]) -> FilesWithNotes:
    """Return the student's files, without their builds' caches, and without a Makefile that hides the course's."""
    rivals: dict[str, str] = {}
    for path in course:
        folder, name = posixpath.split(path)
        if name in _MAKEFILES:
            rivals |= {posixpath.join(folder, rival): path for rival in _MAKEFILES if rival != name}
    notes = tuple(f"Your {name} was left out. The course's {rivals[name]} was used." for name in own if name in rivals)
    files = {name: data for name, data in own.items() if name not in rivals and not _is_cache(name, data)}
    return FilesWithNotes(files, notes)


def _is_cache(name: str, data: bytes) -> bool:
    """Return whether a file is CMake's cache, a precompiled header or a compiler's list of dependencies.

    Those hold paths and code from the student's own computer.
    """
    if {"CMakeCache.txt", "CMakeFiles"}.intersection(name.split("/")):
        return True
    return name.endswith(_PRECOMPILED_HEADERS) or (name.endswith(".d") and bool(_DEPENDENCIES.match(data[:1000])))


def with_backdating(script: str, handed_in: Mapping[str, bytes]) -> str:
    """Return a build's script that first backdates the compiled files, so that `make` builds again whichever it can."""
    compiled = [name for name, data in handed_in.items() if name.endswith(_OBJECTS) or data.startswith(_MAGIC_NUMBERS)]
    if not compiled or sys.platform == "win32":
        return script
    return f"touch -c -t 200001010000 -- {shlex.join(compiled)}; {script}"

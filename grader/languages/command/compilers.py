"""What a build needs of the compilers of C and C++, and their first error in a beginner's form."""

import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from grader.model.errors import Where
from grader.model.submission import Build
from grader.model.text import clip, count, decode

FOLDER = "compilers"  # in the stage, and first on a build's PATH
_NAMES = ("cc", "c++", "gcc", "g++", "clang", "clang++")
# Debugging information changes no code, and gives a crash its line. Valgrind cannot read all of DWARF 5.
_WRAPPER = """#!/bin/sh
case "$*" in *-fsanitize=*) set -- -include {header} "$@" ;; esac
exec {compiler} -gdwarf-4 "$@"
"""
_HEADER = """#pragma GCC system_header
/* LeakSanitizer needs ptrace, which the sandbox refuses. */
#ifndef __ASSEMBLER__
#ifdef __cplusplus
extern "C"
#endif
__attribute__((weak, used)) int __lsan_is_turned_off(void) { return 1; }
#endif
"""
_ERROR = re.compile(
    r"^(?:\S+: )?(?P<file>[^\s:][^:\n]*):(?P<line>\d+):(?:\d+:)? (?:(?:fatal )?error: |(?=undefined ref|multiple def))"
    r"(?P<text>.*)",
    re.MULTILINE,
)
_WORKING_FOLDER = re.compile(r"/\S*/lane-\d+/work/")


def wrappers(stage: Path) -> dict[str, bytes]:
    """For the stage: a script in front of each compiler that is installed."""
    if sys.platform != "linux":
        return {}
    header = f"{FOLDER}/no-leak-check.h"
    files = {header: _HEADER.encode()}
    for name in _NAMES:
        if compiler := shutil.which(name):
            script = _WRAPPER.format(header=shlex.quote(str(stage / header)), compiler=shlex.quote(compiler))
            files[f"{FOLDER}/{name}"] = script.encode()
    return files


def relative(text: str) -> str:
    """Without the path of the working folder, which differs from run to run."""
    return _WORKING_FOLDER.sub("", text).replace("/./", "/").removeprefix("./")


def first_error(output: str, files: Mapping[str, bytes], provided: Mapping[str, bytes]) -> str:
    """Why a build failed. An error in the student's own files comes first. Output of another form is shown as it is."""
    output = relative(output)
    errors = [found for found in _ERROR.finditer(output) if relative(found["file"]) in files]
    if not errors:
        return f"It does not compile.\n{clip(output, 2000)}"
    first = min(errors, key=lambda found: relative(found["file"]) in provided)
    name, line = relative(first["file"]), int(first["line"])
    problem = "It does not compile."
    if name in provided:
        problem = (
            f"The course's {name} does not compile with your code. "
            "Check that you define what it uses here, with the same name and types."
        )
    source = Build(sources={name: decode(files[name])}).source_line(Where(name, line))
    problem += f"\n{name} line {line}:    {clip(source, 200)}\n{clip(first['text'], 1000)}"
    if more := len(errors) - 1:
        problem += f"\nThere {'is' if more == 1 else 'are'} {count(more, 'more error')}; fix this one first."
    return problem

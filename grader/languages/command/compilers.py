"""What a build needs of the compilers of C and C++, and their first error in a beginner's form."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from grader.model.errors import Location
from grader.model.submission import Build
from grader.model.text import clip, decode, pluralize
from grader.sandbox import Sandbox

_FOLDER = "compilers"  # in the stage, and first on a build's PATH
_NAME = re.compile(r"(cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(-\d+)?")
# Debugging information changes no code, and gives a crash its line. Valgrind cannot read all of DWARF 5.
# Watching a test driver takes those lines, and a program that can preload a library.
_WRAPPER = """#!/bin/sh
case "$*" in *-fsanitize=*) set -- -include {header} "$@" ${{GRADER_FOR_VALGRIND:+-fno-sanitize=all}} ;; esac
if [ -n "$GRADER_HAS_DRIVER$GRADER_FOR_VALGRIND" ]; then
    for word do
        shift
        case $word in
            -s | -Wl,-[sS] | -Wl,--strip-all | -Wl,--strip-debug | -g0 | -static-pie) ;;
            -static) set -- "$@" -no-pie ;;
            *) set -- "$@" "$word" ;;
        esac
    done
    set -- "$@" {unmerged}
fi
exec {compiler} -gdwarf-4 "$@"
"""
# Otherwise gcc makes one call of the driver's `exit(0)` and the student's, and gives it the line of either.
_UNMERGED = "-fno-crossjumping -fno-tree-tail-merge -fno-ipa-icf"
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
_WORKING_FOLDER = re.compile(r"/\S*/slot-\d+/work(/|\b)")


def with_wrappers(script: str, sandbox: Sandbox, has_driver: bool, for_valgrind: bool) -> str:
    """Stage a wrapper for each installed C and C++ compiler, and return `script` with those first on its PATH.

    The wrappers add debugging information. They keep a driver's exits traceable, or drop sanitizers for Valgrind.
    """
    if sys.platform != "linux":
        return script
    header = f"{_FOLDER}/no-leak-check.h"
    files = {header: _HEADER.encode()}
    for name, compiler in _installed_compilers(tuple(os.get_exec_path())).items():
        is_gnu = re.search(r"\b(gcc|g\+\+)", f"{name} {Path(compiler).resolve().name}")
        wrapper = _WRAPPER.format(
            header=shlex.quote(str(sandbox.stage / header)),
            compiler=shlex.quote(compiler),
            unmerged=_UNMERGED if is_gnu else "",
        )
        files[f"{_FOLDER}/{name}"] = wrapper.encode()
    sandbox.add_staged(files)
    switches = {"GRADER_HAS_DRIVER": has_driver, "GRADER_FOR_VALGRIND": for_valgrind}
    exports = "".join(f"export {name}=1; " for name, is_on in switches.items() if is_on)
    return f"{exports}PATH={shlex.quote(str(sandbox.stage / _FOLDER))}:$PATH; {script}"


@cache
def _installed_compilers(folders: tuple[str, ...]) -> dict[str, str]:
    """Map the name of each C or C++ compiler in the `folders` of PATH to its path."""
    names = {path.name for folder in folders for path in Path(folder).glob("[cg]*") if _NAME.fullmatch(path.name)}
    return {name: path for name in names if (path := shutil.which(name))}


def strip_working_folder(text: str) -> str:
    """Return text with paths relative to the sandbox's working folder, whose own path differs from run to run."""
    return _WORKING_FOLDER.sub(lambda found: "" if found[1] else ".", text).replace("/./", "/").removeprefix("./")


def describe_build_failure(output: str, files: Mapping[str, bytes], provided: Mapping[str, bytes]) -> str:
    """Return a message on the first error in a compiler's output, preferring one in the student's own files.

    Output in which no error is recognised is shown as it is.
    """
    output = strip_working_folder(output)
    errors = [found for found in _ERROR.finditer(output) if strip_working_folder(found["file"]) in files]
    if not errors:
        return f"It does not compile.\n{clip(output, 2000)}"
    first = min(errors, key=lambda found: strip_working_folder(found["file"]) in provided)
    name, line = strip_working_folder(first["file"]), int(first["line"])
    problem = "It does not compile."
    if name in provided:
        problem = (
            f"The course's {name} does not compile with your code. "
            "Check that you define what it uses here, with the same name and types."
        )
    source = Build(sources={name: decode(files[name])}).source_line(Location(name, line))
    problem += f"\n{name} line {line}:    {clip(source, 200)}\n{clip(first['text'], 1000)}"
    if more := len(errors) - 1:
        problem += f"\nThere {'is' if more == 1 else 'are'} {pluralize(more, 'more error')}; fix this one first."
    return problem

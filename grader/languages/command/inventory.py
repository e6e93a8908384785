"""Which programs an entry's commands use, so that another machine can install them too."""

import re
import shutil
from pathlib import PurePosixPath

from grader.languages.command import tools
from grader.languages.toolchains import is_toolchain
from grader.model.assignment import Assignment, Entry
from grader.storage.assignment_files import read_provided_files
from grader.storage.folders import read_course_files

_BUILD_FILES = ("[Mm]akefile", "GNUmakefile", "*.mk", "*.sh")
_BUILD_TOOLS = {"make", "cmake"}
_DEFAULT_COMPILERS = {".c": "cc", ".cc": "c++", ".cpp": "c++", ".cxx": "c++"}  # that those choose by themselves


def programs_used(assignment: Assignment, entry: Entry) -> list[str]:
    """Return the programs that an entry's commands start, and the compilers that they or build files name."""
    commands = [entry.build, entry.hidden_build, entry.run[0]]
    names = [name for command in commands for name in tools.started_programs(command)]

    files = read_provided_files(assignment)
    if (reference := assignment.reference / entry.language).is_dir():
        files = read_course_files(reference) | files
    paths = {PurePosixPath(name): data for name, data in files.items()}
    scripts = [data.decode(errors="replace") for path, data in paths.items() if any(map(path.match, _BUILD_FILES))]
    code = re.sub(r"(?m)^\s*#.*", "", "\n".join([*commands, *entry.run, *scripts]))
    names += filter(is_toolchain, re.findall(r"[\w+.]+", code))
    if _BUILD_TOOLS.intersection(names):
        names += [_DEFAULT_COMPILERS[path.suffix] for path in paths if path.suffix in _DEFAULT_COMPILERS]
    # One that is not installed here counts only if the commands cannot do without it.
    missing = [name for command in commands for name in tools.missing_programs(command)]
    return list(dict.fromkeys(PurePosixPath(name).name for name in names if name in missing or shutil.which(name)))

"""The script that gives a platform's image the programs and packages that an assignment was verified with."""

import shlex
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from grader.groups.kind import LoadedAssignment
from grader.languages import language_of
from grader.languages.linters import find_console_script
from grader.languages.toolchains import PYTHON, Tool, installed_tools

_SCRIPTS = Path(__file__).with_name("platform_files")


class Requirements(NamedTuple):
    tools: tuple[Tool, ...]
    packages: tuple[str, ...]  # for pip

    def __str__(self) -> str:
        return ", ".join([*map(str, self.tools), *self.packages])


def requirements(assignment: LoadedAssignment, language: str | None = None, any_version: bool = False) -> Requirements:
    """Return what grading needs, in this machine's versions. With `language`, other entries are left out."""
    entries = [entry for entry in assignment.entries if language in (None, entry.language)]
    tools = [tool for entry in entries for tool in language_of(entry).toolchain(assignment, entry)]
    programs = sorted({name for group in assignment.groups for name in group.kind.needs.programs if "/" not in name})
    from_pip = {name: script[1].name for name in programs if (script := find_console_script(name))}
    tools += installed_tools(name for name in programs if name not in from_pip)

    by_program = {PYTHON.program: PYTHON}  # It runs the grader, and the assignment's generators and checkers.
    for tool in tools:
        by_program.setdefault(tool.program, tool._replace(version="") if any_version else tool)
    packages = dict.fromkeys([*assignment.packages, *from_pip.values()])
    return Requirements(tuple(by_program.values()), tuple(map(_pin_version, packages)))


def render_script(name: str, needed: Requirements) -> bytes:
    """Return one of a hosted bundle's scripts, with the Python version, tools and packages filled in."""
    text = (_SCRIPTS / name).read_text(encoding="utf-8")
    text = text.replace("@PYTHON@", PYTHON.version)
    text = text.replace("@NEEDS@", "\n".join(map(_install_command, needed.tools)))
    return text.replace("@PACKAGES@", shlex.join(needed.packages)).encode()


def _install_command(tool: Tool) -> str:
    """Return the line of setup.sh that installs a tool, in its version if it has one."""
    if tool.version:
        return shlex.join(["needs_version", tool.program, tool.option, tool.version, tool.conda])
    return shlex.join(["needs", tool.program, tool.debian])


def _pin_version(package: str) -> str:
    """Return `package==version` for the installed version, without a local part like `+cpu`, which no index has."""
    try:
        return f"{package}=={metadata.version(package).partition('+')[0]}"
    except metadata.PackageNotFoundError:  # No case has needed it here.
        return package

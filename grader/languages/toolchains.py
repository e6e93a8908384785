"""The compilers, interpreters and other programs that grading needs, with the versions that this machine has."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from grader.model.errors import GraderError


class Tool(NamedTuple):
    """A program that grading needs, with the packages that install it on another machine."""

    program: str
    title: str
    debian: str  # the package that has it, in whatever version
    conda: str = ""  # the package of conda-forge that has it in each version
    version: str = ""  # only the part that decides which code is valid, like 17 or 3.12. Empty if any will do.
    option: str = "--version"
    usual_version: str = ""  # for where one must be named

    def __str__(self) -> str:
        return f"{self.title} {self.version}".strip()


PYTHON = Tool("python3", "Python", "python3", "python", "{}.{}".format(*sys.version_info))
JDK = Tool("javac", "JDK", "default-jdk-headless", "openjdk", usual_version="17")

# Each with the number of parts of its version that count.
_VERSIONED = {
    tool.program: (tool, parts)
    for tool, parts in (
        (JDK, 1),
        (Tool("gcc", "gcc", "build-essential", "gcc"), 1),
        (Tool("g++", "g++", "build-essential", "gxx"), 1),
        (Tool("gfortran", "gfortran", "gfortran", "gfortran"), 1),
        (Tool("clang", "clang", "clang", "clang"), 1),
        (Tool("clang++", "clang++", "clang", "clangxx"), 1),
        (Tool("node", "node", "nodejs", "nodejs"), 1),
        (Tool("rustc", "Rust", "cargo", "rust"), 2),
        (Tool("go", "Go", "golang-go", "go-nocgo", option="version"), 2),
        (Tool("ruby", "Ruby", "ruby", "ruby"), 2),
        (Tool("kotlinc", "Kotlin", "kotlin", "kotlin", option="-version"), 2),
    )
}
_COMES_WITH = {
    "cc": "gcc",
    "c++": "g++",
    "java": "javac",
    "jar": "javac",
    "npm": "node",
    "npx": "node",
    "cargo": "rustc",
    "kotlin": "kotlinc",
}
_TIMEOUT = 60  # seconds


def is_toolchain(program: str) -> bool:
    """Return whether a program is, or comes with, a compiler or interpreter whose version is recorded."""
    return _COMES_WITH.get(program, program) in _VERSIONED


def installed_tools(programs: Iterable[str]) -> list[Tool]:
    """Return the tools that another machine must install to have these programs, in this machine's versions."""
    names = [_COMES_WITH.get(program, program) for program in programs]
    if "kotlinc" in names:
        names.append("javac")
    return [_installed_tool(name) for name in dict.fromkeys(names)]


def check_not_older(tools: Iterable[Tool], verified: Mapping[str, str]) -> None:
    """Raise `GraderError` if a tool is older than the `verified` version of its program, as right code might fail."""
    for tool in tools:
        wanted = verified.get(tool.program)
        if wanted and tool.version and _parse_version(tool.version) < _parse_version(wanted):
            raise GraderError(
                f"This platform has {tool}, but the assignment was verified with {tool.title} {wanted}. Nothing was "
                "graded. Staff: build the image with the bundle's setup.sh, or export with --any-version."
            )


def _installed_tool(program: str) -> Tool:
    """Return the tool for a program, with the version that the program reports here if versions matter for it."""
    if program == PYTHON.program:
        return PYTHON
    if program not in _VERSIONED:
        return Tool(program, program, _debian_package(program))
    tool, parts = _VERSIONED[program]
    banner = _run_for_output(program, tool.option)
    if "Apple" in banner:  # Its compilers answer to the names of others, and number their versions differently.
        return tool
    found = re.search(r"\d+(\.\d+)+", banner) or re.search(r"(?<=^javac )\d+", banner, re.MULTILINE)
    return tool._replace(version=".".join(found[0].split(".")[:parts]) if found else "")


def _debian_package(program: str) -> str:
    """Return the Debian package that owns a program, as dpkg says, or else the program's own name."""
    path = Path(shutil.which(program) or program)
    if not path.is_absolute():
        return program
    for each in (path, path.resolve()):
        if found := re.match(
            r"([a-z0-9][a-z0-9+.-]+)(?::\w+)?: /", _run_for_output("dpkg-query", "--search", str(each))
        ):
            return found[1]
    return program


def _run_for_output(program: str, *arguments: str) -> str:
    """Run a program and return what it prints, or "" if it is missing, fails or takes too long."""
    command = [shutil.which(program) or program, *arguments]
    try:
        done = subprocess.run(command, input=b"", capture_output=True, timeout=_TIMEOUT, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else (done.stdout or done.stderr).decode(errors="replace")


def _parse_version(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]

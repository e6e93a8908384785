"""Running linters, each in a sandbox of its own."""

import os
import shutil
import sys
import threading
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from grader.languages.command import tools
from grader.languages.packages import link_or_copy, package_paths
from grader.model.assignment import Entry, Limits
from grader.model.errors import NotInstalled
from grader.model.observation import Stop
from grader.sandbox import Launch, Sandbox, SandboxConfig
from grader.sandbox.child import PYTHON

# What the script that pip installs would do. The folder of the packages is its first argument.
_SCRIPT = """import sys
sys.path.append(sys.argv.pop(1))
sys.argv[0] = {name!r}
from {module} import {first}
sys.exit({attribute}())
"""


class LinterOutput(NamedTuple):
    stdout: str  # with paths from the working folder
    stderr: str
    status: int
    exceeded: Stop | None


class _Linter(NamedTuple):
    sandbox: Sandbox
    start: tuple[str, ...]  # in place of the command's first word


class Linters:
    """`packages` are the assignment's, which a linter in Python may import."""

    def __init__(self, packages: tuple[str, ...]) -> None:
        self._packages = packages
        self._lock = threading.Lock()
        self._linters: dict[tuple[str, ...], _Linter] = {}

    def run(
        self, command: tuple[str, ...], files: Mapping[str, bytes], names: list[str], limits: Limits, like: Sandbox
    ) -> LinterOutput:
        """Lint the files in `names`, at the level of the sandbox `like`. Raises `NotInstalled`."""
        with self._lock:
            if command not in self._linters:
                self._linters[command] = self._open(command, like)
            sandbox, start = self._linters[command]
            sandbox.cancelled = like.cancelled
            slot = sandbox.slot(0)
            launch = Launch((*start, *command[1:], *(f"./{name}" for name in names)), stdin="", reserves_addresses=True)
            with slot.start(launch, limits, files) as process:
                ending = process.wait()
                stdout, stderr = (data.decode(errors="replace") for data in process.read_output())
        work = f"{slot.scratch / 'work'}{os.sep}"
        return LinterOutput(stdout.replace(work, ""), stderr.replace(work, ""), ending.code, ending.exceeded)

    def close(self) -> None:
        while self._linters:
            self._linters.popitem()[1].sandbox.close()

    def _open(self, command: tuple[str, ...], like: Sandbox) -> _Linter:
        name = command[0]
        if script := _script_named(name):
            return self._open_script(script[0], script[1].name, like)
        program = name if tools.is_built(name) else _program_named(name)
        if not program:
            raise NotInstalled(
                f"The assignment needs the linter `{name}`. Install it, perhaps with: pip install {name}"
            )
        needs = tools.needs(Entry("", "", "", run=(program, *command[1:])))
        shared = [Path(program).resolve().parent.parent / "share" / part for part in (Path(name).name, "java")]
        return _Linter(_sandbox(needs._replace(readable=(*needs.readable, *shared)), like), (program,))

    def _open_script(self, point: metadata.EntryPoint, distribution: str, like: Sandbox) -> _Linter:
        packages = package_paths((distribution, *self._packages))
        sandbox = _sandbox(SandboxConfig({"PYTHONDONTWRITEBYTECODE": "1"}, tuple(packages)), like)
        for package in packages:
            link_or_copy(package, sandbox.stage / package.name)
        script = _SCRIPT.format(
            name=point.name, module=point.module, first=point.attr.split(".")[0], attribute=point.attr
        )
        return _Linter(sandbox, (*PYTHON, "-c", script, str(sandbox.stage)))


def installed_version(name: str) -> str:
    """It changes when the linter is upgraded."""
    if script := _script_named(name):
        return script[1].version
    program = _program_named(name)
    return str(os.path.getmtime(program)) if program else ""


def _script_named(name: str) -> tuple[metadata.EntryPoint, metadata.Distribution] | None:
    points = metadata.entry_points(group="console_scripts", name=name)
    return next(((point, point.dist) for point in points if point.dist), None)


def _program_named(name: str) -> str | None:
    return shutil.which(name) or shutil.which(name, path=os.path.dirname(sys.executable))


def _sandbox(needs: SandboxConfig, like: Sandbox) -> Sandbox:
    sandbox = Sandbox(needs, like.isolation()._replace(first_slots=1))
    sandbox.cancelled = like.cancelled
    return sandbox

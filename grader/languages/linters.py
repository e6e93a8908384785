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
from grader.sandbox import Isolation, Launch, Sandbox, SandboxConfig
from grader.sandbox.child import PYTHON

# What the script that pip installs would do. Its first arguments are the packages' folder, its function and its name.
_SCRIPT = """import pkgutil, sys
_, folder, function, *sys.argv = sys.argv
sys.path.append(folder)
sys.exit(pkgutil.resolve_name(function)())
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
    """Runs linters, and keeps a sandbox for each. `packages` are the assignment's, which a Python linter may import."""

    def __init__(self, packages: tuple[str, ...]) -> None:
        self._packages = packages
        self._lock = threading.Lock()
        self._linters: dict[tuple[str, ...], _Linter] = {}

    def run(
        self, command: tuple[str, ...], files: Mapping[str, bytes], names: list[str], limits: Limits, parent: Sandbox
    ) -> LinterOutput:
        """Run a linter on the `names` among `files`, as isolated as the sandbox `parent`. Raises `NotInstalled`."""
        with self._lock:
            if command not in self._linters:
                self._linters[command] = self._open(command, parent.isolation()._replace(first_slots=1))
            sandbox, start = self._linters[command]
            sandbox.cancelled = parent.cancelled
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

    def _open(self, command: tuple[str, ...], isolation: Isolation) -> _Linter:
        """Make a sandbox in which a linter's command can run. Raises `NotInstalled`."""
        name = command[0]
        if script := find_console_script(name):
            point, distribution = script
            return self._open_script(point, distribution.name, isolation)
        program = name if tools.is_local(name) else _find_program(name)
        if not program:
            advice = f"Install it, perhaps with: pip install {name}"
            raise NotInstalled(f"The assignment needs the linter `{name}`. {advice}")
        config = tools.sandbox_config(Entry("", "", "", run=(program, *command[1:])))
        shared = [Path(program).resolve().parent.parent / "share" / part for part in (Path(name).name, "java")]
        return _Linter(Sandbox(config._replace(readable=(*config.readable, *shared)), isolation), (program,))

    def _open_script(self, point: metadata.EntryPoint, distribution: str, isolation: Isolation) -> _Linter:
        """Make a sandbox for a linter that is a console script of a Python distribution."""
        packages = package_paths((distribution, *self._packages))
        sandbox = Sandbox(SandboxConfig({"PYTHONDONTWRITEBYTECODE": "1"}, tuple(packages)), isolation)
        for package in packages:
            link_or_copy(package, sandbox.stage / package.name)
        function = f"{point.module}:{point.attr}"
        return _Linter(sandbox, (*PYTHON, "-c", _SCRIPT, str(sandbox.stage), function, point.name))


def installed_version(name: str) -> str:
    """Return a text that changes when the linter is upgraded: its version, or else its file's time."""
    if script := find_console_script(name):
        return script[1].version
    program = _find_program(name)
    return str(os.path.getmtime(program)) if program else ""


def find_console_script(name: str) -> tuple[metadata.EntryPoint, metadata.Distribution] | None:
    """Return the entry point of the installed console script of this name, and its distribution."""
    points = metadata.entry_points(group="console_scripts", name=name)
    return next(((point, point.dist) for point in points if point.dist), None)


def _find_program(name: str) -> str | None:
    """Return the path of a program on PATH or beside this Python, if there is one."""
    return shutil.which(name) or shutil.which(name, path=os.path.dirname(sys.executable))

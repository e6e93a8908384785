"""The types and constants that the two launchers, the fork client and the spawner, have in common."""

import os
import sys
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Protocol

from grader.model.assignment import Limits
from grader.sandbox import terminfo
from grader.sandbox.scratch import Scratch

# The interpreter behind a virtual environment, with nothing of the user's on its path. `-I` would ignore the hash seed.
PYTHON = (str(Path(getattr(sys, "_base_executable", sys.executable)).resolve()), "-S", "-s", "-P")
MAX_REPLY_SIZE = 8 * 2**20
READY_MARKER = "starting"  # in the scratch folder; see `Launch.announces_start`
FORK_FAILED = "The machine could not start another process or thread. It may be short of memory or process ids."
KILLED = "The machine ended a process from outside. It may be short of memory."
# How Python, Java and shells report a failed fork, for where no tracer sees it happen.
FORK_SYMPTOMS = dict.fromkeys(
    (
        "BlockingIOError",
        "can't start new thread",
        "unable to create native thread",
        "Cannot fork",
        "fork: Resource temporarily unavailable",
    ),
    FORK_FAILED,
)
_ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "LANG": "C.UTF-8",
    "LC_ALL": "C.UTF-8",
    "TZ": "UTC",
    "USER": "student",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    **terminfo.ENVIRONMENT,
}


def common_environment() -> dict[str, str]:
    """Return the environment variables that a sandboxed process gets in any language."""
    inherited = ("PATH", "SYSTEMROOT") if sys.platform == "win32" else ("LD_LIBRARY_PATH",)
    return _ENVIRONMENT | {name: os.environ[name] for name in inherited if name in os.environ}


class Level(StrEnum):
    """An isolation level. The strongest comes first."""

    NAMESPACES = "namespaces"
    LANDLOCK = "landlock"
    BASIC = "basic"


class Isolation(NamedTuple):
    """How strictly a sandbox must confine code, and which paths it must hide."""

    level: Level | None = None  # None: the strongest that works
    private: tuple[Path, ...] = ()  # kept from student code even if they lie among the system's files
    capacity: int = 128 * 2**20  # of a scratch folder, where the kernel can cap it
    user: int | None = None  # whom root runs student code as, at `basic`
    first_slots: int = 1  # that start together; any others start when they are first used


class SandboxConfig(NamedTuple):
    """What a language's processes need in a sandbox: environment, readable paths and preloaded code."""

    environment: Mapping[str, str]  # A fork server sets it once it is running, so it cannot affect Python's start.
    readable: tuple[Path, ...] = ()
    preload: Path | None = None  # a Python file or package whose `main(argv)` can run without a new interpreter
    hides_processes: bool = False  # Nothing in /proc can be read, as at `landlock`.
    inspects_itself: bool = False  # Even there, a program can read its own map, as Valgrind and sanitizers do.


class Launch(NamedTuple):
    """The command of one process, and how its streams are connected."""

    argv: tuple[str, ...]
    preloaded: bool = False  # `argv` is for the preloaded `main`
    stdin: str | Path | None = None  # None: standard input and output carry requests and replies
    has_terminal: bool = False  # All three of its streams are one.
    echoes: bool = False  # Its terminal starts with echo on.
    reserves_addresses: bool = False  # It maps far more than it uses, so its address space cannot be capped.
    # When its own start-up is over, it makes the folder `../starting`, and waits until the grader has removed that.
    announces_start: bool = False


class ResourceUsage(NamedTuple):
    """One sample of the resources that a process tree uses."""

    cpu_seconds: float = 0.0
    memory: int = 0
    tasks: int = 0
    busy: bool = True  # computing, or waiting for a CPU or for the grader
    unlinked: int = 0  # bytes in files that are open but have no name


class ChildExit(NamedTuple):
    code: int  # below 0 for a signal
    cpu_seconds: float
    peak_memory: int


class Child(Protocol):
    """A started process tree, as `Process` controls it on any system."""

    received: bytearray
    exit: ChildExit | None = None
    hit_process_limit: bool = False  # It was refused another process or thread.
    machine_error: str = ""  # what the machine did to it, if anything
    symptoms: Mapping[str, str] = FORK_SYMPTOMS  # parts of error messages that point to the machine, and what they mean

    def send(self, data: bytes) -> None: ...

    def wait(self, seconds: float) -> None:
        """Move pending bytes, and return when there is a reply, a report or an exit, or after `seconds`."""

    def usage(self, limits: Limits) -> ResourceUsage: ...

    def polls_for_input(self) -> bool:
        """Return whether the sleeping tree waits for input in `poll` or the like, and not in `read`."""
        return False

    def kill(self) -> ChildExit:
        """End the whole tree."""


class Launcher(Protocol):
    """Starts the processes of one slot."""

    scratch: Scratch
    has_preloaded: bool  # A preloaded launch needs no new interpreter.

    def wait_until_ready(self) -> bool:
        """Wait until a process can be started. Return False if the launcher is broken for good."""
        return True

    def start(self, launch: Launch, limits: Limits, stdin: int | None, stdout: int, stderr: int) -> Child: ...

    def close(self) -> None:
        """End whatever it keeps running between processes."""
        return

"""The end that holds the code under test."""

import builtins
import io
import marshal
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from os import _exit, getpid
from time import monotonic
from types import ModuleType
from typing import Any, NoReturn

from ..adjustments import child_environment
from ..case_exit import end_case
from ..errors import encode_error
from ..importer import Importer
from ..suite_requests import AUDIT_FACTOR
from .channel import Channel
from .copies import import_library
from .folder_sync import STARTING, WRITING, SyncedFolder
from .patch_applier import PatchApplier
from .peer import Peer

_END = '{"op":"end"}'
_POLL_INTERVAL = 0.005  # seconds for which the event loop runs before the test's own gets a turn


class Callee(Peer):
    """Serves the tests' requests. A guarded one holds a solution, and serves a student's tests.

    `setup` is a module and a function in it, which is called after the first import.
    """

    def __init__(self, importer: Importer, channel: Channel, is_guarded: bool, setup: Sequence[str]) -> None:
        super().__init__(holds_code=True, is_guarded=is_guarded)
        self.variables: dict[str, str] = {}  # added to the environment of each program that a test starts
        self._importer = importer
        self._stage = os.path.dirname(importer.root)
        self._channel = channel
        self._setup = setup
        self._pid = getpid()
        self._streams = sys.stdout, sys.stderr
        self._skipped = importer.skipped
        self._folder = SyncedFolder(
            os.path.dirname(importer.work), lambda name: "__pycache__" not in name, WRITING | STARTING
        )
        self._patch_applier = PatchApplier(is_guarded)
        self._loop: Any = None
        self._tasks: dict[int, Any] = {}  # by the id of what each awaits
        self.services: dict[str, Callable[..., object]] = {
            "await": self._poll_awaitable,
            "import": self._import,
            "reload": self._reload,
            "public names": self._public_names,
        }
        if not is_guarded:
            self.services |= {
                "source": _get_source,
                "execute": _execute,
                "example": _execute,
                "run": _run_with_runpy,
                "start": self._start_process,
            }

    def serve(self) -> NoReturn:
        """Answer requests for ever. The lock is free while the code runs, as any of its threads may call back."""
        sys.addaudithook(self._folder.notice)
        self.lock.acquire()
        while True:
            op, args = self.receive()
            self.lock.release()
            reply = self.answer(op, args)
            self.lock.acquire()
            del args  # What nothing holds need not stay shared.
            self.send(*reply)
            del reply

    def send_line(self, line: str) -> None:
        """Flush the code's output, and send a line. A process that the code has forked exits instead."""
        for stream in self._streams:
            with suppress(Exception):
                stream.flush()
        if getpid() != self._pid:  # A process that the code forked has come back from the call too.
            _exit(0)
        self._channel.send(line)

    def receive_line(self) -> str:
        """Return the next line, or exit if it is the grader's request to end this case."""
        line = self._channel.receive()
        if line == _END:
            end_case()
        return line

    def fail_on_bad_message(self) -> NoReturn:
        """Tell the grader that a message could not be decoded, and exit."""
        error = sys.exception()
        if isinstance(error, MemoryError):
            self._exit_out_of_memory(error)
        self.send_line("{}")
        _exit(1)

    def _exit_out_of_memory(self, error: MemoryError) -> NoReturn:
        """Report a `MemoryError` to the grader, and exit."""
        self.send_line(f"{{{encode_error(error, self._importer.root)}}}")
        _exit(1)

    def is_own_module(self, name: str) -> bool:
        """Return whether a module is part of the code under test, and not a library."""
        if name in self._importer.files or name not in sys.modules:
            return True
        file = str(vars(sys.modules[name]).get("__file__"))
        return file.startswith((self._importer.root, self._importer.work))

    def updates(self) -> dict[str, Any]:
        """Return the files that the code has changed, and what it has written to the test's streams."""
        updates = {"files": tuple(self._folder.changes()), "written": self._patch_applier.written()}
        return {name: changes for name, changes in updates.items() if changes}

    def apply_updates(self, updates: dict[str, Any]) -> None:
        if "files" in updates:
            self._folder.apply(updates["files"])
        self._patch_applier.apply(updates)
        # A statement that is left out for reading input works when the test supplies some.
        self._importer.skipped = set() if self._patch_applier.has_patched_input else self._skipped

    def perform(self, op: str, args: Sequence[Any]) -> Any:
        return self.services[op](*args) if op in self.services else super().perform(op, args)

    def exception_to_send(self, error: BaseException) -> Sequence[Any]:
        """Return the exception and, unless this end holds a solution, a report of the lines that raised it."""
        if isinstance(error, MemoryError):  # No test may take it for an answer.
            self._exit_out_of_memory(error)
        return (error,) if self.guard else (error, encode_error(error, self._importer.root))

    def _poll_awaitable(self, awaitable: Any) -> tuple[Any, ...]:
        """Run the event loop briefly. Return the awaitable's result in a tuple, or () if it is not done."""
        asyncio = import_library("asyncio")
        self._loop = self._loop or asyncio.new_event_loop()
        if id(awaitable) not in self._tasks:
            self._tasks[id(awaitable)] = asyncio.ensure_future(awaitable, loop=self._loop)
        task = self._tasks[id(awaitable)]
        self._loop.run_until_complete(asyncio.wait([task], timeout=_POLL_INTERVAL))
        return (task.result(),) if task.done() else ()

    def _import(self, name: str, is_again: bool) -> ModuleType:
        """Import one of the code's modules, anew if `is_again`. After the first import, call the `setup` function."""
        if self.guard and name not in self._importer.files:
            raise ModuleNotFoundError(f"No module named '{name}'", name=name)
        if is_again:
            sys.modules.pop(name, None)
        module: ModuleType = import_library(name)
        if self._setup:
            (home, function), self._setup = self._setup, ()
            getattr(import_library(home), function)()
        return module

    def _reload(self, module: ModuleType) -> None:
        if self.is_own_module(module.__name__):
            import_library("importlib").reload(module)

    def _public_names(self, module: ModuleType) -> tuple[tuple[str, str], ...]:
        """Return each name that `import *` gives, paired with the library module that it is bound to, or ""."""
        members = vars(module)
        names = members.get("__all__") or [name for name in members if not name.startswith("_")]
        modules = {name: members[name].__name__ for name in names if type(members.get(name)) is ModuleType}
        return tuple([(name, "" if self.is_own_module(modules.get(name, "")) else modules[name]) for name in names])

    def _start_process(self, args: Any, options: dict[str, Any], files: Sequence[tuple[str, str, str]]) -> object:
        """Start a program for the test, and return its `Popen`.

        `files` has the option, path and mode of each stream that is redirected to a file.
        """
        streams = {option: io.FileIO(path, mode) for option, path, mode in files}
        environment = dict(os.environ if options.get("env") is None else options["env"])
        environment |= child_environment(environment, self._stage, self._importer.packages) | self.variables
        subprocess = import_library("subprocess")
        subprocess._time = lambda: monotonic() / AUDIT_FACTOR  # This lengthens the test's timeouts.
        program = subprocess.Popen(args, **{**options, **streams, "env": environment})
        if scratch := self.variables.get("GRADER_SCRATCH"):  # A line of the log that command/exits.c writes.
            with io.FileIO(os.path.join(scratch, "exits"), "a") as log:
                log.write(b"%d\tspawn\t%d\n" % (self._pid, program.pid))
        return program


def _get_source(target: Any) -> tuple[str, int]:
    """Return the source of a function or class, and the number of its first line."""
    lines, first = import_library("inspect").getsourcelines(target)
    return "".join(lines), first


def _execute(code: bytes, namespace: dict[str, Any], local_names: dict[str, Any] | None) -> object:
    """Run marshalled code in these namespaces, for a test's `exec`, `eval` or doctest, and return its value."""
    namespace.setdefault("__builtins__", builtins)
    return eval(marshal.loads(code), namespace, local_names)


def _run_with_runpy(function: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
    """Call `runpy.run_path` or `runpy.run_module` for a test, and return the resulting globals."""
    names = getattr(import_library("runpy"), function)(*args, **keywords)
    return {name: value for name, value in names.items() if name not in ("__builtins__", "__loader__", "__spec__")}

"""A sandbox: one folder of staged code, and slots that each run one process at a time."""

import os
import shutil
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path
from threading import Event, Lock

from grader.model.assignment import Limits
from grader.model.errors import GraderError, UsageError
from grader.sandbox import folders
from grader.sandbox.checkpoint import Checkpoint
from grader.sandbox.child import Isolation, Launch, Launcher, Level, SandboxConfig, common_environment
from grader.sandbox.process import Process, Terminal
from grader.storage.files import input_chunks

_OUTPUT_FLAGS = os.O_RDWR | os.O_CREAT | os.O_APPEND


class Sandbox(AbstractContextManager["Sandbox"]):
    """Serves one submission at a time. Its processes may read `stage`, and write to their slot's scratch folder."""

    def __init__(self, config: SandboxConfig, isolation: Isolation) -> None:
        self._root = folders.TempRoot()
        self._slots: dict[int, Slot] = {}
        self.cancelled = Event()
        self.stage = self._root.path / "stage"
        self.stage.mkdir()
        self._staging_lock = Lock()
        self.config = config._replace(readable=(*config.readable, self.stage))
        self._isolation = isolation._replace(private=(*isolation.private, self._root.path.parent))
        self.refusals: dict[Level, str] = {}  # why each stronger level is not available

    def level(self) -> Level:
        """Start the sandbox if necessary, and return its level: the one asked for, or else the strongest that works."""
        if not self._slots:
            self._start()
        assert self._isolation.level
        return self._isolation.level

    def _start(self) -> None:
        """Start at the level asked for or, if none was, try each level from the strongest down."""
        asked = self._isolation.level
        for level in [asked] if asked else Level:
            try:
                self._start_at(level)
                return
            except GraderError as error:
                if level is Level.BASIC:
                    raise
                self.refusals[level] = str(error).removeprefix("The sandbox failed: ")
                if asked:
                    raise UsageError(f"The level `{level}` is not available here: {self.refusals[level]}.") from None

    def isolation(self) -> Isolation:
        """Return the settings with which another sandbox gets the same level as this one."""
        return self._isolation._replace(level=self.level())

    def _start_at(self, level: Level) -> None:
        """Start the first slots at `level`. Raise `GraderError` if the machine does not support it."""
        if level is not Level.BASIC and not (sys.platform == "linux" and hasattr(os, "fork")):
            raise GraderError("it needs Linux")
        isolation = self._isolation._replace(level=level, user=self._isolation.user if level is Level.BASIC else None)
        if isolation.user:
            self._root.path.chmod(0o711)
        slots = {}
        try:
            for number in range(isolation.first_slots):
                slots[number] = Slot(self._root.path, number, self.config, isolation, self.cancelled)
            slots[0].wait_until_ready()
        except BaseException:
            for slot in slots.values():
                slot.close()
            raise
        self._slots = slots
        self._isolation = isolation

    def __exit__(self, *_: object) -> None:
        self.close()

    def replace_staged(self, files: Mapping[str, bytes]) -> None:
        """Make these the only staged files."""
        folders.empty(str(self.stage))
        folders.write_files(str(self.stage), files)

    def add_staged(self, files: Mapping[str, bytes]) -> None:
        """Stage those of these files that are not there yet. Slots may be running."""
        with self._staging_lock:
            missing = {name: data for name, data in files.items() if not (self.stage / name).exists()}
            folders.write_files(str(self.stage), missing)

    def slot(self, number: int) -> "Slot":
        """Return the slot with this number, which is started on first use."""
        self.level()
        if number not in self._slots:
            self._slots[number] = Slot(self._root.path, number, self.config, self._isolation, self.cancelled)
        return self._slots[number]

    def close(self) -> None:
        for slot in self._slots.values():
            slot.close()
        self._root.close()


class Slot:
    """Runs one process at a time, in a scratch folder with `work`, `stdout` and `stderr` in it."""

    def __init__(self, root: Path, number: int, config: SandboxConfig, isolation: Isolation, cancelled: Event) -> None:
        self._config, self._isolation, self._cancelled = config, isolation, cancelled
        self.scratch = root / f"slot-{number:03}"  # Of one length, as that affects where objects lie in memory.
        self.scratch.mkdir(exist_ok=True)
        self._launcher = self._new_launcher()

    def _new_launcher(self) -> Launcher:
        """Start a fork server for this slot or, on a system without `fork`, return a spawner."""
        homes = dict.fromkeys(("HOME", "TMPDIR", "TEMP", "TMP"), str(self.scratch))
        config = self._config._replace(environment=common_environment() | homes | dict(self._config.environment))
        if sys.platform != "win32" and hasattr(os, "fork"):
            from grader.sandbox.fork_client import ForkClient

            return ForkClient(self.scratch, config, self._isolation)
        from grader.sandbox.spawner import Spawner

        return Spawner(self.scratch, config)

    def wait_until_ready(self) -> None:
        """Wait until a process can be started, replacing the launcher if it is broken."""
        if not self._launcher.wait_until_ready():
            self._launcher.close()
            self._launcher = self._new_launcher()
            self._launcher.wait_until_ready()

    def start(self, launch: Launch, limits: Limits, files: Mapping[str, bytes]) -> Process:
        """Start a process in a fresh working folder that holds `files`."""
        self.wait_until_ready()
        scratch = self._launcher.scratch
        scratch.empty()
        os.mkdir(f"{scratch.path}/work")
        folders.write_files(f"{scratch.path}/work", files)
        initial_size = sum(map(len, files.values())) + (len(files) + 8) * folders.BLOCK
        resources = ExitStack()

        def open_stream(name: str, flags: int) -> int:
            """Open a file of the scratch folder until the process is closed."""
            descriptor = os.open(f"{scratch.path}/{name}", flags | folders.BINARY, 0o666)
            resources.callback(os.close, descriptor)
            return descriptor

        try:
            outputs = open_stream("stdout", _OUTPUT_FLAGS), open_stream("stderr", _OUTPUT_FLAGS)
            stdin = terminal = None
            if launch.stdin is not None:
                initial_size += _write_input(launch.stdin, f"{scratch.path}/stdin")
                stdin = open_stream("stdin", os.O_RDONLY)
            if self._isolation.user:
                for path in [Path(scratch.path), *Path(scratch.path).rglob("*")]:
                    shutil.chown(path, self._isolation.user)
            streams = stdin, *outputs
            if launch.has_terminal:
                terminal = resources.enter_context(closing(_open_terminal(launch.echoes)))
                streams = terminal.descriptor, terminal.descriptor, terminal.descriptor
            child = self._launcher.start(launch, limits, *streams)
            resources.callback(child.kill)
            process = Process(
                child, limits, outputs, scratch, initial_size, self._cancelled, str(self.scratch), terminal, resources
            )
            if launch.announces_start or (launch.preloaded and not self._launcher.has_preloaded):
                process.wait_for_start()
        except BaseException:
            resources.close()
            raise
        return process

    def read_file(self, name: str, max_size: int) -> bytes | None:
        """Return a file from the working folder of the process that has just been stopped, or None."""
        return folders.read_plain_file(f"{self._launcher.scratch.path}/work/{name}", max_size)

    def read_reports(self, prefix: str, max_size: int) -> dict[str, str]:
        """Return the texts in the scratch folder whose names start with `prefix`, up to `max_size` bytes in all."""
        scratch = f"{self._launcher.scratch.path}/."  # The path itself may be a link of the grader's, in /proc.
        found = {}
        for name in sorted(os.listdir(scratch), key=lambda name: (len(name), name)):  # Numbers are in order.
            if name.startswith(prefix) and (data := folders.read_plain_file(f"{scratch}/{name}", max_size)):
                found[name] = data.decode(errors="replace")
                max_size -= len(data)
        return found

    def read_all_files(self, max_size: int) -> dict[str, bytes]:
        """Return the working folder's files, the oldest first, so that `make` finds a copy of them up to date."""
        work = f"{self._launcher.scratch.path}/work"
        paths = [] if os.path.islink(work) else [Path(top, name) for top, _, names in os.walk(work) for name in names]
        paths.sort(key=lambda path: (path.lstat().st_mtime_ns, path))
        found = {path.relative_to(work).as_posix(): folders.read_plain_file(str(path), max_size) for path in paths}
        return {name: data for name, data in found.items() if data is not None}

    def fingerprint(self) -> object:
        """Return a value that changes when any file in the scratch folder does, other than the standard streams."""
        return self._launcher.scratch.fingerprint()

    def checkpoint(self) -> Checkpoint:
        """Save the scratch folder's contents, other than the printed output, so that they can be restored."""
        return self._launcher.scratch.checkpoint()

    def close(self) -> None:
        self._launcher.close()


def _write_input(source: str | Path, path: str) -> int:
    """Write a process's standard input to `path`, and return its size.

    A file is copied, as a process could change the original through a descriptor of it.
    """
    with open(path, "wb") as file:
        file.writelines(input_chunks(source) if isinstance(source, Path) else [source.encode(errors="replace")])
        return file.tell()


def _open_terminal(echoes: bool) -> Terminal:
    """Open a pseudo-terminal. Raise `GraderError` on a system that cannot show when a program reads it."""
    if sys.platform == "linux":
        from grader.sandbox import terminal

        if terminal.shows_readers():
            return terminal.Terminal(echoes)
    raise GraderError(
        "This system does not show when a program waits for input, so a dialogue with this program cannot be run "
        "here. That needs Linux, as in WSL 2 or a container. Python, and Java that reads `System.in`, work everywhere."
    )

"""Starting each process anew, where there is no `fork`."""

import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

from grader.model.assignment import Limits
from grader.sandbox.child import (
    FORK_SYMPTOMS,
    MAX_REPLY_SIZE,
    PYTHON,
    READY_MARKER,
    ChildExit,
    Launch,
    ResourceUsage,
    SandboxConfig,
)
from grader.sandbox.portable_usage import PortableTree
from grader.sandbox.scratch import Scratch

# Does what a fork server has done beforehand, and announces the start.
_PRELOAD = f"""
import os, sys, time
sys.path.append(sys.argv[1])
module = __import__(sys.argv[2])
sys.path.pop()
os.mkdir("../{READY_MARKER}")
while os.path.isdir("../{READY_MARKER}"):
    time.sleep(0.001)
module.main(sys.argv[3:])
"""


class Spawner:
    is_warm = False

    def __init__(self, scratch: Path, needs: SandboxConfig) -> None:
        self.scratch = Scratch(str(scratch))
        self._needs = needs

    def ready(self) -> bool:
        return True

    def _command(self, launch: Launch, work: Path) -> tuple[str, ...]:
        if launch.preloaded:
            assert self._needs.preload
            return (*PYTHON, "-c", _PRELOAD, str(self._needs.preload.parent), self._needs.preload.stem, *launch.argv)
        program, *arguments = launch.argv
        if os.path.dirname(program):  # Windows would look for it from the grader's working folder, not the new one.
            program = str(work / program)
        return (program, *arguments)

    def start(self, launch: Launch, limits: Limits, stdin: int | None, stdout: int, stderr: int) -> "SpawnedChild":
        work = Path(self.scratch.path, "work")
        process = subprocess.Popen(
            self._command(launch, work),
            stdin=subprocess.PIPE if stdin is None else stdin,
            stdout=subprocess.PIPE if stdin is None else stdout,
            stderr=stderr,
            cwd=work,
            env=self._needs.environment,
            bufsize=0,
            start_new_session=True,
        )
        return SpawnedChild(process, limits)

    def close(self) -> None:
        pass


class SpawnedChild:
    """Threads move the bytes, as Windows cannot poll a pipe."""

    def __init__(self, process: "subprocess.Popen[bytes]", limits: Limits) -> None:
        self.received = bytearray()
        self.exit: ChildExit | None = None
        self.overcrowded = False
        self.machine_fault = ""
        self.symptoms: Mapping[str, str] = FORK_SYMPTOMS
        self._process = process
        if sys.platform == "win32":
            from grader.sandbox.windows import JobObject

            self._job = JobObject(process.pid, 2 * limits.memory + 2**30)
        self._tree = PortableTree(process.pid, with_root=True)
        self._incoming: queue.Queue[bytes] = queue.Queue(MAX_REPLY_SIZE // 2**16)
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=(process.stdout,), daemon=True).start()
        if process.stdin:
            threading.Thread(target=self._write, args=(process.stdin,), daemon=True).start()

    def _read(self, pipe: IO[bytes] | None) -> None:
        if pipe:
            with pipe:
                while (data := pipe.read(2**16)) and not self.exit:
                    self._incoming.put(data)
        self._process.wait()
        self._incoming.put(b"")

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while data := memoryview(self._outgoing.get()):
                while data:
                    data = data[pipe.write(data) :]

    def send(self, data: bytes) -> None:
        self._outgoing.put(data)

    def wait(self, seconds: float) -> None:
        with suppress(queue.Empty):
            if data := self._incoming.get(timeout=seconds):
                self.received += data
            else:
                self.kill()

    def usage(self, limits: Limits) -> ResourceUsage:
        usage = self._tree.usage(limits.memory)
        waits_for_grader = not (self._incoming.empty() and self._outgoing.empty())
        return usage._replace(busy=usage.busy or waits_for_grader)

    def polls_for_input(self) -> bool:
        return False

    def hang_up(self) -> None:
        """It saves nothing here, and a process that has ended can no longer be measured."""

    def kill(self) -> ChildExit:
        if not self.exit:
            usage = self._tree.usage(0)
            if sys.platform == "win32":
                self._job.end()
            else:
                with suppress(OSError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._tree.kill()
            self.exit = ChildExit(self._process.wait(), usage.cpu_seconds, usage.memory)
            self._outgoing.put(b"")
            while not self._incoming.empty():  # Frees a reader that waits for room.
                self._incoming.get()
        return self.exit

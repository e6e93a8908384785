"""Starting each process anew, where there is no `fork`."""

import os
import queue
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

from grader.model.assignment import Limits
from grader.sandbox import child
from grader.sandbox.child import Child, ChildExit, Launch, Launcher, ResourceUsage, SandboxConfig
from grader.sandbox.portable_usage import PortableTree
from grader.sandbox.scratch import Scratch

if sys.platform == "win32":
    from grader.sandbox.windows import JobObject

# Does what a fork server has done beforehand, and announces the start.
_PRELOAD = f"""
import os, sys, time
sys.path.append(sys.argv[1])
module = __import__(sys.argv[2])
sys.path.pop()
os.mkdir("../{child.READY_MARKER}")
while os.path.isdir("../{child.READY_MARKER}"):
    time.sleep(0.001)
module.main(sys.argv[3:])
"""


class Spawner(Launcher):
    has_preloaded = False

    def __init__(self, scratch: Path, config: SandboxConfig) -> None:
        self.scratch = Scratch(str(scratch))
        self._config = config

    def _command(self, launch: Launch, work: Path) -> tuple[str, ...]:
        """Return the command line for a launch. A preloaded one becomes a new interpreter that imports the harness."""
        if launch.preloaded and (harness := self._config.preload):
            return (*child.PYTHON, "-c", _PRELOAD, str(harness.parent), harness.stem, *launch.argv)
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
            env=self._config.environment,
            bufsize=0,
            start_new_session=True,
        )
        return SpawnedChild(process, limits)


class SpawnedChild(Child):
    """A process that was started with `subprocess`. Threads move the bytes, as Windows cannot poll a pipe."""

    def __init__(self, process: "subprocess.Popen[bytes]", limits: Limits) -> None:
        self.received = bytearray()
        self._process = process
        if sys.platform == "win32":
            self._job = JobObject(process.pid, 2 * limits.memory + 2**30)
        self._tree = PortableTree(process.pid, with_root=True)
        self._incoming: queue.Queue[bytes] = queue.Queue(child.MAX_REPLY_SIZE // 2**16)
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._read_replies, args=(process.stdout,), daemon=True).start()
        if process.stdin:
            threading.Thread(target=self._write_requests, args=(process.stdin,), daemon=True).start()

    def _read_replies(self, pipe: IO[bytes] | None) -> None:
        """Queue what the process sends, and then an empty chunk once it has exited. Runs in a thread."""
        if pipe:
            with pipe:
                while (data := pipe.read(2**16)) and not self.exit:
                    self._incoming.put(data)
        self._process.wait()
        self._incoming.put(b"")

    def _write_requests(self, pipe: IO[bytes]) -> None:
        """Write queued requests to the process, until an empty one is queued. Runs in a thread."""
        with suppress(OSError), pipe:
            while data := memoryview(self._outgoing.get()):
                while data:
                    data = data[pipe.write(data) :]

    def send(self, data: bytes) -> None:
        self._outgoing.put(data)

    def wait(self, seconds: float) -> None:
        """Take in one chunk of replies, or notice the exit, waiting up to `seconds` for either."""
        with suppress(queue.Empty):
            if data := self._incoming.get(timeout=seconds):
                self.received += data
            else:
                self.kill()

    def usage(self, limits: Limits) -> ResourceUsage:
        usage = self._tree.usage(limits.memory)
        waits_for_grader = not (self._incoming.empty() and self._outgoing.empty())
        return usage._replace(busy=usage.busy or waits_for_grader)

    def kill(self) -> ChildExit:
        """Kill the whole tree, if that has not been done, and return its exit with its last measured usage."""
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

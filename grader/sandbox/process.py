"""A running process, held to its limits from outside."""

import os
import shutil
import time
from collections.abc import Callable
from threading import Event
from typing import NamedTuple

from grader.model.assignment import Limits
from grader.model.errors import GraderError
from grader.model.observation import Stop
from grader.sandbox import folders
from grader.sandbox.child import LONGEST_REPLY, Child

TICK = 0.02
# However busy the machine is, a process that has taken this many times its wall limit is not going to finish.
PATIENCE = 15


class Ending(NamedTuple):
    exceeded: Stop | None
    code: int  # below 0 for a signal
    cpu_seconds: float


class Process:
    def __init__(
        self, child: Child, limits: Limits, outputs: tuple[int, int], scratch: str, furnished: int, cancelled: Event
    ) -> None:
        self._child, self._limits, self._outputs = child, limits, outputs
        self._scratch, self._furnished, self._cancelled = scratch, furnished, cancelled
        self._exceeded: Stop | None = None
        self._taken, self._sizes = [0, 0], [0, 0]
        self._cpu = self._cpu_before = self._idle = self._elapsed = 0.0
        self._started = self._last_look = time.monotonic()

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        try:
            self._child.kill()
        finally:
            for descriptor in self._outputs:
                os.close(descriptor)

    def send(self, line: bytes) -> None:
        self._child.send(line + b"\n")

    def receive(self) -> bytes | None:
        """The next line that it sends, or None if it ends or passes a limit first."""
        received = self._child.received
        self._watch_until(lambda: b"\n" in received or len(received) > LONGEST_REPLY)
        end = received.find(b"\n", 0, LONGEST_REPLY)
        if end < 0 and len(received) > LONGEST_REPLY:
            self._exceeded = self._exceeded or Stop.TOO_LARGE
        if self._written() > self._limits.output:
            self._exceeded = self._exceeded or Stop.OUTPUT
        if end < 0 or self._exceeded:
            return None
        line = bytes(received[:end])
        del received[: end + 1]
        return line

    def printed(self) -> tuple[bytes, bytes]:
        """Its standard output and standard error, from the last time of asking to its last reply or end."""
        return self._take(0), self._take(1)

    def restart_clock(self, limits: Limits) -> None:
        """Count time from now, against `limits`."""
        if time.monotonic() - self._started > TICK / 2:  # Anything less is not worth a scan of the tree.
            self._cpu = self._cpu_before = max(self._cpu, self._child.usage(limits).cpu_seconds)
        self._limits, self._idle, self._elapsed, self._last_look = limits, 0.0, 0.0, time.monotonic()

    def forget_output(self) -> None:
        for descriptor in self._outputs:
            os.ftruncate(descriptor, 0)
        self._taken = [0, 0]

    def used(self) -> tuple[Stop | None, float]:
        """The limit that it has passed, if any, and its CPU time since the clock started. It goes on running."""
        if not (self._exceeded or self._child.exit):
            self._look()
        self._check_disk()
        return self._exceeded, self._cpu - self._cpu_before

    def wait(self) -> Ending:
        """Let it run until it ends or passes a limit."""
        self._watch_until(lambda: False)
        return self.stop()

    def stop(self) -> Ending:
        """End it, with all that it started."""
        code, cpu_seconds, peak_memory = self._child.kill()
        self._cpu = max(self._cpu, cpu_seconds)
        passed = self._passed_limit(peak_memory, 0, 0)
        self._exceeded = self._exceeded or passed
        self._check_disk()
        return Ending(self._exceeded, code, self._cpu - self._cpu_before)

    def _check_disk(self) -> None:
        """On a full disk, honest code fails too, and that must not become its grade."""
        if self._exceeded not in (Stop.DISK, Stop.OUTPUT) and shutil.disk_usage(self._scratch).free < 2**16:
            raise GraderError("The disk that holds the scratch folder is full.")

    def _watch_until(self, done: Callable[[], bool]) -> None:
        while not (done() or self._exceeded or self._child.exit):
            if self._cancelled.is_set():
                raise GraderError("Grading was interrupted.")
            remaining = self._last_look + TICK - time.monotonic()
            if remaining > 0 and not self._child.overcrowded:
                self._child.wait(remaining)
            else:
                self._look()

    def _look(self) -> None:
        usage = self._child.usage(self._limits)
        now = time.monotonic()
        passed = min(now - self._last_look, 10 * TICK)  # The grader itself may have been suspended.
        self._last_look = now
        self._elapsed += passed
        self._idle += 0 if usage.busy else passed
        self._cpu = max(self._cpu, usage.cpu_seconds)
        self._exceeded = self._passed_limit(usage.memory, usage.tasks, usage.unlinked)

    def _passed_limit(self, memory: int, tasks: int, unlinked: int) -> Stop | None:
        limits, cpu, written = self._limits, self._cpu - self._cpu_before, self._written()
        room = limits.disk + self._furnished + written
        if self._child.overcrowded or tasks > limits.processes:
            return Stop.PROCESSES
        if written > limits.output:
            return Stop.OUTPUT
        if memory > limits.memory:
            return Stop.MEMORY
        if cpu > limits.time:
            return Stop.TIME
        if cpu + self._idle > limits.wall or self._elapsed > PATIENCE * limits.wall:
            return Stop.WALL
        return Stop.DISK if unlinked + folders.occupied(self._scratch, room) > room else None

    def _written(self) -> int:
        self._sizes = [os.fstat(descriptor).st_size for descriptor in self._outputs]
        return sum(self._sizes)

    def _take(self, stream: int) -> bytes:
        descriptor = self._outputs[stream]
        length = min(self._sizes[stream], self._limits.output) - self._taken[stream]
        if length <= 0:
            return b""
        os.lseek(descriptor, self._taken[stream], os.SEEK_SET)
        self._taken[stream] += length
        return os.read(descriptor, length)

"""A running process, held to its limits from outside."""

import os
import sys
import time
from collections.abc import Callable
from threading import Event
from typing import NamedTuple, Protocol

from grader.model.assignment import Limits
from grader.model.errors import GraderError
from grader.model.observation import Stop
from grader.sandbox.child import MAX_REPLY_SIZE, READY_MARKER, Child, ResourceUsage
from grader.sandbox.clock import SAMPLE_INTERVAL, Clock
from grader.sandbox.scratch import Scratch, Survey

# A process that for this many seconds neither computes nor sleeps is being held up by the machine.
STALL_TIMEOUT = 120
_FIRST_PAUSE, _LONGEST_PAUSE = 0.0002, 0.005  # seconds between two questions whether a process reads


class ProcessResult(NamedTuple):
    exceeded: Stop | None
    code: int  # below 0 for a signal
    cpu_seconds: float


class TerminalDevice(Protocol):
    """A terminal; see `terminal.py`, which only Linux can import."""

    descriptor: int

    def type(self, line: str | None) -> None: ...

    def echoes(self) -> bool: ...

    def take_output(self, wait: float, most: int) -> bytes: ...

    def has_unread_input(self) -> bool: ...

    def has_reader(self) -> bool: ...

    def close(self) -> None: ...


class Process:
    """Raises `GraderError` wherever the machine may have caused what the process did."""

    def __init__(
        self,
        child: Child,
        limits: Limits,
        outputs: tuple[int, int],
        scratch: Scratch,
        initial_size: int,
        cancelled: Event,
        folder: str,
        terminal: TerminalDevice | None = None,
    ) -> None:
        self.folder = folder  # the scratch folder, as the process itself knows it
        self._child = child
        self._terminal = terminal
        self._limits = limits
        self._outputs = outputs
        self._scratch = scratch
        self._initial_size = initial_size  # of what the grader put into the scratch folder
        self._cancelled = cancelled
        self._exceeded: Stop | None = None
        self.leftovers: Survey | None = None  # all that it left in the scratch folder, if that is known
        self._has_replied = False  # to the last request
        self._taken = [0, 0]
        self._sizes = [0, 0]
        self._started = time.monotonic()
        self._clock = Clock(self._started)

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        try:
            self._child.kill()
        finally:
            if self._terminal:
                self._terminal.close()
            for descriptor in self._outputs:
                os.close(descriptor)

    def wait_for_start(self) -> None:
        """Start the clock when the harness says that it is ready, and let it go on; see `Launch.announces_start`."""
        marker = os.path.join(self._scratch.path, READY_MARKER)
        for _ in range(STALL_TIMEOUT * 500):
            if os.path.isdir(marker):
                self.restart_clock(self._limits)
                os.rmdir(marker)
                return
            if self._child.exit or self._cancelled.is_set():
                break
            self._child.wait(1 / 500)
        self.output_size()
        raise GraderError(f"The harness did not start. {self.read_output()[1].decode(errors='replace')[-500:]}".strip())

    def send(self, line: bytes) -> None:
        self._has_replied = False
        self._clock.note_request()
        self._child.send(line + b"\n")

    def receive(self) -> bytes | None:
        """The next line that it sends, or None if it ends or passes a limit first."""
        received = self._child.received
        self._watch_until(lambda: b"\n" in received or len(received) > MAX_REPLY_SIZE)
        end = received.find(b"\n", 0, MAX_REPLY_SIZE)
        if end < 0 and len(received) > MAX_REPLY_SIZE:
            self._exceeded = self._exceeded or Stop.TOO_LARGE
        if self.output_size() > self._limits.output:
            self._exceeded = self._exceeded or Stop.OUTPUT
        if end < 0 or self._exceeded:
            return None
        line = bytes(received[:end])
        del received[: end + 1]
        self._has_replied = True
        return line

    def type(self, line: str | None) -> bool:
        """Type at its terminal, and return whether that echoes the line. None ends the input."""
        assert self._terminal
        self._clock.note_request()
        echoes = self._terminal.echoes()
        self._terminal.type(line)
        return echoes

    def wait_until_reading(self) -> bool:
        """Let it run until it waits for its terminal, with nothing else left to do. False if it ends or passes a limit.

        Pauses only space out the questions to the system, and never decide anything.
        """
        pause = _FIRST_PAUSE
        is_reading = False

        def ask() -> bool:
            nonlocal pause, is_reading
            pause = _FIRST_PAUSE if self._copy_terminal(pause) else min(2 * pause, _LONGEST_PAUSE)
            is_reading = self._is_reading(may_poll=pause == _LONGEST_PAUSE)
            return is_reading

        self._watch_until(ask, longest_wait=0)
        self._copy_terminal(0)
        if self.output_size() > self._limits.output:
            self._exceeded = self._exceeded or Stop.OUTPUT
        return is_reading and not self._exceeded

    def _is_reading(self, may_poll: bool) -> bool:
        """In this order: a reader that is seen once the input is gone is waiting for more."""
        assert self._terminal
        if self._terminal.has_unread_input() or not (may_poll or self._terminal.has_reader()):
            return False
        if self._child.usage(self._limits).busy:
            return False
        return self._terminal.has_reader() or self._child.polls_for_input()

    def _copy_terminal(self, wait: float) -> bool:
        """What it prints there goes where a process's standard output does. Returns whether there was anything."""
        assert self._terminal
        output = self._terminal.take_output(wait, self._limits.output)
        os.write(self._outputs[0], output)
        return bool(output)

    def read_output(self) -> tuple[bytes, bytes]:
        """Its standard output and standard error, from the last time of asking to its last reply or end."""
        return self._take(0), self._take(1)

    @property
    def slept(self) -> float:
        return self._clock.asleep

    def restart_clock(self, limits: Limits) -> None:
        """Count time from now, against `limits`."""
        if time.monotonic() - self._started > max(
            SAMPLE_INTERVAL / 2, limits.time / 100
        ):  # Less is not worth a scan of the tree.
            self._clock.note_cpu(self._child.usage(limits).cpu_seconds)
        self.reset_clock(limits)

    def reset_clock(self, limits: Limits) -> None:
        """Like `restart_clock`, but with no scan: for a process that has been idle since `used`."""
        self._limits = limits
        self._clock.restart(time.monotonic())

    def postpone_sample(self) -> None:
        """Wait a whole tick before the next scan: for a process that has been idle since its last reply."""
        self._clock.last_look = time.monotonic()

    def clear_output(self) -> None:
        for descriptor in self._outputs:
            os.ftruncate(descriptor, 0)
            os.lseek(descriptor, 0, os.SEEK_SET)  # On Windows, the process writes at this same position.
        self._taken = [0, 0]

    def check_limits(self) -> tuple[Stop | None, float]:
        """The limit that it has passed, if any, and its CPU time since the clock started. It goes on running."""
        if not (self._exceeded or self._child.exit):
            usage = self._child.usage(self._limits)
            self._clock.note_cpu(usage.cpu_seconds)
            self._exceeded = self._passed_limit(usage)
        self._check_machine()
        return self._exceeded, self._clock.cpu

    def wait(self) -> ProcessResult:
        """Let it run until it ends or passes a limit."""
        self._watch_until(lambda: False)
        return self.stop()

    def stop(self) -> ProcessResult:
        """End it, with all that it started."""
        if self._has_replied and not self._exceeded:
            self._child.hang_up()
        code, cpu_seconds, peak_memory = self._child.kill()
        self._clock.note_cpu(cpu_seconds)
        passed = self._passed_limit(ResourceUsage(memory=peak_memory))
        self._exceeded = self._exceeded or passed
        self._check_machine()
        return ProcessResult(self._exceeded, code, self._clock.cpu)

    def raise_if_machine_error(self, text: str) -> None:
        """Look at the error that the process failed with, for signs of a cause that the sandbox cannot see itself."""
        for symptom, explanation in self._child.symptoms.items():
            if symptom in text:
                raise GraderError(explanation)

    def _check_machine(self) -> None:
        if self._child.machine_fault and self._exceeded not in (Stop.MEMORY, Stop.PROCESSES):
            raise GraderError(self._child.machine_fault)
        if self._exceeded not in (Stop.DISK, Stop.OUTPUT) and self._scratch.is_full():
            raise GraderError("The disk that holds the scratch folder is full.")

    def _watch_until(self, done: Callable[[], bool], longest_wait: float = SAMPLE_INTERVAL) -> None:
        while not (done() or self._exceeded or self._child.exit):
            if self._cancelled.is_set():
                raise GraderError("Grading was interrupted.")
            remaining = self._clock.last_look + SAMPLE_INTERVAL - time.monotonic()
            if remaining <= 0 or self._child.overcrowded:
                self._look()
            self._child.wait(min(max(remaining, 0), longest_wait))

    def _look(self) -> None:
        usage = self._child.usage(self._limits)
        self._clock.note_look(usage, time.monotonic())
        self._exceeded = self._passed_limit(usage)
        if self._clock.stalled > STALL_TIMEOUT:
            raise GraderError(f"The machine gave this case no CPU time for {STALL_TIMEOUT} s.")

    def _passed_limit(self, usage: ResourceUsage) -> Stop | None:
        limits, written = self._limits, self.output_size()
        room = limits.disk + self._initial_size + written
        if self._child.overcrowded or usage.tasks > limits.processes:
            return Stop.PROCESSES
        if written > limits.output:
            return Stop.OUTPUT
        if usage.memory > limits.memory:
            return Stop.MEMORY
        if self._clock.cpu > limits.time:
            return Stop.TIME
        if self._clock.cpu + self._clock.asleep > limits.wall:
            return Stop.WALL
        survey = self._scratch.survey(room)
        if usage.unlinked + sum([contents.size for contents in survey.values()]) > room:
            return Stop.DISK
        if self._child.exit and sys.platform == "linux":  # Elsewhere, a process may have got away.
            self.leftovers = survey
        return None

    def output_size(self) -> int:
        """How many bytes it has printed."""
        stdout, stderr = self._outputs
        self._sizes = [os.fstat(stdout).st_size, os.fstat(stderr).st_size]
        return sum(self._sizes)

    def _take(self, stream: int) -> bytes:
        descriptor = self._outputs[stream]
        length = min(self._sizes[stream], self._limits.output) - self._taken[stream]
        if length <= 0:
            return b""
        os.lseek(descriptor, self._taken[stream], os.SEEK_SET)
        self._taken[stream] += length
        return os.read(descriptor, length)

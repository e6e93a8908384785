"""A running process, held to its limits from outside."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from threading import Event
from typing import Any, NamedTuple

from grader.model.assignment import Limits
from grader.model.errors import GraderError
from grader.model.observation import Stop
from grader.sandbox.child import MAX_REPLY_SIZE, READY_MARKER, Child, ResourceUsage
from grader.sandbox.clock import SAMPLE_INTERVAL, Clock
from grader.sandbox.scratch import Scratch

if sys.platform == "linux":
    from grader.sandbox.terminal import Terminal as Terminal
else:
    Terminal = Any

# A process that for this many seconds neither computes nor sleeps is being held up by the machine.
STALL_TIMEOUT = 120
_MIN_PAUSE, _MAX_PAUSE = 0.0002, 0.005  # seconds between two checks whether a process is reading


class ProcessResult(NamedTuple):
    exceeded: Stop | None
    code: int  # below 0 for a signal
    cpu_seconds: float


class Process(AbstractContextManager["Process"]):
    """A sandboxed process tree, whose limits are enforced while the caller waits for it.

    Its methods raise `GraderError` wherever the machine, and not the code, may have caused what the process did.
    """

    def __init__(
        self,
        child: Child,
        limits: Limits,
        outputs: tuple[int, int],
        scratch: Scratch,
        initial_size: int,
        cancelled: Event,
        folder: str,
        terminal: Terminal | None,
        resources: ExitStack,
    ) -> None:
        self.close = resources.close  # It kills the tree, and closes the terminal and the outputs.
        self.folder = folder  # the scratch folder, as the process itself knows it
        self._child = child
        self._terminal = terminal
        self._limits = limits
        self._outputs = outputs
        self._scratch = scratch
        self._initial_size = initial_size  # of what the grader put into the scratch folder
        self._cancelled = cancelled
        self._exceeded: Stop | None = None
        self._offsets = [0, 0]
        self._sizes = [0, 0]
        self._started = time.monotonic()
        self._clock = Clock(self._started)

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait_for_start(self) -> None:
        """Start the clock when the harness says that it is ready, and let it go on; see `Launch.announces_start`."""
        marker = os.path.join(self._scratch.path, READY_MARKER)
        waited = 0.0
        while waited < STALL_TIMEOUT:
            if os.path.isdir(marker):
                self.restart_clock(self._limits)
                os.rmdir(marker)
                return
            if self._child.exit or self._cancelled.is_set():
                break
            pause = 0.002 + min(waited / 20, 0.1)  # Frequent checks would slow a slow start further.
            self._child.wait(pause)
            waited += pause
        self.measure_output()
        raise GraderError(f"The harness did not start. {self.read_output()[1].decode(errors='replace')[-500:]}".strip())

    def send(self, line: bytes) -> None:
        """Send one line as a request."""
        self._clock.note_request()
        self._child.send(line + b"\n")

    def receive(self) -> bytes | None:
        """Return the next line that the process sends, or None if it ends or exceeds a limit first."""
        received = self._child.received
        self._watch_until(lambda: b"\n" in received or len(received) > MAX_REPLY_SIZE)
        end = received.find(b"\n", 0, MAX_REPLY_SIZE)
        if end < 0 and len(received) > MAX_REPLY_SIZE:
            self._exceeded = self._exceeded or Stop.TOO_LARGE
        if self.measure_output() > self._limits.output:
            self._exceeded = self._exceeded or Stop.OUTPUT
        if end < 0 or self._exceeded:
            return None
        line = bytes(received[:end])
        del received[: end + 1]
        return line

    def type(self, line: str | None) -> bool:
        """Type a line at the process's terminal, and return whether it is echoed. None ends the input."""
        assert self._terminal
        self._clock.note_request()
        echoes: bool = self._terminal.echoes()
        self._terminal.type(line)
        return echoes

    def wait_until_reading(self) -> bool:
        """Wait until the process is idle and reads its terminal. Return False if it ends or exceeds a limit first.

        The pauses only space out the checks, and never decide anything.
        """
        pause = _MIN_PAUSE
        is_reading = False

        def check_reading() -> bool:
            """Collect the terminal's output, pausing longer while there is none, and see if the process reads."""
            nonlocal pause, is_reading
            pause = _MIN_PAUSE if self._copy_terminal(pause) else min(2 * pause, _MAX_PAUSE)
            is_reading = self._is_reading(may_poll=pause == _MAX_PAUSE)
            return is_reading

        self._watch_until(check_reading, max_wait=0)
        self._copy_terminal(0)
        if self.measure_output() > self._limits.output:
            self._exceeded = self._exceeded or Stop.OUTPUT
        return is_reading and not self._exceeded

    def _is_reading(self, may_poll: bool) -> bool:
        """Return whether the idle tree waits for terminal input: in `read` or, if `may_poll`, also in `poll`.

        The order of the checks matters: a reader that is seen once the input is gone is waiting for more.
        """
        assert self._terminal
        if self._terminal.has_unread_input() or not (may_poll or self._terminal.has_reader()):
            return False
        if self._child.usage(self._limits).busy:
            return False
        return self._terminal.has_reader() or self._child.polls_for_input()

    def _copy_terminal(self, wait: float) -> bool:
        """Append the terminal's new output to the `stdout` file, and return whether there was any."""
        assert self._terminal
        output = self._terminal.take_output(wait, self._limits.output)
        os.write(self._outputs[0], output)
        return bool(output)

    def read_output(self) -> tuple[bytes, bytes]:
        """Return the standard output and error that are new since the last call, up to the last reply or the exit."""
        return self._read_new_output(0), self._read_new_output(1)

    @property
    def slept(self) -> float:
        return self._clock.asleep

    def restart_clock(self, limits: Limits) -> None:
        """Count the process's time from zero again, against new `limits`."""
        negligible = max(SAMPLE_INTERVAL / 2, limits.time / 100)  # It is not worth a scan of the tree.
        if time.monotonic() - self._started > negligible:
            self._clock.note_cpu(self._child.usage(limits).cpu_seconds)
        self.reset_clock(limits)

    def reset_clock(self, limits: Limits) -> None:
        """Like `restart_clock`, but take no sample: for a process that has been idle since `check_limits`."""
        self._limits = limits
        self._clock.restart(time.monotonic())

    def clear_output(self) -> None:
        """Discard all that has been printed, so that it no longer counts against the output limit."""
        for descriptor in self._outputs:
            os.ftruncate(descriptor, 0)
            os.lseek(descriptor, 0, os.SEEK_SET)  # On Windows, the process writes at this same position.
        self._offsets = [0, 0]

    def check_limits(self) -> tuple[Stop | None, float]:
        """Return the limit that has been exceeded, if any, and the CPU time on the clock. The process keeps running."""
        if not (self._exceeded or self._child.exit):
            usage = self._child.usage(self._limits)
            self._clock.note_cpu(usage.cpu_seconds)
            self._exceeded = self._exceeded_limit(usage)
        self._raise_if_machine_failed()
        return self._exceeded, self._clock.cpu

    def wait(self) -> ProcessResult:
        """Wait until the process ends or exceeds a limit, and then kill what is left of it."""
        self._watch_until(lambda: False)
        return self.stop()

    def stop(self) -> ProcessResult:
        """Kill the process and all that it started, and return how it ended."""
        code, cpu_seconds, peak_memory = self._child.kill()
        self._clock.note_cpu(cpu_seconds)
        passed = self._exceeded_limit(ResourceUsage(memory=peak_memory))
        self._exceeded = self._exceeded or passed
        self._raise_if_machine_failed()
        return ProcessResult(self._exceeded, code, self._clock.cpu)

    def raise_if_machine_error(self, text: str) -> None:
        """Raise `GraderError` if the process's error message shows that the machine failed, as by refusing a fork."""
        for symptom, explanation in self._child.symptoms.items():
            if symptom in text:
                raise GraderError(explanation)

    def _raise_if_machine_failed(self) -> None:
        """Raise `GraderError` for a kill from outside, a failed fork or a full disk, unless a limit explains it."""
        if self._child.machine_error and self._exceeded not in (Stop.MEMORY, Stop.PROCESSES):
            raise GraderError(self._child.machine_error)
        if self._exceeded not in (Stop.DISK, Stop.OUTPUT) and self._scratch.is_full():
            raise GraderError("The disk that holds the scratch folder is full.")

    def _watch_until(self, done: Callable[[], bool], max_wait: float = SAMPLE_INTERVAL) -> None:
        """Enforce the limits until `done()` is true, or the process ends or exceeds one."""
        while not (done() or self._exceeded or self._child.exit):
            if self._cancelled.is_set():
                raise GraderError("Grading was interrupted.")
            remaining = self._clock.last_sample + SAMPLE_INTERVAL - time.monotonic()
            if remaining <= 0 or self._child.hit_process_limit:
                self._sample()
            self._child.wait(min(max(remaining, 0), max_wait))

    def _sample(self) -> None:
        """Measure the tree once: update the clock, note an exceeded limit, and raise if it has stalled too long."""
        usage = self._child.usage(self._limits)
        self._clock.add_sample(usage, time.monotonic())
        self._exceeded = self._exceeded_limit(usage)
        if self._clock.stalled > STALL_TIMEOUT:
            raise GraderError(f"The machine gave this case no CPU time for {STALL_TIMEOUT} s.")

    def _exceeded_limit(self, usage: ResourceUsage) -> Stop | None:
        """Return the first limit that the process has exceeded, given this sample, or None."""
        limits, written = self._limits, self.measure_output()
        room = limits.disk + self._initial_size + written
        if self._child.hit_process_limit or usage.tasks > limits.processes:
            return Stop.PROCESSES
        if written > limits.output:
            return Stop.OUTPUT
        if usage.memory > limits.memory:
            return Stop.MEMORY
        if self._clock.cpu > limits.time:
            return Stop.TIME
        if self._clock.cpu + self._clock.asleep > limits.wall:
            return Stop.WALL
        if usage.unlinked + self._scratch.size(room) > room:
            return Stop.DISK
        return None

    def measure_output(self) -> int:
        """Return how many bytes the process has printed, and let `read_output` read up to there."""
        stdout, stderr = self._outputs
        self._sizes = [os.fstat(stdout).st_size, os.fstat(stderr).st_size]
        return sum(self._sizes)

    def _read_new_output(self, stream: int) -> bytes:
        """Return the unread bytes of standard output (0) or error (1), within the output limit."""
        descriptor = self._outputs[stream]
        length = min(self._sizes[stream], self._limits.output) - self._offsets[stream]
        if length <= 0:
            return b""
        os.lseek(descriptor, self._offsets[stream], os.SEEK_SET)
        self._offsets[stream] += length
        return os.read(descriptor, length)

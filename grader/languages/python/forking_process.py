"""The grader's end of a process that serves each case in a fork of itself. The other end is `harness/forks.py`."""

import re

from grader.model.assignment import Limits
from grader.model.observation import Stop
from grader.sandbox import Process, Slot

_END = b'{"op":"end"}'
# The peak memory of the forking process itself, and that of its forks so far.
_READY = re.compile(rb'\{"ready":\[(\d{1,18}),(\d{1,18})\]\}')


def with_extra_process(limits: Limits) -> Limits:
    """Return `limits` with room for one more process: the one that forks, which must not count against a case."""
    return limits._replace(processes=limits.processes + 1)


class ForkingProcess:
    """Takes over a `process` on `slot` whose next line is its first fork's ready line, and waits for that.

    While `is_ready`, it can serve a case: call `begin_case`, talk to `process`, and call `end_case`. Otherwise it must
    be closed and replaced. Its cases may differ in their time limits only.
    """

    def __init__(self, slot: Slot, process: Process) -> None:
        self.process = process
        self.peak_memory = 0  # before it forked
        self._limits = Limits()
        self._output_at_load = 0
        self.is_ready = False
        if ready := self._receive_ready():
            self.peak_memory = int(ready[1])
            self._output_at_load = process.measure_output()
            self._checkpoint = slot.checkpoint()
            self.is_ready = not process.check_limits()[0]

    def begin_case(self, limits: Limits) -> None:
        """Discard the earlier output, and start the clock for a new case."""
        self.is_ready = False
        self.process.clear_output()
        self._limits = limits
        self.process.reset_clock(self.tree_limits(limits))

    def restart_clock(self, limits: Limits) -> None:
        """Count the running case's time from now, against `limits`."""
        self._limits = limits
        self.process.restart_clock(self.tree_limits(limits))

    def tree_limits(self, limits: Limits) -> Limits:
        """Return limits for the parent and its fork together that leave a case what `limits` gives a lone process."""
        memory = limits.memory + min(self.peak_memory, limits.memory)
        return with_extra_process(limits)._replace(memory=memory, output=limits.output - self._output_at_load)

    def end_case(self) -> tuple[Stop | None, float]:
        """End the case's fork and restore the scratch folder. Return any exceeded limit, and the case's CPU time.

        The fork must be waiting for a request. If it may not be, call `process.stop` first.
        """
        self.process.send(_END)
        ready = self._receive_ready()
        if not ready:
            ending = self.process.stop()
            return ending.exceeded, ending.cpu_seconds
        exceeded, cpu_seconds = self.process.check_limits()
        if not exceeded and int(ready[2]) > self._limits.memory:
            exceeded = Stop.MEMORY
        self.is_ready = not exceeded and self._checkpoint.restore()
        return exceeded, cpu_seconds

    def close(self) -> None:
        self.is_ready = False
        self.process.close()

    def _receive_ready(self) -> re.Match[bytes] | None:
        """Wait for a new fork's ready line, and return its two memory peaks as a match, or None if it does not come."""
        return _READY.fullmatch(self.process.receive() or b"")

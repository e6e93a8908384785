"""Snapshots: processes that have loaded a submission, and serve each case in a fork.

See docs/reference/isolation.md.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from grader.languages.python.forking_process import ForkingProcess
from grader.model.assignment import Limits, RunSettings
from grader.model.observation import Observation, StepOutcome, Stop
from grader.protocol.instance import Instance, parse_outcome
from grader.sandbox import Process, Sandbox, Slot


class ForkInstance(Instance):
    """One case's fork of a snapshot."""

    def __init__(self, forking: ForkingProcess, limits: Limits) -> None:
        super().__init__(forking.process, forking.tree_limits(limits), loaded=StepOutcome())
        forking.begin_case(limits)
        self._forking = forking
        self._ending: tuple[Stop | None, float] | None = None

    def restart_clock(self, limits: Limits | None = None) -> None:
        """Count the case's time from zero again, against new `limits` if they are given."""
        if limits:
            self._forking.restart_clock(limits)
        else:
            super().restart_clock()

    def finish(self, observation: Observation) -> Observation:
        """End the case and return its observation. Code that sent a garbled reply is killed, as it may be running."""
        if any(outcome.stop is Stop.GARBLED for outcome in observation.outcomes):
            self.process.stop()
        return super().finish(observation)

    def close(self) -> None:
        self._end()

    def _end(self) -> tuple[Stop | None, float]:
        """End the case's fork, once only. Return any exceeded limit, and the case's CPU time."""
        self._ending = self._ending or self._forking.end_case()
        return self._ending


class Snapshot:
    """Keeps one process with a submission loaded, in the sandbox's slot `number`. Threads take turns to use it.

    A `key` stands for the files and limits with which the code is loaded.
    """

    def __init__(self, sandbox: Sandbox, number: int) -> None:
        self._sandbox = sandbox
        self._number = number
        self._lock = threading.Lock()
        self._forking: ForkingProcess | None = None
        self._key: object = None
        self._has_served_hidden = False
        self._unusable_keys: set[object] = set()

    @property
    def slot(self) -> Slot:
        return self._sandbox.slot(self._number)

    @property
    def is_loaded(self) -> bool:
        return self._forking is not None

    def adopt(self, key: object, limits: Limits, process: Process) -> bool:
        """Take over a process that has loaded the code. Return False if it cannot fork, or has exceeded `limits`."""
        process.send(b'{"op":"fork"}')
        forking = ForkingProcess(self.slot, process)
        if forking.is_ready and forking.peak_memory <= limits.memory:
            self._forking, self._key, self._has_served_hidden = forking, key, False
        return self.is_loaded

    @contextmanager
    def fork(
        self, key: object, settings: RunSettings, start_loading: Callable[[Slot], Process], max_wait: float
    ) -> Iterator[Instance | None]:
        """Yield a fresh fork for one case, or None if the code cannot be forked or is busy for `max_wait` seconds.

        If the code must be loaded anew, `start_loading` starts a harness and sends it the `load` request.
        """
        if key in self._unusable_keys or not self._lock.acquire(timeout=max_wait if key == self._key else 0):
            yield None
            return
        try:
            if key != self._key or (self._has_served_hidden and not settings.hidden):
                self.close()
            if not self._forking:
                self._load(key, settings.limits, start_loading)
            self._has_served_hidden |= settings.hidden
            instance = ForkInstance(self._forking, settings.limits) if self._forking else None
            yield instance
            if instance:
                instance.close()
        finally:
            if self._forking and not self._forking.is_ready:
                self.close()
            self._lock.release()

    def close(self) -> None:
        if self._forking:
            self._forking.close()
        self._forking = None

    def _load(self, key: object, limits: Limits, start_loading: Callable[[Slot], Process]) -> None:
        """Load the code in a new process and adopt that, or else remember that `key` allows no snapshot."""
        self._key = key
        with ExitStack() as closing:
            process = closing.enter_context(start_loading(self.slot))
            if parse_outcome(process, process.receive()).has_result and self.adopt(key, limits, process):
                closing.pop_all()
            else:
                self._unusable_keys.add(key)

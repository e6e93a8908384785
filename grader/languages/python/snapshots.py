"""Snapshots: processes that have loaded a submission, and serve each case in a fork.

See docs/reference/isolation.md.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from grader.languages.python.forking_process import ForkingProcess
from grader.model.assignment import Limits, RunSettings
from grader.model.observation import Observation, StepOutcome, Stop
from grader.protocol.instance import Instance, parse_outcome
from grader.sandbox import Process, Sandbox, Slot

_FIRST_SLOT = 500  # Each has a slot of its own, so that it outlives the programs that run on the cases' slots.


class ForkInstance(Instance):
    """One case's fork of a snapshot."""

    def __init__(self, forking: ForkingProcess, limits: Limits) -> None:
        super().__init__(forking.process, forking.tree_limits(limits), loaded=StepOutcome())
        forking.begin_case(limits)
        self._forking = forking
        self._has_begun = False
        self._ending: tuple[Stop | None, float] | None = None

    def restart_clock(self, limits: Limits | None = None) -> None:
        """Count the case's time from zero again, against new `limits` if they are given."""
        if limits:
            self._forking.restart_clock(limits)
        elif self._has_begun:  # The first time, the clock has only just been started.
            super().restart_clock()
        self._has_begun = True

    def finish(self, observation: Observation) -> Observation:
        """End the case and return its observation. Code that sent a garbled reply is killed, as it may be running."""
        if any(outcome.stop is Stop.GARBLED for outcome in observation.outcomes):  # The code may still be running.
            self.process.stop()
        return super().finish(observation)

    def close(self) -> None:
        self._end()

    def _end(self) -> tuple[Stop | None, float]:
        self._ending = self._ending or self._forking.end_case()
        return self._ending


@dataclass(eq=False)
class _Snapshot:
    key: object  # the files and limits that it is loaded with
    slot: int
    forking: ForkingProcess | None = None
    is_busy: bool = True
    hidden: bool = False  # It has served a hidden case.

    def can_serve(self, key: object, hidden: bool) -> bool:
        """Return whether it was loaded for `key`, and would not show a public case what a hidden one left."""
        return self.key == key and (hidden or not self.hidden)


class Snapshots:
    """A pool of snapshots of the submission that was built last. Any thread may ask for an instance."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._changed = threading.Condition()
        self._snapshots: list[_Snapshot] = []
        self._first_key: object = None  # the key of the first one
        self._unusable: set[object] = set()  # keys
        self._load_seconds = 0.0

    def clear(self) -> None:
        """End all snapshots. No case may be running."""
        self._first_key = None
        self._unusable = set()
        while self._snapshots:
            self._discard(self._snapshots[-1])

    def exist(self) -> bool:
        return self._first_key is not None

    def first_slot(self) -> Slot:
        """Return the slot of the first snapshot, in which the code is loaded to find its failing statements."""
        return self._sandbox.slot(_FIRST_SLOT)

    def adopt_first(self, key: object, process: Process, limits: Limits, load_seconds: float) -> bool:
        """Make a process that has loaded the code the first snapshot. Return False if it cannot be one."""
        forking = _make_snapshot(self.first_slot(), process, limits)
        if forking:
            self._snapshots.append(_Snapshot(key, _FIRST_SLOT, forking, is_busy=False))
            self._first_key = key
            self._load_seconds = load_seconds
        return forking is not None

    @contextmanager
    def instance(
        self, key: object, conditions: RunSettings, start: Callable[[Slot], Process], request: bytes
    ) -> Iterator[Instance | None]:
        """Yield a fresh fork of a snapshot, or None if the code must be loaded for this case alone.

        Where a new snapshot is needed, `start` starts a harness for it, and `request` makes that load the code.
        """
        if self._first_key is None or key in self._unusable:
            yield None
            return
        snapshot = self._acquire(key, conditions.hidden)
        try:
            if not snapshot.forking:
                snapshot.forking = self._load(snapshot.slot, start, request, conditions.limits)
            if snapshot.forking:
                instance = ForkInstance(snapshot.forking, conditions.limits)
                yield instance
                instance.close()
                return
        finally:
            self._release(snapshot)
        self._unusable.add(key)
        yield None

    def _acquire(self, key: object, hidden: bool) -> _Snapshot:
        """Reserve an idle snapshot for `key`, or else a new, unloaded one after waiting as long as a load takes."""

        def suitable() -> list[_Snapshot]:
            return [each for each in self._snapshots if each.can_serve(key, hidden)]

        with self._changed:
            deadline = time.monotonic() + self._load_seconds
            while suitable() and all(each.is_busy for each in suitable()) and time.monotonic() < deadline:
                self._changed.wait(deadline - time.monotonic())
            snapshot = next((each for each in suitable() if not each.is_busy), None) or self._add(key, hidden)
            snapshot.is_busy = True
            snapshot.hidden |= hidden
            return snapshot

    def _add(self, key: object, hidden: bool) -> _Snapshot:
        """Add an unloaded snapshot in a free slot. First end the idle ones that most cases cannot use."""
        for each in list(self._snapshots):
            if not each.is_busy and not each.can_serve(self._first_key, hidden):
                self._discard(each)
        slot = _FIRST_SLOT
        while any(each.slot == slot for each in self._snapshots):
            slot += 1
        self._snapshots.append(_Snapshot(key, slot))
        return self._snapshots[-1]

    def _release(self, snapshot: _Snapshot) -> None:
        """Mark a snapshot as idle, or discard it if it cannot serve another case."""
        with self._changed:
            self._changed.notify_all()
            snapshot.is_busy = False
            if not snapshot.forking or not snapshot.forking.is_ready:
                self._discard(snapshot)

    def _discard(self, snapshot: _Snapshot) -> None:
        self._snapshots.remove(snapshot)
        if snapshot.forking:
            snapshot.forking.close()

    def _load(
        self, number: int, start: Callable[[Slot], Process], request: bytes, limits: Limits
    ) -> ForkingProcess | None:
        """Load the code in the slot `number`, and return it as a snapshot, or None if it cannot be one."""
        slot = self._sandbox.slot(number)
        process = start(slot)
        forking = None
        try:
            process.send(request)
            if parse_outcome(process, process.receive()).has_result:
                forking = _make_snapshot(slot, process, limits)
        finally:
            if not forking:
                process.close()
        return forking


def _make_snapshot(slot: Slot, process: Process, limits: Limits) -> ForkingProcess | None:
    """Tell a process that has loaded the code to fork. Return it, unless it cannot or has exceeded a limit."""
    process.send(b'{"op":"fork"}')
    forking = ForkingProcess(slot, process)
    return forking if forking.is_ready and forking.peak_memory <= limits.memory else None

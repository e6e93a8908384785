"""The JVMs that serve one submission: one on each slot, kept from case to case for as long as that is safe."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from grader.model.assignment import Limits
from grader.model.errors import GraderError
from grader.sandbox import Launch, Process, Sandbox

_READY = b'{"returned":null}'
_TIME_TO_START = 60  # seconds
# The memory limit is the heap's. The JVM itself and its stack come on top, as do its own threads.
_OWN_MEMORY, _OWN_THREADS = 512 * 2**20, 24
_LONGEST_TRY, _SHARE_OF_LIMIT = 2.0, 1 / 4
_NOTHING: Mapping[str, Any] = {}


class _Jvm(NamedTuple):
    process: Process
    made_for: tuple[Launch, Limits, Mapping[str, bytes]]
    folder: object  # as it was before any student code ran
    hidden: bool = False  # It has seen a hidden case.
    program: Mapping[str, Any] = _NOTHING  # the last that it was sent


class Jvms:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._warm: dict[int, _Jvm] = {}
        self.have_long_cases = False  # A try has not been enough.

    def fresh(
        self,
        slot: int,
        launch: Launch,
        limits: Limits,
        files: Mapping[str, bytes],
        hidden: bool,
        program: Mapping[str, Any] = _NOTHING,
    ) -> Process:
        """A JVM with a new class loader and new streams. A used one that does not answer is replaced.

        `program` has classes that must not be on a disk, if `launch` names none.
        """
        starting = with_jvm(limits)._replace(time=_TIME_TO_START)
        made_for = (launch, starting, files)
        jvm = self._warm.get(slot)
        if not (jvm and jvm.made_for == made_for and (hidden or not jvm.hidden) and _renew(jvm, program)):
            self.end(slot)
            process = self._sandbox.slot(slot).start(launch, starting, files)
            jvm = self._warm[slot] = _Jvm(process, made_for, self._sandbox.slot(slot).fingerprint())
            if not _renew(jvm, program):
                raise GraderError(f"The JVM did not start. {process.read_output()[1].decode(errors='replace')[:1000]}")
        self._warm[slot] = jvm._replace(hidden=jvm.hidden or hidden, program=program)
        return jvm.process

    def release(self, slot: int, is_reusable: bool) -> None:
        """A case is over. Its JVM is kept only if the folder is unchanged too."""
        if not (is_reusable and self._sandbox.slot(slot).fingerprint() == self._warm[slot].folder):
            self.end(slot)

    def end(self, slot: int) -> None:
        if slot in self._warm:
            self._warm.pop(slot).process.close()

    def end_all(self) -> None:
        self.have_long_cases = False
        for slot in list(self._warm):
            self.end(slot)


def _renew(jvm: _Jvm, program: Mapping[str, Any]) -> bool:
    request = {"op": "load"} if program is jvm.program else {"op": "load", "program": program}
    jvm.process.clear_output()
    jvm.process.restart_clock(jvm.made_for[1])
    jvm.process.send(json.dumps(request).encode())
    return jvm.process.receive() == _READY


def time_to_try(limits: Limits) -> float:
    """A new class loader's code is compiled anew, and in a short case the optimising compiler costs more than it saves.

    So a case is first tried without it, for so short a time that it would surely have kept to its limit with it too.
    """
    return min(_LONGEST_TRY, limits.time * _SHARE_OF_LIMIT)


def heap_size(limits: Limits) -> int:
    """The collector keeps a third of the heap for new objects, so data that lasts has just the limit."""
    return limits.memory * 3 // 2


def with_jvm(limits: Limits) -> Limits:
    return limits._replace(memory=heap_size(limits) + _OWN_MEMORY, processes=limits.processes + _OWN_THREADS)

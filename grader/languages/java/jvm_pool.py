"""The JVMs that serve one submission: one on each slot, reused from case to case for as long as that is safe."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from grader.languages.java.compiler import HarnessProgram
from grader.languages.java.launcher import with_jvm_overhead
from grader.model.assignment import Limits
from grader.model.errors import GraderError
from grader.sandbox import Launch, Process, Sandbox

_READY = b'{"returned":null}'
_TIME_TO_START = 60  # seconds
_MAX_FIRST_ATTEMPT = 2.0  # seconds


class _Jvm(NamedTuple):
    process: Process
    launch: Launch
    limits: Limits
    files: Mapping[str, bytes]
    folder: object = None  # the state of the working folder before any student code ran
    hidden: bool = False  # It has seen a hidden case.
    program: HarnessProgram | None = None  # the last that it was sent

    def can_serve(self, launch: Launch, limits: Limits, files: Mapping[str, bytes], hidden: bool) -> bool:
        """Return whether this JVM was started in the same way, and would not serve a public case after a hidden one."""
        return (self.launch, self.limits, self.files) == (launch, limits, files) and (hidden or not self.hidden)


class JvmPool:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._by_slot: dict[int, _Jvm] = {}
        self.have_long_cases = False  # A first attempt has timed out, so no more are made.

    def acquire(
        self,
        slot: int,
        launch: Launch,
        limits: Limits,
        files: Mapping[str, bytes],
        hidden: bool,
        program: HarnessProgram,
    ) -> Process:
        """Return the slot's JVM with `program` freshly loaded and new streams. Start one if it cannot be reused."""
        starting = with_jvm_overhead(limits)._replace(time=_TIME_TO_START)
        jvm = self._by_slot.get(slot)
        if not (jvm and jvm.can_serve(launch, starting, files, hidden) and _reload(jvm, program)):
            self.end(slot)
            process = self._sandbox.slot(slot).start(launch, starting, files)
            jvm = self._by_slot[slot] = _Jvm(process, launch, starting, files)
            if not _reload(jvm, program):
                raise GraderError(f"The JVM did not start. {process.read_output()[1].decode(errors='replace')[:1000]}")
            jvm = jvm._replace(folder=self._sandbox.slot(slot).fingerprint())
        self._by_slot[slot] = jvm._replace(hidden=jvm.hidden or hidden, program=program)
        return jvm.process

    def release(self, slot: int, is_reusable: bool) -> None:
        """End the slot's JVM after a case, unless it is reusable and its working folder is unchanged."""
        if not (is_reusable and self._sandbox.slot(slot).fingerprint() == self._by_slot[slot].folder):
            self.end(slot)

    def end(self, slot: int) -> None:
        """End the slot's JVM, if it has one."""
        if slot in self._by_slot:
            self._by_slot.pop(slot).process.close()

    def end_all(self) -> None:
        """End every JVM, before the next submission."""
        self.have_long_cases = False
        for slot in list(self._by_slot):
            self.end(slot)


def _reload(jvm: _Jvm, program: HarnessProgram) -> bool:
    """Have the harness load `program` afresh, which is sent only if it is new. Return whether it answered."""
    request: dict[str, object] = {"op": "load"}
    if program is not jvm.program:
        request["program"] = program._asdict()
    jvm.process.clear_output()
    jvm.process.restart_clock(jvm.limits)
    jvm.process.send(json.dumps(request).encode())
    return jvm.process.receive() == _READY


def first_attempt_limits(limits: Limits) -> Limits:
    """Return the limits of a case's first attempt, which runs without the optimising compiler.

    The JIT compiles each class loader's code anew, and in a short case optimising costs more than it saves. The time is
    so short that a case which keeps to it would also keep to its full limit with that compiler.
    """
    return limits._replace(time=min(_MAX_FIRST_ATTEMPT, limits.time / 4))

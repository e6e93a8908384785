"""Instances and programs that run in a JVM."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from grader.languages.java import types
from grader.model.actions import Call
from grader.model.api import Attribute, Signature
from grader.model.assignment import Limits
from grader.model.errors import GraderError
from grader.model.objects import Handle
from grader.model.observation import Observation, StepOutcome, Stop
from grader.model.values import ValueType
from grader.protocol.instance import Instance, RestartCase
from grader.protocol.programs import ProgramInstance
from grader.sandbox import Process

_NO_THREAD = "no thread"  # as in ErrorReplies.java


class JavaInstance(Instance):
    """An instance in a class loader of its own, whose JVM may outlive it.

    With `is_first_attempt`, it has only part of the case's time, and raises `RestartCase` when that is used up.
    """

    def __init__(self, process: Process, limits: Limits, is_first_attempt: bool) -> None:
        super().__init__(process, limits, loaded=StepOutcome())
        self._is_first_attempt = is_first_attempt
        self.is_healthy = True  # Nothing has happened that may have left the JVM's own classes broken.

    def _end(self) -> tuple[Stop | None, float]:
        """Return the exceeded limit, if any, and the CPU seconds, leaving the JVM running."""
        exceeded, cpu_seconds = self.process.check_limits()
        self._restart_if_timed_out(exceeded)
        if exceeded:
            self.is_healthy = False
        return exceeded, cpu_seconds

    def _restart_if_timed_out(self, stop: Stop | None) -> None:
        """Raise `RestartCase` if a first attempt, which has only part of the case's time, has run out of it."""
        if self._is_first_attempt and stop in (Stop.TIME, Stop.WALL):
            raise RestartCase

    def _target(self, member: Signature | Attribute, on: Handle | None) -> dict[str, Any]:
        """Add the Java class of the member's module and, for an attribute, the declaration to suggest."""
        target = super()._target(member, on)
        target["module_class"] = types.module_class(member.module)
        if isinstance(member, Attribute):
            target["wanted"] = types.field_declaration(member, is_static=on is None)
        return target

    def _call_request(self, call: Call, on: Handle | None, keep: bool, watch: Sequence[str]) -> dict[str, Any]:
        """Add whether it calls a constructor, and the declaration to suggest if the method is missing."""
        request = super()._call_request(call, on, keep, watch)
        request["constructs"] = call.signature.constructs
        request["wanted"] = types.method_declaration(call, is_static=on is None)
        return request

    def _ask(
        self, request: dict[str, Any], declared: Sequence[ValueType] = (), watch: Sequence[str] = ()
    ) -> StepOutcome:
        """Send a request, record whether the JVM is still fit for reuse, and turn lists into the declared tuples."""
        try:
            outcome = super()._ask(request, declared, watch)
        except BaseException:  # The JVM is in the middle of a request.
            self.is_healthy = False
            raise
        self._restart_if_timed_out(outcome.stop)
        if outcome.stop or (outcome.raised and "Error" in outcome.raised.names):
            self.is_healthy = False
        if _was_refused_a_thread(outcome):
            exceeded, _ = self.process.check_limits()
            if exceeded:
                return replace(outcome, stop=exceeded, detail="")
        check_threads(outcome)
        if not declared:
            return outcome
        watched = dict(zip(watch, declared[1:], strict=True))
        after = {name: types.with_tuples(value, watched[name]) for name, value in outcome.after.items()}
        return replace(outcome, returned=types.with_tuples(outcome.returned, declared[0]), after=after)


class JavaProgram(ProgramInstance):
    def wait(self) -> Observation:
        observation = super().wait()
        check_threads(observation.outcomes[-1])
        return observation


def _was_refused_a_thread(outcome: StepOutcome) -> bool:
    return outcome.stop is Stop.MEMORY and outcome.detail == _NO_THREAD


def check_threads(outcome: StepOutcome) -> None:
    """Raise `GraderError` if the JVM could not start a thread, though the case was within its limit on processes."""
    if _was_refused_a_thread(outcome):
        raise GraderError("The machine refused the JVM a thread.")

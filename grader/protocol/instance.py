"""An instance: one fresh, running copy of a submission under limits. It is the grader's end of docs/protocol.md."""

import json
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from typing import Any

from grader.model import wire
from grader.model.actions import Call, Load
from grader.model.api import Attribute, Signature
from grader.model.assignment import Limits
from grader.model.errors import GraderError
from grader.model.objects import Callback, Handle
from grader.model.observation import Observation, StepOutcome, Stop
from grader.model.values import TypeKind, ValueType
from grader.protocol import replies
from grader.sandbox import Process

_CALLBACK = b'{"callback":'  # starts the line with which student code calls back
_DEEPEST_CALLBACK = 50


class StartOver(Exception):
    """The instance was a short cut that did not do. Only one whose conditions say `can_start_over` raises this."""


class Operator(StrEnum):
    """The first operand is the one that is asked."""

    EQ = "eq"
    LT = "lt"
    LE = "le"
    GT = "gt"
    GE = "ge"
    ADD = "add"
    SUB = "sub"
    MUL = "mul"
    TRUEDIV = "truediv"
    NEG = "neg"
    BOOL = "bool"
    STR = "str"
    REPR = "repr"
    HASH = "hash"
    LEN = "len"
    CONTAINS = "contains"
    GETITEM = "getitem"
    SETITEM = "setitem"
    ITER = "iter"
    NEXT = "next"  # At the end it raises StopIteration, in every language.


class Instance:
    """Each request gives an `StepOutcome`. Values may hold handles, and arguments may hold callbacks too.

    With `keep`, the outcome has a handle to the result even if that is plain data.
    """

    def __init__(self, process: Process, limits: Limits, loaded: StepOutcome) -> None:
        self.process = process
        self._limits = limits
        self._loaded = loaded
        self._callbacks: list[Callback] = []
        self._callback_depth = 0

    def prepare(self, setup: Signature | None) -> Observation | None:
        """Start the clock, and call `setup`. Returns what went wrong up to there, if anything did."""
        if not self._loaded.has_result:
            return Observation((self._loaded,), failed_early=Load())
        self.restart_clock()
        if setup is None:
            return None
        call = Call(setup)
        outcome = self.call(call)
        return None if outcome.has_result else Observation((outcome,), failed_early=call)

    def restart_clock(self, limits: Limits | None = None) -> None:
        """Count time from now, against `limits` or else those that it was started with."""
        self.process.restart_clock(limits or self._limits)

    def call(self, call: Call, on: Handle | None = None, keep: bool = False, watch: Sequence[str] = ()) -> StepOutcome:
        """Call a function, or a method of `on`. The outcome has the values of the arguments in `watch` afterwards."""
        types = call.signature.types
        declared = [call.signature.returns, *(types[name] for name in watch)]
        return self._ask(self._call_request(call, on, keep, watch), declared, watch)

    def get(self, attribute: Attribute, on: Handle | None = None, keep: bool = False) -> StepOutcome:
        """Read a constant, or an attribute of `on`."""
        return self._ask({"op": "get", **self._target(attribute, on), "keep": keep}, [attribute.type])

    def set(self, attribute: Attribute, value: object, on: Handle | None = None) -> StepOutcome:
        return self._ask({"op": "set", **self._target(attribute, on), "args": [self._encode(value)]})

    def read(self, value: object, declared: ValueType) -> StepOutcome:
        """What a value that holds handles is now: kept lists and the like come back as data."""
        return self._ask({"op": "read", "args": [self._encode(value)]}, [declared])

    def operate(self, operator: Operator, *operands: object, keep: bool = False) -> StepOutcome:
        args = [self._encode(operand) for operand in operands]
        return self._ask({"op": "operate", "name": operator, "args": args, "keep": keep})

    def execute(self, source: str, as_main: bool) -> StepOutcome:
        """Run a statement as at a prompt. The result says whether it showed a value. Needs `Feature.DOCTESTS`."""
        return self._ask({"op": "execute", "source": source, "main": as_main})

    def finish(self, observation: Observation) -> Observation:
        """Add what only the end shows: the CPU time, and a limit that was passed between two looks."""
        slept = self.process.slept
        exceeded, cpu_seconds = self._end()
        *earlier, last = observation.outcomes
        if exceeded:
            last = replace(last, stop=exceeded, raised=None)
        return observation._replace(outcomes=(*earlier, last), cpu_seconds=cpu_seconds, slept=slept)

    def _end(self) -> tuple[Stop | None, float]:
        ending = self.process.stop()
        return ending.exceeded, ending.cpu_seconds

    def _call_request(self, call: Call, on: Handle | None, keep: bool, watch: Sequence[str]) -> dict[str, Any]:
        types = call.signature.types
        args = []
        for name, value in call.args.items():
            is_stream = types[name].kind is TypeKind.INPUT and isinstance(value, str)
            args.append({"input": value} if is_stream else self._encode(value))
        return {
            "op": "call",
            **self._target(call.signature, on),
            "args": args,
            "keywords": call.by_keyword,
            "stdin": call.stdin,
            "keep": keep,
            "watch": [list(call.args).index(name) for name in watch],
        }

    def _target(self, member: Signature | Attribute, on: Handle | None) -> dict[str, Any]:
        return {"module": member.module, "name": member.name, "on": on.number if on else None}

    def _encode(self, value: object) -> Any:
        return wire.encode(value, self._encode_reference)

    def _encode_reference(self, value: object) -> Any:
        if isinstance(value, Handle):
            return {"ref": value.number}
        if isinstance(value, Callback):
            self._callbacks.append(value)
            return {"callback": len(self._callbacks) - 1}
        raise TypeError(f"{type(value).__name__} cannot be passed to student code")

    def _ask(
        self, request: dict[str, Any], declared: Sequence[ValueType] = (), watch: Sequence[str] = ()
    ) -> StepOutcome:
        """Send a request, and serve callbacks until its reply comes. `declared` has the types of what comes back."""
        if classes := [name for each in declared for name in each.classes]:
            request["classes"] = classes
        self.process.send(json.dumps(request).encode())
        line = self.process.receive()
        while line and line.startswith(_CALLBACK) and (answer := self._call_back(line)):
            self.process.send(json.dumps(answer).encode())
            line = self.process.receive()
        return outcome_of(self.process, line, watch)

    def _call_back(self, line: bytes) -> dict[str, Any] | None:
        """The answer for student code, or None if the line makes no sense."""
        try:
            message = json.loads(line)
            callback = self._callbacks[message["callback"]]
            args = [wire.decode(arg) for arg in message["args"]]
            keywords = {str(name): wire.decode(arg) for name, arg in dict(message["keywords"]).items()}
        except replies.NONSENSE:
            return None
        if self._callback_depth == _DEEPEST_CALLBACK:
            return {"op": "raise", "names": ["RecursionError"], "text": "too many nested callbacks"}
        self._callback_depth += 1
        try:
            result = callback.function(*args, **keywords)
        except GraderError:
            raise
        except Exception as error:
            return {"op": "raise", "names": [kind.__name__ for kind in type(error).__mro__], "text": str(error)}
        finally:
            self._callback_depth -= 1
        return {"op": "return", "value": self._encode(result)}


def outcome_of(process: Process, line: bytes | None, watched: Sequence[str] = ()) -> StepOutcome:
    """The outcome for what `process.receive` gave, with all that was printed since the last one."""
    outcome = replies.of_ending(process.stop()) if line is None else replies.parse(line, watched)
    if outcome.raised:
        process.raise_if_machine_error(f"{outcome.raised.names[0]}: {outcome.raised.text}")
    return replies.with_output(outcome, process.read_output())

"""An instance: one fresh, running copy of a submission under limits, with its working folder."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from grader.model import wire
from grader.model.actions import Call, Load
from grader.model.api import Attribute, Signature
from grader.model.assignment import Limits
from grader.model.objects import Handle
from grader.model.observation import Observation, StepOutcome, Stop
from grader.model.values import TypeKind, ValueType
from grader.protocol import replies
from grader.sandbox import Process

__tracebackhide__ = True  # A failure of the `student` fixture shows the test, and not this file.


class RestartCase(Exception):
    """The case outlasted its short first attempt, and must be run again on a new instance.

    It is raised only if the instance was started with `RunSettings.can_start_over`.
    """


class Instance:
    """Sends requests to the harness in one process, and returns a `StepOutcome` for each.

    Arguments and results may hold handles. With `keep`, the outcome has a handle to the result even if that is plain
    data.
    """

    def __init__(self, process: Process, limits: Limits, loaded: StepOutcome) -> None:
        self.process = process
        self._limits = limits
        self._loaded = loaded

    def prepare(self, setup: Signature | None) -> Observation | None:
        """Start the clock and call `setup`, if any. Return the observation of a failed load or setup, or else None."""
        if not self._loaded.has_result:
            return Observation((self._loaded,), failed_early=Load())
        self.restart_clock()
        if setup is None:
            return None
        call = Call(setup)
        outcome = self.call(call)
        return None if outcome.has_result else Observation((outcome,), failed_early=call)

    def restart_clock(self, limits: Limits | None = None) -> None:
        """Count time from now, against `limits` or else those that the instance was started with."""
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
        """Assign a value to a constant, or to an attribute of `on`."""
        return self._ask({"op": "set", **self._target(attribute, on), "args": [_encode(value)]})

    def read(self, value: object, declared: ValueType) -> StepOutcome:
        """Return the current contents of a value that holds handles: a kept list, say, comes back as data."""
        return self._ask({"op": "read", "args": [_encode(value)]}, [declared])

    def execute(self, source: str, as_main: bool) -> StepOutcome:
        """Run a statement as at a prompt. The result says whether it showed a value. Needs `Feature.DOCTESTS`."""
        return self._ask({"op": "execute", "source": source, "main": as_main})

    def finish(self, observation: Observation) -> Observation:
        """End the instance, and add to the observation its CPU time and any limit that was exceeded unnoticed."""
        slept = self.process.slept
        exceeded, cpu_seconds = self._end()
        *earlier, last = observation.outcomes
        if exceeded:
            last = replace(last, stop=exceeded, raised=None)
        return observation._replace(outcomes=(*earlier, last), cpu_seconds=cpu_seconds, slept=slept)

    def _end(self) -> tuple[Stop | None, float]:
        """Stop the process. Return the limit that it exceeded, if any, and its CPU seconds."""
        ending = self.process.stop()
        return ending.exceeded, ending.cpu_seconds

    def _call_request(self, call: Call, on: Handle | None, keep: bool, watch: Sequence[str]) -> dict[str, Any]:
        """Return the JSON request for a call."""
        types = call.signature.types
        args = []
        for name, value in call.args.items():
            is_stream = types[name].kind is TypeKind.INPUT and isinstance(value, str)
            args.append({"input": value} if is_stream else _encode(value))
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
        """Return the members of a request that say which function or attribute it is about."""
        return {"module": member.module, "name": member.name, "on": on.number if on else None}

    def _ask(
        self, request: dict[str, Any], declared: Sequence[ValueType] = (), watch: Sequence[str] = ()
    ) -> StepOutcome:
        """Send a request and return its outcome. `declared` has the types of the result and the watched arguments."""
        if classes := [name for each in declared for name in each.classes]:
            request["classes"] = classes
        self.process.send(json.dumps(request).encode())
        return parse_outcome(self.process, self.process.receive(), watch)


def _encode(value: object) -> Any:
    """Return the JSON data for an argument, in which a handle becomes a reference by number."""

    def encode_handle(part: object) -> Any:
        if isinstance(part, Handle):
            return {"ref": part.number}
        raise TypeError(f"{type(part).__name__} cannot be passed to student code")

    return wire.encode(value, encode_handle)


def parse_outcome(process: Process, line: bytes | None, watched: Sequence[str] = ()) -> StepOutcome:
    """Return the outcome for a reply, or for the process's end if `line` is None, with what was printed meanwhile."""
    outcome = replies.outcome_of_exit(process.stop()) if line is None else replies.parse(line, watched)
    if outcome.raised:
        process.raise_if_machine_error(f"{outcome.raised.names[0]}: {outcome.raised.text}")
    return replies.with_output(outcome, process.read_output())


def case_files(
    shared: Mapping[str, bytes], given: Mapping[str, str | bytes], absent: Collection[str] = ()
) -> Mapping[str, bytes]:
    """Return the `shared` files with a case's `given` files laid over them, and without those named in `absent`."""
    replaced = {*given, *absent}
    files = {name: data for name, data in shared.items() if name.partition("/")[0] not in replaced}
    own = {name: data.encode(errors="replace") if isinstance(data, str) else data for name, data in given.items()}
    for path, data in files.items():
        name = path.replace("\\", "/").rpartition("/")[2]
        if name in own and data == shared.get(name):  # A copy under a folder must not keep the old contents.
            files[path] = own[name]
    return files | own

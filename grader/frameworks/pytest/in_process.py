"""Proxies in this very process, for tests that the user's own pytest runs with the `student` fixture."""

import json
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import pytest

from grader.frameworks.pytest.relay import Relay
from grader.languages.python.harness.proxies.caller import Caller
from grader.languages.python.harness.proxies.classes import name_of
from grader.model.assignment import Limits
from grader.model.objects import Handle
from grader.model.observation import StepOutcome, Stop
from grader.protocol import replies
from grader.protocol.instance import Instance

__tracebackhide__ = True

_PROXY_REQUEST = b'{"op":"proxies","usual_recursion":false,"guarded":false,"setup":[]}'
Explain = Callable[[StepOutcome], str]  # words a failure for the test
FindMethod = Callable[[Handle, str], object]  # gives what to call for an object's method like `Stack.push`, or None


class ProxyInstance(Instance):
    """Takes over a Python instance. Its results hold proxies, and the code's exceptions are raised as they are."""

    def __init__(self, instance: Instance, explain: Explain, find_method: FindMethod) -> None:
        super().__init__(instance.process, Limits(), StepOutcome())
        self.caller = _InProcessCaller(instance, explain, find_method)

    def _ask(self, request: dict[str, Any], declared: object = (), watch: object = ()) -> StepOutcome:
        """Send a request through the proxies, and return its value. An exception of the code's is raised."""
        return StepOutcome(returned=self.caller.ask("evaluate", json.dumps(request)))


class _InProcessCaller(Caller):
    """The tests' end of the proxies, in this process. Files and patches do not cross."""

    shares_between_calls = False

    def __init__(self, instance: Instance, explain: Explain, find_method: FindMethod) -> None:
        super().__init__()
        self._instance = instance
        self._explain = explain
        self._find_method = find_method
        self._relay = Relay(instance.process)
        instance.process.send(_PROXY_REQUEST)

    def handle_of(self, value: object) -> Handle | None:
        """Return the handle by which a request names the object behind a proxy, or None if `value` is no proxy."""
        return Handle(name_of(type(value)), self.tables.remote.numbers[id(value)]) if self.is_proxy(value) else None

    def get(self, target: object, name: str) -> Any:
        """Return a remote attribute, or what `find_method` gives for it in any class of the object."""
        if handle := self.handle_of(target):
            for kind in (target if isinstance(target, type) else type(target)).__mro__:
                if method := self._find_method(handle, f"{name_of(kind)}.{name}"):
                    return method
        return super().get(target, name)

    def permits(self, use: str) -> bool:
        """Permit every risky operation, except that the code's `StopIteration` may not end a loop of the test's."""
        return use != "StopIteration"

    def is_own_module(self, name: str) -> bool:
        return name.partition(".")[0] not in (*sys.stdlib_module_names, "numpy", "pandas")

    def send_line(self, line: str) -> None:
        """Send a line to the instance. An outermost request restarts its clock."""
        if not self.depth:
            self._instance.restart_clock()
        self._instance.process.send(line.encode())

    def receive_line(self) -> str:
        """Return the instance's next message, and pass on its output. Fail the test if it has ended instead."""
        line = self._relay.receive_from_code()
        for stream, text in zip((sys.stdout, sys.stderr), self._relay.take_output(), strict=True):
            stream.write(text)
        if line is None:
            assert self._relay.failure
            self._stop_and_fail(self._relay.failure)
        return line.decode(errors="replace")

    def fail(self, reason: str) -> NoReturn:
        self._stop_and_fail(StepOutcome(stop=Stop.MISSING, detail=reason))

    def fail_on_bad_message(self) -> NoReturn:
        self._stop_and_fail(StepOutcome(stop=Stop.GARBLED))

    def _stop_and_fail(self, outcome: StepOutcome) -> NoReturn:
        """Stop the code's process, and fail the running test with an explanation of `outcome`."""
        self._instance.process.stop()
        pytest.fail(self._explain(outcome), pytrace=False)

    def exception_to_raise(self, op: str, args: Sequence[Any], reply: Sequence[Any]) -> BaseException:
        """Return the code's exception with a note on where it arose. Fail the test for a missing name."""
        error = super().exception_to_raise(op, args, reply)
        if id(error) in self.error_reports:
            outcome = replies.parse(f"{{{self.error_reports[id(error)]}}}")
            if outcome.stop is Stop.MISSING or not isinstance(error, Exception | SystemExit):
                pytest.fail(self._explain(outcome), pytrace=False)
            error.add_note(self._explain(outcome))
        return error

"""Proxies in this very process, for tests that the user's own pytest runs with the `student` fixture."""

import json
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from grader.frameworks.pytest.relay import Relay
from grader.languages.python.harness.proxies.caller import Caller
from grader.languages.python.harness.proxies.classes import name_of
from grader.model.observation import StepOutcome, Stop
from grader.protocol import replies
from grader.protocol.instance import Instance

_PROXY_REQUEST = {"op": "proxies", "usual_recursion": False, "guarded": False, "setup": [], "unread": ""}


class ProxyListener(ABC):
    """Decides what a proxy's attributes are, and how failures are reported."""

    @abstractmethod
    def attribute(self, classes: Sequence[str], name: str, find: Callable[[], Any]) -> Any:
        """Return an attribute of a proxy whose MRO has these class names. `find` fetches the remote one."""

    @abstractmethod
    def explain(self, outcome: StepOutcome) -> str:
        """Return a note to add to an exception that the code has raised."""

    @abstractmethod
    def fail(self, outcome: StepOutcome) -> NoReturn:
        """Fail the running test, as the code has gone over a limit, ended, or lacks a name."""


class InProcessCaller(Caller):
    """Uses a Python instance's objects through proxies. From its first request, the instance serves only that.

    Each request has the limits anew. Files and patches do not cross, and lists are shared for one call.
    """

    shares_between_calls = False

    def __init__(self, instance: Instance, listener: ProxyListener) -> None:
        super().__init__()
        self._instance = instance
        self._listener = listener
        self._relay = Relay(instance.process)
        self._has_begun = False

    def member(self, module: str, name: str) -> Any:
        """Return what `api` calls `name` in `module`. With no name it is that module, and with neither the entry."""
        return self.ask("member", module, name)

    def get(self, target: object, name: str) -> Any:
        __tracebackhide__ = True
        classes = [name_of(kind) for kind in (target if isinstance(target, type) else type(target)).__mro__]
        return self._listener.attribute(classes, name, lambda: super(InProcessCaller, self).get(target, name))

    def permits(self, use: str) -> bool:
        """Permit every risky operation, except that the code's exceptions may not skip a test or end its loop."""
        return use not in ("SkipTest", "StopIteration")

    def is_own_module(self, name: str) -> bool:
        return name.partition(".")[0] not in (*sys.stdlib_module_names, "numpy", "pandas")

    def send_line(self, line: str) -> None:
        """Send a line to the instance. An outermost request restarts its clock."""
        if not self.depth:
            self._instance.restart_clock()
        if not self._has_begun:  # It has no reply.
            line = f"{json.dumps(_PROXY_REQUEST)}\n{line}"
        self._has_begun = True
        self._instance.process.send(line.encode())

    def receive_line(self) -> str:
        """Return the instance's next message, and pass on its output. Fail the test if it has ended instead."""
        __tracebackhide__ = True
        line = self._relay.receive_from_code()
        for stream, data in zip((sys.stdout, sys.stderr), self._relay.take_output(), strict=True):
            stream.write(data.decode(errors="replace"))
        if line is None:
            self._fail(self._relay.outcome)
        return line.decode(errors="replace")

    def fail(self, reason: str) -> NoReturn:
        self._fail(StepOutcome(stop=Stop.MISSING, detail=reason))

    def fail_on_bad_message(self) -> NoReturn:
        self._fail(StepOutcome(stop=Stop.GARBLED))

    def _fail(self, outcome: StepOutcome) -> NoReturn:
        __tracebackhide__ = True
        self._instance.process.stop()
        self._listener.fail(outcome)

    def exception_to_raise(self, op: str, args: Sequence[Any], reply: Sequence[Any]) -> BaseException:
        """Return the code's exception with a note on where it arose. Fail the test for a missing name."""
        __tracebackhide__ = True
        error = super().exception_to_raise(op, args, reply)
        if id(error) in self.error_reports:
            outcome = replies.parse(f"{{{self.error_reports[id(error)]}}}")
            if outcome.stop is Stop.MISSING or not isinstance(error, Exception | SystemExit):
                self._listener.fail(outcome)
            error.add_note(self._listener.explain(outcome))
        return error

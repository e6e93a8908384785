"""The `student` fixture in a language that has proxies. What `api` declares is called as it says."""

import io
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import pytest

from grader.frameworks.pytest.in_process import InProcessCaller, ProxyListener
from grader.groups.context import BuiltSubmission
from grader.model.actions import Call, Execute, Get
from grader.model.api import Attribute, Signature
from grader.model.objects import Handle
from grader.model.observation import StepOutcome, Stop
from grader.model.text import escape_controls
from grader.model.values import TypeKind
from grader.protocol.instance import Instance
from grader.pytest_plugin import arguments


class ProxyCaller(ProxyListener):
    """Calls a Python submission for `StudentApi`. Objects and exceptions come back as proxies."""

    def __init__(self, built: BuiltSubmission, instance: Instance) -> None:
        self.api = built.assignment.api
        self._built = built
        self._proxies = InProcessCaller(instance, self)
        self._action: Call | Get | Execute = Execute("")  # what a failure is told about

    def entry(self) -> Any:
        """Return the proxy for the entry's module."""
        return self._proxies.member("", "")

    def call(self, signature: Signature, on: Handle | None, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        __tracebackhide__ = True
        return self._call(signature, lambda: self._proxies.member(signature.module, signature.name), args, keywords)

    def get(self, attribute: Attribute, on: Handle | None) -> Any:
        __tracebackhide__ = True
        self._action = Get(attribute)
        return self._proxies.member(attribute.module, attribute.name)

    def set(self, attribute: Attribute, on: Handle | None, value: object) -> None:
        __tracebackhide__ = True
        arguments.check_type(attribute.name, self._with_handles(value), attribute.type)
        owner, _, name = attribute.name.rpartition(".")
        setattr(self._proxies.member(attribute.module, owner), name, value)

    def attribute(self, classes: Sequence[str], name: str, find: Callable[[], Any]) -> Any:
        """Return a proxy's attribute. A method that `api` declares is wrapped, so that its arguments are checked."""
        __tracebackhide__ = True
        declared = [self.api.functions.get(f"{each}.{name}") for each in classes]
        signature = next(filter(None, declared), None)
        if not signature:
            return find()

        def call(*args: Any, **keywords: Any) -> Any:
            __tracebackhide__ = True
            return self._call(signature, find, args, keywords)

        return call

    def _call(
        self, signature: Signature, find: Callable[[], Any], args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        """Check the arguments against `signature`, and call the remote function that `find` fetches.

        They are copied, and passed by position, whatever the student has named the parameters.
        """
        __tracebackhide__ = True
        given = arguments.bind(signature, args, keywords)
        self._action = call = Call(signature, {name: self._with_handles(value) for name, value in given.items()})
        for name, value in given.items():
            arguments.check_type(name, call.args[name], signature.types[name])
            is_stream = signature.types[name].kind is TypeKind.INPUT and isinstance(value, str)
            given[name] = io.StringIO(value) if is_stream else arguments.copy_containers(value, lambda item: item)
        try:
            function = find()
        except AttributeError:
            self.fail(StepOutcome(stop=Stop.MISSING))
        by_keyword = {name: given.pop(name) for name in call.by_keyword}
        try:
            return function(*given.values(), **by_keyword)
        finally:
            self._action = Execute("")

    def _with_handles(self, value: object) -> object:
        """Return a copy of `value` with a `Handle` for each proxy, as type checks and messages expect."""
        is_proxy = self._proxies.is_proxy
        return arguments.copy_containers(value, lambda item: Handle(type(item).__name__, 0) if is_proxy(item) else item)

    def explain(self, outcome: StepOutcome) -> str:
        """Return the feedback for the failure of the current call."""
        explainer = self._built.crash_explainer
        feedback = explainer.judge(self._action, outcome, self._built.assignment.limits).feedback
        if isinstance(self._action, Execute):
            return escape_controls(feedback._replace(call="").message)
        return escape_controls(explainer.with_definition(self._action, feedback).message)

    def fail(self, outcome: StepOutcome) -> NoReturn:
        __tracebackhide__ = True
        pytest.fail(self.explain(outcome), pytrace=False)

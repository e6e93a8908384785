"""The `student` fixture: a submission's functions, called as if they were here."""

import builtins
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pytest

from grader.groups.context import BuiltSubmission
from grader.judge.exceptions import builtin_names
from grader.languages import Feature
from grader.model.actions import Call, Get
from grader.model.api import Attribute, Signature
from grader.model.assignment import RunSettings
from grader.model.errors import suggest
from grader.model.objects import Foreign, Handle
from grader.model.observation import Raised, StepOutcome
from grader.model.result import Judgement
from grader.model.text import escape_controls
from grader.model.values import TypeKind, ValueType, find_type_mismatch
from grader.protocol.instance import Instance
from grader.pytest_plugin import arguments
from grader.pytest_plugin.proxy_caller import ProxyCaller


@contextmanager
def start(built: BuiltSubmission) -> Iterator[Any]:
    """Start a fresh instance of the submission, and give the value of the `student` fixture for it."""
    limits = built.assignment.limits
    with built.runner.start(RunSettings(limits, hidden=True), 0) as instance:
        if failure := instance.prepare(built.assignment.setup_before(None)):
            pytest.fail(_message(built.crash_explainer.judge_early(failure, limits)), pytrace=False)
        if Feature.PROXIES in built.language.features:
            caller = ProxyCaller(built, instance)
            yield StudentApi(caller) if caller.api else caller.entry()
        else:
            yield StudentApi(_HandleCaller(built, instance))


class _HandleCaller:
    """Calls a submission in a language without proxies, such as Java. Objects come back as handles."""

    def __init__(self, built: BuiltSubmission, instance: Instance) -> None:
        self.api = built.assignment.api
        self._limits = built.assignment.limits
        self._explainer = built.crash_explainer
        self._instance = instance

    def call(self, signature: Signature, on: Handle | None, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        __tracebackhide__ = True
        given = arguments.bind(signature, args, keywords)
        call = Call(
            signature, {name: _to_argument(name, value, signature.types[name]) for name, value in given.items()}
        )
        self._instance.restart_clock()
        return self._result(call, self._instance.call(call, on, keep=_is_object(signature.returns)))

    def get(self, attribute: Attribute, on: Handle | None) -> Any:
        __tracebackhide__ = True
        self._instance.restart_clock()
        return self._result(Get(attribute), self._instance.get(attribute, on, keep=_is_object(attribute.type)))

    def set(self, attribute: Attribute, on: Handle | None, value: object) -> None:
        __tracebackhide__ = True
        self._instance.restart_clock()
        argument = _to_argument(attribute.name, value, attribute.type)
        self._result(Get(attribute), self._instance.set(attribute, argument, on))

    def _result(self, action: Call | Get, outcome: StepOutcome) -> Any:
        """Pass on a step's output, and return its value. Fail the test if the code went over a limit or ended.

        An exception is raised as the nearest built-in one, so that `pytest.raises` works.
        """
        __tracebackhide__ = True
        sys.stdout.write(outcome.stdout)
        sys.stderr.write(outcome.stderr)
        if outcome.has_result:
            if outcome.kept and outcome.returned is not None:
                return StudentApi(self, outcome.kept, action.result_type.required.name)
            return self._wrap_handles(outcome.returned, action.result_type)
        judgement = self._explainer.judge(action, outcome, self._limits)
        judgement = replace(judgement, feedback=self._explainer.with_definition(action, judgement.feedback))
        if outcome.stop or not outcome.raised:
            pytest.fail(_message(judgement), pytrace=False)
        error = _nearest_builtin(outcome.raised)(outcome.raised.text)
        error.add_note(_message(judgement))
        raise error

    def _wrap_handles(self, value: Any, declared: ValueType) -> Any:
        """Return the value with a `StudentApi` for each object of a declared class, in lists and dicts too."""
        declared = declared.required
        if not declared.classes or find_type_mismatch(value, declared):
            return value
        if isinstance(value, Handle):
            return StudentApi(self, value, declared.name)
        if isinstance(value, dict):
            return {key: self._wrap_handles(item, declared.items[1]) for key, item in value.items()}
        if isinstance(value, list | tuple | set):
            return type(value)(self._wrap_handles(item, declared.item(index)) for index, item in enumerate(value))
        return value


def _message(judgement: Judgement) -> str:
    return escape_controls(judgement.feedback.message)


def _is_object(declared: ValueType) -> bool:
    return declared.required.kind is TypeKind.OBJECT


def _to_argument(name: str, value: object, declared: ValueType) -> object:
    """Return a test's value as an argument for the code: a checked copy, with handles for the code's objects."""
    if isinstance(value, StudentApi):
        return value._handle
    value = arguments.copy_containers(value, _as_handle)
    arguments.check_type(name, value, declared)
    return value


def _as_handle(value: object) -> object:
    """Return the handle that a `StudentApi` wraps. Any other value is returned as it is."""
    if not isinstance(value, StudentApi):
        return value
    return value._handle or Foreign("the submission")


def _nearest_builtin(raised: Raised) -> type[Exception]:
    """Return Python's closest built-in class for the code's exception, among those that take only a text."""
    for name in builtin_names(raised):
        kind = getattr(builtins, name, None)
        takes_more_than_text = name.endswith(("codeError", "Group", "TranslateError"))
        if isinstance(kind, type) and issubclass(kind, Exception) and not takes_more_than_text:
            return kind
    return Exception


class StudentApi:
    """The submission, one of its modules, or an object in it. Its attributes are those that `api` declares."""

    _caller: _HandleCaller | ProxyCaller
    _handle: Handle | None
    _owner: str  # the class or the module, as `api` has it

    def __init__(self, caller: _HandleCaller | ProxyCaller, handle: Handle | None = None, owner: str = "") -> None:
        vars(self).update(_caller=caller, _handle=handle, _owner=owner)

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        api = self._caller.api
        key = self._api_name(name)
        if key in api.attributes:
            return self._caller.get(api.attributes[key], self._handle)
        if any(f"{module}.".startswith(f"{key}.") for module in api.modules):
            return StudentApi(self._caller, owner=key)
        if key not in api.functions:
            raise AttributeError(f"`{key}` is not declared in `api`. {suggest(key, api.members)}")

        def call(*args: Any, **keywords: Any) -> Any:
            __tracebackhide__ = True
            return self._caller.call(api.functions[key], self._handle, args, keywords)

        return call

    def __setattr__(self, name: str, value: object) -> None:
        __tracebackhide__ = True
        if attribute := self._caller.api.attributes.get(self._api_name(name)):
            self._caller.set(attribute, self._handle, value)
        else:
            vars(self)[name] = value

    def _api_name(self, name: str) -> str:
        """Return the name under which `api` would declare this attribute, like `Stack.push`."""
        member = self._caller.api.functions.get(name)
        if not self._owner or (member and member.module == self._owner):
            return name
        return f"{self._owner}.{name}"

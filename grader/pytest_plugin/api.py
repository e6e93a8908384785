"""The `student` fixture: a submission's functions, called as if they were here."""

import builtins
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pytest

from grader.frameworks.pytest.in_process import ProxyInstance
from grader.groups.context import BuiltSubmission
from grader.judge.exceptions import builtin_names
from grader.languages import Feature
from grader.model.actions import Call, Execute, Get
from grader.model.api import Attribute, Signature
from grader.model.assignment import RunSettings
from grader.model.errors import suggest
from grader.model.objects import Foreign, Handle
from grader.model.observation import Raised, StepOutcome
from grader.model.text import escape_controls
from grader.model.values import TypeKind, ValueType, find_type_mismatch
from grader.protocol.instance import Instance

__tracebackhide__ = True


@contextmanager
def start(built: BuiltSubmission) -> Iterator[Any]:
    """Start a fresh instance of the submission, and give the value of the `student` fixture for it."""
    limits = built.assignment.limits
    with built.runner.start(RunSettings(limits, hidden=True), 0) as instance:
        if failure := instance.prepare(built.assignment.setup_before(None)):
            message = built.crash_explainer.judge_early(failure, limits).feedback.message
            pytest.fail(escape_controls(message), pytrace=False)
        caller = _ApiCaller(built, instance)
        yield caller.proxies.ask("entry") if caller.proxies and not caller.api else StudentApi(caller)


class _ApiCaller:
    """Uses what `api` declares, by the instance protocol. Objects come back as proxies if the language has those."""

    def __init__(self, built: BuiltSubmission, instance: Instance) -> None:
        self.api = built.assignment.api
        self.proxies = None
        self._built = built
        self._instance = instance
        self._restart_clock = instance.restart_clock
        self._action: Call | Get | None = None  # that is being performed
        if Feature.PROXIES in built.language.features:
            self._instance = ProxyInstance(instance, self._explain, self.find_function)
            self.proxies = self._instance.caller

    def find_function(self, on: Handle | None, name: str) -> Callable[..., Any] | None:
        """Return what calls the function of this name, as a method of `on` if given. None if it is not declared."""
        return partial(self._call, self.api.functions[name], on) if name in self.api.functions else None

    def _call(self, signature: Signature, on: Handle | None, /, *args: object, **keywords: object) -> Any:
        """Call a declared function with checked copies of a test's arguments, and return its result."""
        given = _bind(signature, args, keywords)
        call = Call(signature, {name: self._to_argument(name, given[name], signature.types[name]) for name in given})
        return self._perform(call, lambda: self._instance.call(call, on, keep=_is_object_type(signature.returns)))

    def get(self, attribute: Attribute, on: Handle | None) -> Any:
        return self._perform(
            Get(attribute), lambda: self._instance.get(attribute, on, keep=_is_object_type(attribute.type))
        )

    def set(self, attribute: Attribute, on: Handle | None, value: object) -> None:
        argument = self._to_argument(attribute.name, value, attribute.type)
        self._perform(Get(attribute), lambda: self._instance.set(attribute, argument, on))

    def _perform(self, action: Call | Get, request: Callable[[], StepOutcome]) -> Any:
        """Make the `request` for an action, pass on its output, and return its value. Fail the test at a limit.

        An exception that is only reported is raised as the nearest built-in one, so that `pytest.raises` works.
        """
        self._restart_clock()
        self._action = action
        try:
            outcome = request()
            message = "" if outcome.has_result else self._explain(outcome)
        finally:
            self._action = None
        sys.stdout.write(outcome.stdout)
        sys.stderr.write(outcome.stderr)
        if outcome.stop:
            pytest.fail(message, pytrace=False)
        if outcome.raised:
            error = _nearest_builtin(outcome.raised)(outcome.raised.text)
            error.add_note(message)
            raise error
        if outcome.kept and outcome.returned is not None:
            return StudentApi(self, outcome.kept, action.result_type.required.name)
        return self._wrap_handles(outcome.returned, action.result_type)

    def _explain(self, outcome: StepOutcome) -> str:
        """Return the feedback for a failure of the action that is being performed, or of any use of a proxy."""
        explainer, action = self._built.crash_explainer, self._action
        feedback = explainer.judge(action or Execute(""), outcome, self._built.assignment.limits).feedback
        feedback = explainer.with_definition(action, feedback) if action else feedback._replace(call="")
        return escape_controls(feedback.message)

    def _to_argument(self, name: str, value: object, declared: ValueType) -> object:
        """Return a test's value with handles for the code's objects. Raise `TypeError` if it is not as declared."""
        argument = self._with_handles(value)
        if not isinstance(value, StudentApi) and find_type_mismatch(argument, declared):
            raise TypeError(f"`{name}` must be of type {declared}")
        return argument

    def _with_handles(self, value: Any) -> object:
        """Return a copy of a value's lists, dicts, tuples and sets, with a handle for each object of the code's."""
        if type(value) is dict:
            return {key: self._with_handles(item) for key, item in value.items()}
        if type(value) in (list, tuple, set):
            return type(value)(map(self._with_handles, value))
        if isinstance(value, StudentApi):
            return value._handle or Foreign("the submission")
        return (self.proxies and self.proxies.handle_of(value)) or value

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


def _bind(signature: Signature, args: tuple[object, ...], keywords: dict[str, object]) -> dict[str, object]:
    """Return a call's arguments by parameter name, in the signature's order. Raise `TypeError` if they do not fit."""
    parameters = []
    for each in signature.parameters:
        default = each.default or inspect.Parameter.empty  # It is never passed on.
        parameters.append(inspect.Parameter(each.name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=default))
    return dict(inspect.Signature(parameters).bind(*args, **keywords).arguments)


def _is_object_type(declared: ValueType) -> bool:
    return declared.required.kind is TypeKind.OBJECT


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

    _caller: _ApiCaller
    _handle: Handle | None
    _owner: str  # the class or the module, as `api` has it

    def __init__(self, caller: _ApiCaller, handle: Handle | None = None, owner: str = "") -> None:
        vars(self).update(_caller=caller, _handle=handle, _owner=owner)

    def __getattr__(self, name: str) -> Any:
        """Return the value, module or function that `api` declares under this name."""
        api = self._caller.api
        key = self._api_name(name)
        if key in api.attributes:
            return self._caller.get(api.attributes[key], self._handle)
        if any(f"{module}.".startswith(f"{key}.") for module in api.modules):
            return StudentApi(self._caller, owner=key)
        if function := self._caller.find_function(self._handle, key):
            return function
        raise AttributeError(f"`{key}` is not declared in `api`. {suggest(key, api.members)}")

    def __setattr__(self, name: str, value: object) -> None:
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

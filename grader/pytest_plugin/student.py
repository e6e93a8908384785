"""The `student` fixture: a submission's functions, called as if they were here."""

import builtins
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, NoReturn

import pytest

from grader.engine.building import Program
from grader.judge.exceptions import python_names
from grader.languages.conversation import Conversation
from grader.model.assignment import Assignment, Case, Step
from grader.model.errors import Where, suggest
from grader.model.observation import Observation, Outcome
from grader.model.text import visible
from grader.model.values import Kind, Ref, Signature, misfit

_HERE = Where("pytest")


@contextmanager
def converse(program: Program, assignment: Assignment) -> Iterator["Student"]:
    with program.runner.converse(Case(_HERE, "", (), assignment.limits), 0, True) as conversation:
        yield Student(_Caller(program, assignment, conversation))


class _Caller:
    def __init__(self, program: Program, assignment: Assignment, conversation: Conversation) -> None:
        self.api, self._limits = assignment.api, assignment.limits
        self._program, self._conversation = program, conversation
        self._names = (f"object{number}" for number in count(1))
        if unready := conversation.prepare(assignment.api.get(assignment.setup)):
            self._fail(Step(_HERE), unready)

    def _fail(self, step: Step, seen: Observation) -> NoReturn:
        pytest.fail(self._message(step, seen), pytrace=False)

    def _message(self, step: Step, seen: Observation) -> str:
        return visible(self._program.judge.case(Case(_HERE, "", (step,), self._limits), seen).feedback.message)

    def call(self, signature: Signature, receiver: str, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        __tracebackhide__ = True
        shape = inspect.Signature(
            [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name, _ in signature.parameters]
        )
        given = dict(shape.bind(*args, **named).arguments)
        for name, declared in signature.parameters:
            if isinstance(given[name], Student):
                given[name] = Ref(given[name]._name)
            elif misfit(given[name], declared):
                raise TypeError(f"`{name}` must be of type {declared}")
        returns = signature.returns.items[0] if signature.returns.kind is Kind.OPTIONAL else signature.returns
        step = Step(_HERE, signature, receiver, given, bind=next(self._names) if returns.kind is Kind.OBJECT else "")
        self._conversation.process.restart_clock(self._conversation.limits)
        outcome = self._conversation.call(step)
        sys.stdout.write(outcome.stdout)
        sys.stderr.write(outcome.stderr)
        if outcome.stop or outcome.raised:
            self._raise(step, outcome)
        return (
            Student(self, step.bind, returns.name) if step.bind and outcome.returned is not None else outcome.returned
        )

    def _raise(self, step: Step, outcome: Outcome) -> NoReturn:
        """An exception comes back as the nearest built-in one, so that `pytest.raises` works."""
        __tracebackhide__ = True
        shown = Step(
            _HERE, step.signature, step.receiver, {k: v.name if isinstance(v, Ref) else v for k, v in step.args.items()}
        )
        if outcome.stop or not outcome.raised:
            self._fail(shown, Observation((outcome,)))
        kinds = [
            kind for name in python_names(outcome.raised) if isinstance(kind := getattr(builtins, name, None), type)
        ]
        kind = next(
            (
                each
                for each in kinds
                if issubclass(each, Exception) and not each.__name__.endswith(("codeError", "Group", "TranslateError"))
            ),
            Exception,
        )
        error = kind(outcome.raised.text)
        error.add_note(self._message(shown, Observation((outcome,))))
        raise error


class Student:
    """The submission, or an object in it. Its attributes are those that `api` declares."""

    def __init__(self, caller: _Caller, name: str = "", owner: str = "") -> None:
        self._caller, self._name, self._owner = caller, name, owner

    def __getattr__(self, name: str) -> Callable[..., Any]:
        full, api = f"{self._owner}.{name}".lstrip("."), self._caller.api
        if full not in api:
            raise AttributeError(f"`{full}` is not declared in `api`. {suggest(full, api)}")

        def call(*args: Any, **named: Any) -> Any:
            __tracebackhide__ = True
            return self._caller.call(api[full], self._name, args, named)

        return call

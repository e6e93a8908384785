"""Calling an assignment's checkers, allowances, generators and evidence functions, under a time limit."""

import threading
import time
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from grader.hooks import locations
from grader.hooks.messages import (
    CallRequest,
    EvidenceResult,
    HookFailure,
    InvalidReturn,
    MissingFunction,
    Parameters,
    ScriptRequest,
    StepInputs,
)
from grader.hooks.process import Worker, WorkerEnded
from grader.model import wire
from grader.model.api import Api
from grader.model.assignment import Assignment, GeneratorCall, LoadToken
from grader.model.checkers import CheckerFailed, Fault, Run
from grader.model.errors import AuthorError, CodeTimeout, Location, Problem

# One evidence function may take this many times the limit in all, with the student's code that it has run.
_EVIDENCE_FACTOR = 20
_ADVICE = "Fix it, or raise `code_time` in assignment.yaml."
# An entry, and with it the process, goes away with the last copy of its assignment.
_HOOKS: "WeakKeyDictionary[LoadToken, dict[Path, Hooks]]" = WeakKeyDictionary()


class Hooks:
    """The Python files in an assignment's folder. Any thread may use it; the calls take turns.

    The worker starts with the first call, and again after a call that ended it.
    """

    def __init__(self, folder: Path, seconds: float) -> None:
        self.folder = folder.resolve()
        self._shown_folder = folder
        self._seconds = seconds
        self._worker: Worker | None = None
        self._lock = threading.RLock()
        self._described: dict[tuple[str, str], Parameters | MissingFunction] = {}
        self._load_problems: dict[str, Problem] = {}
        self._has_generated = False
        self._keys = count()

    @staticmethod
    def of(assignment: Assignment, shown_folder: Path | None = None) -> "Hooks":
        """Return the hooks that all copies of a loaded assignment share. Errors name files under `shown_folder`."""
        by_folder = _HOOKS.setdefault(assignment.load_token, {})
        return by_folder.setdefault(assignment.folder, Hooks(shown_folder or assignment.folder, assignment.code_time))

    def __reduce__(self) -> tuple[object, ...]:
        """A copy on another machine starts a worker of its own."""
        return Hooks, (self.folder, self._seconds)

    def close(self) -> None:
        with self._lock:
            if self._worker:
                self._worker.close()
            self._worker = None

    def describe(self, file: str, name: str) -> Parameters | MissingFunction:
        """Look for a function. Raises `AuthorError` if the file does not load."""
        if (file, name) not in self._described and file not in self._load_problems:
            reply = self._ask_while_loading("describe", file, name)
            if isinstance(reply, HookFailure):
                where = self._full(reply.where or Location(file))
                self._load_problems[file] = Problem(where, f"This file does not load: {reply.text}")
            else:
                self._described[file, name] = reply
        if file in self._load_problems:
            raise AuthorError([self._load_problems[file]])
        return self._described[file, name]

    def restart_generators(self) -> None:
        """What generators remember from an earlier plan must not change the cases of the next."""
        with self._lock:
            if self._has_generated:
                self.close()
            self._has_generated = False

    def generate(self, order: GeneratorCall) -> list[dict[str, Any]]:
        """The values of each case. Raises `AuthorError` if the generator fails."""
        with self._lock:
            self._has_generated = True
            return [self._generate_one(order, index) for index in range(order.cases)]

    def _generate_one(self, order: GeneratorCall, index: int) -> Any:
        reply = self._ask_while_loading("generate", order.using, order.seed, index, order.options)
        if isinstance(reply, HookFailure):
            where = self._full(reply.where) if reply.where else order.where
            raise AuthorError([Problem(where, f"The generator `{order.using}` failed: {reply.text}")])
        return wire.decode(reply)

    def check(self, name: str, run: Run, reference: Run | None) -> Fault | None:
        """A checker's answer. Raises `CheckerFailed` or `CodeTimeout` if it gives none."""
        subject = f"The checker `{name}`"
        reply = self._ask_while_grading(subject, "check", name, run, reference)
        if isinstance(reply, HookFailure):
            raise CheckerFailed(f"{subject} crashed{_at(reply.where)}: {reply.text}")
        if isinstance(reply, InvalidReturn):
            raise CheckerFailed(f"{subject} returned {reply.shown}. It must return None to pass, or a reason.")
        fault: Fault | None = reply
        return fault

    def adapt(self, name: str, inputs: StepInputs, run: Run | None) -> StepInputs | Run | None:
        """Ask an allowance for the inputs that it wants or, given their `run`, for what it makes of that.

        None means that it leaves the step alone. Raises `CheckerFailed` or `CodeTimeout` if it gives no answer.
        """
        subject = f"The allowance `{name}`"
        reply = self._ask_while_grading(subject, "adapt", name, inputs, run)
        if isinstance(reply, HookFailure):
            raise CheckerFailed(f"{subject} crashed{_at(reply.where)}: {reply.text}")
        if isinstance(reply, InvalidReturn):
            raise CheckerFailed(f"{subject} returned {reply.shown}. It must return None, or the run of `step.run()`.")
        answer: StepInputs | Run | None = reply
        return answer

    def search(self, pattern: str, text: str, flags: int) -> int | None:
        """Where the first match of a regular expression of the author's ends, if any. Raises `CodeTimeout`."""
        end = self._ask_while_grading(f"The pattern `{pattern}`", "search", pattern, text, flags)
        return end if isinstance(end, int) else None

    def is_valid(self, name: str, values: Mapping[str, Any]) -> bool:
        """An exception means no, as `valid` need not foresee every shape. Raises `CodeTimeout`."""
        return self._ask_while_grading(f"The `valid` function `{name}`", "is_valid", name, values) is True

    def gather(
        self,
        name: str,
        files: Mapping[str, bytes],
        api: Api,
        run_student: Callable[[CallRequest | ScriptRequest], Run],
    ) -> EvidenceResult:
        """Run an evidence function, with `run_student` answering its probe. Raises `CodeTimeout`."""
        subject = f"The evidence function `{name}`"
        allowed = self._seconds * _EVIDENCE_FACTOR
        deadline = time.monotonic() + allowed
        key = next(self._keys)
        event = None
        while not isinstance(event, EvidenceResult):
            if event is None:  # At first, and again if another submission's call has ended the worker meanwhile.
                event = self._ask_while_grading(subject, "start_evidence", key, name, dict(files), api)
            elif isinstance(event, HookFailure):
                event = EvidenceResult([], event)
            elif time.monotonic() > deadline:
                raise CodeTimeout(f"{subject} was still running{_at(event.where)} after {allowed:g} s. {_ADVICE}")
            else:
                event = self._ask_while_grading(subject, "resume_evidence", key, run_student(event))
        return event

    def _ask_while_loading(self, method: str, *args: object) -> Any:
        """Running out of time is a `HookFailure` like any other."""
        try:
            return self._ask(method, *args)
        except WorkerEnded as ended:
            text = f"it was still running after {self._seconds:g} s. {_ADVICE}"
            return HookFailure(text, locations.of_dump(self.folder, ended.dump))

    def _ask_while_grading(self, subject: str, method: str, *args: object) -> Any:
        try:
            return self._ask(method, *args)
        except WorkerEnded as ended:
            where = locations.of_dump(self.folder, ended.dump)
            raise CodeTimeout(f"{subject} was still running{_at(where)} after {self._seconds:g} s. {_ADVICE}") from None

    def _ask(self, method: str, *args: object) -> Any:
        """The worker's reply. Raises `WorkerEnded` only for a time-out."""
        with self._lock:
            if not self._worker or not self._worker.is_running:
                self.close()
                self._worker = Worker(self.folder)
            try:
                return self._worker.ask(self._seconds, method, *args)
            except WorkerEnded as ended:
                if ended.timed_out:
                    raise
                return HookFailure("its Python process ended", locations.of_dump(self.folder, ended.dump))

    def _full(self, where: Location) -> Location:
        return Location(str(self._shown_folder / where.file), where.line)


def _at(where: Location | None) -> str:
    return f" at {where}" if where else ""

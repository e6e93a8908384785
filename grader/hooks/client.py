"""Calling an assignment's checkers, allowances, generators and evidence functions, under a time limit."""

import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from grader.hooks import locations
from grader.hooks.messages import MAX_DETAIL_LENGTH, CallRequest, HookFailure, Parameters, ScriptRequest, StepInputs
from grader.hooks.process import Worker, WorkerEnded
from grader.model import wire
from grader.model.api import NO_API, Api
from grader.model.assignment import Assignment, GeneratorCall, LoadToken
from grader.model.checkers import CheckerFailed, Fault, Run
from grader.model.errors import AuthorError, CodeTimeout, Location, Problem
from grader.model.result import MISSING_EVIDENCE, Evidence, Picture
from grader.model.text import clip

# One evidence function may take this many times the limit in all, with the student's code that it has run.
_EVIDENCE_FACTOR = 20
_ADVICE = "Fix it, or raise `code_time` in assignment.yaml."
# An entry, and with it the process, goes away with the last copy of its assignment.
_HOOKS: "WeakKeyDictionary[LoadToken, dict[Path, Hooks]]" = WeakKeyDictionary()


class Hooks:
    """Calls the Python files of an assignment's folder in a worker process. It is thread-safe: calls run one at a time.

    The worker starts with the first call, and again after a call that ended it.
    """

    def __init__(self, folder: Path, seconds: float, api: Api = NO_API) -> None:
        self.folder = folder.resolve()
        self.data = self.folder / "data"
        self.api = api
        self._shown_folder = folder
        self._seconds = seconds
        self._worker: Worker | None = None
        self._lock = threading.RLock()
        self._load_problems: dict[str, Problem] = {}  # so that a file that hangs does so only once
        self._has_generated = False
        self._timeout: CodeTimeout | None = None  # the latest

    @staticmethod
    def of(assignment: Assignment, shown_folder: Path | None = None) -> "Hooks":
        """Return the hooks that all copies of a loaded assignment share. Errors name files under `shown_folder`."""
        by_folder = _HOOKS.setdefault(assignment.load_token, {})
        new = Hooks(shown_folder or assignment.folder, assignment.code_time, assignment.api)
        return by_folder.setdefault(assignment.folder, new)

    def close(self) -> None:
        """End the worker, if there is one. The next call starts another."""
        with self._lock:
            if self._worker:
                self._worker.close()
            self._worker = None

    def describe(self, file: str, name: str) -> Parameters | list[str]:
        """Return the parameters of the function `name` in `file`, or else the names of its functions.

        Raises `AuthorError` if the file does not load.
        """
        if file not in self._load_problems:
            reply: Parameters | list[str] | HookFailure = self._request_while_loading("describe", file, name)
            if not isinstance(reply, HookFailure):
                return reply
            where = self._shown_location(reply.where or Location(file))
            self._load_problems[file] = Problem(where, f"This file does not load: {reply.text}")
        raise AuthorError([self._load_problems[file]])

    def restart_generators(self) -> None:
        """End the worker if a generator has run in it, so that its global state cannot change the next plan's cases."""
        with self._lock:
            if self._has_generated:
                self.close()
            self._has_generated = False

    def generate(self, call: GeneratorCall) -> list[dict[str, Any]]:
        """Call a generator once for each case, and return the values of each. Raises `AuthorError` if it fails."""
        cases = []
        with self._lock:
            self._has_generated = True
            for index in range(call.cases):
                reply = self._request_while_loading("generate", call.using, call.seed, index, call.options)
                if isinstance(reply, HookFailure):
                    where = self._shown_location(reply.where) if reply.where else call.where
                    raise AuthorError([Problem(where, f"The generator `{call.using}` failed: {reply.text}")])
                cases.append(wire.decode(reply))
        return cases

    def check(self, name: str, run: Run, reference: Run | None) -> Fault | None:
        """Call a checker, and return its fault; None if the run passes. Raises `CheckerFailed` or `CodeTimeout`."""
        fault: Fault | None = self._request_verdict(f"The checker `{name}`", "check", name, run, reference)
        return fault

    def adapt(self, name: str, inputs: StepInputs, run: Run | None) -> StepInputs | Run | None:
        """Call an allowance. Return the inputs that it wants run or, given their `run`, that run as it changes it.

        None means that it leaves the step alone. Raises `CheckerFailed` or `CodeTimeout`.
        """
        answer: StepInputs | Run | None = self._request_verdict(f"The allowance `{name}`", "adapt", name, inputs, run)
        return answer

    def search(self, pattern: str, text: str, flags: int) -> int | None:
        """Return where the first match of an author's regular expression ends, or None. Raises `CodeTimeout`."""
        end = self._request_while_grading(f"The pattern `{pattern}`", "search", pattern, text, flags)
        return end if isinstance(end, int) else None

    def is_valid(self, name: str, values: Mapping[str, Any]) -> bool:
        """Return whether a generator's `valid` function accepts the values and raises nothing. Raises `CodeTimeout`."""
        return self._request_while_grading(f"The `valid` function `{name}`", "is_valid", name, values) is True

    def gather(
        self, name: str, files: Mapping[str, bytes], run_student: Callable[[CallRequest | ScriptRequest], Run]
    ) -> list[Evidence | Picture]:
        """Run an evidence function on a submission's files, with `run_student` serving the requests of its probe.

        If the function fails, a last item says so. Raises `CodeTimeout`.
        """
        subject = f"The evidence function `{name}`"
        allowed = self._seconds * _EVIDENCE_FACTOR
        deadline = time.monotonic() + allowed
        with self._lock:
            try:
                reply = self._request_while_grading(subject, "gather", name, dict(files), self.api)
                while isinstance(reply, CallRequest | ScriptRequest):
                    if time.monotonic() > deadline:
                        raise _timeout_error(subject, reply.where, allowed)
                    reply = self._request_while_grading(subject, "resume", run_student(reply))
            except BaseException:
                self.close()  # The worker would take the next request for the run that it awaits.
                raise
        items = reply if isinstance(reply, list) else [reply]
        if items and isinstance(failure := items[-1], HookFailure):
            detail = clip(f"`{name}` failed{failure.place}: {failure.text}", MAX_DETAIL_LENGTH)
            items[-1] = Evidence(MISSING_EVIDENCE, None, detail)
        return items

    def _request_while_loading(self, method: str, *args: object) -> Any:
        """Call a method of the worker, and return its reply, or a `HookFailure` if it times out."""
        try:
            return self._request(method, *args)
        except WorkerEnded as ended:
            text = f"it was still running after {self._seconds:g} s. {_ADVICE}"
            return HookFailure(text, locations.of_dump(self.folder, ended.dump))

    def _request_while_grading(self, subject: str, method: str, *args: object) -> Any:
        """Call a method of the worker, and return its reply. A time-out raises `CodeTimeout`, which names `subject`.

        It also ends the calls that wait for this one. Otherwise each waiting slot would take the whole limit in turn.
        """
        earlier_timeout = self._timeout
        with self._lock:
            if self._timeout and self._timeout is not earlier_timeout:
                raise self._timeout
            try:
                return self._request(method, *args)
            except WorkerEnded as ended:
                self._timeout = _timeout_error(subject, locations.of_dump(self.folder, ended.dump), self._seconds)
                raise self._timeout from None

    def _request_verdict(self, subject: str, method: str, *args: object) -> Any:
        """Call a checker or an allowance, which `subject` names. Raises `CheckerFailed` if it crashes."""
        reply = self._request_while_grading(subject, method, *args)
        if isinstance(reply, HookFailure):
            raise CheckerFailed(f"{subject} crashed{reply.place}: {reply.text}")
        return reply

    def _request(self, method: str, *args: object) -> Any:
        """Call a method of the worker, which is started if need be. Raises `WorkerEnded` only for a time-out."""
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

    def _shown_location(self, where: Location) -> Location:
        """Prefix a location in the assignment's folder with that folder, as the user named it."""
        return Location(str(self._shown_folder / where.file), where.line)


def _timeout_error(subject: str, where: Location | None, seconds: float) -> CodeTimeout:
    """Return the error that the hook which `subject` names was still running, at `where`, after `seconds`."""
    place = f" at {where}" if where else ""
    return CodeTimeout(f"{subject} was still running{place} after {seconds:g} s. {_ADVICE}")

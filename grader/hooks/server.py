"""The worker's program: it loads an assignment's Python files, and calls their functions on request."""

import faulthandler
import inspect
import os
import pickle
import random
import re
import signal
import sys
from collections.abc import Callable, Mapping
from io import BufferedReader, BufferedWriter
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.hooks import locations
from grader.hooks.allowances import Step, adapt
from grader.hooks.evidence import Event, EvidenceRun
from grader.hooks.messages import (
    REPLY_MARK,
    EvidenceResult,
    HookFailure,
    InvalidReturn,
    MissingFunction,
    Parameters,
    StepInputs,
)
from grader.model import wire
from grader.model.api import Api
from grader.model.checkers import Fault, Run
from grader.model.text import decode


class HookServer:
    """Serves the grader's requests. Each public method answers one kind."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._paused: dict[int, EvidenceRun] = {}

    def describe(self, file: str, name: str) -> Parameters | MissingFunction:
        """Return the parameters of the function `name` in `file` or, if there is none, the names of its functions."""
        module = self._load_module(file)
        function = getattr(module, name, None)
        if not callable(function):
            others = [key for key, value in vars(module).items() if inspect.isfunction(value) and key[0] != "_"]
            return MissingFunction(tuple(others))
        parameters = inspect.signature(function).parameters
        required = [key for key, parameter in parameters.items() if parameter.default is parameter.empty]
        return Parameters(tuple(parameters), tuple(required))

    def check(self, name: str, run: Run, reference: Run | None) -> Fault | InvalidReturn | None:
        """Call a checker of checks.py, and return its answer as a `Fault` of plain values; None if the run passes."""
        checker = self._load_function("checks.py", name)
        random.seed(0)  # A checker that samples must give the same verdict every time.
        answer = checker(run, reference=reference) if reference else checker(run)
        if answer is None:
            return None
        if isinstance(answer, str) and answer:
            return Fault(str(answer))
        if not isinstance(answer, Fault):
            return InvalidReturn(repr(answer))
        # Only plain values go back, as the grader cannot unpickle the author's classes.
        at = None if answer.at is None else int(answer.at)
        expected = None if answer.expected is None else str(answer.expected)
        hint = None if answer.hint is None else str(answer.hint)
        if not 0 <= answer.credit <= 1:
            raise ValueError(f"`credit` must be from 0 to 1, not {answer.credit}")
        return Fault(str(answer.reason), str(answer.cause or ""), at, expected, float(answer.credit), hint)

    def adapt(self, name: str, inputs: StepInputs, run: Run | None) -> StepInputs | Run | InvalidReturn | None:
        return adapt(self._load_function("checks.py", name), Step(self._folder / "data", inputs, run))

    def search(self, pattern: str, text: str, flags: int) -> int | None:
        found = re.search(pattern, text, flags)
        return found.end() if found else None

    def generate(self, name: str, seed: int, index: int, options: Mapping[str, Any]) -> Any:
        """Call a generator for case `index`, with a seeded `Random`, and return its values in their JSON form."""
        generator = self._load_function("generators.py", name)
        offered = {"index": index, "data": self._folder / "data"}
        extras = {key: offered[key] for key in inspect.signature(generator).parameters if key in offered}
        random.seed(f"shared {seed}:{index}")  # For a generator that forgets to use its argument.
        values = generator(random.Random(f"{seed}:{index}"), **extras, **options)
        if not isinstance(values, dict) or not all(isinstance(key, str) for key in values):
            raise TypeError("it must return a dict of values by name, like {'n': 3}")
        return wire.encode(values)

    def is_valid(self, name: str, values: Mapping[str, Any]) -> bool:
        return bool(self._load_function("generators.py", name)(**values))

    def start_evidence(self, key: int, name: str, files: Mapping[str, bytes], api: Api) -> Event:
        """Start an evidence function. Return its first request, or its result; `key` resumes it."""
        evidence_run = EvidenceRun(self._folder)
        event = evidence_run.start(self._load_function("evidence.py", name), files, api)
        return self._store_if_paused(key, evidence_run, event)

    def resume_evidence(self, key: int, run: Run) -> Event | None:
        """Resume a paused evidence function. Return None if this is a new worker, which never started it."""
        evidence_run = self._paused.pop(key, None)
        if evidence_run is None:
            return None
        return self._store_if_paused(key, evidence_run, evidence_run.resume(run))

    def _store_if_paused(self, key: int, evidence_run: EvidenceRun, event: Event) -> Event:
        """Return `event`. If it is a request, remember the evidence run under `key`, to be resumed."""
        if not isinstance(event, EvidenceResult):
            self._paused[key] = evidence_run
        return event

    def _load_function(self, file: str, name: str) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(self._load_module(file), name)
        return function

    def _load_module(self, file: str) -> ModuleType:
        """Import a file of the assignment, once. Unlike `import`, it takes any encoding that an editor may save."""
        path = self._folder / file
        if path.stem in sys.modules:
            return sys.modules[path.stem]
        module = ModuleType(path.stem)
        module.__file__ = str(path)
        sys.modules[path.stem] = module
        try:
            exec(compile(decode(path.read_bytes()), str(path), "exec"), vars(module))
        except BaseException:
            del sys.modules[path.stem]
            raise
        return module


def _take_pipes() -> tuple[BufferedReader, BufferedWriter]:
    """Return the request and reply pipes, moved off standard input and output, which the author's code may use."""
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sys.platform != "win32":
        # A child that held the pipe open would hide the worker's end from the grader.
        os.register_at_fork(after_in_child=replies.close)
    return requests, replies


def main(folder: Path) -> None:
    """Serve pickled requests until the grader closes the pipe. One that passes its time limit ends the process."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C must end even a call into C, and print nothing.
    requests, replies = _take_pipes()
    faulthandler.enable(replies)
    sys.path.insert(0, str(folder))
    server = HookServer(folder)
    replies.write(REPLY_MARK)  # Ready. None of the assignment's code has run yet.
    replies.flush()
    while requests.peek(1):
        seconds, method, args = pickle.load(requests)
        # This timer is a C thread that needs no lock of the interpreter's, so it also ends a regular expression.
        faulthandler.dump_traceback_later(seconds, file=replies, exit=True)
        try:
            reply = pickle.dumps(getattr(server, method)(*args))
        except BaseException as error:
            reply = pickle.dumps(HookFailure(f"{type(error).__name__}: {error}", locations.of_error(folder, error)))
        faulthandler.cancel_dump_traceback_later()
        replies.write(REPLY_MARK + reply)
        replies.flush()

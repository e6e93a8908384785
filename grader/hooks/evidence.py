"""One run of an evidence function inside the worker, and the `Probe` that the function is given."""

import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from grader.hooks import locations
from grader.hooks.messages import MAX_DETAIL_LENGTH, CallRequest, EvidenceResult, HookFailure, ScriptRequest
from grader.model import wire
from grader.model.api import Api
from grader.model.checkers import Run
from grader.model.result import Evidence, Picture
from grader.model.text import clip

MAX_ITEMS = 10_000

Event = CallRequest | ScriptRequest | EvidenceResult


class Probe:
    """Gives a function in evidence.py a submission's files, and runs the student's code for it in the sandbox."""

    def __init__(
        self,
        folder: Path,
        files: Mapping[str, bytes],
        api: Api,
        ask_grader: Callable[[CallRequest | ScriptRequest], Run],
    ) -> None:
        self.files = files
        self.data = folder / "data"
        self._folder = folder
        self._api = api
        self._ask_grader = ask_grader

    def call(self, name: str, /, **args: Any) -> Run:
        """Call a function of `api` in a fresh process."""
        parameters = self._api.functions[name].parameters
        ordered = {each.name: args[each.name] for each in parameters if each.name in args or not each.default}
        return self._ask_grader(CallRequest(locations.of_caller(self._folder), name, wire.encode(ordered)))

    def script(self, name: str, stdin: str = "") -> Run:
        """Run a Python file of the assignment beside a Python submission.

        Its global `load_submission()` loads the student's whole file, and returns the module and the exceptions of the
        statements that failed.
        """
        source = (self._folder / name).read_text(encoding="utf-8")
        compile(source, self._folder / name, "exec")  # A syntax error is the author's, and is raised to them.
        return self._ask_grader(ScriptRequest(locations.of_caller(self._folder), source, str(stdin)))


class EvidenceRun:
    """Runs an evidence function in a thread of its own, which pauses while the grader runs student code for it.

    The worker is then free for other submissions. Only one thread runs at a time, so authors need no locks.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._events: SimpleQueue[Event] = SimpleQueue()
        self._runs: SimpleQueue[Run] = SimpleQueue()

    def start(self, function: Callable[[Probe], Iterable[object]], files: Mapping[str, bytes], api: Api) -> Event:
        """Start the function. Return its first request to run student code, or its result if it makes none."""
        probe = Probe(self._folder, files, api, self._wait_for_run)
        threading.Thread(target=self._gather, args=(function, probe), daemon=True).start()
        return self._events.get()

    def resume(self, run: Run) -> Event:
        """Give the paused function the run that it asked for. Return its next request, or its result."""
        self._runs.put(run)
        return self._events.get()

    def _wait_for_run(self, request: CallRequest | ScriptRequest) -> Run:
        """Send a request to the grader, and block the function's thread until the run comes back."""
        self._events.put(request)
        return self._runs.get()

    def _gather(self, function: Callable[[Probe], Iterable[object]], probe: Probe) -> None:
        """Collect what the function yields, and queue that as the result, with the exception if it raised one."""
        items: list[Evidence | Picture] = []
        failure = None
        try:
            for item in function(probe):
                if len(items) == MAX_ITEMS:
                    raise ValueError(f"it yields more than {MAX_ITEMS:,} items")
                items.append(_plain_copy(item))
        except BaseException as error:
            failure = HookFailure(f"{type(error).__name__}: {error}", locations.of_error(self._folder, error))
        self._events.put(EvidenceResult(items, failure))


def _plain_copy(item: object) -> Evidence | Picture:
    """Copy an item without objects of the author's classes, which the grader could not unpickle."""
    if isinstance(item, Evidence):
        holds = None if item.holds is None else bool(item.holds)
        return Evidence(str(item.name), holds, clip(str(item.detail), MAX_DETAIL_LENGTH))
    if isinstance(item, Picture):
        return Picture(str(item.name), str(item.svg))
    raise TypeError("it must yield grader.Evidence or grader.Picture")

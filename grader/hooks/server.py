"""The worker's program: it loads an assignment's Python files, and calls their functions on request."""

import faulthandler
import inspect
import os
import pickle
import random
import re
import signal
import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.hooks import locations
from grader.hooks.allowances import Step, adapt
from grader.hooks.evidence import Probe, gather
from grader.hooks.messages import REPLY_MARK, Parameters, StepInputs
from grader.model import wire
from grader.model.api import Api
from grader.model.checkers import Fault, Run
from grader.model.text import decode


class HookServer:
    """Serves the grader's requests. Each public method but `serve` answers one kind."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # The pipes move off standard input and output, which the author's code may use.
        self._requests = os.fdopen(os.dup(0), "rb")
        self._replies = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        if sys.platform != "win32":
            # A child that held the pipe open would hide the worker's end from the grader.
            os.register_at_fork(after_in_child=self._replies.close)

    def serve(self) -> None:
        """Answer requests until the grader closes the pipe. One that passes its time limit ends the process."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C must end even a call into C, and print nothing.
        faulthandler.enable(self._replies)
        sys.path.insert(0, str(self._folder))
        reply = b""  # The first one only says that the worker is ready.
        while True:
            method, args = self._exchange(reply)
            try:
                reply = pickle.dumps(getattr(self, method)(*args))
            except BaseException as error:
                reply = pickle.dumps(locations.describe_error(self._folder, error))

    def _exchange(self, reply: bytes) -> tuple[str, tuple[Any, ...]]:
        """Send a pickled reply. Wait for the next request, start its timer, and return its method and arguments."""
        faulthandler.cancel_dump_traceback_later()
        self._replies.write(REPLY_MARK + reply)
        self._replies.flush()
        if not self._requests.peek(1):
            sys.exit()
        seconds, method, args = pickle.load(self._requests)
        # This timer is a C thread that needs no lock of the interpreter's, so it also ends a regular expression.
        faulthandler.dump_traceback_later(seconds, file=self._replies, exit=True)
        return method, args

    def describe(self, file: str, name: str) -> Parameters | list[str]:
        """Return the parameters of the function `name` in `file` or, if there is none, the names of its functions."""
        module = self._load_module(file)
        function = getattr(module, name, None)
        if not callable(function):
            return [key for key, value in vars(module).items() if inspect.isfunction(value) and key[0] != "_"]
        parameters = inspect.signature(function).parameters
        required = [key for key, parameter in parameters.items() if parameter.default is parameter.empty]
        return Parameters(tuple(parameters), tuple(required))

    def check(self, name: str, run: Run, reference: Run | None) -> Fault | None:
        """Call a checker of checks.py, and return its answer as a `Fault` of plain values; None if the run passes."""
        checker = self._load_function("checks.py", name)
        random.seed(0)  # A checker that samples must give the same verdict every time.
        answer = checker(run, reference=reference) if reference else checker(run)
        if answer is None:
            return None
        if isinstance(answer, str) and answer:
            return Fault(str(answer))
        if not isinstance(answer, Fault):
            raise TypeError(f"it returned {answer!r:.200}, but must return None to pass, or a reason")
        # Only plain values go back, as the grader cannot unpickle the author's classes.
        at = None if answer.at is None else int(answer.at)
        expected = None if answer.expected is None else str(answer.expected)
        hint = None if answer.hint is None else str(answer.hint)
        if not 0 <= answer.credit <= 1:
            raise ValueError(f"`credit` must be from 0 to 1, not {answer.credit}")
        return Fault(str(answer.reason), str(answer.cause or ""), at, expected, float(answer.credit), hint)

    def adapt(self, name: str, inputs: StepInputs, run: Run | None) -> StepInputs | Run | None:
        """Call an allowance of checks.py. Return the inputs that it wants run or, given their `run`, its changes."""
        return adapt(self._load_function("checks.py", name), Step(self._folder / "data", inputs, run))

    def search(self, pattern: str, text: str, flags: int) -> int | None:
        """Return where the first match of a regular expression ends, or None."""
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
        """Return whether the function `name` of generators.py accepts these generated values."""
        return bool(self._load_function("generators.py", name)(**values))

    def gather(self, name: str, files: Mapping[str, bytes], api: Api) -> object:
        """Call a function of evidence.py. Each use of its probe is an interim reply, which the grader answers."""

        def ask_grader(request: object) -> Run:
            """Have the grader run student code, and wait for the run."""
            run: Run = self._exchange(pickle.dumps(request))[1][0]
            return run

        probe = Probe(files, self._folder / "data", self._folder, api, ask_grader)
        return gather(self._load_function("evidence.py", name), probe)

    def _load_function(self, file: str, name: str) -> Any:
        return getattr(self._load_module(file), name)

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

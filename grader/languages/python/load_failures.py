"""Finding the top-level statements that fail when code is loaded, and must be left out for the rest to be graded."""

import ast
import json
from bisect import bisect_right
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from typing import NamedTuple

from grader.languages.python.modules import DEFINITIONS, Module, is_definition
from grader.languages.python.statements import is_main_guard, script_of
from grader.model.assignment import Assignment
from grader.model.errors import GraderError
from grader.model.observation import Raised, StepOutcome, Stop
from grader.model.text import clip, without_addresses
from grader.protocol import replies
from grader.protocol.instance import parse_outcome
from grader.sandbox import Process

IMPORTS = (ast.Import, ast.ImportFrom)
_ESSENTIAL = (*DEFINITIONS, *IMPORTS, ast.Assign, ast.AnnAssign)
_MANY_FAILURES = 60  # After these, only essential statements are tried.
_MAX_FAILURES = 80
# Loading runs on after these limits are passed, until the grader's next sample.
_NOTICED_LATE = (Stop.MEMORY, Stop.OUTPUT, Stop.DISK, Stop.PROCESSES)
_AT, _FAILED, _LOADED = b'{"at":', b'{"failed":', b'{"returned":null}'  # how the harness's lines start
READ_INPUT = "input() ran while the file was loading"
EXITED = "it ended the program"
_REASONS = {
    Stop.EXITED: EXITED,
    Stop.TIME: "it did not finish",
    Stop.WALL: "it did not finish",
    Stop.MEMORY: "it ran out of memory",
    Stop.OUTPUT: "it printed too much",
    Stop.DISK: "it wrote too much",
    Stop.PROCESSES: "it started too many processes",
}


class LoadFailure(NamedTuple):
    """A statement that is left out."""

    module: str
    position: int  # among the module's statements
    reason: str  # empty if an earlier failure's reason covers it
    is_slow: bool = False
    is_caught: bool = False  # It is a notebook's, and raised an exception. Every load runs it, and goes on.


def load_request(modules: Mapping[str, Module], failures: list[LoadFailure], lenient: bool, trace: str = "") -> bytes:
    """Return the `load` request that makes the harness skip these `failures`, and with a `trace` report its progress.

    In a lenient notebook, the rest of a failed statement's cell is skipped too, except for its definitions.
    """
    skip = [[each.module, each.position] for each in failures if not each.is_caught]
    request = {"op": "load", "skip": skip, "trace": trace}
    for name, module in modules.items():
        if module.cells and lenient:
            ends = _cell_ends(module)
            definitions = {position for position, (node, _) in enumerate(module.statements) if is_definition(node)}
            request["cells"] = [ends, sorted(definitions)]
            for failure in failures:
                if failure.module == name and failure.reason and not failure.is_caught:
                    rest = range(failure.position + 1, ends[failure.position])
                    skip += [[name, position] for position in rest if position not in definitions]
    return json.dumps(request).encode()


def fails_alone(node: ast.stmt) -> bool:
    """Return whether the rest of a notebook's cell still runs after this statement has failed."""
    return isinstance(node, IMPORTS) or is_main_guard(node) or bool(script_of(node))


def _cell_ends(module: Module) -> list[int]:
    """Return, for each statement, the end of the range of statements that are skipped if it fails."""
    lines = [node.lineno for node, _ in module.statements]
    return [
        position + 1 if fails_alone(node) else bisect_right(lines, module.cell_at(node.lineno).last)
        for position, (node, _) in enumerate(module.statements)
    ]


class _LoadResult(NamedTuple):
    running: dict[str, int]  # the statement that each module was running when loading ended, the innermost last
    outcome: StepOutcome
    caught: list[LoadFailure]


class LoadFailureFinder(NamedTuple):
    """Loads the code as a case would, to see which statements fail."""

    start_harness: Callable[[], Process]
    modules: Mapping[str, Module]
    assignment: Assignment
    # Is offered the process of a successful load. Returns whether it now owns the process.
    take_over: Callable[[Process], bool] | None = None

    def find(self, known: list[LoadFailure]) -> list[LoadFailure]:
        """Return `known` and all further failures, by loading again without each one until loading works."""
        failures = list(known)
        max_failures = _MAX_FAILURES if self.assignment.lenient else 1
        for count in range(1, max_failures + 1):
            load = self._load(failures, step_by_step=False)
            if load.outcome.stop in _NOTICED_LATE:
                load = self._load(failures, step_by_step=True)
            if not load.running or load.outcome.has_result:
                break
            is_slow = load.outcome.stop in (Stop.TIME, Stop.WALL)
            module, position = load.running.popitem()
            failure = LoadFailure(module, position, _reason(load.outcome), is_slow)
            failures.append(failure)
            too_slow = failure.is_slow and sum(each.is_slow for each in failures) == self.assignment.limits.timeouts
            if too_slow or count == _MANY_FAILURES:
                failures += self._inessential_after(failure)
        return failures + load.caught

    def _inessential_after(self, failure: LoadFailure) -> list[LoadFailure]:
        """Return the statements after `failure`, other than definitions, imports and assignments, as failures too."""
        found: list[LoadFailure] = []
        for position, (node, _) in enumerate(self.modules[failure.module].statements):
            if position > failure.position and not isinstance(node, _ESSENTIAL):
                reason = "" if found else "too many statements before it failed"
                found.append(failure._replace(position=position, reason=reason))
        return found

    def _load(self, known: list[LoadFailure], step_by_step: bool) -> _LoadResult:
        """Load the code once without the `known` failures, and return how that ended and in which statement.

        With `step_by_step`, the limits are checked after each statement, so that the right one gets the blame.
        """
        running: dict[str, int] = {}
        caught: dict[int, LoadFailure] = {}
        request = load_request(self.modules, known, self.assignment.lenient, "wait" if step_by_step else "announce")
        with ExitStack() as closing:
            process = closing.enter_context(self.start_harness())
            process.send(request)
            _expect_greeting(process)
            while (line := process.receive()) and line.startswith((_AT, _FAILED)):
                if line.startswith(_FAILED):
                    if not (failure := self._parse_caught(process, line, running)):
                        break
                    caught[failure.position] = failure
                elif step_by_step and not _acknowledge(process):
                    line = None
                    break
                else:
                    with suppress(*replies.PARSE_ERRORS):  # Student code can forge a line.
                        self._track_statement(running, *json.loads(line)["at"])
            if line == _LOADED and self.take_over and self.take_over(process):
                closing.pop_all()
            elif line and not step_by_step and process.stop().exceeded:
                line = None
            return _LoadResult(running, parse_outcome(process, line), list(caught.values()))

    def _parse_caught(self, process: Process, line: bytes, running: dict[str, int]) -> LoadFailure | None:
        """Return the failure that the harness reports for a notebook's statement.

        Return None if it arose in an imported module, of which less can be left out.
        """
        if len(running) != 1:
            return None
        ((module, position),) = running.items()
        outcome = replies.parse(line)
        if outcome.raised:
            process.raise_if_machine_error(f"{outcome.raised.names[0]}: {outcome.raised.text}")
        return LoadFailure(module, position, _reason(outcome), is_caught=True)

    def _track_statement(self, running: dict[str, int], module: str, position: int) -> None:
        """Record in `running` that a module has reached the statement at `position`, or its end if that is -1."""
        if position == -1:
            del running[module]
        elif self.modules[module].statements[position]:
            # If a module goes on, those that it was importing are over.
            while module in running and next(reversed(running)) != module:
                running.popitem()
            running[module] = position


def _expect_greeting(process: Process) -> None:
    """Wait for the line that the harness sends before it runs any student code, and acknowledge it."""
    if process.receive() is None:
        process.stop()
        complaint = process.read_output()[1].decode(errors="replace")[-500:]
        raise GraderError(f"The Python harness did not start. {complaint}".strip())
    process.send(b"")


def _acknowledge(process: Process) -> bool:
    """Let the next statement run and return True, unless the last one has exceeded a limit."""
    exceeded, _ = process.check_limits()
    if not exceeded:
        process.send(b"")
    return not exceeded


def _reason(outcome: StepOutcome) -> str:
    """Return the words that tell the student why loading ended with this outcome."""
    match outcome.stop, outcome.raised:
        case None, Raised(names=("EOFError", *_)):
            return READ_INPUT
        case None, Raised(names=("ModuleNotFoundError", *_), text=text):
            return f"an import failed ({clip(text, 100)})"
        case None, Raised(names=names, text=text):
            detail = f" ({clip(without_addresses(text), 100)})" if text else ""
            return f"it raised {names[0]}{detail} while the file was loading"
    return f"{_REASONS.get(outcome.stop or Stop.DIED, 'Python crashed')} while the file was loading"

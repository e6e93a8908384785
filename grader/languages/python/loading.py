"""Trial loads, which find the top-level statements that must be left out for the rest of the code to be graded."""

import ast
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from grader.languages.instance import outcome_of
from grader.languages.python.modules import DEFINITIONS, Module
from grader.model.assignment import Limits
from grader.model.errors import GraderError
from grader.model.observation import Outcome, Raised, Stop
from grader.model.text import clip
from grader.sandbox import Lane, Launch, Process

IMPORTS = (ast.Import, ast.ImportFrom)
_ESSENTIAL = (*DEFINITIONS, *IMPORTS, ast.Assign, ast.AnnAssign)
_MANY_FAILURES = 60  # After these, only essential statements are tried.
MOST_FAILURES = 80
# Loading runs on after these limits are passed, until the grader next looks.
_NOTICED_LATE = (Stop.MEMORY, Stop.OUTPUT, Stop.DISK, Stop.PROCESSES)
_REASONS = {
    Stop.EXITED: "it ended the program",
    Stop.TIME: "it did not finish",
    Stop.WALL: "it did not finish",
    Stop.MEMORY: "it ran out of memory",
    Stop.OUTPUT: "it printed too much",
    Stop.DISK: "it wrote too much",
    Stop.PROCESSES: "it started too many processes",
}


class Failure(NamedTuple):
    """A statement that is left out."""

    module: str
    position: int  # among the module's statements
    reason: str  # empty if an earlier failure's reason covers it
    is_slow: bool = False


def load_request(failures: list[Failure], trace: str = "") -> dict[str, Any]:
    return {"op": "load", "skip": [[each.module, each.position] for each in failures], "trace": trace}


class Trial(NamedTuple):
    """Loads the code as a case with these files and limits would."""

    lane: Lane
    launch: Launch
    modules: Mapping[str, Module]
    files: Mapping[str, bytes]
    limits: Limits

    def failures(self, known: list[Failure], most: int = MOST_FAILURES) -> list[Failure]:
        """Load again and again, each time without one more statement, until loading works."""
        failures = list(known)
        for count in range(1, most + 1):
            if not (failure := self._next_failure(failures)):
                break
            failures.append(failure)
            too_slow = failure.is_slow and sum(each.is_slow for each in failures) == self.limits.timeouts
            if too_slow or count == _MANY_FAILURES:
                failures += self._inessential_after(failure)
        return failures

    def _inessential_after(self, failure: Failure) -> list[Failure]:
        found: list[Failure] = []
        for position, (node, _) in enumerate(self.modules[failure.module].statements):
            if position > failure.position and not isinstance(node, _ESSENTIAL):
                reason = "" if found else "too many statements before it failed"
                found.append(failure._replace(position=position, reason=reason))
        return found

    def _next_failure(self, known: list[Failure]) -> Failure | None:
        running, outcome = self._load(known, step_by_step=False)
        if outcome.stop in _NOTICED_LATE:
            running, outcome = self._load(known, step_by_step=True)
        if not running or not (outcome.stop or outcome.raised):
            return None
        module, position = running.popitem()
        return Failure(module, position, _reason(outcome), is_slow=outcome.stop in (Stop.TIME, Stop.WALL))

    def _load(self, known: list[Failure], step_by_step: bool) -> tuple[dict[str, int], Outcome]:
        """The statement that each module was running when loading ended, the innermost last; and how it ended."""
        running: dict[str, int] = {}
        with self.lane.start(self.launch, self.limits, self.files) as process:
            process.send(json.dumps(load_request(known, "wait" if step_by_step else "announce")).encode())
            _expect_greeting(process)
            while (line := process.receive()) and line.startswith(b'{"at":'):
                if step_by_step and not _acknowledge(process):
                    line = None
                    break
                with suppress(ValueError, TypeError, LookupError, RecursionError):  # Student code can forge a line.
                    self._follow(running, *json.loads(line)["at"])
            if line and not step_by_step and process.stop().exceeded:
                line = None
            return running, outcome_of(process, line)

    def _follow(self, running: dict[str, int], module: str, position: int) -> None:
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
        complaint = process.printed()[1].decode(errors="replace")[-500:]
        raise GraderError(f"The Python harness did not start. {complaint}".strip())
    process.send(b"")


def _acknowledge(process: Process) -> bool:
    """Let the next statement run, unless the last one has passed a limit."""
    exceeded, _ = process.used()
    if not exceeded:
        process.send(b"")
    return not exceeded


def _reason(outcome: Outcome) -> str:
    match outcome.stop, outcome.raised:
        case None, Raised(names=("EOFError", *_)):
            return "input() ran while the file was loading"
        case None, Raised(names=("ModuleNotFoundError", *_), text=text):
            return f"an import failed ({clip(text, 100)})"
        case None, Raised(names=names, text=text):
            detail = f" ({clip(re.sub(r' at 0x[0-9a-fA-F]+', '', text), 100)})" if text else ""
            return f"it raised {names[0]}{detail} while the file was loading"
    return f"{_REASONS.get(outcome.stop or Stop.DIED, 'Python crashed')} while the file was loading"

"""Building a Python submission, and running cases against it."""

import ast
import json
import marshal
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from grader.languages import conversation
from grader.languages.python import modules, source
from grader.languages.python.facts import Facts, header
from grader.languages.python.modules import Module
from grader.languages.python.packages import link, package_paths
from grader.languages.runner import beside, working_files
from grader.model.assignment import Assignment, Case, Entry
from grader.model.errors import GraderError
from grader.model.observation import Observation, Outcome, Raised, Stop
from grader.model.submission import Build, Submission
from grader.model.text import clip, size
from grader.sandbox import Isolation, Launch, Needs, Sandbox

_ENVIRONMENT = {"MALLOC_ARENA_MAX": "2", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MPLBACKEND": "agg"}
_HARNESS = Path(__file__).with_name("harness.py")
_IMPORTS = (ast.Import, ast.ImportFrom)
_MOST_TRIALS = 60


class PythonRunner:
    def __init__(self, assignment: Assignment, entry: Entry, isolation: Isolation) -> None:
        self._assignment = assignment
        self._entry = PurePosixPath(entry.name).stem.replace(".", "_")
        self._data = assignment.data_files()
        self._packages = package_paths(assignment.packages)
        self.sandbox = Sandbox(Needs(_ENVIRONMENT, tuple(self._packages), _HARNESS), isolation)
        self._calls = Launch(("calls", str(self.sandbox.stage)), preloaded=True)
        self._working: dict[str, bytes] = {}
        self._working_notes: tuple[str, ...] = ()
        self._whole: dict[str, Module] = {}  # with what is below `cut_at`
        self._unrunnable: Raised | None = None

    def build(self, submission: Submission, path: str) -> Build:
        file, files = PurePosixPath(path).name, beside(submission, path)
        if len(files[file]) > modules.LONGEST_SOURCE:
            return Build(f"{file} is larger than {size(modules.LONGEST_SOURCE)}. Hand in only your own code.")
        text, root = source.text_of(files[file]), str(self.sandbox.stage / "code")
        above, below = source.cut(text, self._assignment.cut_at)
        needed = modules.gather(self._entry, file, above, files, root)
        sources = {module.file: module.text for module in needed.values()} | {file: text}
        self._whole = modules.gather(self._entry, file, text, files, root) if below else dict(needed)
        self._stage(files, self._whole)

        omissions = [_broken(module, fault) for module in needed.values() for fault in module.broken]
        partial = bool(omissions)
        if self._assignment.api and (self._assignment.lenient or not partial):
            failures = self._leave_out_failures(needed)
            omissions += [_failed(*failure) for failure in failures]
            failed = {(module.file, node.lineno) for module, node, _ in failures if not isinstance(node, _IMPORTS)}
            for module in self._whole.values() if failed else ():
                module.statements = [s for s in module.statements if (module.file, s[0].lineno) not in failed]
        if omissions and not self._assignment.lenient:
            return Build(f"{omissions[0].why}.", sources=sources)
        misplaced = f"it is defined below the {self._assignment.cut_at} line. Move it above that line"
        left_out = dict.fromkeys(re.findall(r"^(?:def|class)\s+(\w+)", below, re.MULTILINE), misplaced)
        facts = Facts({name: (module.file, module.text, module.tree) for name, module in needed.items()})
        return Build(
            notes=tuple(dict.fromkeys(each.why + each.outcome for each in omissions if self._assignment.api))
            + self._working_notes,
            sources=sources,
            functions=tuple(facts.functions),
            uses=tuple(facts.uses),
            imports=tuple(facts.imports),
            header=header(text),
            unread_uses=modules.unread_uses(needed, files),
            left_out=left_out | {name: each.why for each in omissions for name in each.names},
        )

    def _stage(self, files: dict[str, bytes], as_they_are: dict[str, Module]) -> None:
        entry = as_they_are[self._entry]
        fault = entry.broken and _broken(entry, entry.broken[0]).why.replace("SyntaxError: ", "")
        self._unrunnable = Raised(("SyntaxError",), fault) if fault else None
        self._working, self._working_notes = working_files(files, self._data, self._assignment.limits.disk)
        # A helper with a syntax error is left to Python, which fails only if the program does import it.
        sound = {name: module for name, module in as_they_are.items() if not module.broken}
        staged = {f"code/{name}": data for name, data in files.items()}
        self.sandbox.put(staged | {"for-runs": self._packed(sound)})
        for package in self._packages:  # Linked one by one, as site-packages itself cannot be listed.
            (self.sandbox.stage / "packages").mkdir(exist_ok=True)
            link(package, self.sandbox.stage / "packages" / package.name)

    def _packed(self, needed: dict[str, Module]) -> bytes:
        code = {name: (module.file, [code for _, code in module.statements]) for name, module in needed.items()}
        return marshal.dumps((self._entry, code, [str(self.sandbox.stage / "packages")] if self._packages else []))

    def _leave_out_failures(self, needed: dict[str, Module]) -> list[tuple[Module, ast.stmt, str]]:
        """Load the code on trial, again and again, each time without the statement that failed."""
        failures: list[tuple[Module, ast.stmt, str]] = []
        slow = 0
        while True:
            (self.sandbox.stage / "for-calls").write_bytes(self._packed(needed))
            failure = self._load_on_trial(needed)
            if not failure or len(failures) > _MOST_TRIALS + 20:
                return failures
            module, index, outcome = failure
            failures.append((module, module.statements.pop(index)[0], _why(outcome)))
            if not self._assignment.lenient:
                return failures
            slow += outcome.stop in (Stop.TIME, Stop.WALL)
            if slow == self._assignment.limits.timeouts or len(failures) == _MOST_TRIALS:
                slow += 1
                kept = (*modules.DEFINITIONS, *_IMPORTS, ast.Assign, ast.AnnAssign)
                dropped = [each for each in module.statements[index:] if not isinstance(each[0], kept)]
                failures += [(module, node, "too many statements before it failed") for node, _ in dropped[:1]]
                module.statements = [each for each in module.statements if each not in dropped]

    def _load_on_trial(self, needed: dict[str, Module]) -> tuple[Module, int, Outcome] | None:
        """The statement that was running when loading failed, and how it failed."""
        running: dict[str, int] = {}
        with self.sandbox.lane(0).start(self._calls, self._assignment.limits, self._working) as process:
            process.send(b'{"load": true}')
            if process.receive() is None:
                process.stop()
                raise GraderError(
                    f"The Python harness did not start. {process.printed()[1].decode(errors='replace')[-500:]}"
                )
            process.send(b"")
            while (line := process.receive()) and line.startswith(b'{"at":'):
                process.send(b"")
                with suppress(ValueError, TypeError, LookupError, RecursionError):
                    name, index = json.loads(line)["at"]
                    if index == -1:
                        del running[name]
                    elif needed[name].statements[index]:
                        # An announcement by a module means that those that it imported are over.
                        running = dict(list(running.items())[: [*running, name].index(name)]) | {name: index}
            outcome = conversation.outcome_of(process, line)
        if not running or not (outcome.stop or outcome.raised):
            return None
        name, index = running.popitem()
        return needed[name], index, outcome

    def run(self, case: Case, lane: int, hidden: bool) -> Observation:
        track = self.sandbox.lane(lane)
        if case.steps[0].signature is None:
            if self._unrunnable:
                return Observation((Outcome(raised=self._unrunnable),))
            return conversation.run_program(
                track, self._calls._replace(argv=("run", self._calls.argv[1])), case, self._working
            )
        with self.converse(case, lane, hidden) as talk:
            seen = talk.run(case, self._assignment.api.get(self._assignment.setup))
            ending = talk.process.stop()
        return conversation.settle(seen, ending.exceeded, ending.cpu_seconds)

    def run_script(self, text: str, case: Case) -> Observation:
        """Run an assignment's own script, which may load the submission."""
        stage = self.sandbox.stage
        (stage / "for-scripts").write_bytes(self._packed(self._whole))
        (stage / "script").write_bytes(_compiled_script(text))
        return conversation.run_program(
            self.sandbox.lane(0), Launch(("script", str(stage)), preloaded=True), case, self._working
        )

    @contextmanager
    def converse(self, case: Case, lane: int, hidden: bool) -> Iterator[conversation.Conversation]:
        # Loading has a time limit of its own, so that a slow top level does not use up a quick case's.
        loading = case.limits._replace(time=self._assignment.limits.time)
        with self.sandbox.lane(lane).start(
            self._calls, loading, conversation.case_files(self._working, case)
        ) as process:
            yield conversation.Conversation(process, case.limits, conversation.ask(process, {"load": False}))

    def close(self) -> None:
        self.sandbox.close()


@cache
def _compiled_script(text: str) -> bytes:
    return marshal.dumps(source.compiled(text, "<script>"))


class _Omission(NamedTuple):
    why: str
    outcome: str
    names: list[str]


def _broken(module: Module, fault: source.Broken) -> _Omission:
    outcome = f". {f'`{fault.name}`' if fault.name else 'That statement'} was left out."
    return _Omission(f"{module.file} line {fault.line}: {fault.reason}", outcome, [fault.name])


def _failed(module: Module, node: ast.stmt, why: str) -> _Omission:
    extent = "that line was" if node.lineno == node.end_lineno else f"lines {node.lineno} to {node.end_lineno} were"
    return _Omission(f"{module.file} line {node.lineno}: {why}", f", so {extent} left out.", modules.bound_names(node))


def _why(outcome: Outcome) -> str:
    match outcome.stop, outcome.raised:
        case None, Raised(names=("EOFError", *_)):
            return "input() ran while the file was loading"
        case None, Raised(names=("ModuleNotFoundError", *_), text=text):
            return f"an import failed ({clip(text, 100)})"
        case None, Raised(names=names, text=text):
            detail = f" ({clip(re.sub(r' at 0x[0-9a-fA-F]+', '', text), 100)})" if text else ""
            return f"it raised {names[0]}{detail} while the file was loading"
    what = {
        Stop.EXITED: "it ended the program",
        Stop.TIME: "it did not finish",
        Stop.WALL: "it did not finish",
        Stop.MEMORY: "it ran out of memory",
        Stop.OUTPUT: "it printed too much",
        Stop.DISK: "it wrote too much",
        Stop.PROCESSES: "it started too many processes",
    }
    return f"{what.get(outcome.stop or Stop.DIED, 'Python crashed')} while the file was loading"

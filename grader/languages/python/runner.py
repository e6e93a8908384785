"""Building a Python submission, and running cases against it."""

import ast
import marshal
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from grader.languages import conversation
from grader.languages.python import loading, modules, source
from grader.languages.python.facts import Facts, header
from grader.languages.python.loading import Failure, Trial
from grader.languages.python.modules import Module
from grader.languages.python.packages import link, package_paths
from grader.languages.runner import beside, working_files
from grader.model.assignment import Assignment, Case, Entry, Limits
from grader.model.errors import Where
from grader.model.observation import Observation, Outcome, Raised
from grader.model.submission import Build, Submission
from grader.model.text import size
from grader.sandbox import Isolation, Launch, Needs, Sandbox

_ENVIRONMENT = {"MALLOC_ARENA_MAX": "2", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MPLBACKEND": "agg"}
_HARNESS = Path(__file__).with_name("harness.py")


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
        self._needed: dict[str, Module] = {}
        self._typical, self._typical_is_hidden = _typical_case(assignment)
        self._failures: dict[object, list[Failure]] = {}  # by the files and limits that the code was loaded with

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
        self._needed, self._failures = needed, {}
        if self._assignment.api and (self._assignment.lenient or not partial):
            omissions += self._leave_out_failures()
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

    def _leave_out_failures(self) -> list["_Omission"]:
        (self.sandbox.stage / "for-calls").write_bytes(self._packed(self._needed))
        trial = self._trial(self._typical, 0)
        failures = trial.failures([], most=loading.MOST_FAILURES if self._assignment.lenient else 1)
        self._failures[self._conditions(self._typical)] = failures
        omissions = []
        for failure in failures:
            module = self._needed[failure.module]
            node, _ = module.statements[failure.position]
            if failure.reason:
                # An error's text may quote a hidden case's files.
                reason = "it failed while the file was loading" if self._typical_is_hidden else failure.reason
                omissions.append(_failed(module, node, reason))
                if not isinstance(node, loading.IMPORTS) and failure.module in self._whole:
                    whole = self._whole[failure.module]
                    kept = [each for each in whole.statements if each[0].lineno != node.lineno]
                    self._whole[failure.module] = replace(whole, statements=kept)
        return omissions

    def _loading_limits(self, case: Case) -> Limits:
        """Loading has a time limit of its own, so that a slow top level does not use up a quick case's."""
        return case.limits._replace(time=self._assignment.limits.time, timeouts=self._assignment.limits.timeouts)

    def _conditions(self, case: Case) -> object:
        return frozenset(case.files.items()), self._loading_limits(case)

    def _trial(self, case: Case, lane: int) -> Trial:
        files = conversation.case_files(self._working, case)
        return Trial(self.sandbox.lane(lane), self._calls, self._needed, files, self._loading_limits(case))

    def _failures_in(self, case: Case, lane: int) -> list[Failure]:
        """A statement that failed in the typical case may work with another's files or limits."""
        typical = self._failures.get(self._conditions(self._typical))
        if not typical:
            return []
        if (conditions := self._conditions(case)) not in self._failures:
            slow = [failure for failure in typical if failure.is_slow]
            self._failures[conditions] = self._trial(case, lane).failures(slow)
        return self._failures[conditions]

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
        request = loading.load_request(self._failures_in(case, lane))
        files = conversation.case_files(self._working, case)
        with self.sandbox.lane(lane).start(self._calls, self._loading_limits(case), files) as process:
            yield conversation.Conversation(process, case.limits, conversation.ask(process, request))

    def close(self) -> None:
        self.sandbox.close()


def _typical_case(assignment: Assignment) -> tuple[Case, bool]:
    """The case whose trial load the notes describe, and whether its files are hidden. Cases without files win."""
    calls = [(case, group.hidden) for group in assignment.groups for case in group.cases if case.steps[0].signature]
    if not calls:
        return Case(Where(""), "", (), assignment.limits), False
    case, hidden = min(calls, key=lambda each: (bool(each[0].files), each[1], -each[0].limits.memory))
    return case, hidden and bool(case.files)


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

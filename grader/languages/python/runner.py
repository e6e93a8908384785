"""Building a Python submission, and starting instances of it."""

import json
import os
import re
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from grader.languages.files import case_files, with_provided, working_files
from grader.languages.instance import Instance, outcome_of
from grader.languages.language import Language, Runner
from grader.languages.packages import package_paths
from grader.languages.programs import ProgramInstance
from grader.languages.python import environment, loading, modules, omissions, staging
from grader.languages.python.entry import EntryCode
from grader.languages.python.facts import Facts
from grader.languages.python.fonts import font_lists
from grader.languages.python.forking import with_parent
from grader.languages.python.layout import lay_out
from grader.languages.python.loading import Failure, Trial
from grader.languages.python.modules import Module, Sources
from grader.languages.python.notebooks import read_entry
from grader.languages.python.omissions import Omission
from grader.languages.python.snapshots import Snapshots
from grader.languages.suites import SuiteRun
from grader.languages.supplying import with_copies
from grader.model import notebook
from grader.model.actions import RunProgram
from grader.model.assignment import Assignment, Conditions, Entry, Limits
from grader.model.observation import Outcome
from grader.model.submission import Build, Submission
from grader.model.suites import Suite
from grader.sandbox import Isolation, Lane, Launch, Process, Sandbox

if TYPE_CHECKING:
    from grader.languages.python.suites.subject import Subject
    from grader.languages.python.suites.testing import Testing


class PythonRunner(Runner):
    def __init__(self, assignment: Assignment, entry: Entry, isolation: Isolation, language: Language) -> None:
        self._assignment = assignment
        self._entry = entry
        self._language = language
        self._data = assignment.data_files()
        self._provided = assignment.provided_files()
        self._packages = package_paths(assignment.packages)
        self.sandbox = Sandbox(environment.needs(self._packages, assignment.uses_stand_ins), isolation)
        self._stage = self.sandbox.stage
        self._snapshots = Snapshots(self.sandbox)
        self._testing: Testing | None = None
        self._lock = threading.Lock()

        # These are about the submission that was built last.
        self._module = ""
        self._working: dict[str, bytes] = {}
        self._needed: dict[str, Module] = {}  # for calls
        self._whole: dict[str, Module] = {}  # with what is below `cut_at`
        self._subject: Subject | None = None  # for suites
        self._typical_failures: list[Failure] = []
        self._requests: dict[object, bytes] = {}  # to load it, by the files and limits that it is loaded with

    def build(self, submission: Submission, path: str, typical: Conditions) -> Build:
        assignment = self._assignment
        self._snapshots.clear()
        if self._testing:
            self._testing.end_runs()
        root = self._language.source_root(path, self._entry)
        self._module, file, own = lay_out(submission, path, root, self._entry, assignment)
        script = PurePosixPath(file).with_name(f"{PurePosixPath(self._entry.file).stem}.py").as_posix()
        try:
            code = read_entry(file, own[file], script, assignment.cut_at, self._entry.file.endswith(notebook.SUFFIX))
        except notebook.Unreadable as error:
            return Build(f"{file} {error}.")
        provided = self._provided | code.support
        files, replaced = with_provided(own, provided)
        self._compile(code, files, provided)
        files[script] = code.script(self._whole[self._module])
        own = {name: data for name, data in files.items() if name not in provided}
        self._put_on_stage(files | code.staged())

        students = {name: module for name, module in self._needed.items() if not module.is_provided}
        helpers = [module for name, module in students.items() if name != self._module and module.file in files]
        sources = code.sources() | {module.file: module.text for module in helpers}
        given, supplied = with_copies({**provided, **self._data}, self._data, sources.values())
        self._working, left_behind = working_files(own, given, assignment.limits.disk)
        omitted = [omissions.of_syntax(module, fault) for module in students.values() for fault in module.broken]
        self._typical_failures = []
        self._requests = {}
        if (assignment.calls_code or assignment.uses_stand_ins) and (assignment.lenient or not omitted):
            is_slow_to_load = bool(code.support) or (assignment.uses_stand_ins and bool(self._packages))
            omitted += self._leave_out_failures(typical, takes_snapshot=is_slow_to_load)
        if omitted and not assignment.lenient:
            return Build(f"{omitted[0].why}.", sources=sources)

        # A Python file runs as a program with nothing left out.
        notes = omissions.notes(each for each in omitted if assignment.calls_code or each.is_in_cell)
        if assignment.uses_stand_ins:
            import_notes = tuple(note for note in omissions.notes(omitted) if note not in notes)
            self._subject = self._as_subject(submission, code, script, files, import_notes)
        facts = Facts(students, provided=self._needed.keys() - students.keys())
        stem = self._module.rpartition(".")[2]
        return Build(
            notes=(*replaced, *notes, *supplied, *left_behind),
            sources=sources,
            below_cut=code.sources_below_cut(),
            functions=tuple(facts.functions),
            uses=tuple(facts.uses),
            imports=tuple(facts.imports),
            header=code.header(),
            unread_uses=modules.unread_uses(students, own),
            entry_class=stem[:1].upper() + stem[1:],
            left_out=self._left_out(code.below_cut, omitted),
        )

    def _as_subject(
        self, submission: Submission, code: EntryCode, script: str, files: Collection[str], notes: tuple[str, ...]
    ) -> "Subject":
        from grader.languages.python.suites.subject import importable
        from grader.languages.python.suites.submitted import Submitted

        return Submitted(
            assignment=self._assignment,
            entry=self._module,
            modules=importable(self._module, script, [name for name in files if name not in code.support]),
            provided=[modules.module_name(name) for name in self._provided if name.endswith(".py")],
            files=self._working,
            submitted=[*submission.files, self._entry.file],
            notes=notes,
            is_notebook=bool(code.support),
            stage=str(self._stage),
            load_request=self._load_request,
            start_harness=self._start_serving,
        )

    def _compile(self, code: EntryCode, files: Mapping[str, bytes], provided: Mapping[str, bytes]) -> None:
        available = Sources(self._module, code.file, files, provided.keys(), str(self._stage))
        root, others = f"{self._stage}/code", self._assignment.api.modules
        self._needed = available.gather(code.module(root, whole=False), others)
        self._whole = available.gather(code.module(root, whole=True), others) if code.below_cut else dict(self._needed)

    def _left_out(self, below_cut: str, omitted: list[Omission]) -> dict[str, str]:
        misplaced = f"it is defined below the {self._assignment.cut_at} line. Move it above that line"
        left_out = dict.fromkeys(re.findall(r"^(?:def|class)\s+(\w+)", below_cut, re.MULTILINE), misplaced)
        return left_out | {name: each.why for each in omitted for name in each.names}

    def _put_on_stage(self, files: Mapping[str, bytes]) -> None:
        # A helper with a syntax error is left to Python, which fails only if the program does import it.
        runnable = {name: module for name, module in self._whole.items() if not module.broken or module.cells}
        entry = self._whole[self._module]
        if self._module not in runnable:
            reason = omissions.of_syntax(entry, entry.broken[0]).why.replace("SyntaxError: ", "")
            runnable[self._module] = modules.raising_syntax_error(entry, reason)
        staged = {f"code/{name}": data for name, data in files.items()}
        self.sandbox.put(staged | font_lists(self._packages) | {"for-runs": self._packed(runnable)})
        environment.stage_packages(self._packages, self._stage)
        if self._assignment.uses_stand_ins:
            environment.stage_interpreter(self._stage)

    def _packed(self, needed: Mapping[str, Module]) -> bytes:
        packages = [str(self._stage / "packages")] if self._packages else []
        return staging.pack(self._module, needed, self._assignment.api, packages)

    def _leave_out_failures(self, typical: Conditions, takes_snapshot: bool) -> list[Omission]:
        (self._stage / "for-calls").write_bytes(self._packed(self._needed))
        trial = self._snapshot_trial(typical) if takes_snapshot and hasattr(os, "fork") else self._trial(typical, 0)
        failures = trial.failures([])
        self._typical_failures = [failure for failure in failures if not failure.is_caught]
        self._requests[self._key(typical)] = loading.load_request(self._needed, failures, self._assignment.lenient)
        omitted = []
        failed_lines = set()
        for failure in failures:
            if not failure.reason:
                continue
            module = self._needed[failure.module]
            node, _ = module.statements[failure.position]
            # An error's text may quote a hidden case's files.
            reason = "it failed while the file was loading" if typical.hidden and typical.files else failure.reason
            omitted.append(omissions.of_failure(module, node, reason))
            if not isinstance(node, loading.IMPORTS):
                failed_lines.add((failure.module, node.lineno))
        for name, whole in self._whole.items():
            kept = [each for each in whole.statements if (name, each[0].lineno) not in failed_lines]
            self._whole[name] = replace(whole, statements=kept)
        return omitted

    def _loading_limits(self, conditions: Conditions) -> Limits:
        """Loading has a time limit of its own, so that a slow top level does not use up a quick case's."""
        own = self._assignment.limits
        return conditions.limits._replace(time=own.time, timeouts=own.timeouts)

    def _key(self, conditions: Conditions) -> object:
        return frozenset(conditions.files.items()), self._loading_limits(conditions)

    def _trial(self, conditions: Conditions, lane: int) -> Trial:
        files = case_files(self._working, conditions.files)
        limits = self._loading_limits(conditions)
        return Trial(
            self.sandbox.lane(lane), self._launch("calls"), self._needed, files, limits, self._assignment.lenient
        )

    def _snapshot_trial(self, typical: Conditions) -> Trial:
        """The load that succeeds becomes the first snapshot."""
        trial = self._trial(typical, 0)

        def keep(process: Process, seconds: float) -> bool:
            return self._snapshots.keep_first(self._key(typical), process, trial.limits, seconds)

        lane = self._snapshots.first_lane()
        return trial._replace(lane=lane, launch=self._launch("snapshot"), limits=with_parent(trial.limits), keep=keep)

    def _load_request(self, conditions: Conditions, lane: int) -> bytes:
        """A statement that failed in the typical case may work with another's files or limits."""
        key = self._key(conditions) if self._typical_failures else None
        if key not in self._requests:
            slow = [failure for failure in self._typical_failures if failure.is_slow]
            failures = self._trial(conditions, lane).failures(slow) if self._typical_failures else []
            self._requests[key] = loading.load_request(self._needed, failures, self._assignment.lenient)
        return self._requests[key]

    def _launch(self, mode: str) -> Launch:
        return Launch((mode, str(self._stage)), preloaded=True)

    def _fork_of_snapshot(self, conditions: Conditions, lane: int) -> AbstractContextManager[Instance | None]:
        def start_snapshot(own_lane: Lane) -> Process:
            files = case_files(self._working, conditions.files)
            return own_lane.start(self._launch("snapshot"), with_parent(self._loading_limits(conditions)), files)

        request = self._load_request(conditions, lane)
        return self._snapshots.instance(self._key(conditions), conditions, start_snapshot, request)

    def _start_harness(self, conditions: Conditions, lane: int) -> Process:
        files = case_files(self._working, conditions.files)
        return self.sandbox.lane(lane).start(self._launch("calls"), self._loading_limits(conditions), files)

    @contextmanager
    def start(self, conditions: Conditions, lane: int) -> Iterator[Instance]:
        with self._fork_of_snapshot(conditions, lane) as forked:
            if forked:
                yield forked
                return
        request = self._load_request(conditions, lane)
        with self._start_harness(conditions, lane) as process:
            process.send(request)
            yield Instance(process, conditions.limits, outcome_of(process, process.receive()))

    @contextmanager
    def _start_serving(
        self, conditions: Conditions, lane: int, request: dict[str, Any], may_be_loaded: bool
    ) -> Iterator[Instance]:
        """Unless it is a fork of a snapshot, the instance loads no code until it is asked to import some."""
        with self._fork_of_snapshot(conditions, lane) if may_be_loaded else nullcontext() as forked:
            if forked:
                forked.process.send(json.dumps(request).encode())
                yield forked
                return
        request = json.loads(self._load_request(conditions, lane)) | request
        with self._start_harness(conditions, lane) as process:
            process.send(json.dumps(request).encode())
            yield Instance(process, conditions.limits, Outcome())

    def suite_run(self, suite: Suite, conditions: Conditions, lane: int) -> SuiteRun:
        assert self._subject
        return self._started_testing().suite_run(suite, self._subject, conditions, lane)

    def solution_run(
        self, tests: Suite, solution: Submission, path: str, conditions: Conditions, lane: int
    ) -> SuiteRun:
        return self._started_testing().solution_run(tests, solution, path, conditions, lane)

    def _started_testing(self) -> "Testing":
        from grader.languages.python.suites.testing import Testing

        with self._lock:
            self._testing = self._testing or Testing(self._assignment, self._entry, self._language, self.sandbox)
            return self._testing

    def start_program(self, run: RunProgram, conditions: Conditions, lane: int) -> ProgramInstance:
        return ProgramInstance(self.sandbox.lane(lane), self._launch("run"), run, conditions, self._working)

    def start_script(self, source: str, stdin: str, conditions: Conditions, lane: int) -> ProgramInstance:
        (self._stage / "for-scripts").write_bytes(self._packed(self._whole))
        (self._stage / "script").write_bytes(staging.pack_script(source))
        run = RunProgram(stdin=stdin)
        return ProgramInstance(self.sandbox.lane(lane), self._launch("script"), run, conditions, self._working)

    def close(self) -> None:
        with ExitStack() as closing:
            closing.callback(super().close)
            closing.callback(self._snapshots.clear)
            if self._testing:
                closing.callback(self._testing.close)

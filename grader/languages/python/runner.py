"""Building a Python submission, and starting instances of it."""

import ast
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grader.languages.files import case_files, with_provided, working_files
from grader.languages.instance import Instance, outcome_of
from grader.languages.language import Language, Runner
from grader.languages.programs import ProgramInstance
from grader.languages.python import loading, modules, source, staging
from grader.languages.python.facts import Facts, header
from grader.languages.python.layout import lay_out
from grader.languages.python.loading import Failure, Trial
from grader.languages.python.modules import Module, Sources
from grader.languages.python.packages import link, package_paths
from grader.languages.supplying import with_copies
from grader.model.actions import RunProgram
from grader.model.assignment import Assignment, Conditions, Entry, Limits
from grader.model.submission import Build, Submission
from grader.model.text import size
from grader.sandbox import Isolation, Launch, Needs, Sandbox

_ENVIRONMENT = {"MALLOC_ARENA_MAX": "2", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MPLBACKEND": "agg"}
_HARNESS = Path(__file__).with_name("harness")


class _Omission(NamedTuple):
    why: str
    outcome: str
    names: list[str]  # that it would have defined


class PythonRunner(Runner):
    def __init__(self, assignment: Assignment, entry: Entry, isolation: Isolation, language: Language) -> None:
        self._assignment = assignment
        self._entry = entry
        self._language = language
        self._data = assignment.data_files()
        self._provided = assignment.provided_files()
        self._packages = package_paths(assignment.packages)
        self.sandbox = Sandbox(Needs(_ENVIRONMENT, tuple(self._packages), _HARNESS), isolation)
        self._stage = self.sandbox.stage

        # These are about the submission that was built last.
        self._module = ""
        self._working: dict[str, bytes] = {}
        self._needed: dict[str, Module] = {}  # for calls
        self._whole: dict[str, Module] = {}  # with what is below `cut_at`
        self._typical_failures: list[Failure] = []
        self._failures: dict[object, list[Failure]] = {}  # by the files and limits that the code was loaded with

    def build(self, submission: Submission, path: str, typical: Conditions) -> Build:
        assignment = self._assignment
        root = self._language.source_root(path, self._entry)
        self._module, file, own = lay_out(submission, path, root, self._entry, assignment)
        if len(own[file]) > modules.LONGEST_SOURCE:
            return Build(f"{file} is larger than {size(modules.LONGEST_SOURCE)}. Hand in only your own code.")
        files, replaced = with_provided(own, self._provided)
        own = {name: data for name, data in files.items() if name not in self._provided}

        text = source.text_of(files[file])
        above, below = source.cut(text, assignment.cut_at)
        available = Sources(self._module, file, files, self._provided.keys(), str(self._stage))
        self._needed = available.gather(above, assignment.api.modules)
        self._whole = available.gather(text, assignment.api.modules) if below else dict(self._needed)
        self._put_on_stage(files)

        students = {name: module for name, module in self._needed.items() if not module.is_provided}
        sources = {module.file: module.text for module in students.values() if module.file in files} | {file: text}
        given, supplied = with_copies({**self._provided, **self._data}, self._data, sources.values())
        self._working, left_behind = working_files(own, given, assignment.limits.disk)
        omissions = [_broken(module, fault) for module in students.values() for fault in module.broken]
        self._typical_failures = []
        self._failures = {}
        if assignment.calls_code and (assignment.lenient or not omissions):
            omissions += self._leave_out_failures(typical)
        if omissions and not assignment.lenient:
            return Build(f"{omissions[0].why}.", sources=sources)

        notes = [each.why + each.outcome for each in omissions] if assignment.calls_code else []
        trees = {name: (module.file, module.text, module.tree) for name, module in students.items()}
        facts = Facts(trees, provided=self._needed.keys() - students.keys())
        stem = self._module.rpartition(".")[2]
        return Build(
            notes=(*replaced, *dict.fromkeys(notes), *supplied, *left_behind),
            sources=sources,
            functions=tuple(facts.functions),
            uses=tuple(facts.uses),
            imports=tuple(facts.imports),
            header=header(text),
            unread_uses=modules.unread_uses(students, own),
            entry_class=stem[:1].upper() + stem[1:],
            left_out=self._left_out(below, omissions),
        )

    def _left_out(self, below_cut: str, omissions: list[_Omission]) -> dict[str, str]:
        misplaced = f"it is defined below the {self._assignment.cut_at} line. Move it above that line"
        left_out = dict.fromkeys(re.findall(r"^(?:def|class)\s+(\w+)", below_cut, re.MULTILINE), misplaced)
        return left_out | {name: each.why for each in omissions for name in each.names}

    def _put_on_stage(self, files: Mapping[str, bytes]) -> None:
        # A helper with a syntax error is left to Python, which fails only if the program does import it.
        runnable = {name: module for name, module in self._whole.items() if not module.broken}
        entry = self._whole[self._module]
        if entry.broken:
            reason = _broken(entry, entry.broken[0]).why.replace("SyntaxError: ", "")
            runnable[self._module] = modules.raising_syntax_error(entry, reason)
        staged = {f"code/{name}": data for name, data in files.items()}
        self.sandbox.put(staged | {"for-runs": self._packed(runnable)})
        for package in self._packages:  # Linked one by one, as site-packages itself cannot be listed.
            (self._stage / "packages").mkdir(exist_ok=True)
            link(package, self._stage / "packages" / package.name)

    def _packed(self, needed: Mapping[str, Module]) -> bytes:
        packages = [str(self._stage / "packages")] if self._packages else []
        return staging.pack(self._module, needed, self._assignment.api, packages)

    def _leave_out_failures(self, typical: Conditions) -> list[_Omission]:
        (self._stage / "for-calls").write_bytes(self._packed(self._needed))
        most = loading.MOST_FAILURES if self._assignment.lenient else 1
        self._typical_failures = self._trial(typical, 0).failures([], most)
        self._failures[self._key(typical)] = self._typical_failures
        omissions = []
        for failure in self._typical_failures:
            if not failure.reason:
                continue
            module = self._needed[failure.module]
            node, _ = module.statements[failure.position]
            # An error's text may quote a hidden case's files.
            reason = "it failed while the file was loading" if typical.hidden and typical.files else failure.reason
            omissions.append(_failed(module, node, reason))
            if not isinstance(node, loading.IMPORTS) and failure.module in self._whole:
                whole = self._whole[failure.module]
                kept = [each for each in whole.statements if each[0].lineno != node.lineno]
                self._whole[failure.module] = replace(whole, statements=kept)
        return omissions

    def _loading_limits(self, conditions: Conditions) -> Limits:
        """Loading has a time limit of its own, so that a slow top level does not use up a quick case's."""
        own = self._assignment.limits
        return conditions.limits._replace(time=own.time, timeouts=own.timeouts)

    def _key(self, conditions: Conditions) -> object:
        return frozenset(conditions.files.items()), self._loading_limits(conditions)

    def _trial(self, conditions: Conditions, lane: int) -> Trial:
        files = case_files(self._working, conditions.files)
        limits = self._loading_limits(conditions)
        return Trial(self.sandbox.lane(lane), self._launch("calls"), self._needed, files, limits)

    def _failures_under(self, conditions: Conditions, lane: int) -> list[Failure]:
        """A statement that failed in the typical case may work with another's files or limits."""
        if not self._typical_failures:
            return []
        key = self._key(conditions)
        if key not in self._failures:
            slow = [failure for failure in self._typical_failures if failure.is_slow]
            self._failures[key] = self._trial(conditions, lane).failures(slow)
        return self._failures[key]

    def _launch(self, mode: str) -> Launch:
        return Launch((mode, str(self._stage)), preloaded=True)

    @contextmanager
    def start(self, conditions: Conditions, lane: int) -> Iterator[Instance]:
        request = loading.load_request(self._failures_under(conditions, lane))
        files = case_files(self._working, conditions.files)
        with self.sandbox.lane(lane).start(self._launch("calls"), self._loading_limits(conditions), files) as process:
            process.send(json.dumps(request).encode())
            yield Instance(process, conditions.limits, outcome_of(process, process.receive()))

    def start_program(self, run: RunProgram, conditions: Conditions, lane: int) -> ProgramInstance:
        return ProgramInstance(self.sandbox.lane(lane), self._launch("run"), run, conditions, self._working)

    def start_script(self, source: str, stdin: str, conditions: Conditions, lane: int) -> ProgramInstance:
        (self._stage / "for-scripts").write_bytes(self._packed(self._whole))
        (self._stage / "script").write_bytes(staging.pack_script(source))
        run = RunProgram(stdin=stdin)
        return ProgramInstance(self.sandbox.lane(lane), self._launch("script"), run, conditions, self._working)


def _broken(module: Module, fault: source.Broken) -> _Omission:
    what = f"`{fault.name}`" if fault.name else "That statement"
    return _Omission(f"{module.file} line {fault.line}: {fault.reason}", f". {what} was left out.", [fault.name])


def _failed(module: Module, node: ast.stmt, why: str) -> _Omission:
    extent = "that line was" if node.lineno == node.end_lineno else f"lines {node.lineno} to {node.end_lineno} were"
    return _Omission(f"{module.file} line {node.lineno}: {why}", f", so {extent} left out.", modules.bound_names(node))

"""Building a Java submission, and starting instances of it."""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from grader.languages.data_copies import with_data_copies
from grader.languages.files import with_provided, working_files
from grader.languages.java import resources
from grader.languages.java.compiler import CompiledCode, JavaCompiler
from grader.languages.java.instances import JavaInstance, JavaProgram
from grader.languages.java.jvm_pool import JvmPool, first_attempt_limits
from grader.languages.java.launcher import JvmLauncher, with_jvm_overhead
from grader.languages.java.provided import ProvidedFiles
from grader.languages.language import Runner
from grader.model.actions import RunProgram
from grader.model.assignment import Assignment, Entry, RunSettings
from grader.model.submission import Build, Submission
from grader.model.text import decode
from grader.protocol.instance import Instance, RestartCase, case_files
from grader.protocol.programs import ProgramInstance, may_hide_typing
from grader.sandbox import Isolation, Sandbox
from grader.storage.assignment_files import read_data_files, read_provided_files

_COMMENT = re.compile(r"//.*|/\*[\s\S]*?(?:\*/|\Z)")
_OWN_INPUT = re.compile(r"\bFileDescriptor\s*\.\s*in\b|/dev/stdin")
_CONSOLE = re.compile(r"\bSystem\s*(?:\.|::)\s*console\b")


class JavaCode(NamedTuple):
    """What is tested: a submission or, by a student's tests, a solution."""

    submission: Submission
    path: str  # of the entry; empty if there is none
    compiled: CompiledCode  # as far as the entry needs. If that fails, tests get the classes that do without it.
    files: Mapping[str, bytes]  # of its working folder
    resources: Mapping[str, bytes]
    is_solution: bool = False


def _needs_terminal(source: str) -> bool:
    """Return whether the source reads input other than through `System.in`, so that a dialogue needs a terminal.

    Where there is no terminal, code that asks for the console may still fall back on `System.in`.
    """
    code = _COMMENT.sub(" ", source)
    return bool(_OWN_INPUT.search(code) or (sys.platform == "linux" and _CONSOLE.search(code)))


class JavaRunner(Runner):
    def __init__(self, assignment: Assignment, entry: Entry, isolation: Isolation) -> None:
        self._assignment = assignment
        self._data = read_data_files(assignment)
        self._provided = ProvidedFiles.of(read_provided_files(assignment))
        with ExitStack() as closing:
            self.launcher = JvmLauncher(self._provided, assignment.has_suites, closing)
            self.sandbox = closing.enter_context(Sandbox(self.launcher.sandbox_config(), isolation))
            self.compiler = JavaCompiler(self.sandbox, self.launcher, assignment, entry, self._provided)
            closing.callback(self.compiler.close)
            self.jvms = JvmPool(self.sandbox)
            closing.callback(self.jvms.end_all)
            self._closing = closing.pop_all()
        self.code = JavaCode(Submission(""), "", CompiledCode(Build()), {}, {})  # what was built last

    def build(self, submission: Submission, path: str, typical: RunSettings) -> Build:
        """Compile a submission, and stage its classes and resources for the cases that follow."""
        self.jvms.end_all()
        self.code, build = self.compile(submission, path)
        staged = {"program.json": json.dumps(self.code.compiled.program._asdict()).encode()}
        self.sandbox.replace_staged(staged | {f"resources/{name}": data for name, data in self.code.resources.items()})
        return build

    def build_without_entry(self, submission: Submission, problem: str) -> None:
        """Make a submission the current one though its entry has this `problem`, so that tests of the rest run."""
        if self.code.submission is not submission:
            self.jvms.end_all()
            self.code, _ = self._with_files(submission, "", CompiledCode(Build(problem)))

    def compile(self, submission: Submission, path: str) -> tuple[JavaCode, Build]:
        """Compile the code whose entry is at `path`, without making it the current submission."""
        return self._with_files(submission, path, self.compiler.compile(submission, path))

    def _with_files(self, submission: Submission, path: str, compiled: CompiledCode) -> tuple[JavaCode, Build]:
        """Add the working folder and the resources to compiled code, and add the notes about them to its build."""
        given = {**self._provided.data, **self._data}
        package = compiled.program.entry.rpartition(".")[0]
        class_path = with_provided(resources.class_path_files(submission, path, package), self._provided.data)
        on_class_path = {name: given.get(name, data) for name, data in class_path.files.items()}
        if compiled.reusable:  # Such code cannot ask for a resource.
            on_class_path = {}

        project = resources.project_files(submission, path)
        replaced = with_provided(project, self._provided.data).notes
        own = {name: data for name, data in project.items() if data not in self._provided.jars.values()}
        working, supplied = with_data_copies(
            self._provided.sources | given, self._data, compiled.build.sources.values()
        )
        working, left_behind = working_files(own, working, self._assignment.limits.disk)
        notes = dict.fromkeys((*compiled.build.notes, *class_path.notes, *replaced, *supplied, *left_behind))
        return JavaCode(submission, path, compiled, working, on_class_path), compiled.build._replace(notes=tuple(notes))

    def start_program(self, run: RunProgram, settings: RunSettings, slot: int) -> ProgramInstance:
        """Start `main` in a new JVM. In a dialogue the harness asks for each line, unless the code needs a terminal."""
        self.jvms.end(slot)
        sources = [*self.code.compiled.build.sources.values(), *map(decode, self._provided.sources.values())]
        asks_for_lines = run.typed is None or not any(map(_needs_terminal, sources))
        mode = "dialogue" if run.typed is not None and asks_for_lines else "run"
        launch = self.launcher.for_code(mode, self.sandbox.stage, self.sandbox.slot(slot).scratch, settings.limits)
        launch = launch._replace(echoes=not asks_for_lines and may_hide_typing(sources))
        settings = settings._replace(limits=with_jvm_overhead(settings.limits))
        return JavaProgram(self.sandbox.slot(slot), launch, run, settings, self.code.files, asks_for_lines)

    @contextmanager
    def start(self, settings: RunSettings, slot: int) -> Iterator[Instance]:
        """Yield an instance in the slot's JVM, which is kept for the next case if nothing has made that unsafe."""
        limits, can_share = settings.limits, self.code.compiled.reusable
        is_quick = settings.can_start_over and can_share and not self.jvms.have_long_cases
        launch = self.launcher.for_code("calls", self.sandbox.stage, self.sandbox.slot(slot).scratch, limits, is_quick)
        files = case_files(self.code.files, settings.files)
        if is_quick:
            limits = first_attempt_limits(limits)
        is_reusable = False
        try:
            process = self.jvms.acquire(slot, launch, limits, files, settings.hidden, self.code.compiled.program)
            instance = JavaInstance(process, with_jvm_overhead(limits), is_first_attempt=is_quick)
            yield instance
            is_reusable = can_share and instance.is_healthy
        except RestartCase:
            self.jvms.have_long_cases = True
            raise
        finally:
            self.jvms.release(slot, is_reusable)

    def close(self) -> None:
        self._closing.close()

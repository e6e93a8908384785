"""Building a Java submission, and starting instances of it."""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from grader.languages.data_copies import with_data_copies
from grader.languages.files import with_provided, working_files
from grader.languages.java import compiler, resources
from grader.languages.java.instances import JavaInstance, JavaProgram
from grader.languages.java.jvm_pool import Jvms, time_to_try, with_jvm
from grader.languages.java.launcher import Launches
from grader.languages.java.provided import Provided
from grader.languages.language import Runner
from grader.model.actions import RunProgram
from grader.model.assignment import Assignment, Entry, RunSettings
from grader.model.submission import Build, Submission
from grader.model.text import decode
from grader.protocol.case_files import case_files
from grader.protocol.instance import Instance, RestartCase
from grader.protocol.programs import ProgramInstance, may_hide_typing
from grader.sandbox import Isolation, Sandbox
from grader.storage.assignment_files import read_data_files, read_provided_files

_COMMENT = re.compile(r"//.*|/\*[\s\S]*?(?:\*/|\Z)")
_OWN_INPUT = re.compile(r"\bFileDescriptor\s*\.\s*in\b|/dev/stdin")
_CONSOLE = re.compile(r"\bSystem\s*(?:\.|::)\s*console\b")


class Code(NamedTuple):
    """What is tested: a submission or, by a student's tests, a solution."""

    submission: Submission
    path: str  # of the entry; empty if there is none
    compiled: compiler.Compiled  # as far as the entry needs. If that fails, tests get the classes that do without it.
    files: Mapping[str, bytes]  # of its working folder
    resources: Mapping[str, bytes]
    is_solution: bool = False


def _has_own_input(source: str) -> bool:
    """Code that reads past `System.in` needs a real terminal for a dialogue.

    Where there is none, code that asks for the console may still fall back on `System.in`.
    """
    code = _COMMENT.sub(" ", source)
    return bool(_OWN_INPUT.search(code) or (sys.platform == "linux" and _CONSOLE.search(code)))


class JavaRunner(Runner):
    def __init__(self, assignment: Assignment, entry: Entry, isolation: Isolation) -> None:
        self._assignment = assignment
        self._data = read_data_files(assignment)
        self._provided = Provided.of(read_provided_files(assignment))
        with ExitStack() as closing:
            self.launches = launches = Launches(self._provided, assignment.has_suites, closing)
            self.sandbox = closing.enter_context(Sandbox(launches.needs(), isolation))
            jars = compiler.Jars(launches.jars, launches.junit.class_path)
            self.compiler = compiler.Compiler(
                self.sandbox, launches.compiler(), assignment, entry, self._provided, jars
            )
            closing.callback(self.compiler.close)
            self.jvms = Jvms(self.sandbox)
            closing.callback(self.jvms.end_all)
            self._closing = closing.pop_all()
        self.code = Code(Submission(""), "", compiler.Compiled(Build()), {}, {})  # the submission that was built last

    def build(self, submission: Submission, path: str, typical: RunSettings) -> Build:
        self.jvms.end_all()
        self.code, build = self.compile(submission, path)
        staged = {"program.json": json.dumps(self.code.compiled.program).encode()}
        self.sandbox.replace_staged(staged | {f"resources/{name}": data for name, data in self.code.resources.items()})
        return build

    def build_without_entry(self, submission: Submission, problem: str) -> None:
        if self.code.submission is not submission:
            self.jvms.end_all()
            self.code, _ = self._with_files(submission, "", compiler.Compiled(Build(problem)))

    def compile(self, submission: Submission, path: str) -> tuple[Code, Build]:
        """Compile the code whose entry is at `path`, without making it the current submission."""
        return self._with_files(submission, path, self.compiler.compile(submission, path))

    def _with_files(self, submission: Submission, path: str, compiled: compiler.Compiled) -> tuple[Code, Build]:
        given = {**self._provided.data, **self._data}
        class_path = with_provided(resources.class_path_files(submission, path, compiled.package), self._provided.data)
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
        return Code(submission, path, compiled, working, on_class_path), compiled.build._replace(notes=tuple(notes))

    def start_program(self, run: RunProgram, conditions: RunSettings, slot: int) -> ProgramInstance:
        self.jvms.end(slot)
        place = self.sandbox.slot(slot)
        sources = [*self.code.compiled.build.sources.values(), *map(decode, self._provided.sources.values())]
        asks_for_lines = run.typed is None or not any(map(_has_own_input, sources))
        mode = "dialogue" if run.typed is not None and asks_for_lines else "run"
        can_share = self.code.compiled.reusable
        launch = self.launches.program(self.sandbox.stage, place.scratch, conditions.limits, can_share, mode)
        launch = launch._replace(echoes=not asks_for_lines and may_hide_typing(sources))
        roomier = conditions._replace(limits=with_jvm(conditions.limits))
        return JavaProgram(place, launch, run, roomier, self.code.files, asks_for_lines)

    @contextmanager
    def start(self, conditions: RunSettings, slot: int) -> Iterator[Instance]:
        limits, can_share = conditions.limits, self.code.compiled.reusable
        is_quick = conditions.can_start_over and can_share and not self.jvms.have_long_cases
        launch = self.launches.calls(self.sandbox.stage, self.sandbox.slot(slot).scratch, limits, can_share, is_quick)
        files = case_files(self.code.files, conditions.files)
        if is_quick:
            limits = limits._replace(time=time_to_try(limits))
        is_reusable = False
        try:
            process = self.jvms.fresh(slot, launch, limits, files, conditions.hidden)
            instance = JavaInstance(process, with_jvm(limits), is_try=is_quick)
            yield instance
            is_reusable = can_share and instance.is_sound
        except RestartCase:
            self.jvms.have_long_cases = True
            raise
        finally:
            self.jvms.release(slot, is_reusable)

    def close(self) -> None:
        self._closing.close()

"""Building a Java submission, and starting instances of it."""

import json
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from grader.frameworks.framework import SuiteRun
from grader.frameworks.junit.preparing import Code, Prepared, Preparer
from grader.frameworks.junit.run import JUnitRun
from grader.languages.data_copies import with_data_copies
from grader.languages.files import case_files, with_provided, working_files
from grader.languages.java import compiling, resources
from grader.languages.java.instances import JavaInstance, JavaProgram
from grader.languages.java.jvms import Jvms, time_to_try, with_jvm
from grader.languages.java.launching import Launches
from grader.languages.java.provided import Provided
from grader.languages.language import Runner
from grader.model.actions import RunProgram
from grader.model.assignment import Assignment, Entry, RunSettings
from grader.model.errors import GraderError
from grader.model.submission import Build, Submission
from grader.model.suites import Suite
from grader.model.text import decode
from grader.protocol.instance import Instance, StartOver
from grader.protocol.programs import ProgramInstance, may_hide_typing
from grader.sandbox import Isolation, Sandbox
from grader.storage.assignment_files import read_data_files, read_provided_files
from grader.storage.digests import digest

_COMMENT = re.compile(r"//.*|/\*[\s\S]*?(?:\*/|\Z)")
_OWN_INPUT = re.compile(r"\bFileDescriptor\s*\.\s*in\b|/dev/stdin")
_CONSOLE = re.compile(r"\bSystem\s*(?:\.|::)\s*console\b")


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
            self._launches = launches = Launches(self._provided, assignment.has_suites, closing)
            self.sandbox = closing.enter_context(Sandbox(launches.needs(), isolation))
            jars = compiling.Jars(launches.jars, launches.junit.class_path)
            self._compiler = compiling.Compiler(
                self.sandbox, launches.compiler(), assignment, entry, self._provided, jars
            )
            closing.callback(self._compiler.close)
            self._jvms = Jvms(self.sandbox)
            closing.callback(self._jvms.end_all)
            self._closing = closing.pop_all()
        self._preparer = Preparer(self._compiler, launches.junit, launches.tools)
        self._preparing = threading.Lock()
        self._solutions: dict[str, Code] = {}  # by a digest of their files

        # These are about the submission that was built last.
        self._code = Code(Submission(""), "", compiling.Compiled(Build()), {}, {})
        self._prepared: dict[object, Prepared] = {}  # by the files of each suite, and any solution that it runs on

    def build(self, submission: Submission, path: str, typical: RunSettings) -> Build:
        self._jvms.end_all()
        self._prepared.clear()
        self._code, build = self._build(submission, path)
        staged = {"program.json": json.dumps(self._code.compiled.program).encode()}
        self.sandbox.replace_staged(staged | {f"resources/{name}": data for name, data in self._code.resources.items()})
        return build

    def build_without_entry(self, submission: Submission, problem: str) -> None:
        if self._code.submission is not submission:
            self._jvms.end_all()
            self._prepared.clear()
            self._code, _ = self._with_files(submission, "", compiling.Compiled(Build(problem)))

    def _build(self, submission: Submission, path: str) -> tuple[Code, Build]:
        return self._with_files(submission, path, self._compiler.compile(submission, path))

    def _with_files(self, submission: Submission, path: str, compiled: compiling.Compiled) -> tuple[Code, Build]:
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
        self._jvms.end(slot)
        place = self.sandbox.slot(slot)
        sources = [*self._code.compiled.build.sources.values(), *map(decode, self._provided.sources.values())]
        asks_for_lines = run.typed is None or not any(map(_has_own_input, sources))
        mode = "dialogue" if run.typed is not None and asks_for_lines else "run"
        can_share = self._code.compiled.reusable
        launch = self._launches.program(self.sandbox.stage, place.scratch, conditions.limits, can_share, mode)
        launch = launch._replace(echoes=not asks_for_lines and may_hide_typing(sources))
        roomier = conditions._replace(limits=with_jvm(conditions.limits))
        return JavaProgram(place, launch, run, roomier, self._code.files, asks_for_lines)

    @contextmanager
    def start(self, conditions: RunSettings, slot: int) -> Iterator[Instance]:
        limits, can_share = conditions.limits, self._code.compiled.reusable
        is_quick = conditions.can_start_over and can_share and not self._jvms.have_long_cases
        launch = self._launches.calls(self.sandbox.stage, self.sandbox.slot(slot).scratch, limits, can_share, is_quick)
        files = case_files(self._code.files, conditions.files)
        if is_quick:
            limits = limits._replace(time=time_to_try(limits))
        is_reusable = False
        try:
            process = self._jvms.fresh(slot, launch, limits, files, conditions.hidden)
            instance = JavaInstance(process, with_jvm(limits), is_try=is_quick)
            yield instance
            is_reusable = can_share and instance.is_sound
        except StartOver:
            self._jvms.have_long_cases = True
            raise
        finally:
            self._jvms.release(slot, is_reusable)

    def suite_run(self, suite: Suite, conditions: RunSettings, slot: int) -> SuiteRun:
        return self._run(suite, suite, self._code, conditions, slot)

    def solution_run(
        self, tests: Suite, solution: Submission, path: str, conditions: RunSettings, slot: int
    ) -> SuiteRun:
        name = digest(solution.files)
        with self._preparing:
            if name not in self._solutions:
                self._solutions[name] = self._as_solution(solution, path)
        return self._run((name, digest(tests.files, tests.paths)), tests, self._solutions[name], conditions, slot)

    def _as_solution(self, solution: Submission, path: str) -> Code:
        """Its source is in no folder that the tests can read."""
        code, build = self._build(solution, path)
        if build.problem:
            raise GraderError(f"A solution that the tests should run on cannot be built. {build.problem}")
        files = {name: data for name, data in code.files.items() if not name.lower().endswith(".java")}
        on_class_path = {name: data for name, data in code.resources.items() if not name.lower().endswith(".java")}
        return code._replace(files=files, resources=on_class_path, is_solution=True)

    def _run(self, key: object, suite: Suite, code: Code, conditions: RunSettings, slot: int) -> SuiteRun:
        with self._preparing:
            if key not in self._prepared:
                self._prepared[key] = self._preparer.prepare(suite, code)
            prepared = self._prepared[key]
        launcher = partial(self._launches.tests, self.sandbox.slot(slot).scratch, prepared.is_reusable)
        return JUnitRun(suite, prepared, conditions, self._jvms, slot, launcher, code.is_solution)

    def close(self) -> None:
        self._closing.close()

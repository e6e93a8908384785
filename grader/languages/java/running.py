"""Starting instances of a compiled Java submission, in a warm JVM for as long as that is safe."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grader.languages.files import case_files, with_provided, working_files
from grader.languages.instance import Instance
from grader.languages.java import compiling, jdk, resources
from grader.languages.java.instances import JavaInstance, JavaProgram
from grader.languages.java.provided import Provided
from grader.languages.language import Runner
from grader.languages.programs import ProgramInstance
from grader.languages.supplying import with_copies
from grader.model.actions import RunProgram
from grader.model.assignment import Assignment, Conditions, Entry, Limits
from grader.model.errors import GraderError
from grader.model.submission import Build, Submission
from grader.sandbox import Isolation, Launch, Needs, Process, Sandbox

_OPTIONS = """-XX:+UseSerialGC -XX:-UsePerfData -XX:ActiveProcessorCount=2 -XX:-UseDynamicNumberOfCompilerThreads
    -XX:-UseContainerSupport -XX:+DisplayVMOutputToStderr -XX:-OmitStackTraceInFastThrow -XX:+DisableAttachMechanism
    -XX:+IgnoreUnrecognizedVMOptions -Xlog:disable -Xshare:auto -Djava.awt.headless=true -Duser.timezone=UTC
    -Duser.language=en -Duser.country=US -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8 -Dstderr.encoding=UTF-8"""
# Identity hashes count up, so that in a new JVM they are the same on every run.
_COUNTED_HASHES = ("-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=3")
_SINGLE_USE = (
    "-Drungrader.singleUse=true",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED",
)
_LINE_END = "-Dline.separator=\n"  # On Windows too, for the tools' replies and for what student code returns.
# Java cannot renumber a descriptor. A shell moves the grader's two aside, so that /dev/stdin is the call's input.
_MOVE_STREAMS = ("/bin/sh", "-c", ': >../stdin && exec "$@" 3<&0 4>&1 <../stdin >>../stdout', "sh")
_MOVED_STREAMS = ("-Drungrader.requests=3", "-Drungrader.replies=4")
_READY = b'{"returned":null}'
# The memory limit is the heap's. The JVM itself and its stack come on top, as do its own threads.
_OWN_MEMORY, _OWN_THREADS = 512 * 2**20, 24


class _Jvm(NamedTuple):
    process: Process
    made_for: tuple[Limits, Mapping[str, bytes]]
    folder: object  # as it was before any student code ran
    hidden: bool = False  # It has seen a hidden case.


class JavaRunner(Runner):
    def __init__(self, assignment: Assignment, entry: Entry, isolation: Isolation) -> None:
        self._assignment = assignment
        self._jdk = jdk.find()
        self._data = assignment.data_files()
        self._provided = Provided.of(assignment.provided_files())
        self._tools, temporary = jdk.tools(self._jdk)
        with ExitStack() as closing:
            if temporary:
                closing.callback(shutil.rmtree, self._tools)
            readable = [*self._jdk.folders(), self._tools]
            self._jars: tuple[str, ...] = ()
            if self._provided.jars:  # They are not staged, as the compiler keeps them open between submissions.
                folder = Path(closing.enter_context(tempfile.TemporaryDirectory(prefix="rungrader-jars-"))).resolve()
                self._jars = self._provided.write_jars(folder)
                readable.append(folder)
            self.sandbox = closing.enter_context(Sandbox(Needs({"MALLOC_ARENA_MAX": "2"}, tuple(readable)), isolation))
            quick_start = self._java(
                "-Xmx700m", "-Xss16m", "-XX:TieredStopAtLevel=1", "rungrader.Compiler", *self._jars
            )
            self._compiler = compiling.Compiler(self.sandbox, quick_start, assignment, entry, self._provided)
            closing.callback(self._compiler.close)
            closing.callback(self._end_jvms)
            self._closing = closing.pop_all()
        self._compiled = compiling.Compiled(Build())
        self._working: dict[str, bytes] = {}
        self._warm: dict[int, _Jvm] = {}

    def _java(self, *args: str, class_path: tuple[str, ...] = ()) -> Launch:
        folders = os.pathsep.join((str(self._tools), *class_path))
        return Launch((self._jdk.java, *_OPTIONS.split(), _LINE_END, "-cp", folders, *args), reserves_addresses=True)

    def _harness(self, mode: str, limits: Limits, lane: int) -> Launch:
        scratch = self.sandbox.lane(lane).scratch
        stage = self.sandbox.stage
        options = [f"-Xmx{_heap(limits) // 1024}k", f"-Djava.io.tmpdir={scratch}", f"-Duser.home={scratch}"]
        options += _COUNTED_HASHES
        harness = ("rungrader.Harness", mode, str(stage / "program.json"))
        if self._compiled.reusable:
            return self._java(*options, *harness)
        options += _SINGLE_USE
        shell: tuple[str, ...] = ()
        if mode == "calls" and sys.platform != "win32":
            shell = _MOVE_STREAMS
            options += _MOVED_STREAMS
        launch = self._java(*options, *harness, class_path=(*self._jars, str(stage / "resources"), "."))
        return launch._replace(argv=shell + launch.argv)

    def build(self, submission: Submission, path: str, typical: Conditions) -> Build:
        self._end_jvms()
        self._compiled = self._compiler.compile(submission, path)
        given = {**self._provided.data, **self._data}
        own_resources = resources.class_path_files(submission, path, self._compiled.package)
        class_path = with_provided(own_resources, self._provided.data)
        staged = {"program.json": json.dumps({**self._compiled.program, "jars": self._jars}).encode()}
        if not self._compiled.reusable:  # Only such code can ask for a resource.
            for name, data in class_path.files.items():
                staged[f"resources/{name}"] = given.get(name, data)
        self.sandbox.put(staged)

        project = resources.project_files(submission, path)
        replaced = with_provided(project, self._provided.data).notes
        own = {name: data for name, data in project.items() if data not in self._provided.jars.values()}
        build = self._compiled.build
        working, supplied = with_copies(self._provided.sources | given, self._data, build.sources.values())
        self._working, left_behind = working_files(own, working, self._assignment.limits.disk)
        notes = dict.fromkeys((*build.notes, *class_path.notes, *replaced, *supplied, *left_behind))
        return replace(build, notes=tuple(notes))

    def start_program(self, run: RunProgram, conditions: Conditions, lane: int) -> ProgramInstance:
        self._end_jvm(lane)
        launch = self._harness("run", conditions.limits, lane)._replace(announces_start=True)
        roomier = conditions._replace(limits=_with_jvm(conditions.limits))
        return JavaProgram(self.sandbox.lane(lane), launch, run, roomier, self._working)

    @contextmanager
    def start(self, conditions: Conditions, lane: int) -> Iterator[Instance]:
        is_clean = False
        try:
            jvm = self._fresh_jvm(conditions, lane)
            instance = JavaInstance(jvm.process, _with_jvm(conditions.limits))
            yield instance
            is_clean = self._compiled.reusable and instance.is_sound and self.sandbox.lane(lane).state() == jvm.folder
        finally:
            if not is_clean:
                self._end_jvm(lane)

    def _fresh_jvm(self, conditions: Conditions, lane: int) -> _Jvm:
        """A JVM with a new class loader and new streams. A used one that does not answer is replaced."""
        files = case_files(self._working, conditions.files)
        starting = _with_jvm(conditions.limits)._replace(time=60)
        jvm = self._warm.get(lane)
        if (
            not jvm
            or jvm.made_for != (starting, files)
            or (jvm.hidden and not conditions.hidden)
            or not _renew(jvm.process, starting)
        ):
            self._end_jvm(lane)
            process = self.sandbox.lane(lane).start(self._harness("calls", conditions.limits, lane), starting, files)
            jvm = _Jvm(process, (starting, files), self.sandbox.lane(lane).state())
            self._warm[lane] = jvm
            if not _renew(process, starting):
                raise GraderError(f"The JVM did not start. {process.printed()[1].decode(errors='replace')[:1000]}")
        self._warm[lane] = jvm._replace(hidden=jvm.hidden or conditions.hidden)
        return jvm

    def _end_jvm(self, lane: int) -> None:
        if lane in self._warm:
            self._warm.pop(lane).process.close()

    def _end_jvms(self) -> None:
        for lane in list(self._warm):
            self._end_jvm(lane)

    def close(self) -> None:
        self._closing.close()


def _renew(process: Process, limits: Limits) -> bool:
    process.forget_output()
    process.restart_clock(limits)
    process.send(b'{"op": "load"}')
    return process.receive() == _READY


def _heap(limits: Limits) -> int:
    """The collector keeps a third of the heap for new objects, so data that lasts has just the limit."""
    return limits.memory * 3 // 2


def _with_jvm(limits: Limits) -> Limits:
    return limits._replace(memory=_heap(limits) + _OWN_MEMORY, processes=limits.processes + _OWN_THREADS)

"""Starting instances of a compiled Java submission, in a warm JVM for as long as that is safe."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from grader.languages.files import case_files, with_provided, working_files
from grader.languages.instance import Instance, StartOver
from grader.languages.java import compiling, jdk, resources
from grader.languages.java.instances import JavaInstance, JavaProgram
from grader.languages.java.jvms import Jvms, heap_size, with_jvm
from grader.languages.java.provided import Provided
from grader.languages.language import Runner
from grader.languages.programs import ProgramInstance
from grader.languages.supplying import with_copies
from grader.model.actions import RunProgram
from grader.model.assignment import Assignment, Conditions, Entry, Limits
from grader.model.submission import Build, Submission
from grader.sandbox import Isolation, Launch, Needs, Sandbox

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
# A new class loader's code is compiled anew, and in a short case the optimising compiler costs more than it saves. So
# a case is first tried without it, for so short a time that it would surely have kept to its limit with it too.
_QUICK_COMPILER = "-XX:TieredStopAtLevel=1"
_LONGEST_TRY, _SHARE_OF_LIMIT = 2.0, 1 / 4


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
            quick_start = self._java("-Xmx700m", "-Xss16m", _QUICK_COMPILER, "rungrader.Compiler", *self._jars)
            self._compiler = compiling.Compiler(self.sandbox, quick_start, assignment, entry, self._provided)
            closing.callback(self._compiler.close)
            self._jvms = Jvms(self.sandbox)
            closing.callback(self._jvms.end_all)
            self._closing = closing.pop_all()
        self._compiled = compiling.Compiled(Build())
        self._working: dict[str, bytes] = {}
        self._has_long_cases = False

    def _java(self, *args: str, class_path: tuple[str, ...] = ()) -> Launch:
        folders = os.pathsep.join((str(self._tools), *class_path))
        return Launch((self._jdk.java, *_OPTIONS.split(), _LINE_END, "-cp", folders, *args), reserves_addresses=True)

    def _harness(self, mode: str, limits: Limits, lane: int, is_quick: bool = False) -> Launch:
        scratch = self.sandbox.lane(lane).scratch
        stage = self.sandbox.stage
        options = [f"-Xmx{heap_size(limits) // 1024}k", f"-Djava.io.tmpdir={scratch}", f"-Duser.home={scratch}"]
        options += _COUNTED_HASHES
        if is_quick:
            options.append(_QUICK_COMPILER)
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
        self._jvms.end_all()
        self._has_long_cases = False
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
        return build._replace(notes=tuple(notes))

    def start_program(self, run: RunProgram, conditions: Conditions, lane: int) -> ProgramInstance:
        self._jvms.end(lane)
        launch = self._harness("run", conditions.limits, lane)._replace(announces_start=True)
        roomier = conditions._replace(limits=with_jvm(conditions.limits))
        return JavaProgram(self.sandbox.lane(lane), launch, run, roomier, self._working)

    @contextmanager
    def start(self, conditions: Conditions, lane: int) -> Iterator[Instance]:
        limits = conditions.limits
        is_quick = conditions.can_start_over and self._compiled.reusable and not self._has_long_cases
        launch = self._harness("calls", limits, lane, is_quick)
        files = case_files(self._working, conditions.files)
        if is_quick:
            limits = limits._replace(time=min(_LONGEST_TRY, limits.time * _SHARE_OF_LIMIT))
        is_reusable = False
        try:
            process = self._jvms.fresh(lane, launch, limits, files, conditions.hidden)
            instance = JavaInstance(process, with_jvm(limits), is_try=is_quick)
            yield instance
            is_reusable = self._compiled.reusable and instance.is_sound
        except StartOver:
            self._has_long_cases = True
            raise
        finally:
            self._jvms.release(lane, is_reusable)

    def close(self) -> None:
        self._closing.close()

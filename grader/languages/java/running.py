"""Running cases against a compiled Java submission, in a warm JVM for as long as that is safe."""

import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

from grader.languages import conversation
from grader.languages.java import compiling, jdk, types
from grader.languages.runner import beside, working_files
from grader.model.assignment import Assignment, Case, Entry, Limits, Step
from grader.model.errors import GraderError
from grader.model.observation import Observation, Outcome
from grader.model.submission import Build, Submission
from grader.model.values import Signature
from grader.sandbox import Isolation, Launch, Needs, Process, Sandbox

_OPTIONS = """-XX:+UseSerialGC -XX:-UsePerfData -XX:ActiveProcessorCount=2 -XX:-UseDynamicNumberOfCompilerThreads
    -XX:-UseContainerSupport -XX:+DisplayVMOutputToStderr -XX:-OmitStackTraceInFastThrow -XX:+DisableAttachMechanism
    -XX:+IgnoreUnrecognizedVMOptions -Xlog:disable -Xshare:auto -Djava.awt.headless=true -Duser.timezone=UTC
    -Duser.language=en -Duser.country=US -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8 -Dstderr.encoding=UTF-8"""
_DETACHED = ("--add-opens=java.base/java.io=ALL-UNNAMED", "-Drungrader.detach=true")
# The memory limit is the heap's. The JVM itself and its stack come on top, as do its own threads and start-up.
_OWN_MEMORY, _OWN_THREADS, _OWN_SECONDS = 512 * 2**20, 24, 0.5


class _Jvm(NamedTuple):
    process: Process
    made_for: tuple[Limits, Mapping[str, bytes]]
    folder: object  # as it was before any student code ran
    hidden: bool = False  # It has seen a hidden case.


class JavaRunner:
    def __init__(self, assignment: Assignment, entry: Entry, isolation: Isolation) -> None:
        self._assignment, self._jdk = assignment, jdk.find()
        self._data = assignment.data_files()
        self._tools, temporary = jdk.tools(self._jdk)
        self._closing = ExitStack()
        if temporary:
            self._closing.callback(shutil.rmtree, self._tools)
        needs = Needs({"MALLOC_ARENA_MAX": "2"}, (*self._jdk.folders(), self._tools))
        self.sandbox = self._closing.enter_context(Sandbox(needs, isolation))
        quick_start = self._java("-Xmx700m", "-Xss16m", "-XX:TieredStopAtLevel=1", "rungrader.Compiler")
        self._compiler = compiling.Compiler(self.sandbox, quick_start, assignment, entry)
        self._closing.callback(self._compiler.close)
        self._closing.callback(self._end_jvms)
        self._compiled = compiling.Compiled(Build())
        self._working: dict[str, bytes] = {}
        self._warm: dict[int, _Jvm] = {}

    def _java(self, *args: str) -> Launch:
        return Launch((self._jdk.java, *_OPTIONS.split(), "-cp", str(self._tools), *args), reserves_addresses=True)

    def _harness(self, mode: str, limits: Limits, lane: int) -> Launch:
        scratch = self.sandbox.lane(lane).scratch
        options = [f"-Xmx{limits.memory // 1024}k", f"-Djava.io.tmpdir={scratch}", f"-Duser.home={scratch}"]
        options += [
            "-XX:+UnlockExperimentalVMOptions",
            "-XX:hashCode=3",
        ]  # Identity hashes count up: no chance in them.
        options += _DETACHED if mode == "calls" and not self._compiled.reusable else ()
        return self._java(*options, "rungrader.Harness", mode, str(self.sandbox.stage / "program.json"))

    def build(self, submission: Submission, path: str) -> Build:
        self._end_jvms()
        self._compiled = self._compiler.compile(submission, path)
        self.sandbox.put({"program.json": self._compiled.program})
        # A Java program is run from the top of its project, which is above `src`.
        own = beside(
            submission, f"/{path}".rpartition("/src/")[0].lstrip("/") + "/src" if "/src/" in f"/{path}" else path
        )
        own = own or dict(submission.files)
        self._working = working_files(
            {name: data for name, data in own.items() if not name.endswith((".java", ".pdf", ".jar"))}, self._data
        )
        return self._compiled.build

    def run(self, case: Case, lane: int, hidden: bool) -> Observation:
        limits = case.limits._replace(
            memory=case.limits.memory + _OWN_MEMORY, processes=case.limits.processes + _OWN_THREADS
        )
        if case.steps[0].signature is None:
            self._end_jvm(lane)
            roomier = replace(case, limits=limits._replace(time=limits.time + _OWN_SECONDS))
            return conversation.run_program(
                self.sandbox.lane(lane), self._harness("run", case.limits, lane), roomier, self._working
            )
        try:
            jvm = self._fresh_jvm(case, limits, lane, hidden)
            jvm.process.restart_clock(limits)
            seen = conversation.run_steps(jvm.process, case, self._assignment.api.get(self._assignment.setup), _request)
            seen = conversation.settle(seen, *jvm.process.used())
        except BaseException:
            self._end_jvm(lane)
            raise
        troubled = any(each.stop or (each.raised and "Error" in each.raised.names) for each in seen.outcomes)
        if troubled or not self._compiled.reusable or self.sandbox.lane(lane).state() != jvm.folder:
            self._end_jvm(lane)
        return seen if seen.before else seen._replace(outcomes=tuple(map(_with_tuples, seen.outcomes, case.steps)))

    def _fresh_jvm(self, case: Case, limits: Limits, lane: int, hidden: bool) -> _Jvm:
        """A JVM with a new class loader and new streams. A used one that does not answer is replaced."""
        files, track = conversation.case_files(self._working, case), self.sandbox.lane(lane)
        starting = limits._replace(time=60)
        jvm = self._warm.get(lane)
        if (
            not jvm
            or jvm.made_for != (starting, files)
            or (jvm.hidden and not hidden)
            or not _renew(jvm.process, starting)
        ):
            self._end_jvm(lane)
            process = track.start(self._harness("calls", case.limits, lane), starting, files)
            self._warm[lane] = jvm = _Jvm(process, (starting, files), track.state())
            if not _renew(process, starting):
                raise GraderError(f"The JVM did not start. {process.printed()[1].decode(errors='replace')[:1000]}")
        self._warm[lane] = jvm._replace(hidden=jvm.hidden or hidden)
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
    process.send(b'{"fresh": true}')
    return process.receive() is not None


def _request(step: Step, signature: Signature) -> dict[str, Any]:
    return conversation.call_request(step, signature) | {
        "wanted": types.declaration(signature),
        "constructs": signature.constructs,
    }


def _with_tuples(outcome: Outcome, step: Step) -> Outcome:
    assert step.signature
    declared = dict(step.signature.parameters)
    after = {name: types.with_tuples(value, declared[name]) for name, value in outcome.after.items()}
    return replace(outcome, returned=types.with_tuples(outcome.returned, step.signature.returns), after=after)

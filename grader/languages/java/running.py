"""Running cases against a compiled Java submission, in a warm JVM for as long as that is safe."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import NamedTuple

from grader.languages import conversation
from grader.languages.java import compiling, jdk, types
from grader.languages.runner import beside, working_files
from grader.model.assignment import Assignment, Case, Entry, Limits, Step
from grader.model.errors import GraderError
from grader.model.observation import Observation, Outcome
from grader.model.submission import Build, Submission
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
        options = [f"-Xmx{_heap(limits) // 1024}k", f"-Djava.io.tmpdir={scratch}", f"-Duser.home={scratch}"]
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
        self._working, notes = working_files(own, self._data, self._assignment.limits.disk)
        return replace(self._compiled.build, notes=self._compiled.build.notes + notes)

    def run(self, case: Case, lane: int, hidden: bool) -> Observation:
        if case.steps[0].signature is None:
            self._end_jvm(lane)
            roomier = replace(case, limits=_with_jvm(case.limits)._replace(time=case.limits.time + _OWN_SECONDS))
            return conversation.run_program(
                self.sandbox.lane(lane), self._harness("run", case.limits, lane), roomier, self._working
            )
        with self.converse(case, lane, hidden) as talk:
            seen = talk.run(case, self._assignment.api.get(self._assignment.setup))
            seen = conversation.settle(seen, *talk.process.used())
            talk.troubled |= bool(seen.outcomes[-1].stop)
        return seen

    @contextmanager
    def converse(self, case: Case, lane: int, hidden: bool) -> Iterator["_JavaConversation"]:
        clean = False
        try:
            jvm = self._fresh_jvm(case, _with_jvm(case.limits), lane, hidden)
            yield (talk := _JavaConversation(jvm.process, _with_jvm(case.limits)))
            clean = self._compiled.reusable and not talk.troubled and self.sandbox.lane(lane).state() == jvm.folder
        finally:
            if not clean:
                self._end_jvm(lane)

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


def _heap(limits: Limits) -> int:
    """The collector keeps a third of the heap for new objects, so data that lasts has just the limit."""
    return limits.memory * 3 // 2


def _with_jvm(limits: Limits) -> Limits:
    return limits._replace(memory=_heap(limits) + _OWN_MEMORY, processes=limits.processes + _OWN_THREADS)


class _JavaConversation(conversation.Conversation):
    troubled = False  # Something happened that may have left the JVM's own classes broken.

    def call(self, step: Step) -> Outcome:
        assert step.signature
        signature, declared = step.signature, dict(step.signature.parameters)
        request = conversation.call_request(step) | {
            "wanted": types.declaration(signature),
            "constructs": signature.constructs,
        }
        was_troubled, self.troubled = self.troubled, True
        outcome = conversation.ask(self.process, request, step.watched)
        self.troubled = was_troubled or bool(outcome.stop or (outcome.raised and "Error" in outcome.raised.names))
        after = {name: types.with_tuples(value, declared[name]) for name, value in outcome.after.items()}
        return replace(outcome, returned=types.with_tuples(outcome.returned, signature.returns), after=after)

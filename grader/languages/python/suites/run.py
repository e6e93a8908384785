"""One suite's run on one lane.

The test process imports the tests once, and runs them in forks. Each test has a fresh instance of the code, which is
first sent all that the import asked of the code. If it answers as before, the import holds for it; otherwise the
tests are imported again.
"""

import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from grader.languages import replies
from grader.languages.files import with_provided
from grader.languages.instance import Instance
from grader.languages.python.forking import ForkingProcess, with_parent
from grader.languages.python.suites import reading
from grader.languages.python.suites.imported import Imported
from grader.languages.python.suites.relay import Relay, Transcript
from grader.languages.python.suites.subject import Modules, Subject
from grader.languages.suites import SuiteRun
from grader.model.assignment import Conditions, Limits
from grader.model.errors import GraderError
from grader.model.observation import Observation, Outcome, Stop
from grader.model.suites import Collection, Status, Suite, Test, TestOutcome
from grader.sandbox import Lane, Launch, Process

_OWN_MEMORY = 256 * 2**20  # for pytest, and the libraries that it has loaded
_TIME_TO_IMPORT = 10.0  # seconds, besides the limit of the code
# Measuring the test process costs as much as a short test, so this much of its time may count towards the next test.
_UNMEASURED = 0.5
_REUSABLE = b'"is_reusable":true}}'
_PLAIN_IMPORT = "plain import"  # as in harness/testing/connection.py
# Each of these plugins of pytest's slows every test, and is left out unless the suite has one of its words.
_OPTIONAL_PLUGINS = {"logging": (b"caplog", b"log_"), "legacypath": (b"tmpdir", b"fspath", b"rootdir", b"testdir")}
_MOST_DEFERRED = 8  # statements, each of which costs another import; after that, all are


@dataclass
class _Host:
    """A test process that has imported the tests."""

    process: Process
    transcript: Transcript
    imported: Imported
    forking: ForkingProcess | None
    done: set[str] = field(default_factory=set)  # pytest cannot run a test twice in one fork.
    last_measured: float = field(default_factory=time.monotonic)


class _Failed(Exception):
    def __init__(self, outcome: TestOutcome) -> None:
        self.outcome = outcome


class _TryAgain(Exception):
    """The import failed at a statement whose errors are deferred from now on."""


class PytestRun(SuiteRun):
    """`lane` is of the test processes' sandbox, and `number` is that of the subject's lane."""

    def __init__(self, suite: Suite, subject: Subject, conditions: Conditions, lane: Lane, number: int) -> None:
        self.suite = suite
        self.conditions = conditions
        self._subject = subject
        self._lane = lane
        self._number = number
        self._host: _Host | None = None
        self._deferred: list[object] | None = []  # as in harness/testing/order.py
        self._modules: Modules = suite.knowledge["modules"] if suite.knowledge else _without_own(subject, suite)
        self._import_uses: list[str] | None = suite.knowledge["uses"] if suite.knowledge else None

    def close(self) -> None:
        host, self._host = self._host, None
        if host:
            host.process.close()

    def collect(self) -> Collection:
        try:
            with self._prepared(None, self.conditions) as (host, _, _):
                return host.imported.collection
        except _Failed as failed:
            return Collection(errors=(failed.outcome,))

    def run(self, test: Test) -> TestOutcome:
        if self._host and test.id in self._host.done:
            self.close()
        limits = self.conditions.limits._replace(time=test.time or self.conditions.limits.time)
        try:
            with self._prepared(test, self.conditions._replace(limits=limits)) as (host, instance, relay):
                if not host.imported.own_id(test):
                    raise _Failed(host.imported.why_missing(test))
                outcome = self._run(host, test, limits, instance, relay)
        except _Failed as failed:
            outcome = failed.outcome
        if self._subject.notes and _PLAIN_IMPORT in (test.uses or ()):
            return replace(outcome, notes=self._subject.notes)
        return outcome

    @contextmanager
    def _prepared(self, test: Test | None, conditions: Conditions) -> Iterator[tuple[_Host, Instance | None, Relay]]:
        """A host, and a fresh instance that is as the import left it."""
        try:
            if self.suite.same_process:
                self._host = self._host or self._import(Relay(None), conditions)
                yield self._host, None, Relay(None)
                return
            if self._host:
                with self._start_code(test, conditions, self._host.transcript.unread) as instance:
                    relay = Relay(instance.process)
                    if relay.repeats(self._host.transcript):
                        yield self._host, instance, relay
                        return
                    instance.process.stop()
                self.close()
            while True:
                with self._start_code(test, conditions, b"") as instance:
                    relay = Relay(instance.process)
                    with suppress(_TryAgain):
                        self._host = self._import(relay, conditions)
                    if self._host:
                        yield self._host, instance, relay
                        return
        except _Failed:
            raise
        except BaseException:
            self.close()
            raise

    def _start_code(self, test: Test | None, conditions: Conditions, unread: bytes) -> AbstractContextManager[Instance]:
        early = self._host.imported.collection.knowledge["uses"] if self._host else self._import_uses
        uses = test.uses if test else None
        if early and _PLAIN_IMPORT in early:
            imports_plainly: bool | None = True
        else:  # Within a test, the import's output may be what is looked at.
            imports_plainly = None if uses is None or _PLAIN_IMPORT in uses else False
        return self._subject.start(conditions, self._number, unread, imports_plainly)

    def _import(self, relay: Relay, conditions: Conditions) -> _Host:
        """Start a test process. Raises `_Failed` if it does not get as far as listing the tests."""
        own = {name: data for name, data in self.suite.files.items() if not self._is_students(name)}
        files = with_provided(self._subject.files, own).files
        limits = self._own_limits(self.conditions.limits)
        limits = with_parent(limits)._replace(time=limits.time + _TIME_TO_IMPORT)
        process = self._lane.start(Launch(("tests", ""), preloaded=True), limits, files)
        try:
            process.send(json.dumps(self._order(own, relay.root, conditions)).encode())
            transcript = Transcript(root=relay.root)
            line = relay.carry(process, transcript)
            is_reference = not (self.suite.knowledge or self._subject.is_solution)
            if line and not (is_reference or self.suite.same_process or relay.failure):
                with suppress(*replies.NONSENSE, AttributeError):  # `_host_of` reports it.
                    self._defer_what_is_blamed(json.loads(line))
            if not line or not line.startswith(b'{"collected":') or relay.failure:
                raise _Failed(self._outcome(process, line, relay))
            return self._host_of(process, line, transcript)
        except BaseException:
            process.close()
            raise

    def _defer_what_is_blamed(self, message: dict[str, Any]) -> None:
        """An error that the tests catch is left to them. One that ends their import fails only those that meet it."""
        errors = message["errors"] if "errors" in message else [message["report"]]
        blamed = [each["blamed"] for each in errors if each.get("blamed")]
        if self._deferred is not None and (new := [each for each in blamed if each not in self._deferred]):
            self._deferred = self._deferred + new if len(self._deferred + new) <= _MOST_DEFERRED else None
            raise _TryAgain

    def _is_students(self, path: str) -> bool:
        """A copy of the solution beside the tests must not be what they test, or read."""
        return not self._subject.is_solution and any(path == file for _, file in self._modules.values())

    def _own_limits(self, limits: Limits) -> Limits:
        return limits._replace(memory=limits.memory + _OWN_MEMORY, time=limits.time + _UNMEASURED)

    def _order(self, own: dict[str, bytes], their_root: str, conditions: Conditions) -> dict[str, Any]:
        suite, subject = self.suite, self._subject
        stage, loading = subject.in_same_process(conditions, self._number) if suite.same_process else ("", {})
        return {
            "paths": suite.paths,
            "select": suite.select,
            "unused_plugins": _unused_plugins(own.values()),
            "own_files": list(own),
            "modules": self._modules,
            "stars": suite.knowledge["stars"] if suite.knowledge else None,
            "permitted": self._import_uses,
            "deferred": self._deferred,
            "entry": subject.entry,
            "their_root": their_root,
            "submitted": subject.submitted,
            "stage": stage,
            "loading": loading,
            "is_students": subject.is_solution,
        }

    def _host_of(self, process: Process, line: bytes, transcript: Transcript) -> _Host:
        try:
            known = self.suite.knowledge["ids"] if self.suite.knowledge else ()
            imported = Imported(json.loads(line), self._modules, known)
        except (*replies.NONSENSE, AttributeError):
            raise _Failed(reading.GARBLED) from None
        forking = ForkingProcess(self._lane, process) if hasattr(os, "fork") else None
        if forking and not forking.is_ready:
            raise _Failed(TestOutcome(Status.FAILED, replies.of_ending(process.stop())))
        return _Host(process, transcript, imported, forking)

    def _run(self, host: _Host, test: Test, limits: Limits, instance: Instance | None, relay: Relay) -> TestOutcome:
        if host.forking:
            host.forking.begin_case(self._own_limits(limits))
        else:
            host.process.restart_clock(self._own_limits(limits))
        if instance:
            instance.restart_clock()
        host.process.send(json.dumps({"run": host.imported.own_id(test), "permitted": test.uses}).encode())
        line = relay.carry(host.process)
        outcome = self._outcome(host.process, line, relay)
        host.done.add(test.id)
        is_trusted = not (self.suite.same_process or self._subject.is_solution)
        exceeded, cpu_seconds = self._end_test(host, is_trusted and bool(line and line.endswith(_REUSABLE)))
        code = replace(outcome.code, stop=exceeded, raised=None) if exceeded else outcome.code
        if instance:
            observation = instance.finish(Observation((code,)))
            code = observation.outcomes[0]
            cpu_seconds = max(cpu_seconds, observation.cpu_seconds)
        return replace(
            outcome, status=Status.FAILED if code.stop else outcome.status, code=code, cpu_seconds=cpu_seconds
        )

    def _end_test(self, host: _Host, is_reusable: bool) -> tuple[Stop | None, float]:
        """Any limit that the test process has passed, and its CPU time."""
        if is_reusable and time.monotonic() - host.last_measured < _UNMEASURED:
            return None, 0.0
        host.last_measured = time.monotonic()
        if is_reusable:
            exceeded, cpu_seconds = host.process.used()
        elif host.forking:
            exceeded, cpu_seconds = host.forking.end_case()
            is_reusable = host.forking.is_ready
        else:
            exceeded, _, cpu_seconds = host.process.stop()
        if exceeded or not is_reusable:
            self.close()
        return exceeded, cpu_seconds

    def _outcome(self, process: Process, line: bytes | None, relay: Relay) -> TestOutcome:
        """From the test process's report. What the relay saw of the code comes first."""
        outcome = self._ended(process, relay) if line is None else _parsed(line)
        seen = relay.outcome
        if seen.stop:
            return replace(outcome, code=seen)
        if raised := outcome.code.raised:
            process.check_error(f"{raised.names[0]}: {raised.text}")
        if seen.stdout and not outcome.code.stdout:
            return replace(outcome, code=replace(outcome.code, stdout=seen.stdout))
        return outcome

    def _ended(self, process: Process, relay: Relay) -> TestOutcome:
        ending = process.stop()
        holds_students_code = self.suite.same_process or self._subject.is_solution
        if ending.exceeded or holds_students_code or relay.failure:
            return TestOutcome(Status.FAILED, replies.of_ending(ending))
        if relay.has_heard:
            return TestOutcome(Status.FAILED, Outcome(stop=Stop.GARBLED))
        complaint = process.printed()[1].decode(errors="replace")[-1000:]
        raise GraderError(f"The test process ended with status {ending.code}. {complaint}".strip())


def _unused_plugins(files: Iterable[bytes]) -> list[str]:
    text = b"".join(files)
    return [plugin for plugin, words in _OPTIONAL_PLUGINS.items() if not any(word in text for word in words)]


def _parsed(line: bytes) -> TestOutcome:
    try:
        return reading.outcome_of(json.loads(line)["report"])
    except replies.NONSENSE:
        return reading.GARBLED


def _without_own(subject: Subject, suite: Suite) -> Modules:
    """The reference's modules, without its copies of the suite's own files."""
    if subject.is_solution:
        return subject.modules
    own = {PurePosixPath(path).with_suffix("").as_posix() for path in suite.files if path.endswith(".py")}
    names = {part for path in own for part in path.split("/")} - {"__init__"}
    always = {subject.entry, *subject.provided}
    kept = {
        name for name, (real, _) in subject.modules.items() if real in always or name.partition(".")[0] not in names
    }
    kept |= {name for name in subject.modules if any(each.startswith(f"{name}.") for each in kept)}
    return {name: module for name, module in subject.modules.items() if name in kept and name != "conftest"}

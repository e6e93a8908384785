"""Starting instances of one submission that has been staged."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from grader.languages.python import load_failures
from grader.languages.python.forking_process import with_extra_process
from grader.languages.python.load_failures import LoadFailure, LoadFailureFinder
from grader.languages.python.modules import Module
from grader.languages.python.snapshots import Snapshots
from grader.model.assignment import Assignment, Limits, RunSettings
from grader.model.observation import StepOutcome
from grader.protocol.case_files import case_files
from grader.protocol.instance import Instance, parse_outcome
from grader.sandbox import Launch, Process, Sandbox, Slot


def harness_launch(mode: str, sandbox: Sandbox) -> Launch:
    return Launch((mode, str(sandbox.stage)), preloaded=True)


class InstanceFactory:
    """`modules` are those that calls need, and `working` is what each case's folder holds."""

    def __init__(
        self, assignment: Assignment, sandbox: Sandbox, modules: Mapping[str, Module], working: Mapping[str, bytes]
    ) -> None:
        self.working = working
        self._assignment = assignment
        self._sandbox = sandbox
        self._modules = modules
        self._snapshots = Snapshots(sandbox)
        self._typical_failures: list[LoadFailure] = []
        self._requests: dict[object, bytes] = {}  # to load the code, by the files and limits that it is loaded with

    def close(self) -> None:
        self._snapshots.clear()

    @property
    def has_slow_failure(self) -> bool:
        """Whether a statement does not finish while the code loads."""
        return any(failure.is_slow for failure in self._typical_failures)

    @property
    def has_snapshot(self) -> bool:
        return self._snapshots.exist()

    def find_failures(self, typical: RunSettings, takes_snapshot: bool) -> list[LoadFailure]:
        """The statements that fail while the code loads. From now on they are left out."""
        trial = self._snapshot_trial(typical) if takes_snapshot and hasattr(os, "fork") else self._trial(typical, 0)
        failures = trial.failures([])
        self._typical_failures = [failure for failure in failures if not failure.is_caught]
        self._requests[self._key(typical)] = load_failures.load_request(
            self._modules, failures, self._assignment.lenient
        )
        return failures

    def load_request(self, conditions: RunSettings, slot: int) -> bytes:
        """A statement that failed in the typical case may work with another's files or limits."""
        key = self._key(conditions) if self._typical_failures else None
        if key not in self._requests:
            slow = [failure for failure in self._typical_failures if failure.is_slow]
            failures = self._trial(conditions, slot).failures(slow) if self._typical_failures else []
            self._requests[key] = load_failures.load_request(self._modules, failures, self._assignment.lenient)
        return self._requests[key]

    @contextmanager
    def start(self, conditions: RunSettings, slot: int) -> Iterator[Instance]:
        request = self.load_request(conditions, slot)
        with self._fork_of_snapshot(conditions, request) as forked:
            if forked:
                yield forked
                return
        with self._start_harness(conditions, self._loading_limits(conditions), slot) as process:
            process.send(request)
            yield Instance(process, conditions.limits, parse_outcome(process, process.receive()))

    @contextmanager
    def start_serving(
        self, conditions: RunSettings, limits: Limits, slot: int, handing_over: dict[str, Any], may_be_loaded: bool
    ) -> Iterator[Instance]:
        """An instance for proxies. Unless it is a fork of a snapshot, it loads no code until a test imports some."""
        request = self.load_request(conditions, slot)
        with self._fork_of_snapshot(conditions, request) if may_be_loaded else nullcontext() as forked:
            if forked:
                forked.process.send(json.dumps(handing_over).encode())
                yield forked
                return
        loading = limits._replace(time=max(limits.time, self._assignment.limits.time))
        with self._start_harness(conditions, loading, slot) as process:
            process.send(json.dumps(json.loads(request) | handing_over).encode())
            yield Instance(process, limits, StepOutcome())

    def _start_harness(self, conditions: RunSettings, limits: Limits, slot: int) -> Process:
        files = case_files(self.working, conditions.files)
        return self._sandbox.slot(slot).start(harness_launch("calls", self._sandbox), limits, files)

    def _fork_of_snapshot(self, conditions: RunSettings, request: bytes) -> AbstractContextManager[Instance | None]:
        def start_snapshot(own_slot: Slot) -> Process:
            limits = with_extra_process(self._loading_limits(conditions))
            return own_slot.start(
                harness_launch("snapshot", self._sandbox), limits, case_files(self.working, conditions.files)
            )

        return self._snapshots.instance(self._key(conditions), conditions, start_snapshot, request)

    def _loading_limits(self, conditions: RunSettings) -> Limits:
        """Loading has a time limit of its own, so that a slow top level does not use up a quick case's."""
        own = self._assignment.limits
        return conditions.limits._replace(time=own.time, timeouts=own.timeouts)

    def _key(self, conditions: RunSettings) -> object:
        return frozenset(conditions.files.items()), self._loading_limits(conditions)

    def _trial(self, conditions: RunSettings, slot: int) -> LoadFailureFinder:
        files = case_files(self.working, conditions.files)
        limits = self._loading_limits(conditions)
        calls = harness_launch("calls", self._sandbox)
        return LoadFailureFinder(
            self._sandbox.slot(slot), calls, self._modules, files, limits, self._assignment.lenient
        )

    def _snapshot_trial(self, typical: RunSettings) -> LoadFailureFinder:
        """The load that succeeds becomes the first snapshot."""
        trial = self._trial(typical, 0)

        def keep(process: Process, seconds: float) -> bool:
            return self._snapshots.keep_first(self._key(typical), process, trial.limits, seconds)

        slot = self._snapshots.first_slot()
        snapshot = harness_launch("snapshot", self._sandbox)
        return trial._replace(slot=slot, launch=snapshot, limits=with_extra_process(trial.limits), keep=keep)

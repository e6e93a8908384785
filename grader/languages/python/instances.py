"""Starting instances of one submission that has been staged."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any

from grader.languages.python.forking_process import with_extra_process
from grader.languages.python.load_failures import LoadFailure, LoadFailureFinder, load_request
from grader.languages.python.modules import Module
from grader.languages.python.snapshots import Snapshot
from grader.model.assignment import Assignment, Limits, RunSettings
from grader.model.observation import StepOutcome
from grader.protocol.instance import Instance, case_files, parse_outcome
from grader.sandbox import Launch, Process, Sandbox, Slot

_SNAPSHOT_SLOT = 500  # Snapshots have slots of their own, to outlive the programs that run on the cases' slots.


def harness_launch(mode: str, sandbox: Sandbox) -> Launch:
    """Return the launch that runs the harness in `mode` on the sandbox's staged code."""
    return Launch((mode, str(sandbox.stage)), preloaded=True)


class InstanceFactory:
    """Starts processes with one submission's `modules` loaded, each in a folder that holds the files `working`."""

    def __init__(
        self, assignment: Assignment, sandbox: Sandbox, modules: Mapping[str, Module], working: Mapping[str, bytes]
    ) -> None:
        self.working = working
        self._assignment = assignment
        self._sandbox = sandbox
        self._modules = modules
        self.has_snapshot = False
        self._typical_snapshot = Snapshot(sandbox, _SNAPSHOT_SLOT)
        self._other_snapshot = Snapshot(sandbox, _SNAPSHOT_SLOT + 1)  # for cases with other files or limits
        self._typical_key: object = None
        self._typical_failures: list[LoadFailure] = []
        self._load_seconds = 0.0
        self._requests: dict[object, bytes] = {}  # to load the code, by the files and limits that it is loaded with

    def close(self) -> None:
        self._typical_snapshot.close()
        self._other_snapshot.close()

    @property
    def has_slow_failure(self) -> bool:
        """Whether a statement does not finish while the code loads."""
        return any(failure.is_slow for failure in self._typical_failures)

    def find_failures(self, typical: RunSettings, takes_snapshot: bool) -> list[LoadFailure]:
        """Load the code under the `typical` settings, and return the statements that fail. Later loads skip them.

        With `takes_snapshot`, the load that succeeds is kept, and cases are forked from it.
        """
        self._typical_key = self._load_key(typical)
        started = time.monotonic()
        if takes_snapshot and hasattr(os, "fork"):
            start = partial(self._start_snapshot, typical, self._typical_snapshot.slot)
            adopt = partial(self._typical_snapshot.adopt, self._typical_key, typical.limits)
            finder = LoadFailureFinder(start, self._modules, self._assignment, adopt)
        else:
            finder = self._failure_finder(typical, 0)
        failures = finder.find([])
        self.has_snapshot = self._typical_snapshot.is_loaded
        self._load_seconds = time.monotonic() - started
        self._typical_failures = [failure for failure in failures if not failure.is_caught]
        self._requests[self._typical_key] = load_request(self._modules, failures, self._assignment.lenient)
        return failures

    def load_request(self, conditions: RunSettings, slot: int) -> bytes:
        """Return the request that loads the code for a case with these settings, skipping what fails under them.

        A statement that failed under the typical settings may work with other files or limits, so it is tried again.
        """
        key = self._load_key(conditions) if self._typical_failures else None
        if key not in self._requests:
            slow = [failure for failure in self._typical_failures if failure.is_slow]
            failures = self._failure_finder(conditions, slot).find(slow) if self._typical_failures else []
            self._requests[key] = load_request(self._modules, failures, self._assignment.lenient)
        return self._requests[key]

    @contextmanager
    def start(self, conditions: RunSettings, slot: int) -> Iterator[Instance]:
        """Yield an instance with the code loaded: a fork of a snapshot if there is one, or else a new process."""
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
        self, conditions: RunSettings, limits: Limits, slot: int, proxy_request: dict[str, Any], may_be_loaded: bool
    ) -> Iterator[Instance]:
        """Yield an instance that serves proxies. Unless it is a snapshot's fork, it loads code only on import."""
        request = self.load_request(conditions, slot)
        with self._fork_of_snapshot(conditions, request) if may_be_loaded else nullcontext() as forked:
            if forked:
                forked.process.send(json.dumps(proxy_request).encode())
                yield forked
                return
        loading = limits._replace(time=max(limits.time, self._assignment.limits.time))
        with self._start_harness(conditions, loading, slot) as process:
            process.send(json.dumps(json.loads(request) | proxy_request).encode())
            yield Instance(process, limits, StepOutcome())

    def _start_harness(self, conditions: RunSettings, limits: Limits, slot: int) -> Process:
        """Start a harness that waits for its `load` request, in a working folder with the case's files."""
        files = case_files(self.working, conditions.files)
        return self._sandbox.slot(slot).start(harness_launch("calls", self._sandbox), limits, files)

    def _start_snapshot(self, conditions: RunSettings, slot: Slot) -> Process:
        """Start a harness that can fork for each case once it has loaded the code."""
        limits = with_extra_process(self._loading_limits(conditions))
        return slot.start(harness_launch("snapshot", self._sandbox), limits, case_files(self.working, conditions.files))

    def _fork_of_snapshot(self, conditions: RunSettings, request: bytes) -> AbstractContextManager[Instance | None]:
        """Return a context that gives a fork of a snapshot that was loaded by `request`, or None if there is none."""

        def start_loading(slot: Slot) -> Process:
            process = self._start_snapshot(conditions, slot)
            process.send(request)
            return process

        if not self.has_snapshot:
            return nullcontext()
        key = self._load_key(conditions)
        snapshot = self._typical_snapshot if key == self._typical_key else self._other_snapshot
        return snapshot.fork(key, conditions, start_loading, max_wait=self._load_seconds)

    def _loading_limits(self, conditions: RunSettings) -> Limits:
        """Return a case's limits with the assignment's time limit, so that slow loading does not fail a quick case."""
        own = self._assignment.limits
        return conditions.limits._replace(time=own.time, timeouts=own.timeouts)

    def _load_key(self, conditions: RunSettings) -> object:
        """Return a key that is equal for two cases if the code loads in the same way for both."""
        return frozenset(conditions.files.items()), self._loading_limits(conditions)

    def _failure_finder(self, conditions: RunSettings, slot: int) -> LoadFailureFinder:
        """Return what finds the statements that fail when the code loads for a case with these settings."""
        start = partial(self._start_harness, conditions, self._loading_limits(conditions), slot)
        return LoadFailureFinder(start, self._modules, self._assignment)

"""Starting instances of one submission that has been staged."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from grader.languages.python.forking_process import with_extra_process
from grader.languages.python.load_failures import LoadFailure, LoadFailureFinder, load_request
from grader.languages.python.modules import Module
from grader.languages.python.snapshots import Snapshots
from grader.model.assignment import Assignment, Limits, RunSettings
from grader.model.observation import StepOutcome
from grader.protocol.instance import Instance, case_files, parse_outcome
from grader.sandbox import Launch, Process, Sandbox, Slot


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
        """Load the code under the `typical` settings, and return the statements that fail. Later loads skip them.

        With `takes_snapshot`, the load that succeeds is kept, and cases are forked from it.
        """
        if takes_snapshot and hasattr(os, "fork"):
            finder = self._snapshot_failure_finder(typical)
        else:
            finder = self._failure_finder(typical, 0)
        failures = finder.find([])
        self._typical_failures = [failure for failure in failures if not failure.is_caught]
        self._requests[self._load_key(typical)] = load_request(self._modules, failures, self._assignment.lenient)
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
        files = case_files(self.working, conditions.files)
        return self._sandbox.slot(slot).start(harness_launch("calls", self._sandbox), limits, files)

    def _fork_of_snapshot(self, conditions: RunSettings, request: bytes) -> AbstractContextManager[Instance | None]:
        """Return a context that gives a fork of a snapshot for these settings, or None if there can be none."""

        def start_snapshot(own_slot: Slot) -> Process:
            limits = with_extra_process(self._loading_limits(conditions))
            return own_slot.start(
                harness_launch("snapshot", self._sandbox), limits, case_files(self.working, conditions.files)
            )

        return self._snapshots.instance(self._load_key(conditions), conditions, start_snapshot, request)

    def _loading_limits(self, conditions: RunSettings) -> Limits:
        """Return a case's limits with the assignment's time limit, so that slow loading does not fail a quick case."""
        own = self._assignment.limits
        return conditions.limits._replace(time=own.time, timeouts=own.timeouts)

    def _load_key(self, conditions: RunSettings) -> object:
        """Return a key that is equal for two cases if the code loads in the same way for both."""
        return frozenset(conditions.files.items()), self._loading_limits(conditions)

    def _failure_finder(self, conditions: RunSettings, slot: int) -> LoadFailureFinder:
        files = case_files(self.working, conditions.files)
        limits = self._loading_limits(conditions)
        calls = harness_launch("calls", self._sandbox)
        return LoadFailureFinder(
            self._sandbox.slot(slot), calls, self._modules, files, limits, self._assignment.lenient
        )

    def _snapshot_failure_finder(self, typical: RunSettings) -> LoadFailureFinder:
        """Return a finder of load failures whose successful load becomes the first snapshot."""
        finder = self._failure_finder(typical, 0)

        def take_over(process: Process, seconds: float) -> bool:
            return self._snapshots.adopt_first(self._load_key(typical), process, finder.limits, seconds)

        slot = self._snapshots.first_slot()
        snapshot = harness_launch("snapshot", self._sandbox)
        return finder._replace(
            slot=slot, launch=snapshot, limits=with_extra_process(finder.limits), take_over=take_over
        )

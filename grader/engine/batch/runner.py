"""Grading many submissions in parallel, running only the cases that the result cache lacks."""

import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from grader.engine import Grader, Plan
from grader.engine.batch import cluster, local
from grader.engine.batch.pool import (
    GRADING_OPTIONS,
    UPDATE_INTERVAL,
    GradingTask,
    LevelUnavailable,
    Notify,
    TaskResult,
    WorkerConfig,
    WorkerPool,
)
from grader.engine.batch.progress import BatchProgress, ProgressTracker
from grader.engine.cache.keys import make_keys
from grader.engine.cache.records import RecordStore
from grader.engine.cache.results import CacheKeys, ResultCache
from grader.groups.kind import LoadedAssignment
from grader.languages.templates import template_sources
from grader.model.assignment import Assignment
from grader.model.errors import GraderError, UsageError
from grader.model.result import Result
from grader.model.submission import Submission
from grader.sandbox import cores
from grader.storage.assignment_files import private_folders
from grader.storage.folders import read_files

_UNCONFINED = (
    "This machine gives only the level `basic`, at which student code can read the answers and change the grades. "
    "Grade on Linux 5.13 or newer: on Windows in WSL 2, and on any system in a container built from the project's "
    "Dockerfile. `grader doctor` says more. If you trust all of this code, give --isolation basic."
)


@dataclass(frozen=True)
class BatchOptions:
    isolation: str
    jobs: int | None
    cluster: str | None
    private: list[Path]  # folders that student code must not read
    fresh: bool = False


class BatchItem(NamedTuple):
    read: Callable[[], Submission]  # If it raises UsageError, the score is withheld.
    name: str  # for progress messages


def course_files(assignment: Assignment) -> dict[str, bytes]:
    """Return every file that a grade depends on, by its path in a course."""
    cases = read_files(assignment.folder, private_folders(assignment))
    files = {f"testcases/{assignment.id}/{name}": data for name, data in cases.items()}
    for entry in assignment.entries:
        for name, data in template_sources(assignment, entry).items():
            files[f"student_template/{assignment.id}/{entry.language}/{name}"] = data
        for name, data in read_files(assignment.reference / entry.language).items():
            files[f"reference/{assignment.id}/{entry.language}/{name}"] = data
    return files


class Batch:
    """Grades many submissions of one assignment. It refuses the isolation level `basic` unless that is asked for."""

    def __init__(self, assignment: LoadedAssignment, options: BatchOptions, store: RecordStore, notify: Notify) -> None:
        self._assignment = assignment
        self._options = options
        self._store = store
        self._notify = notify
        self.graded_count = 0
        self.results: dict[str, Result] = {}  # by cache key
        # This machine need not support a level that is named for a cluster.
        remote_level = options.cluster and options.isolation != "auto"
        self._grader = Grader(assignment, "auto" if remote_level else options.isolation, private=options.private)
        self.level = options.isolation if remote_level else str(self._grader.builder.level())
        if options.cluster and self.level == "basic":
            raise UsageError(
                "At `basic`, student code could reach the scheduler. Give --isolation namespaces or landlock."
            )
        if self.level == "basic" and options.isolation != "basic":
            raise UsageError(_UNCONFINED)

    def close(self) -> None:
        self._grader.close()

    @cached_property
    def plan(self) -> Plan:
        """The assignment's plan, made on first use. Its warnings are reported then."""
        plan = self._grader.plan()
        for warning in plan.warnings:
            self._notify(f"Warning: {warning}")
        return plan

    def empty_result(self) -> Result:
        """Return the result of handing in nothing."""
        return self._grader.grade(Submission("", problem="Nothing was handed in."), self.plan)

    @cached_property
    def _keys(self) -> CacheKeys:
        return make_keys(self.plan, self.level)

    def grade(self, items: Mapping[str, BatchItem]) -> Generator[BatchProgress, None, None]:
        """Put a result for each item into `results`, and yield the progress a few times a second.

        `items` is keyed by a digest of each submission, under which it is cached. Those with a complete cached result
        are not run. The others go to workers.
        """
        to_grade = {}
        uncached_cases: set[str] = set()
        for key in [each for each in items if each not in self.results]:
            records = self._store.read(key)
            cache = ResultCache(self._keys, {} if self._options.fresh else records, self._assignment.allowances)
            if result := self._grader.grade_from_cache(self.plan, GRADING_OPTIONS, cache):
                self.results[key] = replace(result, isolation=self.level)
                if len(cache.used) < len(records):
                    self._store.replace(key, cache.used)
            else:
                to_grade[key] = items[key]
                uncached_cases.update(case.key for case in self.plan.cases if not cache.has(case))
                if self._options.fresh and records:  # A run that is stopped must not go on from the old records.
                    self._store.replace(key, {})
        if to_grade:
            to_run = [case for case in self.plan.cases if case.key in uncached_cases]
            plan = self._grader.with_answers(self.plan, to_run)
            self._grader.close()
            with closing(self._start_workers(plan, len(to_grade))) as pool:
                yield from self._run_on_pool(to_grade, pool)

    def prune_cache(self) -> None:
        """Delete the cached records of every submission that this batch has no result for."""
        self._store.prune(self.results.keys())

    def open_pool(self) -> WorkerPool:
        """Return workers that are ready for any number of tasks, for a caller that submits them one by one."""
        plan = self._grader.with_answers(self.plan)
        self._grader.close()
        return self._start_workers(plan, sys.maxsize)

    def _start_workers(self, plan: Plan, submission_count: int) -> WorkerPool:
        """Return the pool to grade on: the cluster's workers, or at most --jobs local ones."""
        options = self._options
        if options.cluster:
            config = WorkerConfig(plan, self._keys, self.level, slots=1, private=[])
            return cluster.ClusterPool(options.cluster, config, course_files(self._assignment), self._notify)
        jobs = options.jobs or cores.count()
        config = WorkerConfig(plan, self._keys, self.level, max(1, jobs // submission_count), options.private)
        return local.LocalPool(config, min(jobs, submission_count), jobs)

    def _run_on_pool(self, items: Mapping[str, BatchItem], pool: WorkerPool) -> Iterator[BatchProgress]:
        """Submit the items to the pool in order, cache their records as they arrive, and yield the progress."""
        tracker = ProgressTracker(len(items), len(self.plan.cases))
        waiting = deque(items)
        running: dict[Future[TaskResult], str] = {}
        while waiting or running:
            capacity = pool.capacity()
            while waiting and len(running) < 2 * capacity:  # This bounds the number of submissions in memory.
                key = waiting.popleft()
                try:
                    submission = items[key].read()
                except UsageError as error:
                    self.results[key] = self._grader.withheld_result(self.plan, str(error))
                    tracker.finish(items[key].name)
                else:
                    running[pool.submit(GradingTask(key, submission, self._store.read(key)))] = key
            if not waiting and len(running) <= capacity and tracker.needs_more_slots():
                pool.share_idle_cores(len(running))
            yield tracker.snapshot()
            ended = wait(running, UPDATE_INTERVAL, FIRST_COMPLETED).done
            while not pool.updates.empty():
                if (update := pool.updates.get()).key not in self.results:
                    self._store.add(update.key, update.records)
                    tracker.update(items[update.key].name, update.done)
            for future in ended:
                key = running.pop(future)
                self._finish(key, future)
                tracker.finish(items[key].name)

    def _finish(self, key: str, future: Future[TaskResult]) -> None:
        """Store a finished task's result and records. If the task failed, store a withheld result."""
        self.graded_count += 1
        result, records = self.task_result(future)
        self.results[key] = result
        if result.withheld:  # It may have stopped before it used every cached record.
            records = self._store.read(key) | records
        self._store.replace(key, records)

    def task_result(self, future: Future[TaskResult]) -> TaskResult:
        """Return what a finished task gave. If it failed, that is a withheld result."""
        try:
            return future.result()
        except LevelUnavailable:
            raise
        except Exception as error:  # One submission must not stop the rest.
            reason = str(error) if isinstance(error, GraderError) else f"{type(error).__name__}: {error}"
            return TaskResult(self._grader.withheld_result(self.plan, reason), {})

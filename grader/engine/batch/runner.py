"""Grading the submissions of a class as far as their kept records do not give a result."""

from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

from grader.engine import Grader, Plan
from grader.engine.batch import local
from grader.engine.batch.pool import GradingTask, LevelUnavailable, Notify, ProgressUpdate, TaskResult, WorkerPool
from grader.engine.batch.progress import BatchProgress, ProgressTracker
from grader.engine.batch.worker import OPTIONS, WorkerConfig
from grader.engine.cache.keys import make_keys
from grader.engine.cache.records import RecordStore
from grader.engine.cache.results import Keys, ResultCache, cpu_seconds
from grader.languages.templates import template_sources
from grader.model.assignment import Assignment
from grader.model.errors import GraderError, UsageError
from grader.model.result import Result
from grader.model.submission import Submission
from grader.sandbox import cores
from grader.storage.assignment_files import private_folders
from grader.storage.folders import read_files

_LOOK_INTERVAL = 0.25  # seconds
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
    read: Callable[[], Submission]
    name: str  # of a student who handed it in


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
    def __init__(self, assignment: Assignment, options: BatchOptions, kept: RecordStore, notify: Notify) -> None:
        self._assignment = assignment
        self._options = options
        self._kept = kept
        self._notify = notify
        self.graded_count = 0
        self.results: dict[str, Result] = {}
        # This machine need not support a level that is named for a cluster.
        remote_level = options.cluster and options.isolation != "auto"
        self._grader = Grader(assignment, "auto" if remote_level else options.isolation, private=options.private)
        try:
            self.level = options.isolation if remote_level else str(self._grader.builder.level())
            if options.cluster and self.level == "basic":
                raise UsageError(
                    "At `basic`, student code could reach the scheduler. Give --isolation namespaces or landlock."
                )
            if self.level == "basic" and options.isolation != "basic":
                raise UsageError(_UNCONFINED)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._grader.close()

    @cached_property
    def _plan(self) -> Plan:
        plan = self._grader.plan()
        for warning in plan.warnings:
            self._notify(f"Warning: {warning}")
        return plan

    def empty_result(self) -> Result:
        """Return the result of handing in nothing."""
        return self._grader.grade(Submission("", problem="Nothing was handed in."), self._plan)

    @cached_property
    def _keys(self) -> Keys:
        return make_keys(self._plan, self.level)

    def grade(self, works: Mapping[str, BatchItem]) -> Generator[BatchProgress, None, None]:
        """Fill `results`, with what is kept as far as that goes. Say how far it has got, a few times a second."""
        known_seconds = {}
        lacking: set[str] = set()
        for key in [each for each in works if each not in self.results]:
            records = self._kept.read(key)
            memory = ResultCache(self._keys, {} if self._options.fresh else records, self._assignment.allowances)
            if result := self._grader.recall(self._plan, OPTIONS, memory):
                self.results[key] = replace(result, isolation=self.level)
                if len(memory.used) < len(records):
                    self._kept.replace(key, memory.used)
            else:
                known_seconds[key] = cpu_seconds(records)
                lacking.update(case.key for case in self._plan.cases if not memory.has(case))
                if self._options.fresh:  # A run that is stopped must not go on from the old records.
                    self._kept.forget(key)
        if known_seconds:
            plan = self._grader.with_answers(self._plan, [case for case in self._plan.cases if case.key in lacking])
            self._grader.close()
            slowest_first = sorted(known_seconds, key=lambda each: -known_seconds[each])
            with self._start_workers(plan, len(slowest_first)) as pool:
                yield from self._grade({each: works[each] for each in slowest_first}, pool)

    def forget_the_rest(self) -> None:
        """Remove the records of submissions that this run has not seen."""
        self._kept.keep_only(self.results.keys())

    def _start_workers(self, plan: Plan, submission_count: int) -> AbstractContextManager[WorkerPool]:
        options = self._options
        if options.cluster:
            from grader.engine.batch import cluster

            files = course_files(self._assignment)
            return cluster.pool(options.cluster, files, plan, self._keys, self.level, self._notify)
        jobs = options.jobs or cores.count()
        job = WorkerConfig(plan, self._keys, self.level, max(1, jobs // submission_count), options.private)
        return local.pool(job, min(jobs, submission_count), jobs)

    def _grade(self, works: Mapping[str, BatchItem], pool: WorkerPool) -> Iterator[BatchProgress]:
        tally = ProgressTracker(len(works), len(self._plan.cases))
        waiting = list(works)[::-1]
        running: dict[Future[TaskResult], str] = {}
        inbox: SimpleQueue[tuple[str, ProgressUpdate]] = SimpleQueue()

        def tell(key: str, news: ProgressUpdate) -> None:
            inbox.put((key, news))

        while waiting or running:
            capacity = pool.capacity()
            while waiting and len(running) < 2 * capacity:  # This bounds the number of submissions in memory.
                key = waiting.pop()
                try:
                    submission = works[key].read()
                except UsageError as error:
                    self.results[key] = self._grader.withheld(self._plan, str(error))
                    tally.finish(works[key].name)
                else:
                    task = GradingTask(submission, self._kept.read(key))
                    running[pool.submit(task, partial(tell, key))] = key
            if not waiting and len(running) <= capacity and tally.is_worth_spreading():
                pool.spread(len(running))
            yield tally.standing()
            ended = wait(running, _LOOK_INTERVAL, FIRST_COMPLETED).done
            while not inbox.empty():
                key, news = inbox.get()
                if key not in self.results:  # From a cluster, news may come after the result.
                    self._kept.add(key, news.records)
                    tally.note(works[key].name, news.done)
            for future in ended:
                key = running.pop(future)
                self._finish(key, future)
                tally.finish(works[key].name)

    def _finish(self, key: str, future: "Future[TaskResult]") -> None:
        self.graded_count += 1
        try:
            result, records = future.result()
        except LevelUnavailable:
            raise
        except Exception as error:  # One submission must not stop the rest.
            self.results[key] = self._grader.withheld(self._plan, _describe(error))
            return
        self.results[key] = result
        if result.withheld:  # It may not have come to all that is kept.
            records = self._kept.read(key) | records
        self._kept.replace(key, records)


def _describe(error: Exception) -> str:
    return str(error) if isinstance(error, GraderError) else f"{type(error).__name__}: {error}"

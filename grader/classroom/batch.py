"""Grading the submissions of a class that have no kept result."""

from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from grader import submission as submissions
from grader.classroom import outputs
from grader.classroom.downloads import Attempt
from grader.classroom.kept import KeptResults
from grader.classroom.store import work_digest
from grader.classroom.workers import local
from grader.classroom.workers.pool import Notify, Pool
from grader.classroom.workers.serving import Job
from grader.engine import Grader, Plan
from grader.engine.grading import Progress
from grader.model.assignment import Assignment
from grader.model.digests import digest, files_below, grader_digest
from grader.model.errors import GraderError, UsageError
from grader.model.result import Result
from grader.model.submission import Submission
from grader.sandbox import cores


class Fingerprint(NamedTuple):
    """The same for identical submissions, whoever handed them in."""

    work: str  # of the student's files, which is what a mark is given for
    contents: str  # of those and of our notes on them, which is what a result depends on


@dataclass(frozen=True)
class Options:
    isolation: str
    jobs: int | None
    cluster: str | None
    private: list[Path]  # folders that student code must not read


def course_files(assignment: Assignment) -> dict[str, bytes]:
    """Return every file that a grade depends on, by its path in a course."""
    cases = files_below(assignment.folder, [assignment.folder])
    files = {f"testcases/{assignment.id}/{name}": data for name, data in cases.items()}
    references = [assignment.reference / entry.language for entry in assignment.entries]
    return files | files_below(assignment.course, references)


def read(attempt: Attempt) -> Submission:
    """Raise UsageError if it cannot be read, through no fault of the student's."""
    if attempt.lost:
        raise UsageError(attempt.lost)
    return submissions.read_parts(attempt.parts)


def fingerprint(attempt: Attempt) -> Fingerprint:
    try:
        return _fingerprint(read(attempt))
    except UsageError as error:
        unreadable = digest({}, str(error))
        return Fingerprint(unreadable, unreadable)


def _fingerprint(submission: Submission) -> Fingerprint:
    work = work_digest(submission.files)
    return Fingerprint(work, digest({}, work, submission.notes, submission.problem))


class Batch:
    def __init__(self, assignment: Assignment, options: Options, kept: KeptResults, notify: Notify) -> None:
        self._assignment = assignment
        self._options = options
        self._kept = kept
        self._notify = notify
        self.graded_count = 0
        # This machine need not support a level that is named for a cluster.
        remote_level = options.cluster and options.isolation != "auto"
        self._grader = Grader(assignment, "auto" if remote_level else options.isolation, private=options.private)
        try:
            self.level = options.isolation if remote_level else str(self._grader.builder.level())
            if options.cluster and self.level == "basic":
                raise UsageError(
                    "At `basic`, student code could reach the scheduler. Give --isolation namespaces or landlock."
                )
            self._course_files = course_files(assignment)
        except BaseException:
            self.close()
            raise
        self._setting = digest(self._course_files, grader_digest(), self.level)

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

    def results(self, attempts: Mapping[Fingerprint, Attempt], progress: Progress) -> dict[Fingerprint, Result]:
        """Return a result for each attempt: the kept one, or else a new one."""
        results = {}
        waiting = []
        for fingerprint, attempt in attempts.items():
            if result := self._kept.get(self._key(fingerprint)):
                results[fingerprint] = result
            else:
                waiting.append((fingerprint, attempt))
        if waiting:
            plan = self._grader.with_answers(self._plan)
            self._grader.close()
            with self._start_workers(plan, len(waiting)) as pool:
                results.update(self._grade(waiting, pool, progress))
        return results

    def _key(self, fingerprint: Fingerprint) -> str:
        return digest({}, self._setting, fingerprint.contents)

    def _start_workers(self, plan: Plan, submission_count: int) -> AbstractContextManager[Pool]:
        options = self._options
        if options.cluster:
            from grader.classroom.workers import cluster

            return cluster.pool(options.cluster, self._course_files, plan, self.level, self._notify)
        jobs = options.jobs or cores.count()
        lanes = max(1, jobs // submission_count)
        return local.pool(Job(plan, self.level, lanes, options.private), min(jobs, submission_count))

    def _grade(
        self, attempts: list[tuple[Fingerprint, Attempt]], pool: Pool, progress: Progress
    ) -> dict[Fingerprint, Result]:
        results = {}
        waiting = attempts[::-1]
        running: dict[Future[Result], Fingerprint] = {}
        while waiting or running:
            limit = 2 * pool.slots()  # This bounds the number of submissions in memory.
            while waiting and len(running) < limit:
                fingerprint, attempt = waiting.pop()
                try:
                    running[pool.submit(_read_unchanged(attempt, fingerprint))] = fingerprint
                except UsageError as error:
                    results[fingerprint] = self._grader.withheld(self._plan, str(error))
            outputs.prepare()  # There is nothing else to do but wait.
            progress(len(results), len(attempts))
            for future in wait(running, timeout=5, return_when=FIRST_COMPLETED).done:
                fingerprint = running.pop(future)
                results[fingerprint] = self._outcome(future)
                self.graded_count += 1
                self._kept.keep(self._key(fingerprint), results[fingerprint])
        return results

    def _outcome(self, future: "Future[Result]") -> Result:
        try:
            return future.result()
        except Exception as error:  # One submission must not stop the rest.
            return self._grader.withheld(self._plan, _describe(error))


def _describe(error: Exception) -> str:
    return str(error) if isinstance(error, GraderError) else f"{type(error).__name__}: {error}"


def _read_unchanged(attempt: Attempt, fingerprint: Fingerprint) -> Submission:
    """The result is kept under the fingerprint and shared with identical work, so it must be of those very files."""
    submission = read(attempt)
    if _fingerprint(submission) != fingerprint:
        raise UsageError("The submission changed while the class was being graded.")
    return submission

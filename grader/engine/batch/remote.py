"""What runs on a worker of a Dask cluster."""

import socket
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from grader.engine.batch.pool import GradingTask, LevelUnavailable, ProgressUpdate, TaskResult, TaskRunner, WorkerConfig
from grader.model.errors import GraderError, UsageError
from grader.sandbox import folders
from grader.storage.digests import grader_digest


@dataclass(frozen=True, repr=False)  # Dask logs the arguments of a task that fails.
class ClusterJob:
    """All that a worker needs, as it shares no file system with us."""

    name: str
    files: Mapping[str, bytes]  # of the course
    config: WorkerConfig
    grader: str  # the digest of the grader's code, which the worker's must equal


class _LoadedJob:
    """A job whose course is written to this worker's disk."""

    def __init__(self, job: ClusterJob) -> None:
        if job.grader != grader_digest():
            raise GraderError("A worker has another version of the grader, or of Python.")
        self._root = folders.TempRoot()
        folders.write_files(str(self._root.path), job.files)
        plan = job.config.plan
        assignment = replace(plan.assignment, folder=self._root.path / "testcases" / plan.assignment.id)
        self._config = job.config._replace(plan=plan._replace(assignment=assignment))
        self.runners: dict[int, TaskRunner] = {}  # by thread

    def get_runner(self) -> TaskRunner:
        """Return this thread's runner. Raise `LevelUnavailable` if this machine lacks the job's isolation level."""
        if (thread := threading.get_ident()) not in self.runners:
            self.runners[thread] = TaskRunner(self._config)
        try:
            self.runners[thread].grader.builder.level()
        except UsageError as error:
            raise LevelUnavailable(
                f"A worker on {socket.gethostname()} cannot confine student code. {error} Run the workers on Linux "
                "5.13 or newer: `grader doctor` there shows the level to give with --isolation."
            ) from None
        return self.runners[thread]

    def close(self) -> None:
        while self.runners:
            self.runners.popitem()[1].grader.close()
        self._root.close()


_JOBS: dict[str, _LoadedJob] = {}  # by name
_JOBS_LOCK = threading.Lock()


def grade(job: ClusterJob, task: GradingTask) -> TaskResult:
    """Grade a submission on this Dask worker, loading the job first if it is new here."""
    with _JOBS_LOCK:
        if job.name not in _JOBS:
            _JOBS[job.name] = _LoadedJob(job)
    return _JOBS[job.name].get_runner().run(task)


def poll(job_name: str, slots: Mapping[str, int], dask_worker: Any) -> list[ProgressUpdate]:
    """Return the progress of this worker's tasks, and give them its entry of `slots`, which is by address."""
    runners = list(_JOBS[job_name].runners.values()) if job_name in _JOBS else []
    for runner in runners:
        runner.grader.slots = max(runner.grader.slots, slots.get(dask_worker.address, 1))
    return [update for runner in runners if (update := runner.take_update())]


def release(job_name: str) -> None:
    """Close a job's sandboxes on this worker, and delete its files."""
    if job_name in _JOBS:
        _JOBS.pop(job_name).close()

"""Grading on the workers of a Dask cluster. `remote.py` is their end."""

import threading
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from queue import SimpleQueue

from grader.engine.batch import remote
from grader.engine.batch.pool import UPDATE_INTERVAL, GradingTask, Notify, ProgressUpdate, TaskResult, WorkerConfig
from grader.model.errors import UsageError
from grader.storage.digests import grader_digest


class ClusterPool:
    """A `WorkerPool` of the workers of the Dask scheduler at `address`."""

    def __init__(self, address: str, config: WorkerConfig, course_files: Mapping[str, bytes], notify: Notify) -> None:
        try:
            self._client = import_module("distributed").Client(address, timeout=20, set_as_default=False)
        except ImportError:
            raise UsageError(
                "--cluster needs Dask. Install the grader with its extra: pip install '.[cluster]'"
            ) from None
        except (OSError, ValueError) as error:
            raise UsageError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        self.updates: SimpleQueue[ProgressUpdate] = SimpleQueue()
        self._address, self._notify = address, notify
        self._had_workers = True
        self._slots: dict[str, int] = {}  # that a worker may use, by its address
        self._is_closed = threading.Event()
        self._job_name = self._client.id
        job = remote.ClusterJob(self._job_name, course_files, config, grader_digest())
        # The result of a task, rather than scattered data, so that it is made again if its worker dies.
        self._job = self._client.submit(replace, job, pure=False)
        self._executor = self._client.get_executor(pure=False)
        threading.Thread(target=self._poll_workers, daemon=True).start()

    def submit(self, task: GradingTask) -> Future[TaskResult]:
        future: Future[TaskResult] = self._executor.submit(remote.grade, self._job, task)
        return future

    def _poll_workers(self) -> None:
        """Until closed, fetch the workers' updates, and tell them their slots. Dask would log events, but not this."""
        while not self._is_closed.wait(UPDATE_INTERVAL):
            with suppress(Exception):  # A worker may have gone. A task's result has all of its records too.
                for updates in self._client.run(remote.poll, self._job_name, self._slots, on_error="ignore").values():
                    for update in updates:
                        self.updates.put(update)

    def capacity(self) -> int:
        """Return the number of worker threads, at least 1. Tell the user once when there are none."""
        threads: int = sum(self._client.nthreads().values())
        # Waiting is right, because a batch system may take long to start the workers.
        if self._had_workers and not threads:
            self._notify(
                f"The scheduler at {self._address} has no worker, so grading waits for one. "
                f"Start one with `dask worker {self._address}`, or press Ctrl-C and run without --cluster."
            )
        self._had_workers = threads > 0
        return max(threads, 1)

    def share_idle_cores(self, task_count: int) -> None:
        """Give the workers that run the last `task_count` tasks the slots of their machines' idle workers."""
        running = {worker: len(tasks) for worker, tasks in self._client.processing().items()}
        if sum(running.values()) >= task_count:  # All have reached their workers. Slots are never taken back.
            self._slots = divide_slots(self._client.nthreads(), running)

    def close(self) -> None:
        self._is_closed.set()
        with self._client:
            self._executor.shutdown(wait=False)
            with suppress(Exception):  # A worker that is gone has nothing to release.
                self._client.run(remote.release, self._job_name, on_error="ignore")


def divide_slots(threads: Mapping[str, int], running: Mapping[str, int]) -> dict[str, int]:
    """Return the slots for each busy worker, so that a machine's tasks share the threads of all its workers.

    `threads`, `running` (the number of tasks) and the result are all keyed by a worker's address.
    """
    machines = {worker: worker.rpartition(":")[0] for worker in threads}
    cores: Counter[str] = Counter()
    tasks: Counter[str] = Counter()
    for worker, machine in machines.items():
        cores[machine] += threads[worker]
        tasks[machine] += running.get(worker, 0)
    return {worker: max(1, cores[each] // tasks[each]) for worker, each in machines.items() if running.get(worker)}

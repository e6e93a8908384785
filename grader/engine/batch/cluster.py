"""Grading on the workers of a Dask cluster. `remote.py` is their end."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from itertools import count
from queue import SimpleQueue
from typing import Any

from grader.engine import Plan
from grader.engine.batch import remote
from grader.engine.batch.pool import GradingTask, Notify, ProgressUpdate, TaskResult, WorkerPool
from grader.engine.cache.results import CacheKeys
from grader.model.errors import UsageError
from grader.storage.digests import digest, grader_digest


class _Cluster:
    def __init__(self, client: Any, address: str, job: remote.ClusterJob, notify: Notify) -> None:
        self._client = client
        self._address = address
        self._name = job.name
        self._notify = notify
        self._had_workers = True
        self._numbers = count()
        self._listeners: dict[int, Callable[[ProgressUpdate], None]] = {}  # by the number of a running task
        self._slots: dict[str, int] = {}  # that each worker has been given
        self._events: SimpleQueue[tuple[float, tuple[int, str]] | None] = SimpleQueue()
        threading.Thread(target=self._fetch_updates, daemon=True).start()
        client.subscribe_topic(job.name, self._events.put)
        # The result of a task, rather than scattered data, so that it is made again if its worker dies.
        self._job = client.submit(replace, job, pure=False)
        self._executor = client.get_executor(pure=False)

    def submit(self, task: GradingTask, on_update: Callable[[ProgressUpdate], None]) -> "Future[TaskResult]":
        """Send a task to the cluster. `on_update` gets its progress until its future is done."""
        number = next(self._numbers)
        self._listeners[number] = on_update
        future: Future[TaskResult] = self._executor.submit(remote.grade, self._job, number, task)
        future.add_done_callback(lambda _: self._listeners.pop(number))
        return future

    def _fetch_updates(self) -> None:
        """Until closed, fetch each update that a worker announces, and pass it to its task's callback."""
        while event := self._events.get():
            _, (number, worker) = event
            if on_update := self._listeners.get(number):
                with suppress(Exception):  # The worker may have gone. A task's result has all of its records too.
                    if update := self._client.run(remote.take_update, self._name, number, workers=[worker])[worker]:
                        on_update(update)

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
        if sum(running.values()) < task_count:  # Some have not reached their workers, and slots never narrow.
            return
        slots = divide_slots(self._client.nthreads(), running)
        if wider := [worker for worker in slots if slots[worker] > self._slots.get(worker, 1)]:
            with suppress(OSError):  # A worker has gone, and its task will turn up on another.
                answers = self._client.run(remote.widen, self._name, slots, workers=wider, on_error="ignore")
                self._slots |= {worker: slots[worker] for worker, is_done in answers.items() if is_done}

    def close(self) -> None:
        self._events.put(None)
        self._executor.shutdown(wait=False)
        with suppress(Exception):  # A worker that is gone has nothing to release.
            self._client.run(remote.release, self._name, on_error="ignore")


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


@contextmanager
def open_pool(
    address: str, files: Mapping[str, bytes], plan: Plan, keys: CacheKeys, level: str, notify: Notify
) -> Iterator[WorkerPool]:
    """Connect to the Dask scheduler at `address`, and yield its workers as a pool. `files` are the course's."""
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise UsageError("--cluster needs Dask. Install the grader with its extra: pip install '.[cluster]'") from None
    try:
        client = distributed.Client(address, timeout=20, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    job = remote.ClusterJob(files, plan, keys, level, grader_digest(), digest({}, client.id))
    with client, closing(_Cluster(client, address, job, notify)) as cluster:
        yield WorkerPool(cluster.submit, cluster.capacity, cluster.share_idle_cores)

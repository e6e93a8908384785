"""A worker process. It is sent a job, and then one task at a time, or a number of slots that it may use."""

import gc
import os
import pickle
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import IO, NamedTuple

from grader.engine import Grader, Options, Plan
from grader.engine.batch.pool import NEWS_INTERVAL, GradingTask, TaskProgress, TaskResult
from grader.engine.cache.results import Keys, ResultCache

# Many classes need these, and there is time to import them while the job is being planned.
_LIKELY = (
    "grader.groups.cases",
    "grader.groups.suites.judging",
    "grader.languages.python.runner",
    "grader.frameworks.pytest.runner",
    "grader.sandbox.fork_client",
    "importlib.metadata",
)
_CANCEL_INTERVAL = 0.01  # seconds
OPTIONS = Options(evidence=True)


class WorkerConfig(NamedTuple):
    plan: Plan
    keys: Keys
    level: str
    slots: int
    private: list[Path]


def main(pipes: str) -> None:
    """`pipes` has two descriptors for each worker to fork. With none, this is the worker, on its standard streams."""
    output = os.dup(1)
    os.dup2(2, 1)
    if sys.platform == "win32":
        _Worker(sys.stdin.buffer, open(output, "wb")).serve()  # noqa: SIM115
        return
    os.close(output)
    for name in _LIKELY:
        import_module(name)
    gc.freeze()  # A collection in a fork would copy every page.
    descriptors = list(map(int, pipes.split()))
    while descriptors:
        requests, replies, *descriptors = descriptors
        if not os.fork():
            for descriptor in descriptors:
                os.close(descriptor)
            _Worker(open(requests, "rb"), open(replies, "wb")).serve()  # noqa: SIM115
            os._exit(0)
        os.close(requests)
        os.close(replies)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


class _Worker:
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests = requests
        self._replies = replies
        self._waiting: SimpleQueue[GradingTask | None] = SimpleQueue()
        self._replying = threading.Lock()
        self._trail: TaskProgress | None = None  # of the task that is running

    def serve(self) -> None:
        """This thread listens, so that it can interrupt the other, which grades."""
        try:
            job: WorkerConfig = pickle.load(self._requests)
        except EOFError:
            return
        with Grader(job.plan.assignment, job.level, job.slots, job.private) as grader:
            grading = threading.Thread(target=self._grade_all, args=(grader, job))
            grading.start()
            threading.Thread(target=self._send_news, daemon=True).start()
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    request = pickle.load(self._requests)
                    if isinstance(request, GradingTask):
                        self._waiting.put(request)
                    else:
                        grader.slots.widen(request)
            self._waiting.put(None)
            while grading.is_alive():
                grader.builder.cancel()
                grading.join(_CANCEL_INTERVAL)
            grader.builder.hooks.client.close()

    def _grade_all(self, grader: Grader, job: WorkerConfig) -> None:
        """The last reply for each task is `Done`, or why there is no result."""
        with suppress(OSError), self._replies:  # The other end may be gone.
            while task := self._waiting.get():
                memory = ResultCache(job.keys, task.kept, job.plan.assignment.allowances)
                self._trail = TaskProgress(memory, set(task.kept))
                try:
                    result = grader.grade(task.submission, job.plan, OPTIONS, self._trail.note, cache=memory)
                    reply = pickle.dumps(TaskResult(result, memory.used))
                except Exception as error:
                    grader.close()
                    reply = pickle.dumps(f"{type(error).__name__}: {error}")
                with self._replying:
                    self._trail = None
                    self._send(reply)

    def _send_news(self) -> None:
        with suppress(OSError, ValueError):  # The replies have been closed.
            while True:
                time.sleep(NEWS_INTERVAL)
                with self._replying:
                    if self._trail:
                        self._send(pickle.dumps(self._trail.news()))

    def _send(self, reply: bytes) -> None:
        self._replies.write(reply)
        self._replies.flush()

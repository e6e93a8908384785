"""A worker process. It is sent a `WorkerConfig`, and then tasks one at a time, or a number of slots that it may use."""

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

from grader.engine import Grader, Plan
from grader.engine.batch.launcher import send
from grader.engine.batch.pool import UPDATE_INTERVAL, GradingTask, RunningTask
from grader.engine.cache.results import CacheKeys

# Many classes need these, and there is time to import them while the main process makes the plan.
_PRELOADED = (
    "grader.groups.cases",
    "grader.groups.suites.verdicts",
    "grader.languages.python.runner",
    "grader.frameworks.pytest.runner",
    "grader.sandbox.fork_client",
    "importlib.metadata",
)
_CANCEL_INTERVAL = 0.01  # seconds


class WorkerConfig(NamedTuple):
    plan: Plan
    keys: CacheKeys
    level: str
    slots: int
    private: list[Path]


def main(pipes: str) -> None:
    """Fork a worker for each pair of descriptors in `pipes` (requests, replies), and wait for all to end.

    Windows has no fork, so there this process is the one worker, on its standard streams.
    """
    output = os.dup(1)
    os.dup2(2, 1)
    if sys.platform == "win32":
        _Worker(sys.stdin.buffer, open(output, "wb")).serve()  # noqa: SIM115
        return
    os.close(output)
    for name in _PRELOADED:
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
        self._tasks: SimpleQueue[GradingTask | None] = SimpleQueue()
        self._reply_lock = threading.Lock()
        self._running: RunningTask | None = None

    def serve(self) -> None:
        """Read requests until the pipe closes, while another thread grades them. Then cancel whatever is running."""
        try:
            config: WorkerConfig = pickle.load(self._requests)
        except EOFError:
            return
        with Grader(config.plan.assignment, config.level, config.slots, config.private) as grader:
            grading = threading.Thread(target=self._grade_all, args=(grader, config))
            grading.start()
            threading.Thread(target=self._send_updates, daemon=True).start()
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    request = pickle.load(self._requests)
                    if isinstance(request, GradingTask):
                        self._tasks.put(request)
                    else:
                        grader.slots = max(grader.slots, request)
            self._tasks.put(None)
            while grading.is_alive():
                grader.builder.cancel()
                grading.join(_CANCEL_INTERVAL)
            grader.builder.hooks.close()

    def _grade_all(self, grader: Grader, config: WorkerConfig) -> None:
        """Grade the queued tasks until None comes. Reply to each with a `TaskResult`, or with an error's text."""
        with suppress(OSError), self._replies:  # The other end may be gone.
            while task := self._tasks.get():
                self._running = RunningTask(task, config.plan, config.keys)
                try:
                    reply = pickle.dumps(self._running.run(grader))
                except Exception as error:
                    grader.close()
                    reply = pickle.dumps(f"{type(error).__name__}: {error}")
                with self._reply_lock:
                    self._running = None
                    send(self._replies, reply)

    def _send_updates(self) -> None:
        """Send the running task's progress at intervals, until the reply pipe is closed."""
        with suppress(OSError, ValueError):  # The replies have been closed.
            while not self._replies.closed:
                time.sleep(UPDATE_INTERVAL)
                with self._reply_lock:
                    if self._running:
                        send(self._replies, pickle.dumps(self._running.take_update()))

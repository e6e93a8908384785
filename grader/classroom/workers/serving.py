"""A worker process. It is sent a job, and then one submission at a time."""

import gc
import os
import pickle
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import IO, NamedTuple

from grader.engine import Grader, Options, Plan
from grader.model.submission import Submission
from grader.sandbox import cores

# Most classes need these, which are otherwise imported on first use.
_LIKELY = ("grader.drivers.cases", "grader.languages.python.runner", "grader.sandbox.forking")
_CANCEL_INTERVAL = 0.01  # seconds


class Job(NamedTuple):
    plan: Plan
    level: str
    lanes: int
    private: list[Path]


def main(pipes: str) -> None:
    """`pipes` has two descriptors for each worker to fork. With none, this is the worker, on its standard streams."""
    output = os.dup(1)
    os.dup2(2, 1)
    if sys.platform == "win32":
        _Worker(sys.stdin.buffer, open(output, "wb")).serve(os.getpid() // 4)  # noqa: SIM115
        return
    os.close(output)
    for name in _LIKELY:
        import_module(name)
    gc.freeze()  # A collection in a fork would copy every page.
    descriptors = list(map(int, pipes.split()))
    first_turn = os.getpid()
    while descriptors:
        requests, replies, *descriptors = descriptors
        if not os.fork():
            for descriptor in descriptors:
                os.close(descriptor)
            _Worker(open(requests, "rb"), open(replies, "wb")).serve(first_turn + len(descriptors) // 2)  # noqa: SIM115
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
        self._waiting: SimpleQueue[Submission | None] = SimpleQueue()

    def serve(self, turn: int) -> None:
        """This thread listens, so that it can interrupt the other, which grades. `turn` chooses that one's core."""
        try:
            job: Job = pickle.load(self._requests)
        except EOFError:
            return
        with Grader(job.plan.assignment, job.level, job.lanes, job.private) as grader:
            grading = threading.Thread(target=self._grade_all, args=(grader, job, turn))
            grading.start()
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self._waiting.put(pickle.load(self._requests))
            self._waiting.put(None)
            while grading.is_alive():
                grader.builder.cancel()
                grading.join(_CANCEL_INTERVAL)
            grader.builder.checks.code.close()

    def _grade_all(self, grader: Grader, job: Job, turn: int) -> None:
        """The reply for each submission is its result, or why there is none."""
        if job.lanes == 1:
            cores.keep_to_one_core(turn=turn)
        with suppress(OSError), self._replies:  # The other end may be gone.
            while submission := self._waiting.get():
                try:
                    reply = pickle.dumps(grader.grade(submission, job.plan, Options(evidence=True)))
                except Exception as error:
                    grader.close()
                    reply = pickle.dumps(f"{type(error).__name__}: {error}")
                self._replies.write(reply)
                self._replies.flush()

"""A worker process. It is sent a `WorkerConfig`, and then tasks one at a time, or a number of slots that it may use."""

import os
import pickle
import sys
import threading
import time
from contextlib import suppress
from queue import SimpleQueue
from typing import IO

from grader.engine.batch.pool import UPDATE_INTERVAL, GradingTask, TaskRunner

_CANCEL_INTERVAL = 0.01  # seconds


def send(pipe: IO[bytes], message: object) -> None:
    """Pickle a message into a pipe. It takes one `write`, so the messages of several threads do not mix."""
    pipe.write(pickle.dumps(message))
    pipe.flush()


def main() -> None:
    """Be a worker on this process's standard streams. Whatever else is printed goes to standard error."""
    with open(os.dup(1), "wb") as replies:
        os.dup2(2, 1)
        serve(sys.stdin.buffer, replies)


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """Read requests until the pipe closes, while another thread grades them. Then cancel whatever is running."""
    try:
        runner = TaskRunner(pickle.load(requests))
    except EOFError:
        return
    tasks: SimpleQueue[GradingTask | None] = SimpleQueue()
    grading = threading.Thread(target=_grade_all, args=(runner, tasks, replies))
    grading.start()
    threading.Thread(target=_send_updates, args=(runner, replies), daemon=True).start()
    with runner.grader as grader:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                request = pickle.load(requests)
                if isinstance(request, GradingTask):
                    tasks.put(request)
                else:
                    grader.slots = max(grader.slots, request)
        tasks.put(None)
        while grading.is_alive():
            grader.builder.cancel()
            grading.join(_CANCEL_INTERVAL)
        grader.builder.hooks.close()


def _grade_all(runner: TaskRunner, tasks: SimpleQueue[GradingTask | None], replies: IO[bytes]) -> None:
    """Grade the queued tasks until None comes. Reply to each with a `TaskResult`, or with an error's text."""
    with suppress(OSError), replies:  # The other end may be gone.
        while task := tasks.get():
            try:
                send(replies, runner.run(task))
            except Exception as error:
                send(replies, f"{type(error).__name__}: {error}")


def _send_updates(runner: TaskRunner, replies: IO[bytes]) -> None:
    """Send the running task's progress at intervals, until the reply pipe is closed."""
    with suppress(OSError, ValueError):
        while not replies.closed:
            time.sleep(UPDATE_INTERVAL)
            if update := runner.take_update():
                send(replies, update)

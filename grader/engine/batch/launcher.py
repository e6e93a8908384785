"""Starting worker processes. With threads, the GIL would serialize a third of each small case.

`multiprocessing` would start them with the working folder on their path, and that may hold students' files.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

_WORKER_CODE = (
    "import sys; pipes, *sys.path[:] = sys.argv[1:]; from grader.engine.batch.worker import main; main(pipes)"
)
_PRESTARTED: list["WorkerConnection"] = []


class WorkerConnection(NamedTuple):
    """The pipes to a worker, which ends when `requests` is closed."""

    requests: IO[bytes]
    replies: IO[bytes]
    process: "subprocess.Popen[bytes]"  # the worker, or the one that forked it

    def disconnect(self) -> None:
        with suppress(OSError):
            self.requests.close()


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(message)
    pipe.flush()


def acquire_workers(count: int) -> list[WorkerConnection]:
    """Return connections to `count` workers: prestarted ones first, then new ones."""
    taken = _PRESTARTED[:count]
    del _PRESTARTED[:count]
    return taken + _start(count - len(taken))


@contextmanager
def prestart_workers(count: int) -> Iterator[None]:
    """Start `count` workers for `acquire_workers`, so that they import the grader while this process does too."""
    started = []
    with suppress(OSError):  # Whoever needs one will report that it does not start.
        started = _start(count)
    _PRESTARTED.extend(started)
    try:
        yield
    finally:
        if len(_PRESTARTED) == len(started):  # None has had a job, so none has anything to clear away.
            for connection in started:
                connection.process.kill()
        wait_for(started)


def wait_for(connections: list[WorkerConnection]) -> None:
    """Wait until these disconnected workers have ended. Unused prestarted workers are ended too."""
    while _PRESTARTED:  # The process that forked them waits for these too.
        _PRESTARTED.pop().disconnect()
    for connection in connections:
        connection.replies.close()
    for connection in connections:
        connection.process.wait()


def _start(count: int) -> list[WorkerConnection]:
    """Start `count` new worker processes, and return the connections to them."""
    if sys.platform == "win32":
        return [_start_one() for _ in range(count)]
    return _start_forking(count) if count else []


def _command(pipes: list[int]) -> list[str]:
    """Return the command line of a worker process, with this process's `sys.path` and without the working folder."""
    return [sys.executable, "-P", "-c", _WORKER_CODE, " ".join(map(str, pipes)), *sys.path]


def _start_forking(count: int) -> list[WorkerConnection]:
    """Start `count` workers as forks of one new process, which imports the grader once for all."""
    theirs: list[int] = []
    ours = []
    for _ in range(count):
        request_read, request_write = os.pipe()
        reply_read, reply_write = os.pipe()
        theirs += [request_read, reply_write]
        ours.append((open(request_write, "wb"), open(reply_read, "rb")))  # noqa: SIM115
    try:
        process = subprocess.Popen(_command(theirs), stdin=subprocess.DEVNULL, pass_fds=theirs, start_new_session=True)
    finally:
        for descriptor in theirs:
            os.close(descriptor)
    return [WorkerConnection(requests, replies, process) for requests, replies in ours]


def _start_one() -> WorkerConnection:
    """Start one worker that talks over its standard streams, for Windows."""
    own_group = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)  # Ctrl-C is for this process to handle.
    process = subprocess.Popen(_command([]), stdin=subprocess.PIPE, stdout=subprocess.PIPE, creationflags=own_group)
    assert process.stdin and process.stdout
    return WorkerConnection(process.stdin, process.stdout, process)

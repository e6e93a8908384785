"""Starting worker processes. Threads would not do: their share of a small case is a third, under one lock.

`multiprocessing` would start them with the working folder on their path, and that may hold students' files.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

_START = "import sys; pipes, *sys.path[:] = sys.argv[1:]; from grader.engine.batch.worker import main; main(pipes)"
_SPARES: list["WorkerConnection"] = []


class WorkerConnection(NamedTuple):
    """To a worker, which ends when `requests` is closed."""

    requests: IO[bytes]
    replies: IO[bytes]
    process: "subprocess.Popen[bytes]"  # the worker, or the one that forked it

    def hang_up(self) -> None:
        with suppress(OSError):
            self.requests.close()


def take(count: int) -> list[WorkerConnection]:
    """Spare workers, and as many new ones as are needed besides."""
    taken = _SPARES[:count]
    del _SPARES[:count]
    return taken + _start(count - len(taken))


@contextmanager
def spares(count: int) -> Iterator[None]:
    """Start some now, so that they import the grader on another core while this process does too."""
    started = []
    with suppress(OSError):  # Whoever needs one will report that it does not start.
        started = _start(count)
    _SPARES.extend(started)
    try:
        yield
    finally:
        if len(_SPARES) == len(started):  # None has had a job, so none has anything to clear away.
            for connection in started:
                connection.process.kill()
        wait_for(started)


def wait_for(connections: list[WorkerConnection]) -> None:
    """Wait for workers that have been hung up on to end."""
    while _SPARES:  # The process that forked them waits for these too.
        _SPARES.pop().hang_up()
    for connection in connections:
        connection.replies.close()
    for connection in connections:
        connection.process.wait()


def _start(count: int) -> list[WorkerConnection]:
    if sys.platform == "win32":
        return [_start_one() for _ in range(count)]
    return _start_forking(count) if count else []


def _command(pipes: list[int]) -> list[str]:
    return [sys.executable, "-P", "-c", _START, " ".join(map(str, pipes)), *sys.path]


def _start_forking(count: int) -> list[WorkerConnection]:
    """One process imports the grader, and forks each worker."""
    requests, replies = ([os.pipe() for _ in range(count)] for _ in range(2))
    theirs = [end for (reading, _), (_, writing) in zip(requests, replies, strict=True) for end in (reading, writing)]
    ours = [(open(w, "wb"), open(r, "rb")) for (_, w), (r, _) in zip(requests, replies, strict=True)]  # noqa: SIM115
    try:
        process = subprocess.Popen(_command(theirs), stdin=subprocess.DEVNULL, pass_fds=theirs, start_new_session=True)
    finally:
        for descriptor in theirs:
            os.close(descriptor)
    return [WorkerConnection(*ends, process) for ends in ours]


def _start_one() -> WorkerConnection:
    own_group = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)  # Ctrl-C is for this process to handle.
    process = subprocess.Popen(_command([]), stdin=subprocess.PIPE, stdout=subprocess.PIPE, creationflags=own_group)
    assert process.stdin and process.stdout
    return WorkerConnection(process.stdin, process.stdout, process)

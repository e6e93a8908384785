"""Starting the interpreter that becomes a fork server. It is the same for any language, level and assignment."""

import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.sandbox.child import PYTHON, common_environment

assert sys.platform != "win32"

_START = f"import sys; sys.path.append({str(Path(__file__).parent)!r}); from fork_server.server import main; main()"
# The C library reads these once, at the start. Without the first, each child looks up every C function that it calls.
_SETTINGS = {"LD_BIND_NOW": "1", "MALLOC_ARENA_MAX": "2"}


class Interpreter:
    """It waits to hear on `control` what it is for. At the confined levels it becomes the tracer, and forks."""

    def __init__(self) -> None:
        self.control, their_control = socket.socketpair()
        self.reports, their_reports = socket.socketpair()  # from the tracer
        self.order = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        descriptors = (their_control.fileno(), self.order.fileno(), their_reports.fileno())
        with their_control, their_reports, _fixed_addresses():
            self.process = subprocess.Popen(
                (*PYTHON, "-c", _START, *(f"{number:06}" for number in descriptors)),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env=common_environment() | _SETTINGS,
                pass_fds=descriptors,
                start_new_session=True,
            )

    def close(self, kill: bool) -> None:
        self.control.close()
        self.reports.close()
        self.order.close()
        if kill:
            self.process.kill()
        self.process.wait()


@contextmanager
def _fixed_addresses() -> Iterator[None]:
    """Processes that this thread starts meanwhile get the same addresses on every run, where the system allows it."""
    if sys.platform == "linux":
        from grader.sandbox.fork_server import linux

        before = linux.personality(linux.CURRENT_PERSONALITY)
        linux.personality(before | linux.NO_RANDOM_ADDRESSES)
        try:
            yield
        finally:
            linux.personality(before)
    else:
        yield

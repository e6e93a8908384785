"""The grader's end of the worker process."""

import os
import pickle
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from grader.hooks.messages import REPLY_MARK
from grader.model.errors import GraderError

_START = (
    "import sys; folder, *sys.path[:] = sys.argv[1:]; "
    "from pathlib import Path; from grader.hooks.server import HookServer; HookServer(Path(folder)).serve()"
)
# With a fixed hash seed, even code that walks through a set does the same every time.
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "PYTHONIOENCODING": "utf-8:backslashreplace"}
_SECONDS_TO_EXIT = 2


class WorkerEnded(Exception):
    """The worker ended instead of replying. `dump` has the stacks of its threads, if it could write them."""

    def __init__(self, dump: str) -> None:
        super().__init__(dump)
        self.dump = dump
        self.timed_out = dump.startswith("Timeout")


class Worker:
    """A process that runs a `HookServer`. It ends on `close`, or when this object is garbage collected."""

    def __init__(self, folder: Path) -> None:
        package_parent = str(Path(__file__).parents[2])
        self._process = subprocess.Popen(
            [sys.executable, "-B", "-u", "-c", _START, str(folder), package_parent, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT,
        )
        relay = threading.Thread(target=_relay_stderr, args=(self._process.stderr,), daemon=True)
        relay.start()
        self.close = weakref.finalize(self, _stop_process, self._process, relay)
        assert self._process.stdout
        if self._process.stdout.read(1) != REPLY_MARK:
            self.close()
            raise GraderError("The Python process for the assignment's own code did not start.")

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def ask(self, seconds: float, method: str, *args: object) -> Any:
        """Return the reply of a method of the server. Raises `WorkerEnded` if it dies, or takes over `seconds`."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        request = pickle.dumps((seconds, method, args))
        try:
            requests.write(request)
            requests.flush()
            start = replies.read(1)
            if start == REPLY_MARK:
                return pickle.load(replies)
            raise WorkerEnded((start + replies.read()).decode("ascii", "replace"))
        except BaseException as error:
            # Also after Ctrl-C, or the next request would get this one's reply.
            self._process.kill()
            self._process.wait()
            if isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                raise WorkerEnded("") from None
            raise


def _relay_stderr(printed: IO[bytes]) -> None:
    """Copy what the worker prints to standard error. It cannot inherit that, as the grader may redirect it later."""
    with printed:
        while line := printed.readline(2**16):
            with suppress(OSError, ValueError):
                print(line.decode(errors="replace").replace("\r\n", "\n"), end="", file=sys.stderr)


def _stop_process(process: "subprocess.Popen[bytes]", relay: threading.Thread) -> None:
    """Close the worker's input, give it a moment to exit, and then kill it."""
    assert process.stdin and process.stdout
    with suppress(OSError):
        process.stdin.close()
    # The relay ends when the worker does. Waiting for that lets the code's open files be flushed.
    if relay is not threading.current_thread():
        relay.join(_SECONDS_TO_EXIT)
    process.kill()
    process.wait()
    process.stdout.close()

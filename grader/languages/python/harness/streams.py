"""The standard streams of code that is being called."""

import io
import os
import sys
from collections.abc import Callable

from .hints import Any

BINARY = getattr(os, "O_BINARY", 0)
_PIPE_CAPACITY = 4096  # on every system
_read, _write = os.read, os.write  # Student code may replace them.


class StdinStream(io.RawIOBase):
    """Standard input during calls. It is one object throughout, as a module may keep it."""

    source: int | None = None  # what descriptor 0 is a copy of; student code may close that one
    spill_file = ""  # for input that no pipe would hold
    on_read: Callable[[], None] | None = None

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def readinto(self, buffer: Any) -> int:
        """Read typed input into `buffer`. If there is none, call `on_read`, which may type more."""
        data = self._read_typed(len(buffer))
        if not data and self.on_read:
            self.on_read()
            data = self._read_typed(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _read_typed(self, max_size: int) -> bytes:
        """Return input that the grader has typed, or nothing if there is none."""
        return b"" if self.source is None else _read(self.source, max_size)

    def type(self, data: bytes) -> None:
        """Put `data` on descriptor 0, after what has not been read yet."""
        if self.source is not None:
            with open(self.source, "rb", buffering=0) as unread:
                data = unread.readall() + data
        if len(data) <= _PIPE_CAPACITY:  # Opened again as /dev/stdin, only a pipe keeps its position.
            self.source, writer = os.pipe()
            _write(writer, data)
            os.close(writer)
        else:
            with open(self.spill_file, "wb") as file:
                file.write(data)
            self.source = os.open(file.name, os.O_RDONLY | BINARY)
        if self.source == 0:  # Student code had closed that descriptor.
            self.source = os.dup(0)
        os.dup2(self.source, 0)


# Made before the fork. Each page that a child touches is copied, and that is most of what a small case costs.
KEYBOARD = StdinStream()
_STDIN = io.TextIOWrapper(io.BufferedReader(KEYBOARD), "utf-8")
_ORIGINAL_STDIN = sys.stdin  # Kept, so that no child has to free it.


def take_channel() -> tuple[int, int]:
    """Move the grader's pipes off standard input and output, and return their descriptors: requests, then replies."""
    channel = os.dup(0), os.dup(1)
    _reopen(0, os.devnull, os.O_RDONLY)
    _reopen(1, "../stdout", os.O_WRONLY | os.O_APPEND)
    sys.stdin = sys.__stdin__ = _STDIN  # type: ignore[misc]
    KEYBOARD.spill_file = os.path.dirname(os.getcwd()) + os.sep + "stdin"
    return channel


def _reopen(number: int, path: str, flags: int) -> None:
    """Make the descriptor `number` refer to the file at `path`."""
    descriptor = os.open(path, flags | BINARY)
    os.dup2(descriptor, number)
    os.close(descriptor)

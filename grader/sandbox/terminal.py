"""A pseudo-terminal for a program that has no harness. At a terminal, C prints its prompt before it reads."""

import os
import select
import sys
import termios
import threading
import time
from contextlib import closing, suppress
from functools import cache

from grader.sandbox import terminfo

assert sys.platform == "linux"

_END_OF_INPUT = b"\x04"
_READER_TIMEOUT = 30  # seconds for a thread of this process to start reading


class Terminal:
    def __init__(self, echoes: bool = False) -> None:
        self._master, self.descriptor = os.openpty()  # The second is for the program.
        self._probe = os.open(os.ttyname(self.descriptor), os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
        os.set_blocking(self._master, False)
        settings = termios.tcgetattr(self.descriptor)
        settings[:2] = 0, 0  # Nothing is translated.
        settings[3] = termios.ICANON | (termios.ECHO if echoes else 0)
        termios.tcsetattr(self.descriptor, termios.TCSANOW, settings)
        termios.tcsetwinsize(self.descriptor, (terminfo.LINES, terminfo.COLUMNS))

    def close(self) -> None:
        for descriptor in (self._master, self.descriptor, self._probe):
            os.close(descriptor)

    def type(self, line: str | None) -> None:
        """Send a line as if it were typed. None ends the input."""
        os.write(self._master, _END_OF_INPUT if line is None else f"{line}\n".encode(errors="replace"))

    def echoes(self) -> bool:
        return bool(termios.tcgetattr(self.descriptor)[3] & termios.ECHO)

    def take_output(self, wait: float, max_size: int) -> bytes:
        """Return the new output, stopping once past `max_size`. If there is none yet, wait up to `wait` seconds."""
        _can_read(self._master, wait)
        output = bytearray()
        with suppress(BlockingIOError):
            while len(output) <= max_size:
                output += os.read(self._master, 2**16)
        return bytes(output)

    def has_unread_input(self) -> bool:
        return _can_read(self._probe, 0)

    def has_reader(self) -> bool:
        """Return whether a task is blocked in a `read` of the terminal.

        Linux admits one reader at a time, even one that asks for no bytes.
        """
        try:
            os.read(self._probe, 0)
        except BlockingIOError:
            return True
        return False


def _can_read(descriptor: int, wait: float) -> bool:
    """Return whether a descriptor has data, after waiting up to `wait` seconds for some."""
    events = select.poll()
    events.register(descriptor, select.POLLIN)
    if wait >= 0.001:
        return bool(events.poll(wait * 1000))
    if wait:  # `poll` counts in milliseconds.
        time.sleep(wait)
    return bool(events.poll(0))


@cache
def shows_readers() -> bool:
    """Return whether `Terminal.has_reader` works on this system. One that imitates Linux may get it wrong."""
    try:
        terminal = Terminal()
    except (OSError, termios.error):
        return False
    with closing(terminal):
        if terminal.has_reader():
            return False
        reader = threading.Thread(target=os.read, args=(terminal.descriptor, 10))
        reader.start()
        deadline = time.monotonic() + _READER_TIMEOUT
        while not (is_seen := terminal.has_reader()) and time.monotonic() < deadline:
            time.sleep(0.001)
        terminal.type("")
        reader.join()
        return is_seen

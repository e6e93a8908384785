"""A program's keyboard in a dialogue: each time that it reads, the grader is asked for a line."""

import builtins
import io
import os
import sys

from .adjustments import ADJUSTMENTS
from .hints import Any
from .streams import KEYBOARD, take_channel
from .values import parse

_read, _write, _exit, _open = os.read, os.write, os._exit, builtins.open  # Student code may replace them.
_input = input
_SIZE = 80, 24  # as in sandbox/terminfo.py


def connect_keyboard() -> None:
    """Make each read of standard input ask the grader for a line. Errors go among the output, as on a screen."""
    requests, replies = take_channel()
    screen = sys.stderr = sys.stdout

    def ask_for_line() -> None:
        """Flush the output, tell the grader that the program is reading, and type its answer."""
        if not screen.closed:
            screen.flush()
        _write(replies, b'{"reading":true}\n')
        answer = b""
        while not answer.endswith(b"\n"):
            answer += _read(requests, 2**16) or _exit(0)  # The dialogue is over.
        KEYBOARD.type(parse(answer.decode())["typed"].encode(errors="replace"))

    KEYBOARD.on_read = ask_for_line
    vars(builtins)["open"] = vars(io)["open"] = _open_or_keyboard
    vars(os)["read"] = _read_or_keyboard
    _imitate_terminal()


def _imitate_terminal() -> None:
    """Make `isatty`, `get_terminal_size` and `getpass` behave as at a terminal."""
    isatty = os.isatty
    vars(os)["isatty"] = lambda descriptor: descriptor in (0, 1, 2) or isatty(descriptor)
    vars(os)["get_terminal_size"] = lambda descriptor=1: os.terminal_size(_SIZE)
    vars(sys.stdin)["isatty"] = vars(sys.stdout)["isatty"] = lambda: True
    ADJUSTMENTS["getpass"] = lambda module: vars(module).update(getpass=_getpass)
    if "getpass" in sys.modules:
        ADJUSTMENTS["getpass"](sys.modules["getpass"])


def _getpass(prompt: str = "Password: ", stream: object = None, *, echo_char: object = None) -> str:
    """Replace `getpass.getpass`: read the password like any other line."""
    return _input(prompt)


def _read_or_keyboard(descriptor: int, max_size: int, /) -> bytes:
    """Replace `os.read`: descriptor 0 reads what the grader types."""
    return (KEYBOARD.read(max_size) or b"") if descriptor == 0 else _read(descriptor, max_size)


def _open_or_keyboard(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
    """Replace `open`: opening standard input gives the stream that the grader types into."""
    if file in (0, "/dev/stdin"):
        return sys.stdin.buffer if "b" in mode else sys.stdin
    return _open(file, mode, *args, **options)

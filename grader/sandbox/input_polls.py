"""Telling that a process tree waits for input with `poll`, `select` or `epoll`, as Node.js does, and not in `read`."""

import os
import sys
from collections.abc import Iterable

from grader.sandbox.fork_server import proc

assert sys.platform == "linux"

_INFINITE, _NULL = 0xFFFFFFFF, 0
# For each such call, by its number: which of its arguments is the time-out, and what that is if there is none.
if os.uname().machine == "x86_64":
    _CALLS = {7: (2, _INFINITE), 23: (4, _NULL), 270: (4, _NULL), 271: (2, _NULL)}
    _CALLS |= dict.fromkeys((232, 281), (3, _INFINITE))
    _SLEEPS = (35, 230)
else:
    _CALLS = {72: (4, _NULL), 73: (2, _NULL), 22: (3, _INFINITE)}
    _SLEEPS = (101, 115)


def waits_for_input(pids: Iterable[int]) -> bool:
    """Return whether one of these sleeping processes polls with no time-out, and none will wake by itself."""
    polls = False
    for pid in pids:
        number, *arguments = proc.read(pid, "syscall").split() or [b""]
        if not number.isdigit():
            continue
        if int(number) in _SLEEPS:
            return False
        if int(number) in _CALLS:
            position, no_time_out = _CALLS[int(number)]
            if int(arguments[position], 16) & 0xFFFFFFFF != no_time_out:
                return False
            polls = True
    return polls

"""Keeping short work on one core: waking another costs a small case a fifth of its time.

A case is set free when it starts a thread or process, asks how many cores it has, or lasts until the first look.
"""

import itertools
import os
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

_TURNS = itertools.count(os.getpid())
_FOLLOWERS: dict[int, set[int]] = {}  # by thread: the cores that it had before
_FOLLOWED: dict[int, int] = {}  # by thread: the core that it has now


def available() -> list[int]:
    """The cores that the grader as a whole may use, where the system says."""
    if sys.platform == "linux":
        return sorted(_FOLLOWERS.get(os.getpid()) or os.sched_getaffinity(os.getpid()))
    return []


def count() -> int:
    return len(available()) or os.cpu_count() or 1


def allow(pid: int, cores: Collection[int]) -> None:
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setaffinity(pid, cores)


def keep_to_one_core(*pids: int, turn: int | None = None) -> int | None:
    """These processes, or else this thread, take the next of the cores that this thread may use. Returns that core."""
    chosen = None
    if sys.platform == "linux":
        cores = sorted(os.sched_getaffinity(0))
        chosen = cores[(next(_TURNS) if turn is None else turn) % len(cores)]
        for pid in pids or (0,):
            allow(pid, [chosen])
    return chosen


@contextmanager
def following_slots() -> Iterator[None]:
    """Meanwhile, this thread moves to the core of each slot that it uses, as the two only ever take turns."""
    thread = threading.get_native_id()
    if sys.platform == "linux" and thread not in _FOLLOWERS:
        _FOLLOWERS[thread] = os.sched_getaffinity(0)
        try:
            yield
        finally:
            allow(0, _FOLLOWERS[thread])
            del _FOLLOWERS[thread]
            _FOLLOWED.pop(thread, None)
    else:
        yield


def follow(core: int) -> None:
    thread = threading.get_native_id()
    if thread in _FOLLOWERS and _FOLLOWED.get(thread) != core:
        _FOLLOWED[thread] = core
        allow(0, [core])

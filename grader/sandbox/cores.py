"""Keeping short work on one core: waking another costs a small case a fifth of its time.

A case is set free when it starts a thread or process, asks how many cores it has, or lasts until the first look.
"""

import os
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import count

_TURNS = count(os.getpid())
_FOLLOWERS: dict[int, set[int]] = {}  # by thread: the cores that it had before


def available() -> list[int]:
    """The cores that the grader as a whole may use, where the system says."""
    if sys.platform == "linux":
        return sorted(_FOLLOWERS.get(os.getpid()) or os.sched_getaffinity(os.getpid()))
    return []


def allow(pid: int, cores: Collection[int]) -> None:
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setaffinity(pid, cores)


def keep_to_one_core(*pids: int) -> int | None:
    """These processes, or else this thread, take the next of the cores that this thread may use. Returns that core."""
    chosen = None
    if sys.platform == "linux":
        cores = sorted(os.sched_getaffinity(0))
        chosen = cores[next(_TURNS) % len(cores)] if len(cores) > 1 else cores[0]
        for pid in pids or (0,):
            allow(pid, [chosen])
    return chosen


@contextmanager
def following_lanes() -> Iterator[None]:
    """Meanwhile, this thread moves to the core of each lane that it uses, as the two only ever take turns."""
    thread = threading.get_native_id()
    if sys.platform == "linux" and thread not in _FOLLOWERS:
        _FOLLOWERS[thread] = os.sched_getaffinity(0)
        try:
            yield
        finally:
            allow(0, _FOLLOWERS[thread])
            del _FOLLOWERS[thread]
    else:
        yield


def follow(core: int) -> None:
    if threading.get_native_id() in _FOLLOWERS:
        allow(0, [core])

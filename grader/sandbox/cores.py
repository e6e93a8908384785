"""Keeping short work on one core: waking another costs a small case a fifth of its time.

A case is set free when it starts a thread or process, asks how many cores it has, or lasts until the first look.
"""

import os
import sys
from collections.abc import Collection
from contextlib import suppress
from itertools import count

_TURNS = count(os.getpid())


def available() -> list[int]:
    """The cores that the grader as a whole may use, where the system says."""
    if sys.platform == "linux":
        return sorted(os.sched_getaffinity(os.getpid()))
    return []


def allow(pid: int, cores: Collection[int]) -> None:
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setaffinity(pid, cores)


def keep_to_one_core(*pids: int) -> None:
    """These processes, or else this thread, take the next of the cores that this thread may use."""
    if sys.platform == "linux":
        cores = sorted(os.sched_getaffinity(0))
        chosen = cores[next(_TURNS) % len(cores)] if len(cores) > 1 else cores[0]
        for pid in pids or (0,):
            allow(pid, [chosen])

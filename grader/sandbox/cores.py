"""Keeping short work on one core: waking another costs a small case a fifth of its time.

A case that takes longer is set free at the first look; see `LinuxTree.spread`.
"""

import os
import sys
from contextlib import suppress
from itertools import count

_TURNS = count(os.getpid())


def keep_to_one_core(pid: int = 0) -> None:
    """A process, or this thread, takes the next of the cores that this thread may use."""
    if sys.platform == "linux":
        cores = sorted(os.sched_getaffinity(0))
        with suppress(OSError):
            os.sched_setaffinity(pid, {cores[next(_TURNS) % len(cores)]} if cores[1:] else cores)

"""What a process tree uses, measured from outside it on any system."""

import ctypes
import sys
import time
from contextlib import suppress

import psutil

from grader.sandbox.child import ResourceUsage

# However busy the machine is, a process that wants a CPU gets one within this many seconds.
_MAX_CPU_WAIT = 2.0
_UNDER_WINE = False
if sys.platform == "win32":
    _UNDER_WINE = hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")


def _cpu_seconds(process: psutil.Process) -> float:
    if _UNDER_WINE:  # Asked for another process's times, Wine gives the asker's. It has each thread's right.
        return sum(thread.user_time + thread.system_time for thread in process.threads())
    return sum(process.cpu_times()[:2])


class PortableTree:
    """Measures a process tree with psutil. A process that has been seen stays in it, even if its parent ends."""

    def __init__(self, root: int, with_root: bool) -> None:
        self._root: psutil.Process | None = None
        with suppress(psutil.NoSuchProcess):
            self._root = psutil.Process(root)
        self._cpu_seen = {self._root: 0.0} if self._root and with_root else {}
        self._last_progress = self._last_sample = time.monotonic()
        self._machine_idle = psutil.cpu_times().idle

    def usage(self, memory_limit: int) -> ResourceUsage:
        """Sample the CPU time, memory and threads of the tree, after adding its new processes."""
        before = sum(self._cpu_seen.values())
        with suppress(psutil.Error):
            for child in self._root.children(recursive=True) if self._root else ():
                self._cpu_seen.setdefault(child, 0.0)
        memory = tasks = 0
        for process, seen in self._cpu_seen.items():
            with suppress(psutil.Error), process.oneshot():
                if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    self._cpu_seen[process] = max(seen, _cpu_seconds(process))
                    memory += process.memory_info().rss
                    tasks += process.num_threads()
        cpu_seconds = sum(self._cpu_seen.values())
        return ResourceUsage(cpu_seconds, memory, tasks, busy=self._is_busy(progressed=cpu_seconds > before))

    def _is_busy(self, progressed: bool) -> bool:
        """Guess whether the tree is computing or waiting for a CPU, as opposed to sleeping.

        These systems do not say whether a thread waits for a CPU. It does not if a CPU was free.
        """
        now, machine_idle = time.monotonic(), psutil.cpu_times().idle
        a_cpu_was_free = machine_idle - self._machine_idle > (now - self._last_sample) / 2
        self._last_sample, self._machine_idle = now, machine_idle
        if progressed:
            self._last_progress = now
            return True
        return not a_cpu_was_free and now - self._last_progress < _MAX_CPU_WAIT

    def kill(self) -> None:
        for process in self._cpu_seen:
            with suppress(psutil.Error):
                process.kill()

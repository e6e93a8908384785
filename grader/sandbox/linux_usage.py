"""What a process tree uses, measured from outside it through Linux's /proc."""

import os
import stat
import sys
import time
from collections.abc import Iterable
from contextlib import suppress

from grader.sandbox.child import ResourceUsage
from grader.sandbox.fork_server import proc

assert sys.platform == "linux"

# Positions in `proc.stat`.
_STATE, _PARENT, _THREADS, _STARTED = 0, 1, 17, 19
_OWN_TICKS, _TICKS_WITH_CHILDREN = slice(11, 13), slice(11, 15)

_MAX_CACHE_AGE = 0.5  # seconds

StatsByPid = dict[int, list[bytes]]

_INFINITE, _NULL = 0xFFFFFFFF, 0
# For each of `poll`, `select` and `epoll`, by number: which argument is the time-out, and its value if there is none.
if os.uname().machine == "x86_64":
    _POLL_CALLS = {7: (2, _INFINITE), 23: (4, _NULL), 270: (4, _NULL), 271: (2, _NULL)}
    _POLL_CALLS |= dict.fromkeys((232, 281), (3, _INFINITE))
    _SLEEP_CALLS = (35, 230)
else:
    _POLL_CALLS = {72: (4, _NULL), 73: (2, _NULL), 22: (3, _INFINITE)}
    _SLEEP_CALLS = (101, 115)


class OutsidePids:
    """A cache of the process ids that are not in a slot's tree, so that a sample need not read all of /proc."""

    def __init__(self) -> None:
        self.pids: set[int] = set()
        self._last_checked = 0.0

    def refresh(self, present: set[int]) -> None:
        """Forget the ids that are not `present`, or all of them after a long pause, as one may have been reused."""
        now = time.monotonic()
        self.pids = self.pids & present if now - self._last_checked < _MAX_CACHE_AGE else set()
        self._last_checked = now


class LinuxTree:
    """All processes below a subreaper. `helpers` are the sandbox's own processes, which the tree may be waiting for."""

    def __init__(self, root: int, helpers: tuple[int, ...], outside: OutsidePids) -> None:
        self._root = root
        self._helpers = helpers
        self._outside = outside
        self._ticks_seen: dict[tuple[int, bytes], int] = {}
        self.shared_sizes: dict[int, int] = {}  # of shared memory, by inode

    def members(self) -> StatsByPid:
        """Return the /proc stat fields of each process below the root, by process id."""
        present = {int(name) for name in os.listdir("/proc") if name.isdigit()}
        self._outside.refresh(present)
        fields = {pid: found for pid in present - self._outside.pids - {self._root} if (found := proc.stat(pid))}
        members = _descendants({self._root}, fields)
        # A process whose parent ended during the scan is neither, and is read again next time.
        self._outside.pids |= _descendants(self._outside.pids | {0}, fields)
        return {pid: fields[pid] for pid in members}

    def usage(self, memory_limit: int) -> ResourceUsage:
        """Sample the tree's CPU time, memory, tasks and deleted files. Memory is exact only above the limit."""
        members = self.members()
        living = [_living_task(pid, fields) for pid, fields in members.items()]
        return ResourceUsage(
            cpu_seconds=self._ticks(members) / os.sysconf("SC_CLK_TCK"),
            memory=self._memory(living, memory_limit),
            tasks=sum(int(fields[_THREADS]) - (fields[_STATE] == b"Z") for fields in members.values()),
            busy=not members or self._is_busy(members),
            unlinked=_unlinked_bytes(living),
        )

    def _ticks(self, members: StatsByPid) -> int:
        """Return the tree's CPU time in clock ticks, including that of processes that have ended."""
        for pid, fields in members.items():
            self._ticks_seen[pid, fields[_STARTED]] = sum(map(int, fields[_OWN_TICKS]))
        with_reaped = sum(int(ticks) for fields in members.values() for ticks in fields[_TICKS_WITH_CHILDREN])
        return max(with_reaped, sum(self._ticks_seen.values()))

    def _is_busy(self, members: StatsByPid) -> bool:
        """Return whether a process of the tree is runnable, or may be waiting for one of the sandbox's helpers."""
        if any(_is_runnable(pid, fields) for pid, fields in members.items()):
            return True
        return any(proc.stat(pid)[:1] != [b"S"] for pid in self._helpers)

    def _memory(self, tasks: list[str], limit: int) -> int:
        """Return the bytes of memory that the tasks use. The slower, exact measure is used only above `limit`.

        Shared memory stays allocated when its pages leave a process, so it counts at its whole size.
        """
        inodes = set()
        for task in tasks:
            for _, inode, extent in proc.shared_memory(task):
                self.shared_sizes[inode] = max(extent, self.shared_sizes.get(inode, 0))
                inodes.add(inode)
        shared = sum(self.shared_sizes[inode] for inode in inodes)

        def measure(file: str, everything: bytes, private: bytes) -> int:
            """Sum the field `everything` of a /proc file, or `private` plus the shared memory if that is more."""
            resident = _sum_field(tasks, file, everything)
            return max(resident, _sum_field(tasks, file, private) + shared) if shared else resident

        memory = measure("status", b"VmRSS", b"RssAnon")
        if memory > limit and len(tasks) > 1:  # Forked processes share most of their pages.
            memory = measure("smaps_rollup", b"Pss", b"Pss_Anon")
        return memory


def _sum_field(tasks: list[str], file: str, key: bytes) -> int:
    """Return the sum, in bytes, of a field that a /proc file gives in kilobytes for each task."""
    return 1024 * sum(int(proc.field(task, file, key) or 0) for task in tasks)


def _descendants(ancestors: set[int], fields: StatsByPid) -> set[int]:
    """Return the processes among `fields` that descend from one of `ancestors`."""
    found: set[int] = set()
    generation = ancestors
    while generation := {pid for pid, each in fields.items() if int(each[_PARENT]) in generation} - found:
        found |= generation
    return found


def _thread_ids(pid: int) -> list[str]:
    try:
        return os.listdir(f"/proc/{pid}/task")
    except OSError:
        return []


def _living_task(pid: int, fields: list[bytes]) -> str:
    """Return the /proc folder of a thread that still has the process's memory and files: the first may have ended."""
    if fields[_STATE] == b"Z" and (threads := _thread_ids(pid)):
        return f"{pid}/task/{threads[-1]}"
    return str(pid)


def _is_runnable(pid: int, fields: list[bytes]) -> bool:
    """Return whether any thread of a process is running, or waiting for a CPU or the disk."""
    if fields[_STATE] in b"RD":
        return True
    if fields[_THREADS] == b"1":
        return False
    # A thread that has no state has ended just now.
    return any(proc.stat(f"{pid}/task/{task}")[:1] in ([b"R"], [b"D"], []) for task in _thread_ids(pid))


def _unlinked_bytes(tasks: list[str]) -> int:
    """Return the total size of the deleted files that these tasks still have open."""
    sizes = {}
    for task in tasks:
        with suppress(OSError), os.scandir(f"/proc/{task}/fd") as entries:
            for entry in entries:
                with suppress(OSError):
                    found = entry.stat()
                    if stat.S_ISREG(found.st_mode) and not found.st_nlink:
                        sizes[found.st_dev, found.st_ino] = found.st_size
    return sum(sizes.values())


def waits_for_input(pids: Iterable[int]) -> bool:
    """Return whether one of these sleeping processes polls with no time-out, as Node.js does, and none will wake up."""
    polls = False
    for pid in pids:
        number, *arguments = proc.read(pid, "syscall").split() or [b""]
        if not number.isdigit():
            continue
        if int(number) in _SLEEP_CALLS:
            return False
        if int(number) in _POLL_CALLS:
            position, no_time_out = _POLL_CALLS[int(number)]
            if int(arguments[position], 16) & 0xFFFFFFFF != no_time_out:
                return False
            polls = True
    return polls

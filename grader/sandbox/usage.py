"""What a process tree uses, measured from outside it."""

import os
import stat
from contextlib import suppress

from grader.sandbox.child import Usage


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read(4096)


def _stat(path: str) -> list[bytes]:
    """The fields of a `stat` file from the third on; see proc_pid_stat(5)."""
    return _read(path).rpartition(b") ")[2].split()


class LinuxTree:
    """All processes below a subreaper, from /proc."""

    def __init__(self, root: int) -> None:
        self._root = root
        self._strangers: set[int] = set()
        self._cpu_seen: dict[tuple[int, bytes], int] = {}

    def members(self) -> dict[int, list[bytes]]:
        present = {int(name) for name in os.listdir("/proc") if name.isdigit()}
        self._strangers &= present
        fields = {}
        for pid in present - self._strangers - {self._root}:
            with suppress(OSError):
                if found := _stat(f"/proc/{pid}/stat"):
                    fields[pid] = found
        members = _below({self._root}, fields)
        # A process whose parent ended during the scan is neither, and is read again next time.
        self._strangers |= _below(self._strangers | {0}, fields)
        return {pid: fields[pid] for pid in members}

    def spread(self) -> None:
        """Let every thread run on all of the grader's cores."""
        for pid in self.members():
            with suppress(OSError):
                for task in os.listdir(f"/proc/{pid}/task"):
                    os.sched_setaffinity(int(task), os.sched_getaffinity(os.getpid()))

    def tasks(self) -> int:
        return sum(int(fields[17]) for fields in self.members().values())

    def usage(self, memory_limit: int) -> Usage:
        members = self.members()
        for pid, fields in members.items():
            self._cpu_seen[pid, fields[19]] = int(fields[11]) + int(fields[12])
        with_reaped = sum(int(ticks) for fields in members.values() for ticks in fields[11:15])
        memory = sum(_resident(pid, fields) for pid, fields in members.items())
        if memory > memory_limit and len(members) > 1:  # Forked processes share most of their pages.
            memory = sum(map(_proportional_memory, members))
        return Usage(
            cpu_seconds=max(with_reaped, sum(self._cpu_seen.values())) / os.sysconf("SC_CLK_TCK"),
            memory=memory,
            tasks=sum(int(fields[17]) for fields in members.values()),
            busy=not members or any(_runnable(pid, fields) for pid, fields in members.items()),
            unlinked=_unlinked_bytes([_living(pid, fields) for pid, fields in members.items()]),
        )


def _below(ancestors: set[int], fields: dict[int, list[bytes]]) -> set[int]:
    found: set[int] = set()
    generation = ancestors
    while generation := {pid for pid, each in fields.items() if int(each[1]) in generation} - found:
        found |= generation
    return found


def _living(pid: int, fields: list[bytes]) -> str:
    """The /proc folder of a thread that still has the process's memory and files: the first may have ended."""
    if fields[0] == b"Z" and fields[17] != b"1":
        with suppress(OSError):
            return f"/proc/{pid}/task/{os.listdir(f'/proc/{pid}/task')[-1]}"
    return f"/proc/{pid}"


def _resident(pid: int, fields: list[bytes]) -> int:
    with suppress(OSError, IndexError):
        return int(_read(f"{_living(pid, fields)}/statm").split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return 0


def _proportional_memory(pid: int) -> int:
    with suppress(OSError, IndexError):
        folder = _living(pid, _stat(f"/proc/{pid}/stat"))
        return int(_read(f"{folder}/smaps_rollup").partition(b"\nPss:")[2].split()[0]) * 1024
    return 0


def _runnable(pid: int, fields: list[bytes]) -> bool:
    if fields[0] in b"RD" or fields[17] == b"1":
        return fields[0] in b"RD"
    with suppress(OSError, IndexError):
        return any(_stat(f"/proc/{pid}/task/{task}/stat")[0] in b"RD" for task in os.listdir(f"/proc/{pid}/task"))
    return True  # A thread ended just now.


def _unlinked_bytes(processes: list[str]) -> int:
    sizes = {}
    for folder in processes:
        with suppress(OSError):
            for entry in os.scandir(f"{folder}/fd"):
                with suppress(OSError):
                    found = entry.stat()
                    if stat.S_ISREG(found.st_mode) and not found.st_nlink:
                        sizes[found.st_dev, found.st_ino] = found.st_size
    return sum(sizes.values())


class PortableTree:
    """A process tree on any system. Those that lose their parent stay in it, once they have been seen."""

    def __init__(self, root: int, with_root: bool) -> None:
        import psutil

        self._root = psutil.Process(root)
        self._cpu_seen = {self._root: 0.0} if with_root else {}

    def usage(self, memory_limit: int) -> Usage:
        import psutil

        before, memory, tasks = sum(self._cpu_seen.values()), 0, 0
        with suppress(psutil.Error):
            self._cpu_seen = dict.fromkeys(self._root.children(recursive=True), 0.0) | self._cpu_seen
        for process in self._cpu_seen:
            with suppress(psutil.Error), process.oneshot():
                if process.is_running():
                    self._cpu_seen[process] = sum(process.cpu_times()[:2])
                    memory += process.memory_info().rss
                    tasks += process.num_threads()
        cpu_seconds = sum(self._cpu_seen.values())
        return Usage(cpu_seconds, memory, tasks, busy=cpu_seconds > before)

    def kill(self) -> None:
        import psutil

        for process in self._cpu_seen:
            with suppress(psutil.Error):
                process.kill()

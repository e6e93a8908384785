"""The grader's end of a fork server: it asks for a fork, and talks to the child directly."""

import os
import select
import signal
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from grader.model.assignment import Limits
from grader.model.errors import GraderError
from grader.sandbox import child, file_view, interpreters
from grader.sandbox.child import MAX_REPLY_SIZE, ChildExit, Isolation, Launch, Level, ResourceUsage, SandboxConfig
from grader.sandbox.fork_server import messages
from grader.sandbox.scratch import Scratch

assert sys.platform != "win32"

if sys.platform == "linux":
    from grader.sandbox.linux_usage import LinuxTree, Strangers
else:
    from grader.sandbox.portable_usage import PortableTree

# The memory limit is on what is used. This much more may be reserved, for libraries and for each thread's stack.
_SPARE_ADDRESSES, _THREAD_STACK = 1280 * 2**20, 8 * 2**20
_GRACE = 0.005  # seconds for a harness to end by itself
_CANNOT_MOVE = (
    "This machine's Linux kernel is older than 5.19, so at the level `landlock` it lets no program move a file from "
    "one folder to another. Grade at the level `namespaces`, or on a newer kernel."
)


_view = lru_cache(maxsize=4)(
    file_view.FileView
)  # The slots of one sandbox share it. No two sandboxes read the same folders.


def _files(needs: SandboxConfig, isolation: Isolation) -> dict[str, Any]:
    seen = _view(needs.readable, isolation.private)
    return {
        "shown": seen.shown,
        "links": seen.links,
        "readable": seen.readable() if isolation.level is Level.LANDLOCK else [],
        "listable": file_view.STANDARD_LIBRARY,
        "devices": file_view.DEVICES,
        "hides_processes": needs.hides_processes,
        "inspects_itself": needs.inspects_itself,
        "capacity": isolation.capacity,
        "highest_abi": int(os.environ.get("GRADER_LANDLOCK_ABI") or 99),  # to test what older kernels get
    }


class ForkClient:
    is_warm = True

    def __init__(self, scratch: Path, needs: SandboxConfig, isolation: Isolation) -> None:
        self.scratch = Scratch(str(scratch))
        self.pid = 0
        self.broken = False
        self.traced = False
        self.symptoms: dict[str, str] = {}
        if sys.platform == "linux":
            self.strangers = Strangers()
        self._folders: tuple[int, ...] = ()
        self._ordered: tuple[Launch, Limits] | None = None  # what the order file was written for
        self._interpreter = interpreters.Interpreter()
        self.process = self._interpreter.process
        self.control = self._interpreter.control
        self.reports = self._interpreter.reports
        self._order = self._interpreter.order
        self._reporting = select.poll()
        self._reporting.register(self.reports, select.POLLIN)
        plan = {"level": str(isolation.level), "user": isolation.user, "scratch": str(scratch)}
        with suppress(OSError):  # `ready` reports it.
            messages.send(self.control, (dict(needs.environment), str(needs.preload or "")))
            messages.send(self.control, plan if isolation.level is Level.BASIC else plan | _files(needs, isolation))

    def ready(self) -> bool:
        if not self.pid and not self.broken:
            self.control.settimeout(120)
            greeting, self._folders = self.hear()
            self.control.settimeout(None)
            self._accept(**greeting)
        return not self.broken

    def _accept(self, pid: int, traced: bool, can_move_files: bool) -> None:
        self.pid, self.traced = pid, traced
        for descriptor in self._folders:
            os.set_inheritable(descriptor, False)
        if self._folders:
            self.scratch = Scratch(*(f"/proc/self/fd/{descriptor}" for descriptor in self._folders))
        if not traced:
            self.symptoms |= child.FORK_SYMPTOMS
        if not can_move_files:
            self.symptoms["Invalid cross-device link"] = _CANNOT_MOVE

    def has_report(self) -> bool:
        return self.traced and bool(self._reporting.poll(0))

    def hear(self) -> tuple[Any, tuple[int, ...]]:
        try:
            message, descriptors = messages.receive(self.control)
        except (EOFError, OSError):
            self.broken = True
            raise GraderError("The sandbox ended unexpectedly.") from None
        if isinstance(message, str):
            self.broken = True
            raise GraderError(f"The sandbox failed: {message}")
        return message, descriptors

    def start(self, launch: Launch, limits: Limits, stdin: int | None, stdout: int, stderr: int) -> "ForkedChild":
        if (launch, limits) != self._ordered:
            self._write_order(launch, limits)
        if stdin is not None:
            messages.send_start(self.control, stdin, stdout, stderr)
            return ForkedChild(self, None, launch.preloaded)
        their_input, requests = os.pipe()
        replies, their_output = os.pipe()
        forked = ForkedChild(self, (requests, replies), launch.preloaded)
        try:
            messages.send_start(self.control, their_input, their_output, stderr)
        except OSError:
            self.broken = True
            forked.close_pipes()
            raise
        finally:
            os.close(their_input)
            os.close(their_output)
        return forked

    def _write_order(self, launch: Launch, limits: Limits) -> None:
        addresses = limits.memory + _SPARE_ADDRESSES + limits.processes * _THREAD_STACK
        file_size = max(limits.disk, limits.output) + 2**16
        order = (launch.argv, launch.preloaded, 0 if launch.reserves_addresses else addresses, file_size)
        self.forget_order()
        messages.write_order(self._order.fileno(), limits.processes, order)
        self._ordered = launch, limits

    def forget_order(self) -> None:
        """Write the next order even if it is the same, as a child that fails may have overwritten it."""
        self._ordered = None

    def check_start(self) -> None:
        """A child that could not get ready has overwritten its order with the reason."""
        if (answer := os.pread(self._order.fileno(), 1000, 0)).startswith(messages.FAILED):
            reason = answer.removeprefix(messages.FAILED).partition(b"\0")[0].decode(errors="replace")
            raise GraderError(f"The sandbox failed to start a process: {reason}")

    def close(self) -> None:
        for descriptor in self._folders:
            os.close(descriptor)
        self._folders = ()
        self._interpreter.close(kill=self.broken)


class ForkedChild:
    def __init__(self, parent: ForkClient, pipes: tuple[int, int] | None, is_preloaded: bool) -> None:
        self.received = bytearray()
        self.exit: ChildExit | None = None
        self.overcrowded = False
        self.machine_fault = ""
        self.symptoms: Mapping[str, str] = parent.symptoms
        self._parent = parent
        self._is_preloaded = is_preloaded
        self._pipes: tuple[int, ...] = pipes or ()
        self._requests, self._replies = pipes or (-1, -1)
        self._unsent = bytearray()
        self._reported = b""  # the start of a report whose end is still to come
        self._was_killed = False
        if sys.platform == "linux":
            self._tree = LinuxTree(parent.pid, helpers=(parent.pid, parent.process.pid), strangers=parent.strangers)
        else:
            self._tree = PortableTree(parent.pid, with_root=False)
        self._poll = select.poll()
        self._poll.register(parent.control, select.POLLIN)
        if parent.traced:
            self._poll.register(parent.reports, select.POLLIN)
        if pipes:
            os.set_blocking(self._requests, False)
            os.set_blocking(self._replies, False)
            self._poll.register(self._replies, select.POLLIN)

    def send(self, data: bytes) -> None:
        self._unsent += data
        if self._requests >= 0:
            self._write()

    def _write(self) -> None:
        try:
            del self._unsent[: os.write(self._requests, self._unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent.clear()
        self._poll.register(self._requests, select.POLLOUT)
        if not self._unsent:
            self._poll.unregister(self._requests)

    def _read(self) -> bool:
        """Whether more may be waiting."""
        try:
            data = os.read(self._replies, 2**16)
        except BlockingIOError:
            return False
        self.received += data
        if not data or len(self.received) > MAX_REPLY_SIZE:
            self._stop_reading()
        return self._replies >= 0

    def _stop_reading(self) -> None:
        if self._replies >= 0:
            self._poll.unregister(self._replies)
            self._replies = -1

    def wait(self, seconds: float) -> None:
        for descriptor, _ in self._poll.poll(seconds * 1000):
            if descriptor == self._replies:
                self._read()
            elif descriptor == self._requests:
                self._write()
            elif descriptor == self._parent.control.fileno():
                self._finish()
            else:
                self._read_reports()

    def _read_reports(self) -> None:
        while self._parent.has_report() and (data := self._parent.reports.recv(2**16)):
            *lines, self._reported = (self._reported + data).split(b"\n")
            for line in lines:
                self._note_report(*line.decode().split())

    def _note_report(self, kind: str, *details: str) -> None:
        if kind == messages.OVERCROWDED:
            self.overcrowded = True
        elif kind == messages.FORK_FAILED:
            self.machine_fault = child.FORK_FAILED
        elif kind == messages.KILLED:
            self.machine_fault = child.KILLED
        elif sys.platform == "linux":
            inode, size = map(int, details)
            self._tree.shared_sizes[inode] = max(size, self._tree.shared_sizes.get(inode, 0))

    def _finish(self) -> None:
        try:
            self.exit = ChildExit(*self._parent.hear()[0])
            self._read_reports()
            while self._replies >= 0 and self._read():
                pass
        finally:
            self.close_pipes()
        if self.exit.code:
            self._parent.forget_order()
        if self.exit.code == messages.FAILED_STATUS:
            self._parent.check_start()
        if self.exit.code == -signal.SIGKILL and not self._was_killed and not self._parent.traced:
            self.machine_fault = child.KILLED

    def close_pipes(self) -> None:
        for descriptor in self._pipes:
            os.close(descriptor)
        self._pipes = ()
        self._requests = self._replies = -1

    def usage(self, limits: Limits) -> ResourceUsage:
        usage = self._tree.usage(limits.memory)
        waits_for_grader = bool(self._poll.poll(0))
        # The tracer's count is exact. A scan may see tasks that never lived at the same time.
        return usage._replace(busy=usage.busy or waits_for_grader, tasks=0 if self._parent.traced else usage.tasks)

    def polls_for_input(self) -> bool:
        if sys.platform != "linux":
            return False
        from grader.sandbox import input_polls

        return input_polls.waits_for_input(self._tree.members())

    def hang_up(self) -> None:
        if self._is_preloaded and self._requests >= 0 and not self._unsent:
            self._was_killed = True
            self._stop_reading()
            os.close(self._requests)
            self._pipes, self._requests = self._pipes[1:], -1
            self.wait(_GRACE)

    def kill(self) -> ChildExit:
        if not self.exit and not self._parent.broken:
            self._was_killed = True
            self._stop_reading()
            with suppress(OSError):  # `wait` reports it.
                self._parent.control.send(messages.KILL)
            for _ in range(100_000):
                self.wait(0.01)
                if self.exit:
                    break
        if not self.exit:
            self._parent.broken = True
            raise GraderError("The sandbox ended unexpectedly.")
        return self.exit

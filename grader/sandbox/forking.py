"""The grader's end of a warm parent: it asks for a fork, and talks to the child directly."""

import marshal
import os
import select
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.model.assignment import Limits
from grader.model.errors import GraderError
from grader.sandbox import view
from grader.sandbox.child import LONGEST_REPLY, PYTHON, Exit, Isolation, Launch, Level, Needs, Usage
from grader.sandbox.cores import keep_to_one_core
from grader.sandbox.gate import Gate
from grader.sandbox.parent import messages
from grader.sandbox.usage import LinuxTree, PortableTree

_START = f"import sys; sys.path.append({str(Path(__file__).parent)!r}); from parent.serve import main; main()"
# The memory limit is on what is used. This much more may be reserved, for thread stacks and libraries.
_SPARE_ADDRESSES = 1280 * 2**20


def _files(needs: Needs, isolation: Isolation) -> dict[str, Any]:
    seen = view.View(needs.readable, isolation.private)
    return {
        "shown": seen.shown,
        "links": seen.links,
        "readable": seen.readable() if isolation.level is Level.LANDLOCK else [],
        "listable": view.STANDARD_LIBRARY,
        "devices": view.DEVICES,
        "capacity": isolation.capacity,
        "highest_abi": int(os.environ.get("GRADER_LANDLOCK_ABI") or 99),  # to test what older kernels get
    }


class WarmParent:
    def __init__(self, scratch: Path, needs: Needs, isolation: Isolation) -> None:
        self.scratch = str(scratch)
        self.pid = 0
        self.broken = False
        self.listener: int | None = None
        self._held: list[int] = []
        self.control, theirs = socket.socketpair()
        # A child's order goes through this file, so that it is never in the memory that later children inherit.
        self._order = tempfile.TemporaryFile(dir=scratch.parent, buffering=0)  # noqa: SIM115
        with theirs:
            self._process = subprocess.Popen(
                (*PYTHON, "-c", _START, str(theirs.fileno()), str(self._order.fileno())),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env=needs.environment,
                pass_fds=(theirs.fileno(), self._order.fileno()),
                start_new_session=True,
            )
        plan = {
            "level": str(isolation.level),
            "user": isolation.user,
            "scratch": str(scratch),
            "preload": needs.preload and str(needs.preload),
        }
        with suppress(OSError):  # `ready` reports it.
            messages.send(self.control, plan if isolation.level is Level.BASIC else plan | _files(needs, isolation))

    def ready(self) -> bool:
        if not self.pid and not self.broken:
            self.control.settimeout(120)
            self.pid, self._held = self.hear()
            self.control.settimeout(None)
            if self._held:  # In a mount namespace, the folder has no other name out here.
                self.scratch = f"/proc/self/fd/{self._held[0]}"
                self.listener = self._held[1] if self._held[1:] else None
            for descriptor in self._held:
                os.set_inheritable(descriptor, False)
            keep_to_one_core(self.pid)
        return not self.broken

    def hear(self) -> tuple[Any, list[int]]:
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
        addresses = 0 if launch.reserves_addresses else limits.memory + _SPARE_ADDRESSES
        order = marshal.dumps((launch.argv, launch.preloaded, addresses, max(limits.disk, limits.output) + 2**16))
        os.pwrite(self._order.fileno(), len(order).to_bytes(4) + order, 0)
        if stdin is not None:
            messages.send(self.control, messages.START, [stdin, stdout, stderr])
            return ForkedChild(self, None, limits)
        (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
        child = ForkedChild(self, (requests, replies), limits)
        try:
            messages.send(self.control, messages.START, [their_input, their_output, stderr])
        except OSError:
            self.broken = True
            child.close_pipes()
            raise
        finally:
            os.close(their_input)
            os.close(their_output)
        return child

    def check_start(self) -> None:
        """A child that could not get ready has overwritten its order with the reason."""
        if (answer := os.pread(self._order.fileno(), 1000, 0)).startswith(messages.FAILED):
            reason = answer.removeprefix(messages.FAILED).partition(b"\0")[0].decode(errors="replace")
            raise GraderError(f"The sandbox failed to start a process: {reason}")

    def close(self) -> None:
        self.control.close()
        self._order.close()
        while self._held:
            os.close(self._held.pop())
        if self.broken:
            self._process.kill()
        self._process.wait()


class ForkedChild:
    def __init__(self, parent: WarmParent, pipes: tuple[int, int] | None, limits: Limits) -> None:
        self.received = bytearray()
        self.exit: Exit | None = None
        self._parent, self._pipes = parent, pipes or ()
        self._requests, self._replies = pipes or (-1, -1)
        self._unsent, self._looks = b"", 0
        self._tree = LinuxTree(parent.pid) if sys.platform == "linux" else PortableTree(parent.pid, with_root=False)
        self._poll = select.poll()
        self._poll.register(parent.control, select.POLLIN)
        if pipes:
            os.set_blocking(self._requests, False)
            os.set_blocking(self._replies, False)
            self._poll.register(self._replies, select.POLLIN)

        self._gate = None
        if parent.listener is not None and isinstance(self._tree, LinuxTree):
            self._gate = Gate(parent.listener, parent.pid, limits.processes, self._tree)
            self._poll.register(parent.listener, select.POLLIN)

    @property
    def overcrowded(self) -> bool:
        return bool(self._gate and self._gate.overcrowded)

    def send(self, data: bytes) -> None:
        self._unsent += data
        if self._pipes:
            self._write()

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._requests, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent = b""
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
        if not data or len(self.received) > LONGEST_REPLY:
            self._stop_reading()
        return self._replies >= 0

    def _stop_reading(self) -> None:
        if self._replies >= 0:
            self._poll.unregister(self._replies)
            self._replies = -1

    def wait(self, seconds: float) -> None:
        for descriptor, event in self._poll.poll(seconds * 1000):
            if descriptor == self._replies:
                self._read()
            elif descriptor == self._requests and self._pipes:
                self._write()
            elif descriptor == self._parent.control.fileno():
                self._finish()
            elif self._gate and descriptor == self._gate.listener and event & select.POLLIN:
                self._gate.answer()

    def _finish(self) -> None:
        try:
            self.exit = Exit(*self._parent.hear()[0])
            while self._replies >= 0 and self._read():
                pass
        finally:
            self.close_pipes()
        if self.exit.code == messages.FAILED_STATUS:
            self._parent.check_start()

    def close_pipes(self) -> None:
        for descriptor in self._pipes:
            os.close(descriptor)
        self._pipes, self._replies = (), -1

    def usage(self, limits: Limits) -> Usage:
        if self._looks < 3 and isinstance(self._tree, LinuxTree):  # Again, for threads that were just starting.
            self._tree.spread()
        self._looks += 1
        return self._tree.usage(limits.memory)

    def kill(self) -> Exit:
        if not self.exit and not self._parent.broken:
            self._stop_reading()
            with suppress(OSError):  # `wait` reports it.
                messages.send(self._parent.control, messages.KILL)
            for _ in range(100_000):
                self.wait(0.01)
                if self.exit:
                    break
        if not self.exit:
            self._parent.broken = True
            raise GraderError("The sandbox ended unexpectedly.")
        return self.exit

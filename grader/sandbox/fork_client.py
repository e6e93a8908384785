"""The grader's end of a fork server: it asks for a fork, and talks to the child directly."""

import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from grader.model.assignment import Limits
from grader.model.errors import GraderError
from grader.sandbox import child, file_view
from grader.sandbox.child import MAX_REPLY_SIZE, ChildExit, Isolation, Launch, Level, ResourceUsage, SandboxConfig
from grader.sandbox.fork_server import messages
from grader.sandbox.scratch import Scratch

assert sys.platform != "win32"

if sys.platform == "linux":
    from grader.sandbox.fork_server import linux
    from grader.sandbox.linux_usage import LinuxTree, OutsidePids, waits_for_input
else:
    from grader.sandbox.portable_usage import PortableTree

_START = f"import sys; sys.path.append({str(Path(__file__).parent)!r}); from fork_server.server import main; main()"
# The C library reads these once, at the start. Without the first, each child looks up every C function that it calls.
_LIBC_SETTINGS = {"LD_BIND_NOW": "1", "MALLOC_ARENA_MAX": "2"}
# The memory limit is on what is used. This much more may be reserved, for libraries and for each thread's stack.
_EXTRA_ADDRESS_SPACE, _THREAD_STACK = 1280 * 2**20, 8 * 2**20
_CANNOT_MOVE = (
    "This machine's Linux kernel is older than 5.19, so at the level `landlock` it lets no program move a file from "
    "one folder to another. Grade at the level `namespaces`, or on a newer kernel."
)


def _confinement_config(config: SandboxConfig, isolation: Isolation) -> dict[str, Any]:
    """Return what a fork server needs to know to confine its children, as data that `marshal` can send."""
    view = file_view.FileView(config.readable, isolation.private)
    return {
        "shown": view.shown,
        "links": view.links,
        "readable": view.readable() if isolation.level is Level.LANDLOCK else [],
        "listable": file_view.STANDARD_LIBRARY,
        "devices": file_view.DEVICES,
        "hides_processes": config.hides_processes,
        "inspects_itself": config.inspects_itself,
        "capacity": isolation.capacity,
        "max_abi": int(os.environ.get("GRADER_LANDLOCK_ABI") or 99),  # to test what older kernels get
    }


def _start_server(descriptors: tuple[int, ...]) -> "subprocess.Popen[bytes]":
    """Start the interpreter that runs `fork_server`. At the confined levels it becomes the tracer, and forks."""
    with ExitStack() as stack:
        if sys.platform == "linux":  # What this thread starts meanwhile has its objects at repeatable addresses.
            before = linux.personality(linux.CURRENT_PERSONALITY)
            stack.callback(linux.personality, before)
            linux.personality(before | linux.NO_RANDOM_ADDRESSES)
        return subprocess.Popen(
            (*child.PYTHON, "-c", _START, *(f"{number:06}" for number in descriptors)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env=child.common_environment() | _LIBC_SETTINGS,
            pass_fds=descriptors,
            start_new_session=True,
        )


class ForkClient:
    """Starts a fork server for one slot, and asks it for each child."""

    has_preloaded = True

    def __init__(self, scratch: Path, config: SandboxConfig, isolation: Isolation) -> None:
        self.scratch = Scratch(str(scratch))
        self.pid = 0
        self.broken = False
        self.traced = False
        self.symptoms: dict[str, str] = {}
        if sys.platform == "linux":
            self.outside_pids = OutsidePids()
        self._folders: tuple[int, ...] = ()
        self._launch_file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self.control, their_control = socket.socketpair()
        self.reports, their_reports = socket.socketpair(type=socket.SOCK_DGRAM)  # from the tracer
        self.reports.setblocking(False)
        with their_control, their_reports:
            self.process = _start_server((their_control.fileno(), self._launch_file.fileno(), their_reports.fileno()))
        server_config = {"level": str(isolation.level), "user": isolation.user, "scratch": str(scratch)}
        with suppress(OSError):  # `wait_until_ready` reports it.
            messages.send(self.control, (dict(config.environment), str(config.preload or "")))
            if isolation.level is not Level.BASIC:
                server_config |= _confinement_config(config, isolation)
            messages.send(self.control, server_config)

    def wait_until_ready(self) -> bool:
        """Wait for the server's greeting, with its id and writable folders. Return False if the server is broken."""
        if self.pid or self.broken:
            return not self.broken
        self.control.settimeout(120)
        greeting, self._folders = self.receive()
        self.control.settimeout(None)
        self.pid, self.traced = greeting["pid"], greeting["traced"]
        for descriptor in self._folders:
            os.set_inheritable(descriptor, False)
        if self._folders:
            self.scratch = Scratch(*(f"/proc/self/fd/{descriptor}" for descriptor in self._folders))
        if not self.traced:
            self.symptoms |= child.FORK_SYMPTOMS
        if not greeting["can_move_files"]:
            self.symptoms["Invalid cross-device link"] = _CANNOT_MOVE
        return True

    def receive(self) -> tuple[Any, tuple[int, ...]]:
        """Return the server's next message with its descriptors. Raise `GraderError` if the server has failed."""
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
        """Have the server fork a child. Without `stdin`, its input and output are pipes for requests and replies."""
        self._write_launch(launch, limits)
        if stdin is not None:
            messages.send_start(self.control, stdin, stdout, stderr)
            return ForkedChild(self, None)
        their_input, requests = os.pipe()
        replies, their_output = os.pipe()
        forked = ForkedChild(self, (requests, replies))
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

    def _write_launch(self, launch: Launch, limits: Limits) -> None:
        """Put the next child's command and hard limits into the launch file."""
        address_space = limits.memory + _EXTRA_ADDRESS_SPACE + limits.processes * _THREAD_STACK
        file_size = max(limits.disk, limits.output) + 2**16
        fields = (launch.argv, launch.preloaded, 0 if launch.reserves_addresses else address_space, file_size)
        messages.write_launch(self._launch_file.fileno(), limits.processes, fields)

    def raise_start_error(self) -> None:
        """Raise `GraderError` if the last child failed to start, and so wrote the reason into the launch file."""
        contents = os.pread(self._launch_file.fileno(), 1000, 0)
        if contents.startswith(messages.FAILED):
            reason = contents.removeprefix(messages.FAILED).partition(b"\0")[0].decode(errors="replace")
            raise GraderError(f"The sandbox failed to start a process: {reason}")

    def close(self) -> None:
        for descriptor in self._folders:
            os.close(descriptor)
        self._folders = ()
        self.control.close()
        self.reports.close()
        self._launch_file.close()
        if self.broken:
            self.process.kill()
        self.process.wait()


class ForkedChild(child.Child):
    """A child of a fork server: its pipes, the tracer's reports on it, and its exit."""

    def __init__(self, server: ForkClient, pipes: tuple[int, int] | None) -> None:
        self.received = bytearray()
        self.symptoms = server.symptoms
        self._server = server
        self._pipes: tuple[int, ...] = pipes or ()
        self._requests, self._replies = pipes or (-1, -1)
        self._unsent = bytearray()
        self._was_killed = False
        if sys.platform == "linux":
            self._tree = LinuxTree(server.pid, helpers=(server.pid, server.process.pid), outside=server.outside_pids)
        else:
            self._tree = PortableTree(server.pid, with_root=False)
        self._poll = select.poll()
        self._poll.register(server.control, select.POLLIN)
        if server.traced:
            self._poll.register(server.reports, select.POLLIN)
        if pipes:
            os.set_blocking(self._requests, False)
            os.set_blocking(self._replies, False)
            self._poll.register(self._replies, select.POLLIN)

    def send(self, data: bytes) -> None:
        """Write bytes to the child's pipe of requests without blocking. What does not fit is written by `wait`."""
        self._unsent += data
        if self._requests >= 0:
            self._write_requests()

    def _write_requests(self) -> None:
        """Write as much unsent data as the pipe takes, and poll for room if some is left."""
        try:
            del self._unsent[: os.write(self._requests, self._unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent.clear()
        self._poll.register(self._requests, select.POLLOUT)
        if not self._unsent:
            self._poll.unregister(self._requests)

    def _read_replies(self) -> bool:
        """Read one chunk of replies into `received`, and return whether more may be waiting."""
        try:
            data = os.read(self._replies, 2**16)
        except BlockingIOError:
            return False
        self.received += data
        if not data or len(self.received) > MAX_REPLY_SIZE:
            self._ignore_replies()
        return self._replies >= 0

    def _ignore_replies(self) -> None:
        if self._replies >= 0:
            self._poll.unregister(self._replies)
            self._replies = -1

    def wait(self, seconds: float) -> None:
        """Wait up to `seconds` for a reply, room for a request, a tracer's report or the exit, and handle those."""
        for descriptor, _ in self._poll.poll(seconds * 1000):
            if descriptor == self._replies:
                self._read_replies()
            elif descriptor == self._requests:
                self._write_requests()
            elif descriptor == self._server.control.fileno():
                self._collect_exit()
            else:
                self._read_reports()

    def _read_reports(self) -> None:
        """Handle each report that the tracer has sent."""
        with suppress(BlockingIOError):
            while self._server.traced and (report := self._server.reports.recv(256)):
                self._handle_report(*report.decode().split())

    def _handle_report(self, kind: str, *details: str) -> None:
        """Record one report of the tracer: a refused or failed fork, a kill from outside, or a shared mapping."""
        if kind == messages.PROCESS_LIMIT_HIT:
            self.hit_process_limit = True
        elif kind == messages.FORK_FAILED:
            self.machine_error = child.FORK_FAILED
        elif kind == messages.KILLED:
            self.machine_error = child.KILLED
        elif sys.platform == "linux":
            inode, size = map(int, details)
            self._tree.shared_sizes[inode] = max(size, self._tree.shared_sizes.get(inode, 0))

    def _collect_exit(self) -> None:
        """Receive the exit status from the server, and read the last reports and replies."""
        try:
            self.exit = ChildExit(*self._server.receive()[0])
            self._read_reports()
            while self._replies >= 0 and self._read_replies():
                pass
        finally:
            self.close_pipes()
        if self.exit.code == messages.FAILED_STATUS:
            self._server.raise_start_error()
        if self.exit.code == -signal.SIGKILL and not self._was_killed and not self._server.traced:
            self.machine_error = child.KILLED

    def close_pipes(self) -> None:
        """Close the pipes for requests and replies, if the child has them and they are still open."""
        for descriptor in self._pipes:
            os.close(descriptor)
        self._pipes = ()
        self._requests = self._replies = -1

    def usage(self, limits: Limits) -> ResourceUsage:
        """Sample the tree's resources. It counts as busy while it waits for the grader to read or write."""
        usage = self._tree.usage(limits.memory)
        waits_for_grader = bool(self._poll.poll(0))
        # The tracer's count is exact. A scan may see tasks that never lived at the same time.
        return usage._replace(busy=usage.busy or waits_for_grader, tasks=0 if self._server.traced else usage.tasks)

    def polls_for_input(self) -> bool:
        return sys.platform == "linux" and waits_for_input(self._tree.members())

    def kill(self) -> ChildExit:
        """Have the server kill the whole tree, if it has not ended, and return its exit."""
        if not self.exit and not self._server.broken:
            self._was_killed = True
            self._ignore_replies()
            with suppress(OSError):  # `wait` reports it.
                self._server.control.send(messages.KILL)
            for _ in range(100_000):
                self.wait(0.01)
                if self.exit:
                    break
        if not self.exit:
            self._server.broken = True
            raise GraderError("The sandbox ended unexpectedly.")
        return self.exit

"""The messages between the grader and its fork server. Student code holds neither end."""

import _socket
import _struct
import marshal
import os
import sys

START, KILL = b"s", b"k"  # All that the grader sends after the configuration.
_MARSHAL_VERSION = 2  # Later ones depend on reference counts, and what the server reads shapes its children's heap.
FAILED, FAILED_STATUS = b"fail", 125
# The first words of the tracer's reports.
PROCESS_LIMIT_HIT, FORK_FAILED, KILLED, SHARED_MAPPING = "process-limit", "fork-failed", "killed", "shared"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

assert sys.platform != "win32"


def write_launch(file: int, max_tasks: int, launch: "Any") -> None:
    """Write the next child's command and limits to the launch file.

    They go through a file, so that they are never in the server's memory, which later children inherit.
    """
    body = marshal.dumps(launch)
    os.pwrite(file, max_tasks.to_bytes(8) + len(body).to_bytes(4) + body, 0)


def read_max_tasks(file: int) -> int:
    """Return the next child's limit on processes and threads from the launch file."""
    return int.from_bytes(os.pread(file, 8, 0))


def read_launch(file: int) -> "Any":
    """Return this child's command and hard limits from the launch file."""
    return marshal.loads(os.pread(file, int.from_bytes(os.pread(file, 4, 8)), 12))


def send_start(channel: _socket.socket, *streams: int) -> None:
    """Ask the server to fork a child that has these descriptors as its standard streams."""
    channel.sendmsg([START], _as_ancillary_data(streams))


def receive_start(channel: _socket.socket) -> tuple[int, ...]:
    """Wait for a `START`, and return the child's streams. A `KILL` before it was for a child that had just ended."""
    while True:
        message, extras, _, _ = channel.recvmsg(1, 64)
        if not message:
            raise EOFError
        if message == START:
            return _attached_descriptors(extras)


def send(channel: _socket.socket, message: "Any", descriptors: "Sequence[int]" = ()) -> None:
    """Send a marshalled message after its length, with any descriptors attached."""
    body = marshal.dumps(message, _MARSHAL_VERSION)
    data = len(body).to_bytes(4) + body
    sent = channel.sendmsg([data], _as_ancillary_data(descriptors)) if descriptors else 0
    if sent < len(data):
        channel.sendall(data[sent:])


def receive(channel: _socket.socket) -> "tuple[Any, tuple[int, ...]]":
    """Return the next message and its descriptors. Raise `EOFError` if the other end has closed."""
    header, extras, _, _ = channel.recvmsg(4, 64)
    if len(header) < 4:
        raise EOFError
    length, body = int.from_bytes(header), b""
    while len(body) < length:
        if not (part := channel.recv(length - len(body))):
            raise EOFError
        body += part
    return marshal.loads(body), _attached_descriptors(extras)


def _as_ancillary_data(descriptors: "Sequence[int]") -> list[tuple[int, int, bytes]]:
    return [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, _struct.pack(f"{len(descriptors)}i", *descriptors))]


def _attached_descriptors(extras: list[tuple[int, int, bytes]]) -> tuple[int, ...]:
    """Return the file descriptors in the ancillary data that `recvmsg` gave."""
    return tuple(memoryview(extras[0][2]).cast("i")) if extras else ()

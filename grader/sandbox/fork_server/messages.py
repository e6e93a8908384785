"""The messages between the grader and its fork server. Student code holds neither end."""

import _socket
import _struct
import marshal
import os
import sys

START, KILL = b"s", b"k"  # All that the grader sends after the plan.
_PLAIN_FORMAT = 2  # Later ones depend on reference counts, and what the parent reads shapes its children's heap.
FAILED, FAILED_STATUS = b"fail", 125
# The first words of the tracer's reports.
OVERCROWDED, FORK_FAILED, KILLED, SHARED = "overcrowded", "fork-failed", "killed", "shared"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

assert sys.platform != "win32"


def write_order(file: int, most_tasks: int, order: "Any") -> None:
    """What a child is to do. It goes through a file, so that it is never in the memory that later children inherit."""
    body = marshal.dumps(order)
    os.pwrite(file, most_tasks.to_bytes(8) + len(body).to_bytes(4) + body, 0)


def read_most_tasks(file: int) -> int:
    return int.from_bytes(os.pread(file, 8, 0))


def read_order(file: int) -> "Any":
    return marshal.loads(os.pread(file, int.from_bytes(os.pread(file, 4, 8)), 12))


def send_start(channel: _socket.socket, *streams: int) -> None:
    channel.sendmsg([START], _rights(streams))


def receive_start(channel: _socket.socket) -> tuple[int, ...]:
    """The streams for the next child. A `KILL` that comes first was for a child that had just ended."""
    while True:
        message, extras, _, _ = channel.recvmsg(1, 64)
        if not message:
            raise EOFError
        if message == START:
            return _descriptors(extras)


def send(channel: _socket.socket, message: "Any", descriptors: "Sequence[int]" = ()) -> None:
    body = marshal.dumps(message, _PLAIN_FORMAT)
    data = len(body).to_bytes(4) + body
    sent = channel.sendmsg([data], _rights(descriptors)) if descriptors else 0
    if sent < len(data):
        channel.sendall(data[sent:])


def receive(channel: _socket.socket) -> "tuple[Any, tuple[int, ...]]":
    header, extras, _, _ = channel.recvmsg(4, 64)
    if len(header) < 4:
        raise EOFError
    length, body = int.from_bytes(header), b""
    while len(body) < length:
        if not (part := channel.recv(length - len(body))):
            raise EOFError
        body += part
    return marshal.loads(body), _descriptors(extras)


def _rights(descriptors: "Sequence[int]") -> list[tuple[int, int, bytes]]:
    return [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, _struct.pack(f"{len(descriptors)}i", *descriptors))]


def _descriptors(extras: list[tuple[int, int, bytes]]) -> tuple[int, ...]:
    return tuple(memoryview(extras[0][2]).cast("i")) if extras else ()

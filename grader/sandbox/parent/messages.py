"""The messages between the grader and its warm parent. Student code holds neither end."""

import _socket
import marshal
import os
import sys

START, KILL = 1, 2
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


def send(channel: _socket.socket, message: "Any", descriptors: "Sequence[int]" = ()) -> None:
    body = marshal.dumps(message)
    data = len(body).to_bytes(4) + body
    if not descriptors:
        channel.sendall(data)
        return
    rights = b"".join([descriptor.to_bytes(4, sys.byteorder) for descriptor in descriptors])
    sent = channel.sendmsg([data], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)])
    if sent < len(data):
        channel.sendall(data[sent:])


def receive(channel: _socket.socket) -> "tuple[Any, tuple[int, ...]]":
    header, extras, _, _ = channel.recvmsg(4, 64)
    if len(header) < 4:
        raise EOFError
    rights = extras[0][2] if extras else b""
    length, body = int.from_bytes(header), b""
    while len(body) < length:
        if not (part := channel.recv(length - len(body))):
            raise EOFError
        body += part
    return marshal.loads(body), tuple(memoryview(rights).cast("i"))

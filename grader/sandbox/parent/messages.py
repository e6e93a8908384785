"""The messages between the grader and its warm parent. Student code holds neither end."""

import _socket
import marshal
import sys

START, KILL = 1, 2
FAILED, FAILED_STATUS = b"fail", 125

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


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


def receive(channel: _socket.socket) -> "tuple[Any, list[int]]":
    header, extras, _, _ = channel.recvmsg(4, 64)
    if len(header) < 4:
        raise EOFError
    rights = extras[0][2] if extras else b""
    length, body = int.from_bytes(header), b""
    while len(body) < length:
        if not (part := channel.recv(length - len(body))):
            raise EOFError
        body += part
    return marshal.loads(body), [int.from_bytes(rights[at : at + 4], sys.byteorder) for at in range(0, len(rights), 4)]

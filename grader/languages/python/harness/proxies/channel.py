"""Lines of JSON on two descriptors."""

from json import JSONEncoder
from os import _exit, read, write
from typing import Any

from ..values import parse

MORE = b"+"  # starts each piece of a long line but the last
_PIECE = 2**20
dump = JSONEncoder(check_circular=False, separators=(",", ":")).encode  # A test may patch `json.dumps`.


class Channel:
    """Sends and receives lines on two descriptors. `unread` has input that was read before it was made."""

    def __init__(self, incoming: int, outgoing: int, unread: bytes = b"") -> None:
        self.descriptors = incoming, outgoing
        self._incoming = incoming
        self._outgoing = outgoing
        self._unread = bytearray(unread)

    def send(self, line: str) -> None:
        """Write a line. A long one goes in pieces, which the grader joins again."""
        data = line.encode()
        if len(data) > _PIECE:
            pieces = [data[start : start + _PIECE] for start in range(0, len(data), _PIECE)]
            data = b"".join([MORE + piece + b"\n" for piece in pieces])
        rest = memoryview(data + b"\n")
        while rest:
            rest = rest[write(self._outgoing, rest) :]

    def receive(self) -> str:
        """Return the next line. Exit the process if the input has ended."""
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            data = read(self._incoming, 2**16)
            if not data:  # The grader is gone, or done.
                _exit(0)
            self._unread += data
        line = self._unread[:end].decode(errors="replace")
        del self._unread[: end + 1]
        return line

    def send_value(self, value: object) -> None:
        self.send(dump(value))

    def receive_value(self) -> Any:
        return parse(self.receive())

"""Carrying messages between a test process and the code under test. Neither has a way to the other but this."""

import json
import os

from grader.languages.python.harness.proxies.channel import MORE
from grader.model.observation import StepOutcome, Stop
from grader.protocol import replies
from grader.sandbox import Process

MAX_MESSAGE_BYTES = 64 * 2**20
MAX_TRAFFIC = 512 * 2**20  # in one test
_MESSAGE = b'{"op":'
_STOP = b'{"stop":true}'
_TOO_LARGE = b'{"stop":"too_large"}'
Transcript = list[tuple[bytes, bytes]]  # the test process's messages, each with what it got back


class Relay:
    """Carries messages to and from one instance of the code.

    `failure` is set once that has gone over a limit, ended, or sent a bad message.
    """

    def __init__(self, code: Process) -> None:
        self.root = code.folder
        self.failure: StepOutcome | None = None
        self.has_heard = False  # from the code
        self._code = code
        self._traffic = 0

    def repeats(self, transcript: Transcript) -> bool:
        """Send the code the messages of a transcript, and return whether it gives the same replies and output."""
        return all(self._exchange(request) == reply for request, reply in transcript)

    def carry(self, tests: Process, transcript: Transcript | None) -> bytes | None:
        """Carry messages, and add them to any `transcript`, until the test process has a line for the grader.

        Return that line, or None if the process ends or passes a limit first.
        """
        while (request := self._receive(tests)) and request.startswith(_MESSAGE) and not self.failure:
            reply = self._exchange(request)
            if transcript is not None:
                transcript.append((request, reply))
            tests.send(reply)
        return request

    def _exchange(self, request: bytes) -> bytes:
        """Send the code a message. Return the lines for the test process: any output and the reply, or a stop."""
        self._code.send(request)
        if not (reply := self.receive_from_code()):
            return _STOP
        texts = self.take_output()
        return json.dumps({"printed": texts}).encode() + b"\n" + reply if any(texts) else reply

    def take_output(self) -> list[str]:
        """Return what the code has written to stdout, and to stderr, since the last call."""
        return [data.decode(errors="replace").replace(os.linesep, "\n") for data in self._code.read_output()]

    def receive_from_code(self) -> bytes | None:
        """Return the code's next message, or else set `failure` and return None."""
        line = self._receive(self._code)
        if line and line.startswith(_MESSAGE):
            self.has_heard = True
            return line
        if not self.failure:
            outcome = replies.outcome_of_exit(self._code.stop()) if line is None else replies.parse(line)
            self.failure = outcome if line is None or outcome.stop is Stop.MEMORY else StepOutcome(stop=Stop.GARBLED)
        return None

    def _receive(self, process: Process) -> bytes | None:
        """Return a process's next line. None if it ends, or is stopped for sending too much in all."""
        line = receive_joined(process, min(MAX_MESSAGE_BYTES, MAX_TRAFFIC - self._traffic))
        if line is _TOO_LARGE:
            self.failure = StepOutcome(stop=Stop.TOO_LARGE)
            return None
        self._traffic += len(line or b"")
        return line


def receive_joined(process: Process, max_bytes: int = MAX_MESSAGE_BYTES) -> bytes | None:
    """Return a process's next line, joined from its pieces, or None if it ends. Past `max_bytes`, stop the process."""
    joined = bytearray()
    while (line := process.receive()) is not None:
        joined += line.removeprefix(MORE)
        if len(joined) > max_bytes:
            process.stop()
            return _TOO_LARGE
        if not line.startswith(MORE):
            return bytes(joined)
    return None

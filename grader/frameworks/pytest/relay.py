"""Carrying messages between a test process and the code under test. Neither has a way to the other but this."""

import json
import os
from dataclasses import dataclass, field

from grader.languages.python.harness.proxies.channel import MORE
from grader.model.observation import StepOutcome, Stop
from grader.protocol import replies
from grader.sandbox import Process

MAX_MESSAGE_BYTES = 64 * 2**20
MAX_TRAFFIC = 512 * 2**20  # in one test
_MESSAGE = b'{"op":'
_STOP = b'{"stop":true}'


@dataclass
class Transcript:
    """The messages that passed while the tests were imported. They alone decide the test process's state."""

    requests: list[bytes] = field(default_factory=list)
    replies: list[bytes] = field(default_factory=list)
    printed: tuple[bytes, bytes] = (b"", b"")
    root: str = ""  # the code's scratch folder

    @property
    def unread(self) -> bytes:
        """The recorded requests, as input for a fresh instance of the code."""
        return b"".join(request + b"\n" for request in self.requests)


class Relay:
    """Carries messages to and from one instance of the code.

    `failure` is set once that has gone over a limit, ended, or sent a bad message.
    """

    def __init__(self, code: Process) -> None:
        self.root = code.folder
        self.failure: StepOutcome | None = None
        self.has_heard = False  # from the code
        self._code = code
        self._stdout = bytearray()
        self._stderr = bytearray()
        self._traffic = 0

    @property
    def outcome(self) -> StepOutcome:
        """The code's failure, if any, with all that it has printed."""
        return replies.with_output(self.failure or StepOutcome(), (bytes(self._stdout), bytes(self._stderr)))

    def repeats(self, transcript: Transcript) -> bool:
        """Return whether the code, which has been sent the transcript's requests, gives the same replies and output."""
        if transcript.root != self.root:
            return False
        if not all(self.receive_from_code() == reply for reply in transcript.replies):
            return False
        return self._code.read_output() == transcript.printed

    def carry(self, tests: Process, transcript: Transcript | None = None) -> bytes | None:
        """Carry messages until the test process has a line for the grader. None if it ends or passes a limit first."""
        while True:
            request = self._receive(tests)
            if request is None or not request.startswith(_MESSAGE) or self.failure:
                return request
            self._code.send(request)
            reply = self.receive_from_code()
            stdout, stderr = self.take_output()
            if reply is None:
                tests.send(_STOP)
                continue
            if transcript:
                transcript.requests.append(request)
                transcript.replies.append(reply)
                transcript.printed = bytes(self._stdout), bytes(self._stderr)
            if stdout or stderr:
                texts = [stdout.decode(errors="replace"), stderr.decode(errors="replace")]
                reply = json.dumps({"printed": texts}).encode() + b"\n" + reply
            tests.send(reply)

    def take_output(self) -> tuple[bytes, bytes]:
        """Return what the code has written to stdout and stderr since the last call, and add it to `outcome`."""
        stdout, stderr = self._code.read_output()
        self._stdout += stdout
        self._stderr += stderr
        return _normalize_newlines(stdout), _normalize_newlines(stderr)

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
        """Return a process's next line, joined from its pieces. None if it ends, or is stopped for sending too much."""
        pieces = []
        length = 0
        while (line := process.receive()) is not None:
            length += len(line)
            self._traffic += len(line) + 1
            if length > MAX_MESSAGE_BYTES or self._traffic > MAX_TRAFFIC:
                self.failure = StepOutcome(stop=Stop.TOO_LARGE)
                process.stop()
                break
            pieces.append(line.removeprefix(MORE))
            if not line.startswith(MORE):
                return b"".join(pieces)
        return None


def _normalize_newlines(data: bytes) -> bytes:
    return data.replace(os.linesep.encode(), b"\n")

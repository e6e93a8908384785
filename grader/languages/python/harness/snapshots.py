"""A session that loads the code once, and then serves each case in a fork."""

import os
import sys

from . import forks
from .case_exit import end_case
from .session import Request, Session
from .streams import KEYBOARD

assert sys.platform != "win32"


_write, _getpid = os.write, os.getpid  # Student code may replace them.


class SnapshotSession(Session):
    def __init__(self, stage: str) -> None:
        super().__init__(stage)
        forks.adopt_orphans()

    def receive(self) -> Request:
        """Return the next request, after handling a `fork`, which starts the snapshot, or an `end` of this case."""
        request = super().receive()
        if request["op"] == "fork":
            self.become_snapshot()
            request = super().receive()
        if request["op"] == "end":
            end_case()
        return request

    def become_snapshot(self) -> None:
        """Fork for each case, and return in each fork. If this process cannot be forked safely, end it instead."""
        self.importer.announce = KEYBOARD.on_read = None  # The load may have been traced.
        if not forks.is_fork_safe((self.requests, self.replies)):
            end_case()
        ready = forks.fork_for_each_case()
        self.pid = _getpid()
        _write(self.replies, ready)

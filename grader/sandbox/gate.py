"""Answers the questions that the system-call filter asks: may this process fork, or send this signal?"""

import errno
import fcntl
import os
import struct
from contextlib import suppress

from grader.sandbox.parent.numbers import number_of
from grader.sandbox.usage import LinuxTree

# From linux/seccomp.h: the two ioctls, struct seccomp_notif and struct seccomp_notif_resp.
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
_QUESTION, _ANSWER = struct.Struct("=QI4xi12xi44x"), struct.Struct("=QqiI")
_FORKS = {number_of(name) for name in ("clone", "fork", "vfork")}


class Gate:
    """Serves one case. Unlike `RLIMIT_NPROC`, its count holds for root, and ignores the user's other processes."""

    def __init__(self, listener: int, parent: int, most: int, tree: LinuxTree) -> None:
        self.listener, self._parent, self._most, self._tree = listener, parent, most, tree
        self._tasks = 1  # at most; they are counted again only when this reaches the limit
        self.overcrowded = False

    def answer(self) -> None:
        question = bytearray(_QUESTION.size)
        with suppress(FileNotFoundError):  # The process that asked has been killed.
            fcntl.ioctl(self.listener, _RECEIVE, question)
            ticket, asker, call, target = _QUESTION.unpack(question)
            error = 0 if asker == self._parent else self._fork() if call in _FORKS else self._signal(target)
            fcntl.ioctl(self.listener, _SEND, _ANSWER.pack(ticket, 0, -error, 0 if error else _CONTINUE))

    def _fork(self) -> int:
        if self._tasks >= self._most and not self.overcrowded:
            self._tasks = self._tree.tasks()
            self.overcrowded = self._tasks >= self._most
        self._tasks += 1
        return errno.EAGAIN if self.overcrowded else 0

    def _signal(self, target: int) -> int:
        """0 is the sender's own group, and a number below 0 a group that is named after its first process."""
        members = self._tree.members()
        own = not target or any(os.path.exists(f"/proc/{pid}/task/{abs(target)}") for pid in members)
        return 0 if own and target != -1 else errno.EPERM

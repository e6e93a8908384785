"""Where the output of the code under test goes, when a test replaces `sys.stdout` or `sys.stderr`."""

import io
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from unittest import mock

_DESCRIPTORS = {"stdout": 1, "stderr": 2}


class Redirects:
    """Each stream that a test puts in place has a number, and a stream of its own on the other end.

    So code that has kept an earlier stream goes on writing to that one, as it would in one process.
    """

    def __init__(self) -> None:
        self._originals = {name: getattr(sys, name) for name in _DESCRIPTORS}
        self._sent = dict(self._originals)
        self._streams: list[Any] = []

    def changes(self) -> tuple[tuple[object, ...], ...]:
        """Return the name of each stream that has changed, followed by its replacement if it has one."""
        changes: list[tuple[object, ...]] = []
        for name, descriptor in _DESCRIPTORS.items():
            stream = getattr(sys, name)
            if stream is not self._sent[name]:
                self._sent[name] = stream
                is_original = stream is self._originals[name] or writes_to(stream, descriptor)
                changes.append((name,) if is_original else (name, self._replacement(stream)))
        return tuple(changes)

    def _replacement(self, stream: object) -> object:
        """Return a stream's number. A mock crosses as itself, as its test may count the calls."""
        if stream is None or isinstance(stream, mock.NonCallableMock):
            return stream
        for number, known in enumerate(self._streams):
            if known is stream:
                return number
        self._streams.append(stream)
        return len(self._streams) - 1

    def write_printed(self, texts: Iterable[str]) -> None:
        """Pass on what the code has written to its descriptors 1 and 2."""
        for stream, text in zip(self._originals.values(), texts, strict=True):
            if text:
                stream.write(text)
                stream.flush()  # `capfd` reads the descriptor.

    def write_redirected(self, number: int, text: str) -> None:
        """Pass on what the code has written to a replacement."""
        with suppress(ValueError):  # The test has closed it.
            self._streams[number].write(text)


def writes_to(stream: Any, descriptor: int) -> bool:
    """Return whether a stream leads to the same file as a descriptor, as those of `capfd` do."""
    try:
        return issubclass(type(stream), io.TextIOWrapper) and os.path.sameopenfile(stream.fileno(), descriptor)
    except (OSError, ValueError):
        return False

"""Repeating a test's patches, environment variables and seeds in the process of the code under test."""

import io
import os
import sys
from typing import Any

from .copies import import_library

Place = tuple[str, str, str]  # a module, a class in it or "", and an attribute

_UNSET = object()
INPUT_PLACES = (("builtins", "", "input"), ("sys", "", "stdin"))
# All that tests which are not trusted may replace. With more they could undo the guard.
_HARMLESS = (
    *INPUT_PLACES,
    ("builtins", "", "print"),
    ("builtins", "", "open"),
    ("sys", "", "argv"),
)
_HARMLESS_MODULES = ("random", "time", "math", "datetime")


class AlarmExpired(BaseException):
    """The time that the test has given the code is over."""


def _set_alarm(seconds: float) -> None:
    """Raise `AlarmExpired` after this much CPU time, which a busy machine does not use up. 0 cancels it."""

    def expire(*_: object) -> None:
        raise AlarmExpired

    signal = import_library("signal")
    signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, seconds)


class _OutputBuffer(io.RawIOBase):
    """Holds what the code writes to a stream of the test's, until the next message takes it along."""

    def __init__(self) -> None:
        self.name = "<redirected>"
        self._unsent = bytearray()
        self.stream = io.TextIOWrapper(self, "utf-8", "backslashreplace", newline="", write_through=True)

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._unsent += data
        return len(data)

    def take(self) -> str:
        """Remove and return the text so far. Another thread may be adding to it."""
        data = bytes(self._unsent)
        del self._unsent[: len(data)]
        return data.decode(errors="replace")


class PatchApplier:
    """Applies what the tests' `PatchTracker` reports. A guarded one accepts only harmless patches."""

    def __init__(self, is_guarded: bool) -> None:
        self._is_guarded = is_guarded
        self._originals: dict[Place, object] = {}
        self._buffers: dict[int, _OutputBuffer] = {}  # by the number of the test's stream

    @property
    def has_patched_input(self) -> bool:
        """Whether the test has replaced `input` or `sys.stdin`."""
        return any(place in self._originals for place in INPUT_PLACES)

    def apply(self, updates: dict[str, Any]) -> None:
        """Apply the patches, streams, seeds, alarm, working folder and variables that a message carries."""
        for place, *replacement in updates.get("patches", ()):
            if not self._is_guarded or place in _HARMLESS or place[0] in _HARMLESS_MODULES:
                self._patch(place, *replacement)
        for name, *replacement in updates.get("streams", ()):
            if type(name) is str and name in ("stdout", "stderr"):
                self._patch(("sys", "", name), *map(self._stream, replacement))
        if "random" in updates:
            import_library("random").setstate(updates["random"])
        if "numpy" in updates:
            import_library("numpy.random").set_state(updates["numpy"])
        if "recursion" in updates:
            sys.setrecursionlimit(updates["recursion"])
        if "alarm" in updates:
            _set_alarm(updates["alarm"])
        if "folder" in updates:
            os.chdir(updates["folder"])
        for name, value in updates.get("environment", ()) if not self._is_guarded else ():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
            if name == "TZ" and sys.platform != "win32":
                import_library("time").tzset()

    def written(self) -> tuple[tuple[int, str], ...]:
        """Return the number and the new text of each stream of the test's that the code has written to."""
        return tuple([(number, text) for number, each in self._buffers.items() if (text := each.take())])

    def _stream(self, replacement: object) -> object:
        """Return the local buffer for the test's stream of that number. Any other replacement is returned as it is."""
        if type(replacement) is not int:
            return replacement
        return self._buffers.setdefault(replacement, _OutputBuffer()).stream

    def _patch(self, place: Place, replacement: object = _UNSET) -> None:
        """Replace the attribute at `place` or, without a replacement, restore the original."""
        if replacement is _UNSET and place not in self._originals:
            return
        module, path, name = place
        try:
            owner = sys.modules.get(module) or import_library(module)
        except ImportError:  # Only the tests have that library.
            return
        for part in path.split(".") if path else ():
            owner = getattr(owner, part)
        if replacement is _UNSET:
            replacement = self._originals.pop(place)
        else:
            self._originals.setdefault(place, vars(owner).get(name, _UNSET))
        if replacement is not _UNSET:
            setattr(owner, name, replacement)
        elif name in vars(owner):
            delattr(owner, name)

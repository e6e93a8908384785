"""Making the test's patches, environment and seeds hold for the code under test."""

from __future__ import annotations

import io
import os
import sys

from .copies import import_library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Place = tuple[str, str, str]  # a module, a class in it or "", and an attribute

_UNSET = object()
_KEYBOARD = (("builtins", "", "input"), ("sys", "", "stdin"))
# All that tests which are not trusted may replace. With more they could undo the guard.
_HARMLESS = (
    *_KEYBOARD,
    ("builtins", "", "print"),
    ("builtins", "", "open"),
    ("sys", "", "argv"),
)
_HARMLESS_MODULES = ("random", "time", "math", "datetime")


class AlarmExpired(BaseException):
    """The time that the test has given the code is over."""


def _set_alarm(seconds: float) -> None:
    """It counts CPU time, so that a busy machine interrupts nobody."""

    def expire(*_: object) -> None:
        raise AlarmExpired

    signal = import_library("signal")
    signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, seconds)


class _Collector(io.RawIOBase):
    """Holds what the code writes to a stream of the test's, until the next message takes it along."""

    def __init__(self) -> None:
        self._unsent = bytearray()
        self.stream = io.TextIOWrapper(self, "utf-8", "backslashreplace", newline="", write_through=True)

    @property
    def name(self) -> str:
        return "<redirected>"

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
    def __init__(self, is_guarded: bool) -> None:
        self._is_guarded = is_guarded
        self._originals: dict[Place, object] = {}
        self._collectors: dict[int, _Collector] = {}  # by the number of the test's stream

    @property
    def has_keyboard(self) -> bool:
        """Whether the test supplies input."""
        return any(place in self._originals for place in _KEYBOARD)

    def take(self, updates: dict[str, Any]) -> None:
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
        return tuple([(number, text) for number, each in self._collectors.items() if (text := each.take())])

    def _stream(self, replacement: object) -> object:
        """Return the stream that a number stands for. Any other replacement is used as it is."""
        if type(replacement) is not int:
            return replacement
        return self._collectors.setdefault(replacement, _Collector()).stream

    def _patch(self, place: Place, replacement: object = _UNSET) -> None:
        """Without a replacement, put the original back."""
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

"""Tracking a test's patches, seeds and variables, so that they can be repeated for the code under test."""

import builtins
import functools
import importlib
import os
import random
import re
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from os import getcwd
from types import ModuleType
from typing import Any
from unittest import mock

import pytest

from ..proxies.objects import find_loaded
from ..proxies.patch_applier import INPUT_PLACES, Place
from ..suite_requests import AUDIT_FACTOR

_UNSET = object()
# Tests also replace these by plain assignment.
_OFTEN_REPLACED = {
    builtins: "input print open",
    sys: "argv exit",
    time: "sleep time",
    random: "random randint randrange choice choices shuffle sample uniform",
}
_ASSIGNMENT = re.compile(r"(?<![\w.])(\w+)\.(\w+) *=(?!=)")
_STREAMS = ("stdin", "stdout", "stderr")


class PatchTracker:
    """Finds what a test has changed in its process. `is_library` tells the modules that both ends have."""

    def __init__(self, is_library: Callable[[str], bool]) -> None:
        self._is_library = is_library
        self._watched: dict[Place, tuple[object, object]] = {}  # the owner, and the original
        self._sent: dict[Place, object] = {}
        self._seeded: dict[str, Callable[[], object]] = {}  # what gives the state of each generator
        self._alarm: float | None = None  # the seconds that the test has set it to since the last message
        self._folder = getcwd()
        self._recursion_limit = sys.getrecursionlimit()
        self._changed_variables: set[str] = set()
        for module, names in _OFTEN_REPLACED.items():
            for name in names.split():
                self._watch(module, name, vars(module)[name])
        self._watch_patchers()
        self.watch_seed("random", random, random.getstate)

    def watch_assignments(self, source: str) -> None:
        """Watch the standard library's names that a file of the suite assigns to, as in `datetime.date = Frozen`."""
        for module, name in set(_ASSIGNMENT.findall(source)):
            if module in sys.stdlib_module_names and re.search(rf"import .*\b{module}\b", source):
                with suppress(ImportError, KeyError):
                    owner = importlib.import_module(module)
                    self._watch(owner, name, vars(owner)[name])

    def _watch(self, owner: Any, name: str, original: object) -> None:
        """Start checking an attribute for replacement, if its owner is a library's module or class."""
        if type(owner) is ModuleType:
            place = owner.__name__, "", name
        elif isinstance(owner, type) and find_loaded(owner.__module__, owner.__qualname__) is owner:
            place = owner.__module__, owner.__qualname__, name
        else:
            return
        if self._is_library(place[0]) and not (owner is sys and name in _STREAMS):
            self._watched.setdefault(place, (owner, original))

    def _watch_patchers(self) -> None:
        """Hook `mock.patch` and `monkeypatch.setattr`, to watch each attribute that they replace."""
        patcher: Any = mock._patch
        enter, set_attribute = patcher.__enter__, pytest.MonkeyPatch.setattr

        def enter_and_watch(patch: Any) -> object:
            result = enter(patch)
            self._watch(patch.target, patch.attribute, patch.temp_original if patch.is_local else _UNSET)
            return result

        def set_and_watch(patch: Any, *args: Any, **keywords: Any) -> None:
            set_attribute(patch, *args, **keywords)
            self._watch(*patch._setattr[-1])

        patcher.__enter__ = enter_and_watch
        pytest.MonkeyPatch.setattr = set_and_watch  # type: ignore[method-assign,assignment]

    def watch_seed(self, name: str, module: Any, state: Callable[[], object]) -> None:
        """Hook a random generator's seeding functions, so that its `state` is sent after the test seeds it."""

        def with_seed_recorded(function: Callable[..., None]) -> Callable[..., None]:
            @functools.wraps(function)
            def seed_and_record(*args: object, **keywords: object) -> None:
                function(*args, **keywords)
                if args or keywords:  # Each fork seeds it without any.
                    self._seeded[name] = state

            return seed_and_record

        for setter in {"seed", "setstate", "set_state"} & vars(module).keys():
            setattr(module, setter, with_seed_recorded(getattr(module, setter)))

    def notice_variable(self, name: str) -> None:
        """Record that an environment variable was set or removed, unless it is pytest's own."""
        if not name.startswith("PYTEST_"):
            self._changed_variables.add(name)

    def set_alarm(self, seconds: float, interval: float) -> tuple[float, float]:
        """Replace the real-time timer: have the next message set a longer alarm in the code's process."""
        self._alarm = seconds * AUDIT_FACTOR
        return 0, 0

    def ring_alarm(self) -> None:
        """Call the test's handler, as the alarm has expired on the other end."""
        if sys.platform != "win32" and callable(handler := signal.getsignal(signal.SIGALRM)):
            handler(signal.SIGALRM, sys._getframe())

    def has_patched_input(self) -> bool:
        """Return whether the test has replaced `input` or `sys.stdin`."""
        return not self._replacements().keys().isdisjoint(INPUT_PLACES)

    def updates(self, is_outermost: bool) -> dict[str, Any]:
        """Return the seeds, patches, alarm, recursion limit, folder and variables changed since the last call."""
        updates: dict[str, Any] = {name: state() for name, state in self._seeded.items()}
        self._seeded.clear()
        now = self._replacements()
        changes: list[tuple[object, ...]] = [(place,) for place in self._sent if place not in now]
        changes += [(place, value) for place, value in now.items() if self._sent.get(place, _UNSET) is not value]
        self._sent = now
        if changes:
            updates["patches"] = tuple(changes)
        if self._alarm is not None:
            updates["alarm"], self._alarm = self._alarm, None
        if is_outermost and (limit := sys.getrecursionlimit()) != self._recursion_limit:
            updates["recursion"] = self._recursion_limit = limit
        if (folder := getcwd()) != self._folder:
            updates["folder"] = self._folder = folder
        if self._changed_variables:
            updates["environment"] = tuple((name, os.environ.get(name)) for name in self._changed_variables)
            self._changed_variables.clear()
        return updates

    def _replacements(self) -> dict[Place, object]:
        """Return the current value of each watched attribute that is not its original."""
        found = {}
        for place, (owner, original) in self._watched.items():
            value = vars(owner).get(place[2], original)
            if value is not original:
                found[place] = value
        if sys.stdin is not sys.__stdin__ and type(sys.stdin).__name__ != "DontReadFromInput":  # That one is pytest's.
            found["sys", "", "stdin"] = sys.stdin
        return found

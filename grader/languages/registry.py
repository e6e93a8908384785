"""The languages that installed packages register, in the entry-point group `rungrader.languages`."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

ENTRY_POINTS = "rungrader.languages"


class EntryPoint(NamedTuple):
    name: str
    value: str  # like `package.module:Class`

    @property
    def module(self) -> str:
        return self.value.partition(":")[0].strip()

    def load(self) -> Any:
        found = import_module(self.module)
        for attribute in self.value.partition(":")[2].partition("[")[0].strip().split("."):
            found = getattr(found, attribute)
        return found


@cache
def installed() -> dict[str, EntryPoint]:
    """The entry point of each language, by the name that it has under `entry`. The first on the path wins.

    `importlib.metadata` reads the same files, but importing it would add a fifteenth to the time of a short run.
    """
    found: dict[str, EntryPoint] = {}
    for text in _entry_point_files():
        for point in _in_group(text):
            found.setdefault(point.name, point)
    return found


def _entry_point_files() -> Iterator[str]:
    for folder in sys.path:
        names = []
        with suppress(OSError):
            names = sorted(os.listdir(folder or "."))
        for name in names:
            if name.endswith((".dist-info", ".egg-info")):
                path = os.path.join(folder, name, "entry_points.txt")
                with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                    yield file.read()


def _in_group(text: str) -> Iterator[EntryPoint]:
    section = ""
    for line in map(str.strip, text.splitlines()):
        if line.startswith("["):
            section = line.strip("[]")
        elif section == ENTRY_POINTS and "=" in line and not line.startswith(("#", ";")):
            name, _, value = line.partition("=")
            yield EntryPoint(name.strip(), value.strip())

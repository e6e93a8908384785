"""Importing an assignment's large packages once, in the warm parent, with the effect of importing them in each fork."""

import os
import sys
from _frozen_importlib_external import PathFinder

from .adjustments import ADJUSTMENTS, Adjuster

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# numpy takes its first seed while it is imported. The other adjustments must start afresh in each fork.
_AT_IMPORT = "numpy.random.bit_generator"


class _Packages:
    """Finds these packages, and no others that are installed beside them."""

    def __init__(self, paths: list[str]) -> None:
        self._folders = {os.path.basename(path).partition(".")[0]: os.path.dirname(path) for path in paths}

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        return PathFinder.find_spec(name, [self._folders[name]]) if name in self._folders else None


def preload(names: list[str], paths: list[str]) -> None:
    finders = sys.meta_path[:]
    sys.meta_path[:] = [Adjuster({_AT_IMPORT: ADJUSTMENTS[_AT_IMPORT]}, "\0"), *finders, _Packages(paths)]
    sys.dont_write_bytecode = True
    for name in names:
        try:
            __import__(name)
        except Exception:  # The student's own import will say why.
            break
    sys.meta_path[:] = finders


def adjust_in_fork() -> None:
    for name, adjust in ADJUSTMENTS.items():
        if name in sys.modules and name != _AT_IMPORT:
            adjust(sys.modules[name])

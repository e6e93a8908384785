"""Importing an assignment's packages once, in the fork server, with the effect of importing them in each fork."""

import os
import sys
from _frozen_importlib_external import PathFinder

from .adjustments import ADJUSTMENTS, AdjustingFinder
from .hints import Any

if sys.platform != "win32":
    from .forks import is_fork_safe


# numpy takes its first seed while it is imported. The other adjustments must start afresh in each fork.
_AT_IMPORT = "numpy.random.bit_generator"


class _Packages:
    """Finds these packages, and no others that are installed beside them."""

    def __init__(self, paths: list[str]) -> None:
        self._folders = {os.path.basename(path).partition(".")[0]: os.path.dirname(path) for path in paths}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        return PathFinder.find_spec(name, [self._folders[name]]) if name in self._folders else None


def preload(names: list[str], paths: list[str]) -> None:
    """Import the modules `names` from the packages at `paths`, with fixed random seeds. Ignore a failure."""
    adjuster, packages = AdjustingFinder({_AT_IMPORT: ADJUSTMENTS[_AT_IMPORT]}, "\0"), _Packages(paths)
    sys.meta_path[:] = [adjuster, *sys.meta_path, packages]
    sys.dont_write_bytecode = True
    import random

    random.seed(0)
    seeds, seed = random.Random(3), random.Random.seed  # for the generators that a package makes for itself
    random.Random.seed = lambda self, a=None, version=2: seed(self, seeds.getrandbits(64) if a is None else a, version)  # type: ignore[method-assign]
    try:
        for name in names:
            __import__(name)
    except Exception:  # The student's own import will say why.
        pass
    random.Random.seed = seed  # type: ignore[method-assign]
    sys.meta_path[:] = [each for each in sys.meta_path if each not in (adjuster, packages)]  # A package's own stay.


def imports_cleanly(name: str, paths: list[str]) -> bool:
    """Import a package, and return whether it left no thread, file or stream that forks would lack or share."""

    def open_resources() -> object:
        """Return a value that changes if a file or shared memory is opened, or a standard stream is taken."""
        with open("/proc/self/maps", "rb") as maps:
            shared = maps.read().count(b" rw-s ")
        return shared, os.listdir("/proc/self/fd"), os.listdir(), sys.getrefcount(sys.stdin), sys.stdout, sys.stderr

    before = open_resources()
    preload([name], paths)
    return sys.platform == "linux" and name in sys.modules and open_resources() == before and is_fork_safe(())


def adjust_in_fork() -> None:
    """Apply the adjustments to the preloaded modules, which no import in this fork will trigger."""
    for name, adjust in ADJUSTMENTS.items():
        if name in sys.modules and name != _AT_IMPORT:
            adjust(sys.modules[name])

"""Changes to the standard library that make runs repeatable, and let it work in the sandbox."""

import _sitebuiltins
import builtins
import os
import sys
from _frozen_importlib_external import PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

GENERATORS: "list[Any]" = []  # of random numbers, which a fork seeds anew


def _seed_random(random: "Any") -> None:
    """Seed `random`, and make each later request for a system seed get the next of a fixed series."""
    seeds, seed_with = random.Random(1), random.Random.seed

    def seed(self: object, a: object = None, version: int = 2) -> None:
        seed_with(self, seeds.getrandbits(64) if a is None else a, version)

    def reseed_child() -> None:
        seeds.seed(seeds.getrandbits(64))
        random.seed()

    random.Random.seed = seed
    random.seed = random.seed.__self__.seed
    random.seed(0)
    GENERATORS.extend([seeds, random._inst])
    if sys.platform != "win32":
        os.register_at_fork(after_in_parent=seeds.random, after_in_child=reseed_child)


def _seed_numpy(bit_generator: "Any") -> None:
    """Make numpy take the seeds of its unseeded generators from a fixed series."""
    import random

    bit_generator.randbits = random.Random(2).getrandbits


def _make_semaphores_in_memory(synchronize: "Any") -> None:
    """Make `multiprocessing` use unnamed semaphores where the sandbox denies /dev/shm. Forks need no name."""
    real, mappings = synchronize._multiprocessing.SemLock, []

    def make(kind: int, value: int, max_value: int, name: str, unlink: bool) -> object:
        """Create a semaphore as usual or, if that is denied, in anonymous shared memory."""
        try:
            return real(kind, value, max_value, name, unlink)
        except PermissionError:
            import ctypes
            import mmap

            mappings.append(mmap.mmap(-1, 64))
            address = ctypes.addressof(ctypes.c_char.from_buffer(mappings[-1]))
            ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value)
            return real._rebuild(address, kind, max_value, None)

    synchronize._multiprocessing = type("Semaphores", (), {"SemLock": make})


def _copy_font_lists(matplotlib: "Any") -> None:
    """Copy the staged font lists into matplotlib's cache folder; see `fonts.py`."""
    folder = os.path.join(os.path.dirname(matplotlib.__path__[0]), "font-lists")
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        with (
            open(os.path.join(folder, name), "rb") as original,
            open(os.path.join(matplotlib.get_cachedir(), name), "wb") as copy,
        ):
            copy.write(original.read())


# Applied to a library module when student code first imports it.
ADJUSTMENTS: "dict[str, Callable[[Any], object]]" = {
    "random": _seed_random,
    "numpy.random.bit_generator": _seed_numpy,
    "matplotlib": _copy_font_lists,
}
if sys.platform == "linux":
    ADJUSTMENTS |= {
        "multiprocessing": lambda module: vars(module.context._default_context).update(
            _default_context=module.get_context("fork")
        ),
        "multiprocessing.heap": lambda module: module.Arena._dir_candidates.clear(),
        "multiprocessing.synchronize": _make_semaphores_in_memory,
    }


def adjust_interpreter() -> None:
    """Fix the number of CPUs that `os` reports, and define `exit` and `quit`."""
    # A pool with a worker for each core would pass the limit on processes on some machines and not on others.
    vars(os).update(dict.fromkeys({"cpu_count", "process_cpu_count"} & vars(os).keys(), lambda: 2))
    # The interpreter was started without `site`, which defines these.
    vars(builtins).update(exit=_sitebuiltins.Quitter("exit", "Ctrl-D"), quit=_sitebuiltins.Quitter("quit", "Ctrl-D"))


def child_environment(environment: "Mapping[str, str]", stage: str, packages: list[str]) -> dict[str, str]:
    """Return the variables with which a test's `python` is this interpreter, with its packages and adjustments."""
    staged = os.path.join(stage, "bin")
    programs = staged if os.path.isdir(staged) else os.path.dirname(sys.executable)
    paths = [*environment.get("PYTHONPATH", "").split(os.pathsep), *packages, os.path.join(stage, "startup")]
    return {
        "PATH": os.pathsep.join([programs, environment.get("PATH", os.defpath)]),
        "PYTHONPATH": os.pathsep.join(filter(None, dict.fromkeys(paths))),
        "PYTHONDONTWRITEBYTECODE": "1",
    }


class AdjustingFinder:
    """An import hook that adjusts library modules as they are imported. It leaves those below `root` alone."""

    def __init__(self, adjustments: "dict[str, Callable[[Any], object]]", root: str) -> None:
        self.adjustments = adjustments
        self.root = root

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        """Return the usual spec of a module that has an adjustment, changed to apply that after the import."""
        spec: Any = PathFinder.find_spec(name, path) if name in self.adjustments else None
        if spec and not spec.origin.startswith(self.root):
            execute = spec.loader.exec_module

            def execute_and_adjust(module: object) -> None:
                execute(module)
                try:  # noqa: SIM105
                    self.adjustments[name](module)
                except AttributeError:  # They use private names, and the module is of more use unadjusted than lost.
                    pass

            spec.loader.exec_module = execute_and_adjust
        return spec

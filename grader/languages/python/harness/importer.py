"""Importing the student's modules, as the grader compiled them."""

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import SourceFileLoader
from collections.abc import Callable
from types import CodeType, ModuleType

from .adjustments import ADJUSTMENTS, AdjustingFinder
from .hints import Any
from .streams import BINARY

RECURSION_LIMIT = 100_000
USUAL_RECURSION_LIMIT = 1000  # A suite may count on it.
ALWAYS_LOADED = {"abc", "builtins", "codecs", "encodings", "io", "marshal", "os", "stat", "sys", "time", "__main__"}


class Loader(SourceFileLoader):
    """Runs a module one statement at a time. Its base class serves the module's data."""

    def __init__(self, name: str, path: str, importer: "Importer") -> None:
        super().__init__(name, path)
        self.importer = importer

    def exec_module(self, module: ModuleType) -> None:
        """Run a module's statements but the skipped ones. Announce each, and let `recover` handle a failure."""
        name, importer = self.name, self.importer
        announce = None if name in importer.provided else importer.announce
        for index, statement in enumerate(importer.statements[name]):
            if (name, index) not in importer.skipped:
                if announce:
                    announce(name, index)
                try:
                    exec(statement, vars(module))
                except BaseException as error:
                    if not (importer.recover and importer.recover(name, index, error)):
                        raise
        if announce:
            announce(name, -1)


class Importer:
    """Finds the student's modules, and the library modules that need adjusting."""

    def __init__(self, stage: str, program: str) -> None:
        """`program` names a file in `stage`, as `bytecode.pack` wrote it."""
        packed = _unmarshal(stage + os.sep + program)
        self.entry: str = packed["entry"]
        self.others: list[str] = packed["others"]  # the modules that `api` names
        self.files: dict[str, str] = packed["files"]
        self.statements: dict[str, list[CodeType]] = packed["statements"]
        self.provided: list[str] = packed["provided"]  # the course's modules
        self.homes: dict[str, str] = packed["homes"]  # for each name of `api` that one of those defines, which one
        self.packages: list[str] = packed["packages"]
        self.root = stage + os.sep + "code"
        self.work = os.getcwd()  # `__file__` is the copy here, so what is written beside it is the case's own.
        self.skipped: set[tuple[str, int]] = set()
        self.announce: Callable[[str, int], None] | None = None
        self.recover: Callable[[str, int, BaseException], bool] | None = None

    def install(self) -> None:
        """Put this finder and the student's folder first for imports, and set `sys.argv` and the recursion limit."""
        sys.meta_path.insert(0, self)
        sys.path[:] = [self.root, *sys.path, *self.packages]
        if self.packages:  # For a Python that the code starts.
            os.environ["PYTHONPATH"] = os.pathsep.join(self.packages)
        sys.argv = [self.files[self.entry]]
        sys.dont_write_bytecode = True
        sys.setrecursionlimit(RECURSION_LIMIT)

    def forget_shadowed_modules(self) -> None:
        """Remove from `sys.modules` those whose names the student's modules have. The harness keeps its references."""
        for name in self.files:
            if name not in ALWAYS_LOADED:
                sys.modules.pop(name, None)

    def load(self, name: str) -> ModuleType:
        """Import one of the student's modules, even if Python has one of that name."""
        if name == self.entry and "." not in name:
            module = self.new_module(name, name)
            module.__loader__.exec_module(module)  # type: ignore[union-attr]
            return module
        __import__(name)
        return sys.modules[name]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in self.files:
            return self._student_spec(name)
        return AdjustingFinder(ADJUSTMENTS, self.root).find_spec(name, path) if name in ADJUSTMENTS else None

    def _student_spec(self, name: str) -> ModuleSpec:
        """Return the import spec of one of the student's modules, with `__file__` in the working folder."""
        file = self.files[name].replace("/", os.sep)
        origin = self.work + os.sep + file
        spec = ModuleSpec(name, Loader(name, origin, self), origin=origin)
        spec.has_location = True
        if file.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(self.root + os.sep + file)]
        return spec

    def new_module(self, name: str, called: str) -> ModuleType:
        """Create an empty module for the student's module `name`, and register it under the name `called`."""
        spec = self._student_spec(name)
        module = sys.modules[called] = type(sys)(called)
        module.__file__ = spec.origin
        module.__loader__ = spec.loader
        if called != "__main__":
            module.__spec__ = spec
            if spec.submodule_search_locations:
                module.__path__ = spec.submodule_search_locations
        if called != "__main__" or spec.parent:
            module.__package__ = spec.parent
        return module


def _unmarshal(path: str) -> Any:
    descriptor = os.open(path, os.O_RDONLY | BINARY)
    data = os.read(descriptor, os.fstat(descriptor).st_size)
    os.close(descriptor)
    return marshal.loads(data)

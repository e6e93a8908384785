"""Imports in the plain run. Python loads the code under test from its files, unless the import has to be lenient."""

import builtins
import importlib
import os
import sys
from collections.abc import Callable
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from types import ModuleType
from typing import Any

from ..cells import apply_skips
from ..importer import ALWAYS_LOADED, Importer
from ..suite_requests import PlainSetup, SuiteRequest
from .files import SuiteFiles


class PlainModules:
    """Finds the modules of the code under test, so that no file of the suite's is taken for one."""

    def __init__(self, suite: SuiteRequest, setup: PlainSetup, files: SuiteFiles) -> None:
        self.has_been_lenient = False
        self._suite = suite
        self._setup = setup
        self._files = files
        self._is_lenient = suite.is_lenient
        self._needs_setup = bool(setup.setup)
        self._loaded_notebook: ModuleType | None = None
        self._input = builtins.input
        self._importer = Importer(setup.stage, "for-calls")
        self.packages = self._importer.packages
        apply_skips(self._importer, setup.loading)
        self._left_out = self._importer.skipped

    def install(self) -> None:
        """Put this finder first, and unload any module that has the name of one of the code's."""
        sys.meta_path.insert(0, self)
        for name in self._suite.modules.keys() - ALWAYS_LOADED:
            sys.modules.pop(name, None)

    def is_students(self, module: object) -> bool:
        """Return whether the module of this name belongs to the code under test."""
        file = getattr(sys.modules.get(str(module)), "__file__", None)
        return bool(file) and self._files.is_foreign(file)

    def import_entry_leniently(self) -> ModuleType:
        """Import the entry, leaving out its statements that fail."""
        self._is_lenient = True
        try:
            return importlib.import_module(self._suite.entry)
        finally:
            self._is_lenient = False

    def end_collection(self) -> None:
        """Make later imports strict, as they are part of a test. Load a notebook now, for all tests to share."""
        if self._setup.is_notebook and self._suite.entry not in sys.modules:  # It is too slow to load for each test.
            self._loaded_notebook = self.import_entry_leniently()
            del sys.modules[self._suite.entry]
        self._is_lenient = False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Return the spec for a module of the code under test, from its file or as compiled; None for any other."""
        real_name, file = self._setup.modules.get(name) or self._suite.modules.get(name) or ("", "")
        if not real_name:
            return self._compiled(name) if self._setup.is_notebook and name in self._importer.files else None
        if real_name != name:
            return self._under_bare_name(name, real_name, file)
        if name == self._suite.entry and self._loaded_notebook and builtins.input is self._input and not target:
            notebook, self._loaded_notebook = self._loaded_notebook, None
            return _alias_spec(name, lambda: notebook)
        if name in self._importer.files and (self._is_lenient or self._setup.is_notebook or self._is_cut(name)):
            return self._compiled(name)
        return self._from_file(name, file) if name in self._suite.modules else None

    def _is_cut(self, name: str) -> bool:
        """Return whether this module is the entry, and has a part below `cut_at` that must not run."""
        return self._setup.is_cut and name == self._suite.entry

    def _under_bare_name(self, name: str, real_name: str, file: str) -> ModuleSpec | None:
        """Return the spec for `calc` when the real module is `src.calc`, even if `src` is not on the path."""
        found = PathFinder.find_spec(name)
        is_on_path = found and found.origin and self._files.path_of(found.origin) == file
        if is_on_path and not (self._is_lenient or self._is_cut(real_name) or self._setup.is_notebook):
            return self._from_file(name, file)
        if found and not is_on_path and name not in self._suite.modules:
            return None
        return _alias_spec(name, lambda: importlib.import_module(real_name))

    def _from_file(self, name: str, file: str) -> ModuleSpec | None:
        """Return the spec that loads a module from the working folder. Raise if the submission lacks the file."""
        path = os.path.join(self._files.work, *file.split("/"))
        if os.path.isfile(path):
            return self._with_setup(spec_from_file_location(name, path))
        if file.endswith("__init__.py"):  # The folder is a package without it.
            return None
        raise ModuleNotFoundError(f"No module named '{name}'", name=name)

    def _compiled(self, name: str) -> ModuleSpec | None:
        """Return the spec for a module as the grader compiled it. A lenient import leaves out failing statements."""
        is_lenient = self._is_lenient or (self._setup.is_notebook and builtins.input is self._input)
        self.has_been_lenient |= is_lenient
        self._importer.skipped = self._left_out if is_lenient else set()
        spec = self._importer.find_spec(name)
        if spec and spec.origin and spec.submodule_search_locations:
            spec.submodule_search_locations = [os.path.dirname(spec.origin)]
        return self._with_setup(spec)

    def _with_setup(self, spec: ModuleSpec | None) -> ModuleSpec | None:
        """Have the assignment's `setup` function called when the first module has been loaded."""
        if self._needs_setup and spec and not spec.submodule_search_locations:
            assert isinstance(spec.loader, SourceFileLoader)
            self._needs_setup = False
            execute = spec.loader.exec_module

            def execute_and_set_up(module: ModuleType) -> None:
                execute(module)
                home, function = self._setup.setup
                getattr(importlib.import_module(home), function)()

            vars(spec.loader)["exec_module"] = execute_and_set_up
        return spec


def _alias_spec(name: str, load: Callable[[], ModuleType]) -> ModuleSpec:
    """Return a spec whose import gives the module that `load` returns."""

    class AliasLoader(Loader):
        def exec_module(self, module: ModuleType) -> None:
            del sys.modules[name]
            sys.modules[name] = load()

    return ModuleSpec(name, AliasLoader())

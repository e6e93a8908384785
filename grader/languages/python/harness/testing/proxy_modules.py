"""Imports in a run through proxies. The student's modules are proxies, and no file of theirs is ever loaded."""

import importlib.util
import os
import sys
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import Any

from ..suite_requests import SUBMISSION_FOLDER
from .connection import CodeConnection
from .files import SuiteFiles


def load_only_own_files(files: SuiteFiles) -> None:
    """Make only the suite's own files importable from the scratch folder, whatever is on the path."""

    class OwnFinder(FileFinder):
        def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
            spec = super().find_spec(fullname, target)
            return None if spec and spec.origin and not files.is_own(spec.origin) else spec

    def finder_for(path: str) -> FileFinder:
        """A path hook: return an `OwnFinder` for a path in the scratch folder, and decline any other."""
        if not files.name_of(path):
            raise ImportError
        return OwnFinder(path, (SourceFileLoader, [".py"]))

    sys.path_hooks.insert(0, finder_for)


class ProxyModules:
    """An import finder and loader that gives proxies for the modules of the code under test."""

    def __init__(self, connection: CodeConnection) -> None:
        self._modules = connection.suite.modules
        self._connection = connection
        self._files = connection.files
        self._fresh: set[int] = set()  # the ids of proxies that are being imported, and not reloaded
        self._by_name: dict[str, Any] = {}
        self._original_spec_from_file = importlib.util.spec_from_file_location

    def install(self) -> None:
        sys.meta_path.insert(0, self)
        for name in self._modules:
            sys.modules.pop(name, None)
        importlib.util.spec_from_file_location = self._spec_from_file

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return self._spec(name, *self._modules[name]) if name in self._modules else None

    def _spec(self, name: str, real_name: str, file: str) -> ModuleSpec:
        """Return a spec that loads the remote module `real_name` under `name`, as if from `file`."""
        origin = os.path.join(self._files.work, *file.split("/"))
        loader: Any = self
        spec = ModuleSpec(name, loader, origin=origin, loader_state=real_name, is_package=file.endswith("__init__.py"))
        spec.has_location = True
        return spec

    def _spec_from_file(self, name: str, location: Any = None, **options: Any) -> ModuleSpec | None:
        """Replace `spec_from_file_location`: a path to one of the code's modules gives a proxy."""
        if location is not None and self._files.is_foreign(location):
            wanted = self._files.path_of(location).removeprefix(f"{SUBMISSION_FOLDER}/")
            for real_name, file in self._modules.values():
                if file == wanted:
                    return self._spec(name, real_name, file)
        return self._original_spec_from_file(name, location, **options)

    def create_module(self, spec: ModuleSpec) -> Any:
        """Import a module in the code's process, and return its proxy."""
        name = spec.loader_state
        self._connection.note_import(name)
        # A test removes a module from `sys.modules` to have it run again.
        is_again = name in self._by_name and all(each is not self._by_name[name] for each in sys.modules.values())
        module = self._connection.ask("import", name, is_again)
        if not self._connection.is_proxy(module) or not issubclass(type(module), ModuleType):
            self._connection.fail_on_bad_message()
        module.__name__ = spec.name
        self._fresh.add(id(module))
        self._by_name[name] = module
        return module

    def exec_module(self, module: ModuleType) -> None:
        """Reload the remote module, unless `create_module` has only just imported it."""
        if id(module) in self._fresh:
            self._fresh.remove(id(module))
        else:
            self._connection.ask("reload", module)


class SolutionModules(ProxyModules):
    """Finds a solution's modules wherever a student's tests look for the student's own, as in `src.shop`."""

    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        """Return the spec for a solution's module under any local package, or for such a package."""
        if name in self._modules:
            return super().find_spec(name)
        is_local = path is not None and all(map(self._files.name_of, path))
        if is_local and (module := self._match_suffix(name.split("."))):
            return self._spec(name, *module)
        if (
            name in self._connection.setup.packages
            and (is_local or path is None)
            and not self._can_be_found(name, path)
        ):
            # Its folder is not on the path, or was not handed in.
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [os.path.join(self._files.work, *name.split("."))]
            return spec
        return None

    def _can_be_found(self, name: str, path: Any) -> bool:
        """Return whether any other finder on `sys.meta_path` has this module."""
        return any(finder.find_spec(name, path) for finder in sys.meta_path if finder is not self)

    def _match_suffix(self, parts: list[str]) -> list[str] | None:
        """Return the real name and file of the solution's module that a dotted name ends with, or None."""
        names = (".".join(parts[start:]) for start in range(len(parts)))
        module = next((self._modules[name] for name in names if name in self._modules), None)
        is_tests_helper = module and module[0] != self._connection.suite.entry and {"test", "tests"} & set(parts)
        return None if is_tests_helper else module

    def _spec_from_file(self, name: str, location: Any = None, **options: Any) -> ModuleSpec | None:
        """Replace `spec_from_file_location`: a path that ends like a solution's gives a proxy."""
        path = self._files.name_of(location) if location is not None else ""
        if module := self._match_suffix(path.removesuffix(".py").removesuffix("/__init__").split("/")):
            return self._spec(name, *module)
        return self._original_spec_from_file(name, location, **options)

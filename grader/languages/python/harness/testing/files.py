"""The test process's folder, in which the suite's files lie among those of the code under test."""

import os
import sys
from collections.abc import Iterable
from os.path import abspath, normcase
from pathlib import PurePosixPath
from types import FrameType
from typing import Any

_RUNNER_PACKAGES = ("_pytest", "harness", "importlib", "_frozen_importlib_external")


class SuiteFiles:
    """Tells the suite's own files from those of the code under test, and records which are used.

    A file's name is its path from the scratch folder, so it starts with `work/` in the working folder.
    """

    def __init__(self, own: Iterable[str]) -> None:
        self.work = os.getcwd()
        self.root = os.path.dirname(self.work)
        self.own = {f"work/{name}" for name in own}
        self.used: set[str] = set()  # the suite's files that have been opened
        self.listed: set[str] = set()  # the folders that the suite or the code has looked through
        folders = {folder for name in self.own if name.endswith(".py") for folder in PurePosixPath(name).parents}
        self._autoloaded = {str(folder / name) for folder in folders for name in ("conftest.py", "__init__.py")}

    def remove_autoloaded(self, keep: Iterable[str] = ()) -> None:
        """Delete the submission's `conftest.py` and `__init__.py` that pytest would load, except `keep`."""
        for name in self._autoloaded - self.own - {f"work/{path}" for path in keep}:
            if os.path.isfile(path := os.path.join(self.root, name)):
                os.unlink(path)

    def name_of(self, path: Any) -> str:
        """Return the name of a path, or "" if it is outside the scratch folder."""
        full = abspath(os.fsdecode(path))
        if not normcase(full + os.sep).startswith(normcase(self.root + os.sep)):
            return ""
        return full[len(self.root) + 1 :].replace(os.sep, "/") or "."

    def path_of(self, path: Any) -> str:
        """Return a path as the grader knows it: from the working folder."""
        return self.name_of(path).removeprefix("work/")

    def is_own(self, path: Any) -> bool:
        """Return whether a path is one of the suite's files."""
        return self.name_of(path) in self.own

    def is_foreign(self, path: Any) -> bool:
        """Return whether a path is in the scratch folder but not the suite's, so the code may have written it."""
        name = self.name_of(path)
        return bool(name) and name not in self.own

    def record_use(self, event: str, args: tuple[Any, ...]) -> None:
        """An audit hook that records the suite's files that are opened, and the folders that are listed."""
        if event not in ("open", "os.listdir", "os.scandir") or isinstance(args[0], int):
            return
        name = self.name_of(args[0] or ".")
        if event == "open" and name in self.own:
            self.used.add(name.removeprefix("work/"))
        elif event != "open" and f"{name}/".startswith("work/") and not self._is_called_by_runner(sys._getframe(1)):
            self.listed.add(name.removeprefix("work").removeprefix("/") or ".")

    def _is_called_by_runner(self, frame: FrameType | None) -> bool:
        """Return whether pytest or an import has led to `frame`, and not a file of the working folder."""
        while frame and not str(frame.f_globals.get("__name__")).startswith(_RUNNER_PACKAGES):
            if not frame.f_code.co_filename.startswith("<") and self.name_of(frame.f_code.co_filename):
                return False
            frame = frame.f_back
        return True

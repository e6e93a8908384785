"""The test process's folder, in which the suite's files lie among copies of the student's."""

import os
import re
from collections.abc import Iterable, Iterator
from os.path import abspath, normcase
from pathlib import PurePosixPath
from typing import Any

from ..standins.folder import WRITING, Folder

# pytest would load these by itself.
_LOADED_UNASKED = ("conftest.py", "__init__.py")
_LONGEST_ARGUMENT = 4096  # characters of a text that may name files


class Files:
    """Names start from the scratch folder, so those in the working folder with `work/`."""

    def __init__(self, own: Iterable[str]) -> None:
        self.work = os.getcwd()
        self.root = os.path.dirname(self.work)
        self._own = {f"work/{name}" for name in own}
        self._private = set(self._own)
        folders = {folder for name in self._own if name.endswith(".py") for folder in PurePosixPath(name).parents}
        self._loaded_unasked = {str(folder / name) for folder in folders for name in _LOADED_UNASKED}
        self._data_names = {name.rpartition("/")[2] for name in self._own if not name.endswith(".py")}
        self.received: set[str] = set()  # texts from the code under test that have the name of a data file
        self.used: set[str] = set()  # of the suite's own
        self._remove_planted()
        self.folder = Folder(self.root, self._is_shared, WRITING)

    def _remove_planted(self) -> None:
        for name in self._loaded_unasked - self._own:
            if os.path.isfile(path := os.path.join(self.root, name)):
                os.unlink(path)

    def _is_shared(self, name: str) -> bool:
        return name not in self._private and name not in self._loaded_unasked and "__pycache__" not in name

    def state(self) -> object:
        """Once a file may have been written, it equals no earlier one."""
        return object() if self.folder.is_watching else None

    def name_of(self, path: Any) -> str:
        """ "" for a path outside the scratch folder."""
        full = abspath(os.fsdecode(path))
        if not normcase(full + os.sep).startswith(normcase(self.root + os.sep)):
            return ""
        return full[len(self.root) + 1 :].replace(os.sep, "/") or "."

    def is_own(self, path: Any) -> bool:
        return self.name_of(path) in self._own

    def is_foreign(self, path: Any) -> bool:
        """Whether the code under test may have written it."""
        name = self.name_of(path)
        return bool(name) and name not in self._own

    def is_private(self, path: Any) -> bool:
        return self.name_of(path) in self._private

    def notice(self, event: str, args: tuple[Any, ...]) -> None:
        """An audit hook."""
        if event == "open" and not isinstance(args[0], int):
            self.note_use(args[0])
        if event == "open" or event in WRITING:
            self.folder.notice(event, args)

    def note_use(self, path: Any) -> None:
        if (name := self.name_of(path)) in self._own:
            self.used.add(name.removeprefix("work/"))

    def hand_over(self, values: Iterable[object]) -> None:
        """A data file of the suite's becomes shared when a test passes its path on: it is an input."""
        for text in self._texts_with_names(values):
            is_own_idea = text not in self.received and len(text) <= _LONGEST_ARGUMENT
            for path in self._paths_in(text) if is_own_idea else ():
                if self.is_private(path):
                    self.note_use(path)
                    self._private.remove(self.name_of(path))
                    self.folder.offer(self.name_of(path))

    def note_received(self, values: Iterable[object]) -> None:
        self.received.update(self._texts_with_names(values))

    def was_named(self, path: str) -> bool:
        """Whether the code under test has sent or printed a path that may lead to this file."""
        named = [each for text in self.received for each in self._paths_in(text)]
        alike = [each for each in named if os.path.basename(each) == os.path.basename(path)]
        return any(".." in re.split(r"[/\\]", each) or abspath(each) == abspath(path) for each in alike)

    def _texts_with_names(self, values: Iterable[object]) -> Iterator[str]:
        for value in values if self._data_names else ():
            text = value.decode(errors="replace") if type(value) is bytes else value
            if type(text) is str and "\0" not in text and any(name in text for name in self._data_names):
                yield text

    def _paths_in(self, text: str) -> list[str]:
        parts = {text, *text.splitlines(), *re.split(r"[\s<=\"']+", text)}
        return [part for part in parts if os.path.basename(part) in self._data_names]

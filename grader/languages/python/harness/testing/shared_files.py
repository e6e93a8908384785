"""Which files the test process and the code under test have in common, where each has a folder of its own."""

import os
import re
from collections.abc import Iterable, Iterator
from os.path import abspath
from typing import Any

from ..proxies.folder_sync import WRITING, SyncedFolder
from .files import SuiteFiles

_MAX_ARGUMENT_LENGTH = 4096  # characters of a text that may name files


class SharedFiles(SuiteFiles):
    """Decides which files are synced with the code. The suite's are private until a test passes on a path."""

    def __init__(self, own: Iterable[str]) -> None:
        super().__init__(own)
        self._private = set(self.own)
        self._data_names = {name.rpartition("/")[2] for name in self.own if not name.endswith(".py")}
        self._received: set[str] = set()  # texts from the code under test that have the name of a data file
        self.remove_autoloaded()
        self.folder = SyncedFolder(self.root, self._is_shared, WRITING)

    def _is_shared(self, name: str) -> bool:
        """Return whether the file of this name is kept in sync with the code's folder."""
        return name not in self._private and name not in self._autoloaded and "__pycache__" not in name

    def is_private(self, path: Any) -> bool:
        """Return whether a path is one of the suite's files that no test has passed to the code."""
        return self.name_of(path) in self._private

    def is_leftover(self, name: str) -> bool:
        """Return whether the code's file of this name would overwrite one of the suite's.

        If a test has deleted the suite's file, the name becomes shared instead.
        """
        if name in self._private and not os.path.exists(os.path.join(self.root, name)):  # A test has removed it.
            self._private.remove(name)
        return name in self._private

    def share_named_files(self, values: Iterable[object]) -> None:
        """Share each of the suite's data files that these outgoing values name, as it is an input.

        A text that came from the code under test shares nothing.
        """
        for text in self._texts_with_names(values):
            is_own_idea = text not in self._received and len(text) <= _MAX_ARGUMENT_LENGTH
            for path in self._paths_in(text) if is_own_idea else ():
                if self.is_private(path):
                    self._private.remove(self.name_of(path))
                    self.folder.offer(self.name_of(path))

    def note_received(self, values: Iterable[object]) -> None:
        """Record the texts among these incoming values that mention one of the suite's data files."""
        self._received.update(self._texts_with_names(values))

    def was_named(self, path: str) -> bool:
        """Return whether the code under test has sent or printed a path that may lead to this file."""
        named = [each for text in self._received for each in self._paths_in(text)]
        alike = [each for each in named if os.path.basename(each) == os.path.basename(path)]
        return any(".." in re.split(r"[/\\]", each) or abspath(each) == abspath(path) for each in alike)

    def _texts_with_names(self, values: Iterable[object]) -> Iterator[str]:
        """Yield the strings and decoded bytes among `values` that contain the name of a data file."""
        for value in values if self._data_names else ():
            text = value.decode(errors="replace") if type(value) is bytes else value
            if type(text) is str and "\0" not in text and any(name in text for name in self._data_names):
                yield text

    def _paths_in(self, text: str) -> list[str]:
        """Return the words and lines of a text that could be the path of one of the suite's data files."""
        parts = {text, *text.splitlines(), *re.split(r"[\s<=\"']+", text)}
        return [part for part in parts if os.path.basename(part) in self._data_names]

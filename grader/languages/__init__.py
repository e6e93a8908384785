"""For each language: finding the code, building it, facts about its source, and running cases against it."""

from importlib import import_module
from typing import cast

from grader.languages.runner import Language, Located, Runner
from grader.model.assignment import Entry

__all__ = ["Language", "Located", "Runner", "language_of"]


def language_of(entry: Entry) -> Language:
    return cast(Language, import_module(f"{__name__}.{'command' if entry.run else entry.language}"))

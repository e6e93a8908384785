"""A replacement for the package gradescope-utils, which is used whether or not that is installed."""

import functools
import os
import posixpath
import shutil
import sys
import unittest
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from ..suite_requests import SUBMISSION_FOLDER
from .files import SuiteFiles

Decorator = Callable[[Any], Any]


def fill_submission_folder(files: SuiteFiles, paths: Iterable[str]) -> None:
    """Copy these files of the working folder to where the suite expects /autograder/submission."""
    for path in filter(os.path.isfile, paths):
        copy = os.path.join(files.root, SUBMISSION_FOLDER, path)
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        os.makedirs(os.path.join(files.root, "autograder", "results"), exist_ok=True)
        shutil.copy(path, copy)


def is_for_leaderboard(test: object) -> bool:
    """Return whether Gradescope would leave a test's function out of the score."""
    return hasattr(test, "__leaderboard_column__")


def _set_attribute(attribute: str, value: object) -> Decorator:
    """Return a decorator that sets an attribute on a test."""

    def mark(test: Any) -> Any:
        setattr(test, attribute, value)
        return test

    return mark


# The decorators that only mark a test. A suite may pass `val` by name.
_MARKS: dict[str, Any] = {
    "weight": lambda val: _set_attribute("__weight__", val),
    "number": lambda val: _set_attribute("__number__", str(val)),
    "visibility": lambda val: _set_attribute("__visibility__", val),
    "hide_errors": lambda val="Test failed": _set_attribute("__hide_errors__", val),
    "tags": lambda *tags: _set_attribute("__tags__", tags),
}


def _pass_keyword(keyword: str, setter: Callable[[Any], None], **marks: object) -> Decorator:
    """Return a decorator that passes `setter` to a test as that keyword argument, and sets the attributes `marks`."""

    def decorate(test: Any) -> Any:
        @functools.wraps(test)
        def call(*args: object, **keywords: object) -> object:
            return test(*args, **keywords, **{keyword: setter})

        vars(call).update(marks)
        return call

    return decorate


class GradescopeUtils:
    """Provides the package's decorators and helpers. `submitted` has the paths that were handed in."""

    def __init__(self, submitted: Iterable[str]) -> None:
        self.score: float | None = None  # that the running test has set
        self._submitted = [f"/{path}" for path in submitted]

    def install(self) -> None:
        """Put the modules of `gradescope_utils` into `sys.modules`."""
        decorators = _MARKS | {"leaderboard": self._leaderboard, "partial_credit": self._partial_credit}
        contents: dict[str, dict[str, Any]] = {
            "": {"__path__": []},
            ".autograder_utils": {"__path__": []},
            ".autograder_utils.decorators": decorators,
            ".autograder_utils.files": {"check_submitted_files": self._check_submitted_files, "SUBMISSION_BASE": "."},
            ".autograder_utils.json_test_runner": {"JSONTestRunner": unittest.TextTestRunner},
        }
        for suffix, members in contents.items():
            module = sys.modules[f"gradescope_utils{suffix}"] = ModuleType(f"gradescope_utils{suffix}")
            vars(module).update(members)
            if suffix:
                parent, _, name = module.__name__.rpartition(".")
                setattr(sys.modules[parent], name, module)

    def _leaderboard(self, column_name: str, sort_order: str = "desc") -> Decorator:
        """Implement `@leaderboard`: mark the test, and give it a `set_leaderboard_value` that does nothing."""
        return _pass_keyword("set_leaderboard_value", lambda _: None, __leaderboard_column__=column_name)

    def _partial_credit(self, weight: float) -> Decorator:
        """Implement `@partial_credit`: give the test its weight, and a `set_score` function."""
        return _pass_keyword("set_score", self._set_score, __weight__=weight, __partial_credit__=True)

    def _set_score(self, score: float) -> None:
        self.score = float(score)

    def _check_submitted_files(self, paths: Iterable[str], base: str = "") -> list[str]:
        """Return those of `paths` that were not handed in, in whichever folder."""
        endings = {path: "/" + posixpath.normpath(path) for path in paths}
        return [path for path, ending in endings.items() if not any(each.endswith(ending) for each in self._submitted)]

"""Takes the place of the package gradescope-utils, whether or not that is installed."""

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


def _marking(attribute: str, value: object) -> Decorator:
    def mark(test: Any) -> Any:
        setattr(test, attribute, value)
        return test

    return mark


def _weight(val: float) -> Decorator:
    return _marking("__weight__", val)


def _number(val: object) -> Decorator:
    return _marking("__number__", str(val))


def _visibility(val: str) -> Decorator:
    return _marking("__visibility__", val)


def _hide_errors(val: str = "Test failed") -> Decorator:
    return _marking("__hide_errors__", val)


def _tags(*tags: str) -> Decorator:
    return _marking("__tags__", tags)


def _passing(keyword: str, setter: Callable[[Any], None]) -> Decorator:
    def decorate(test: Any) -> Any:
        @functools.wraps(test)
        def call(*args: object, **keywords: object) -> object:
            __tracebackhide__ = True
            return test(*args, **keywords, **{keyword: setter})

        return call

    return decorate


class GradescopeUtils:
    """`submitted` has the path of each file that was handed in."""

    def __init__(self, submitted: Iterable[str]) -> None:
        self.score: float | None = None  # that the running test has set
        self._submitted = [f"/{path}" for path in submitted]

    def install(self) -> None:
        decorators = {
            "weight": _weight,
            "number": _number,
            "visibility": _visibility,
            "hide_errors": _hide_errors,
            "tags": _tags,
            "leaderboard": self._leaderboard,
            "partial_credit": self._partial_credit,
        }
        contents: dict[str, dict[str, Any]] = {
            "": {"__path__": []},
            ".autograder_utils": {"__path__": []},
            ".autograder_utils.decorators": decorators,
            ".autograder_utils.files": {"check_submitted_files": self._missing, "SUBMISSION_BASE": "."},
            ".autograder_utils.json_test_runner": {"JSONTestRunner": unittest.TextTestRunner},
        }
        for suffix, members in contents.items():
            module = sys.modules[f"gradescope_utils{suffix}"] = ModuleType(f"gradescope_utils{suffix}")
            vars(module).update(members)
            if suffix:
                parent, _, name = module.__name__.rpartition(".")
                setattr(sys.modules[parent], name, module)

    def _leaderboard(self, column_name: str, sort_order: str = "desc") -> Decorator:
        mark = _marking("__leaderboard_column__", column_name)
        return lambda test: _passing("set_leaderboard_value", lambda _: None)(mark(test))

    def _partial_credit(self, weight: float) -> Decorator:
        mark = _marking("__partial_credit__", True)
        return lambda test: _passing("set_score", self._set_score)(mark(_weight(weight)(test)))

    def _set_score(self, score: float) -> None:
        self.score = float(score)

    def _missing(self, paths: Iterable[str], base: str = "") -> list[str]:
        """A submission may have its files in a folder."""
        endings = {path: "/" + posixpath.normpath(path) for path in paths}
        return [path for path, ending in endings.items() if not any(each.endswith(ending) for each in self._submitted)]

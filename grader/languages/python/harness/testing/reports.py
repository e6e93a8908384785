"""What the grader is told about tests and their failures."""

import inspect
import linecache
import re
import textwrap
import traceback
from collections.abc import Iterable
from typing import Any

import pytest
from _pytest.compat import NOTSET

from .files import SuiteFiles

_MAX_PLACES, _MAX_LINES, _MAX_MESSAGE_LENGTH = 3, 8, 4000
_PYTESTS_ADVICE = re.compile(r"\n[^\n]*(Use -v to get more diff|Set self.maxDiff to None)[^\n]*|, use '?-vv'? to show")


def id_of(item: pytest.Item, files: SuiteFiles) -> str:
    """Return pytest's id for a test, with the file's path from the working folder and not from its settings."""
    return f"{files.path_of(item.path)}::{str(item.nodeid).partition('::')[2]}"


def describe_test(item: pytest.Item, files: SuiteFiles) -> dict[str, Any]:
    """Return a test's id, location, title, time limit and Gradescope's marks, for the grader."""
    function: Any = getattr(item, "obj", None)
    test_class = getattr(item, "cls", None)
    file, line, _ = item.reportinfo()
    return {
        "id": id_of(item, files),
        "file": files.path_of(file if files.is_own(file) else item.path),
        "line": (line or 0) + 1,
        "title": inspect.cleandoc(getattr(function, "__doc__", None) or "").partition("\n")[0],
        "weight": _str_or_empty(getattr(function, "__weight__", None)),
        "time": _time_limit(item),
        "is_secret": any(getattr(each, "__visibility__", "visible") != "visible" for each in (function, test_class)),
        "can_set_score": hasattr(function, "__partial_credit__"),
        "in_place_of_errors": _str_or_empty(getattr(function, "__hide_errors__", None)),
    }


def _str_or_empty(value: object) -> str:
    return "" if value is None else str(value)


def _time_limit(item: pytest.Item) -> float:
    """Return the seconds that pytest-timeout would allow, or 0."""
    if mark := item.get_closest_marker("timeout"):
        return float((mark.args[0] if mark.args else mark.kwargs.get("timeout")) or 0)
    return float(getattr(item.config, "_env_timeout", None) or 0)  # from its option or its setting


def has_no_variant(item: pytest.Item) -> bool:
    """Return whether an item only stands for a test with an empty list of parameters."""
    return hasattr(item, "callspec") and any(value is NOTSET for value in item.callspec.params.values())


def is_marked_to_skip(item: pytest.Item) -> bool:
    """Return whether the test is decorated to be skipped or to fail, under some condition or always."""
    holders = getattr(item, "obj", None), getattr(item, "cls", None)
    is_skipped_by_unittest = any(getattr(holder, "__unittest_skip__", False) for holder in holders)
    return is_skipped_by_unittest or any(mark.name in ("skip", "skipif", "xfail") for mark in item.iter_markers())


def is_assertion(error: BaseException) -> bool:
    return isinstance(error, AssertionError | pytest.fail.Exception)


def places(frames: Iterable[traceback.FrameSummary], files: SuiteFiles) -> list[list[Any]]:
    """Return the file, line and source of the suite's own statements among `frames`, the outermost first."""
    own = [frame for frame in frames if files.is_own(frame.filename)]
    found = []
    for frame in own[:1] + own[1:][1 - _MAX_PLACES :]:
        first = frame.lineno or 1
        last = min(frame.end_lineno or first, first + _MAX_LINES - 1)
        source = textwrap.dedent("".join(linecache.getlines(frame.filename)[first - 1 : last])).rstrip()
        found.append([files.path_of(frame.filename), first, source])
    return found


def describe_error(error: BaseException, files: SuiteFiles) -> dict[str, Any]:
    """Return the report's members for an exception: the suite's lines, the message, and its class.

    The class is left empty for a failed assertion.
    """
    found = places(traceback.extract_tb(error.__traceback__), files)
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename and files.is_own(error.filename):
        found.append([files.path_of(error.filename), error.lineno or 1, (error.text or "").strip()])
        message = error.msg
    if isinstance(error, pytest.FixtureLookupError):
        message = f"there is no fixture `{error.argname}`"
    message = _PYTESTS_ADVICE.sub("", message[:_MAX_MESSAGE_LENGTH]).replace(files.work, ".").replace(files.root, "~")
    return {"places": found, "message": message, "error": "" if is_assertion(error) else type(error).__name__}


def root_cause(error: BaseException) -> BaseException:
    """Return the exception that pytest has wrapped in an error of its own while importing a file."""
    while type(error).__name__ in ("CollectError", "ConftestImportFailure") and error.__context__:
        error = error.__context__
    return error

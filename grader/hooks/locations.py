"""Finding the line of an assignment's own code that was running."""

import os
import re
import traceback
from collections.abc import Iterable
from pathlib import Path

from grader.hooks.messages import HookFailure
from grader.model.errors import Location

_DUMPED_FRAME = re.compile(r'^  File "(.*)", line (\d+) in ', re.MULTILINE)


def _first_inside(folder: str, frames: Iterable[tuple[str, int | None]]) -> Location | None:
    """Return the first of the (file, line) frames that lies in `folder`, with its path relative to that."""
    prefix = folder + os.sep
    for file, line in frames:
        if file.startswith(prefix):
            return Location(file.removeprefix(prefix).replace(os.sep, "/"), line or 0)
    return None


def describe_error(folder: Path, error: BaseException) -> HookFailure:
    """Return an exception's text, with the innermost line in `folder` that it passed through."""
    frames: list[tuple[str, int | None]]
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno))
    return HookFailure(f"{type(error).__name__}: {error}", _first_inside(str(folder), reversed(frames)))


def of_caller(folder: Path) -> Location | None:
    """Return the innermost line in `folder` on the current thread's stack."""
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_stack()]
    return _first_inside(str(folder), reversed(frames))


def of_dump(folder: Path, dump: str) -> Location | None:
    """Return the innermost line in `folder` from a `faulthandler` dump, whose last thread is the main one."""
    escaped_folder = str(folder).encode("ascii", "backslashreplace").decode()
    frames = [frame for thread in reversed(dump.split("\n\n")) for frame in _DUMPED_FRAME.findall(thread)]
    return _first_inside(escaped_folder, [(file, int(line)) for file, line in frames])

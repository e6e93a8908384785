"""Advice for student code that looks for a file that is not there."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from grader.model.observation import StepOutcome, Stop
from grader.model.submission import Build

_NOT_FOUND = re.compile(r"FileNotFound|NoSuchFile|No such file|cannot find the (file|path)")
_FILE_NAME = re.compile(r"""["']([^"'\n]{1,200}\.\w{1,8})["']""")
_OUTSIDE = re.compile(r"[/\\]|\w:|\.\.")


def missing_file_advice(message: str, outcome: StepOutcome, build: Build, names: Collection[str]) -> str:
    """Return advice that lists the data files, if the code seems not to have found a file; otherwise empty.

    `names` are the assignment's `files`, which students have. A case's own files may be secret.
    """
    if not names:
        return ""
    listing = f"The assignment's files are in the working folder: {', '.join(sorted(names))}."
    has_exited = outcome.stop is Stop.EXITED or bool(outcome.exit_code and not outcome.raised)
    if _NOT_FOUND.search(message) or (has_exited and _NOT_FOUND.search(outcome.stderr + outcome.stdout)):
        return listing
    if has_exited and (other := _find_wrong_file_name(build, names)):  # It may have caught the error, and said nothing.
        return f"Your code names {other}, which may be a file that it did not find. {listing}"
    return ""


def _find_wrong_file_name(build: Build, names: Collection[str]) -> str:
    """Return a file name in the source with the suffix of one of `names`, unless it names one of those too."""
    suffixes = {PurePosixPath(name).suffix for name in names}
    paths = [path for source in build.sources.values() for path in _FILE_NAME.findall(source)]
    if any(re.split(r"[/\\]", path)[-1] in names and not _OUTSIDE.match(path) for path in paths):
        return ""
    return next((path for path in paths if PurePosixPath(path).suffix in suffixes), "")

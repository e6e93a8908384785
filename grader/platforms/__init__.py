"""The course platforms' file names and grade sheets. Each has a module, and an entry in `PLATFORMS`."""

from pathlib import Path

from grader.platforms.autolab import Autolab
from grader.platforms.canvas import Canvas
from grader.platforms.gradescope import Gradescope
from grader.platforms.moodle import Moodle
from grader.platforms.protocol import GradebookPlatform, Platform

_GRADEBOOKS: tuple[GradebookPlatform, ...] = (Moodle(), Canvas())
# Those with the most distinctive file names come first.
PLATFORMS: tuple[Platform, ...] = (Gradescope(), Moodle(), Autolab(), Canvas())
SHEET_NAMES = {name for platform in _GRADEBOOKS for name in platform.sheet_names}


def detect_download(entries: list[Path]) -> Platform | None:
    """Return the platform whose download holds these entries, if any."""
    return next((platform for platform in PLATFORMS if platform.is_download(entries)), None)


def detect_sheet(headings: list[str], rows: list[list[str]]) -> GradebookPlatform | None:
    """Return the platform that exported a sheet with these headings and rows, if any."""
    return next((platform for platform in _GRADEBOOKS if platform.is_sheet(headings, rows)), None)


def gradebook_named(name: str) -> GradebookPlatform | None:
    """Return the platform of this name, or None unless it takes grades as a sheet."""
    return next((platform for platform in _GRADEBOOKS if platform.name == name), None)

"""The course platforms. Each has a module with all that is specific to it, and an entry in `PLATFORMS`."""

from pathlib import Path

from grader.platforms.autolab import Autolab
from grader.platforms.canvas import Canvas
from grader.platforms.gradescope import Gradescope
from grader.platforms.moodle import Moodle
from grader.platforms.protocol import GradebookPlatform, HostingPlatform, Platform

# Those with the most distinctive file names come first.
PLATFORMS: tuple[GradebookPlatform | HostingPlatform, ...] = (Gradescope(), Moodle(), Autolab(), Canvas())

_GRADEBOOKS = {platform.name: platform for platform in PLATFORMS if isinstance(platform, GradebookPlatform)}
_HOSTS = {platform.name.lower(): platform for platform in PLATFORMS if isinstance(platform, HostingPlatform)}
SHEET_NAMES = {name for platform in _GRADEBOOKS.values() for name in platform.sheet_names}


def of_download(entries: list[Path]) -> Platform | None:
    """Return the platform whose download holds these entries, if any."""
    for platform in PLATFORMS:
        if platform.is_download(entries):
            return platform
    return None


def of_sheet(headings: list[str], rows: list[list[str]]) -> GradebookPlatform | None:
    """Return the platform that exported a sheet with these headings and rows, if any."""
    for platform in _GRADEBOOKS.values():
        if platform.is_sheet(headings, rows):
            return platform
    return None


def gradebook_named(name: str) -> GradebookPlatform | None:
    return _GRADEBOOKS.get(name)


def host_named(name: str) -> HostingPlatform:
    """Return the platform that `grader export --for` calls `name`."""
    return _HOSTS[name]

"""Hiding a class's folder from the machine's other users."""

import re
import stat
import sys
from contextlib import suppress
from pathlib import Path

_GRADER_FILES = re.compile(
    r"\.state|students|sources|release|(index|term)\.html|junit\.xml"
    r"|(grades|marks|changes|invitations|canvas|moodle|term)(-excel|-upload)?(-\d+)?\.csv"
)
_GROUP_AND_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def restrict_permissions(out: Path) -> list[str]:
    """Take group and other permissions off what the grader wrote in `out`. Return a warning if that fails.

    `out` itself is restricted only if it holds nothing else, as it may be a home folder or a shared one.
    """
    if sys.platform == "win32":  # It has no such permission bits.
        return []
    entries = list(out.iterdir())
    ours = [entry for entry in entries if _GRADER_FILES.fullmatch(entry.name) and entry.exists()]
    for path in [*ours, out] if ours == entries else ours:
        with suppress(OSError):  # The warning below covers it, and a disk that ignores permissions too.
            path.chmod(stat.S_IMODE(path.stat().st_mode) & ~_GROUP_AND_OTHERS)
    if any(path.stat().st_mode & _GROUP_AND_OTHERS for path in ours) and out.stat().st_mode & _GROUP_AND_OTHERS:
        return [f"{out} cannot be made private: it is another user's, or its disk has no permissions."]
    return []

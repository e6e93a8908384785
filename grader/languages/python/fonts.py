"""Caches matplotlib's font list, which it would otherwise rebuild in each case's empty home folder."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from grader.storage import cache
from grader.storage.digests import digest

_TIMEOUT = 120


def font_lists(packages: list[Path]) -> dict[str, bytes]:
    """Return the font lists to stage, by path, where the harness looks for them. Empty without matplotlib."""
    for package in packages:
        if package.name == "matplotlib":
            with suppress(OSError, ValueError, LookupError, subprocess.SubprocessError):  # It works without, if slowly.
                key = digest({}, str(package), (package / "font_manager.py").stat().st_mtime_ns)
                lists = cache.get_or_compute("fonts", key, partial(_build_lists, package))
                return {f"packages/font-lists/{name}": text.encode() for name, text in lists.items()}
    return {}


def _build_lists(package: Path) -> dict[str, str]:
    """Import matplotlib in a new process, and return the font lists that it writes, by file name."""
    with tempfile.TemporaryDirectory(prefix="rungrader-fonts-") as folder:
        settings = {"MPLCONFIGDIR": folder, "MPL_IGNORE_SYSTEM_FONTS": "1", "MPLBACKEND": "agg"}
        code = "import sys; sys.path.append(sys.argv[1]); import matplotlib.font_manager"
        command = [sys.executable, "-P", "-c", code, str(package.parent)]
        environment = os.environ | settings
        subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=_TIMEOUT, check=True)
        return {path.name: _own_fonts_only(path.read_bytes()) for path in Path(folder).glob("fontlist-*.json")}


def _own_fonts_only(data: bytes) -> str:
    """Return a font list without the system's fonts, so that it is the same on every machine."""
    manager = json.loads(data)
    for kind in ("ttflist", "afmlist"):
        manager[kind] = [font for font in manager[kind] if not os.path.isabs(font["fname"])]
    return json.dumps(manager)

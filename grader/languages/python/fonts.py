"""matplotlib's list of fonts. It keeps that in the home folder, so each case would have to make it anew."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from grader.languages.files import cache_folder
from grader.storage.files import atomic_write

_MAX_SECONDS = 120


def font_lists(packages: list[Path]) -> dict[str, bytes]:
    """The files for the stage, where the harness's adjustments look for them. None without matplotlib."""
    lists = {}
    for package in packages:
        if package.name == "matplotlib":
            with suppress(OSError, ValueError, LookupError, subprocess.SubprocessError):  # It works without, if slowly.
                lists = {f"packages/font-lists/{name}": data for name, data in _kept_lists(package).items()}
    return lists


@cache
def _kept_lists(package: Path) -> dict[str, bytes]:
    installation = f"{package} {(package / 'font_manager.py').stat().st_mtime_ns}"
    import hashlib  # It is slow to load, and most assignments need no fonts.

    folder = cache_folder() / f"fonts-{hashlib.sha256(os.fsencode(installation)).hexdigest()[:20]}"
    if kept := {path.name: path.read_bytes() for path in folder.glob("fontlist-*.json")}:
        return kept
    lists = _new_lists(package)
    with suppress(OSError):
        for name, data in lists.items():
            atomic_write(folder / name, data)
    return lists


def _new_lists(package: Path) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory(prefix="rungrader-fonts-") as folder:
        settings = {"MPLCONFIGDIR": folder, "MPL_IGNORE_SYSTEM_FONTS": "1", "MPLBACKEND": "agg"}
        code = "import sys; sys.path.append(sys.argv[1]); import matplotlib.font_manager"
        command = [sys.executable, "-P", "-c", code, str(package.parent)]
        environment = os.environ | settings
        subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=_MAX_SECONDS, check=True)
        return {path.name: _own_fonts_only(path.read_bytes()) for path in Path(folder).glob("fontlist-*.json")}


def _own_fonts_only(data: bytes) -> bytes:
    """Those that come with matplotlib, which it lists by relative paths, are the same on every machine."""
    manager = json.loads(data)
    for kind in ("ttflist", "afmlist"):
        manager[kind] = [font for font in manager[kind] if not os.path.isabs(font["fname"])]
    return json.dumps(manager).encode()

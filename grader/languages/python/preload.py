"""Which of an assignment's packages the fork server can import for all its forks. See `harness/preload.py`."""

import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.languages.packages import public_modules
from grader.sandbox.child import PYTHON
from grader.storage import cache
from grader.storage.digests import digest

_TRIAL = """
import sys
_, folder, name, *paths = sys.argv
sys.path.append(folder)
from harness.preload import leaves_nothing
print(leaves_nothing(name, paths), end="")
"""
_MAX_SECONDS = 120


def preloadable(packages: tuple[str, ...], paths: Sequence[Path], environment: Mapping[str, str]) -> list[str]:
    """`paths` has what they need too. Of that, numpy counts: it may be what makes another package slow to import."""
    if not packages or sys.platform != "linux":
        return []
    candidates = dict.fromkeys([*(path.name for path in paths if path.name == "numpy"), *public_modules(packages)])
    key = digest({}, sys.version, list(candidates), [(str(path), path.stat().st_mtime_ns) for path in paths])
    names: list[str] | None = cache.load("preloadable", key)
    if names is None:
        names = [name for name in candidates if _leaves_nothing(name, paths, environment)]
        cache.store("preloadable", key, names)
    return names


def _leaves_nothing(name: str, paths: Sequence[Path], environment: Mapping[str, str]) -> bool:
    """It may print nothing either."""
    command = [*PYTHON, "-c", _TRIAL, str(Path(__file__).parent), name, *map(str, paths)]
    with tempfile.TemporaryDirectory(prefix="rungrader-import-") as home:
        settings = {**environment, "HOME": home, "TMPDIR": home}
        try:
            done = subprocess.run(
                command, cwd=home, env=settings, input=b"", capture_output=True, timeout=_MAX_SECONDS, check=False
            )
        except subprocess.TimeoutExpired:
            return False
    return (done.stdout, done.stderr) == (b"True", b"")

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

_CHECK = """
import sys
_, folder, name, *paths = sys.argv
sys.path.append(folder)
from harness.preload import imports_cleanly
print(imports_cleanly(name, paths), end="")
"""
_TIMEOUT = 120


def preloadable(packages: tuple[str, ...], paths: Sequence[Path], environment: Mapping[str, str]) -> list[str]:
    """Return the modules of `packages` that a fork server can import with no side effect. The answer is cached.

    `paths` has their dependencies too. Of those only numpy is tried, as it may be what makes a package slow to import.
    """
    if not packages or sys.platform != "linux":
        return []
    candidates = dict.fromkeys([*(path.name for path in paths if path.name == "numpy"), *public_modules(packages)])
    key = digest({}, sys.version, list(candidates), [(str(path), path.stat().st_mtime_ns) for path in paths])
    return cache.get_or_compute(
        "preloadable", key, lambda: [name for name in candidates if _imports_cleanly(name, paths, environment)]
    )


def _imports_cleanly(name: str, paths: Sequence[Path], environment: Mapping[str, str]) -> bool:
    """Import a module in a new process, and return whether it printed nothing and left no thread or file behind."""
    command = [*PYTHON, "-c", _CHECK, str(Path(__file__).parent), name, *map(str, paths)]
    with tempfile.TemporaryDirectory(prefix="rungrader-import-") as home:
        settings = {**environment, "HOME": home, "TMPDIR": home}
        try:
            done = subprocess.run(
                command, cwd=home, env=settings, input=b"", capture_output=True, timeout=_TIMEOUT, check=False
            )
        except subprocess.TimeoutExpired:
            return False
    return (done.stdout, done.stderr) == (b"True", b"")

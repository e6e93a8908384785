"""The disk cache, in the user's cache folder. Everything works without it, only more slowly."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from grader.storage.files import atomic_write

T = TypeVar("T")

_MAX_ENTRIES = 200  # in each section


def cache_folder() -> Path:
    """Return the root of the cache. It may not exist, or not be writable."""
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")).absolute() / "rungrader"


def load(section: str, key: str) -> Any:
    """Return the JSON data that is cached under a key, or None."""
    try:
        return json.loads((cache_folder() / section / f"{key}.json").read_bytes())
    except (OSError, ValueError):
        return None


def store(section: str, key: str, data: object) -> None:
    """Cache JSON data under a key if the cache is writable, and evict the section's oldest entries."""
    folder = cache_folder() / section
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        atomic_write(folder / f"{key}.json", json.dumps(data), durable=False)
        for path in sorted(folder.glob("*.json"), key=lambda path: path.stat().st_mtime)[:-_MAX_ENTRIES]:
            path.unlink()


def get_or_compute(section: str, key: str, compute: Callable[[], T]) -> T:
    """Return the JSON data that is cached under a key, or else compute and cache it."""
    data: T | None = load(section, key)
    if data is None:
        data = compute()
        store(section, key, data)
    return data


def get_or_fill_folder(name: str, marker: str, fill: Callable[[Path], object]) -> tuple[Path, bool]:
    """Return a cached folder that has a file like the glob `marker`, or else make one and have `fill` write into it.

    The flag is True if the new folder could not be put into the cache, so that the caller must remove it.
    """
    cached = cache_folder() / name
    if any(cached.glob(marker)):
        return cached, False
    try:
        cached.parent.mkdir(parents=True, exist_ok=True)
        temporary = Path(tempfile.mkdtemp(dir=cached.parent))
    except OSError:
        temporary = Path(tempfile.mkdtemp(prefix=f"rungrader-{name}-"))
    try:
        temporary.chmod(0o755)
        fill(temporary)
    except BaseException:
        shutil.rmtree(temporary)
        raise
    try:
        return temporary.rename(cached), False
    except OSError:  # There is no cache, or another grader has just filled it.
        return temporary, True

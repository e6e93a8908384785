"""Plain data that takes time to make, kept in the user's cache folder between runs."""

import json
from contextlib import suppress
from typing import Any

from grader.languages.files import cache_folder
from grader.storage.files import atomic_write

_MAX_KEPT = 200  # of each kind


def find(kind: str, key: str) -> Any:
    """What was kept under this key, or None."""
    try:
        return json.loads((cache_folder() / kind / f"{key}.json").read_bytes())
    except (OSError, ValueError):
        return None


def keep(kind: str, key: str, data: object) -> None:
    folder = cache_folder() / kind
    with suppress(OSError):  # There may be no cache.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        atomic_write(folder / f"{key}.json", json.dumps(data), durable=False)
        for path in sorted(folder.glob("*.json"), key=lambda path: path.stat().st_mtime)[:-_MAX_KEPT]:
            path.unlink()

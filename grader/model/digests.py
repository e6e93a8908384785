"""Short names for the contents of files, and for this grader's own code."""

import hashlib
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path


def digest(files: Mapping[str, bytes], *more: object) -> str:
    """Books hold these digests, so the formula must not change."""
    total = hashlib.sha256(repr(more).encode())
    for name, data in sorted(files.items()):
        total.update(f"{name!r}{len(data)}:".encode() + data)
    return total.hexdigest()[:32]


def files_below(root: Path, tops: Iterable[Path]) -> dict[str, bytes]:
    paths = (path for top in tops for path in top.rglob("*") if "__pycache__" not in path.parts and path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


@cache
def grader_files() -> dict[str, bytes]:
    package = Path(__file__).parents[1]
    parts = [each for each in package.iterdir() if each.is_dir() and each.name != "bundled"]
    return files_below(package, parts) | {each.name: each.read_bytes() for each in package.glob("*.py")}


def grader_digest() -> str:
    return digest(grader_files(), sys.version_info[:2])

"""Short names for the contents of files, and for this grader's own code."""

import hashlib
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from grader.storage.files import walk


def digest(files: Mapping[str, bytes], *more: object) -> str:
    """Books hold these digests, so the formula must not change."""
    total = hashlib.sha256(repr(more).encode())
    for name, data in sorted(files.items()):
        total.update(f"{name!r}{len(data)}:".encode() + data)
    return total.hexdigest()[:32]


def file_digest(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_digest(folder: Path, without: Collection[str] = ()) -> str:
    """No file is held in memory."""
    return digest({}, sorted((name, file_digest(path)) for name, path in _paths(folder, folder) if name not in without))


def files_below(root: Path, tops: Iterable[Path], private: Collection[Path] = ()) -> dict[str, bytes]:
    """Return the files below `tops` by their paths from `root`. `private` is as for `walk`."""
    files = {}
    for top in tops:
        for name, path in _paths(root, top, private):
            with open(path, "rb") as file:
                files[name] = file.read()
    return files


def _paths(root: Path, top: Path, private: Collection[Path] = ()) -> Iterator[tuple[str, str]]:
    """Without `Path.rglob`, whose objects take longer to make than the grader's own files take to read."""
    for folder, names in walk(top, ("__pycache__",), private):
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        for name in names:
            if os.path.isfile(path := os.path.join(folder, name)):
                yield prefix + name, path


@cache
def grader_files() -> dict[str, bytes]:
    package = Path(__file__).parents[1]
    parts = [each for each in package.iterdir() if each.is_dir() and each.name not in ("bundled", "__pycache__")]
    return files_below(package, parts) | {each.name: each.read_bytes() for each in package.glob("*.py")}


def grader_digest() -> str:
    return digest(grader_files(), sys.version_info[:2])

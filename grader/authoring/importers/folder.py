"""Reading the folder or zip file that is imported."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from grader.model.errors import UsageError
from grader.model.text import format_size
from grader.visibility.folder import CLUTTER

Files = dict[PurePosixPath, bytes]

_MAX_FILES = 5000
_MAX_BYTES = 256 * 2**20
_MAX_LISTED = 8


class _File(NamedTuple):
    path: PurePosixPath
    size: int
    read: Callable[[], bytes]


def read(source: Path) -> tuple[Files, list[str]]:
    """Its files, by their paths below any folders that only wrap them, and notes on what was not read."""
    links: list[PurePosixPath] = []
    try:
        if source.is_dir():
            files = _contents(source, _in_folder(source, links))
        else:
            with zipfile.ZipFile(source) as archive:
                files = _contents(source, _in_archive(archive))
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise UsageError(f"`{source}` is neither a folder nor a zip file that can be read.") from None
    except OSError as error:
        raise UsageError(f"Cannot read `{error.filename or source}`: {error.strerror}.") from None
    return _unwrapped(files), [f"Links and special files were not read: {listed(links)}."] if links else []


def listed(names: Iterable[object]) -> str:
    """Paths or names, for a message."""
    texts = sorted(set(map(str, names)))
    more = f" and {len(texts) - _MAX_LISTED} more" if len(texts) > _MAX_LISTED else ""
    return ", ".join(texts[:_MAX_LISTED]) + more


def below(files: Files, folder: PurePosixPath) -> Files:
    """The files in a folder, by their paths from it."""
    return {path.relative_to(folder): data for path, data in files.items() if path.is_relative_to(folder)}


def is_hidden(path: PurePosixPath) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _in_folder(source: Path, links: list[PurePosixPath]) -> Iterator[_File]:
    for parent, folders, names in os.walk(source, onerror=_raise):
        folders[:] = [name for name in folders if name not in CLUTTER and not Path(parent, name, "pyvenv.cfg").exists()]
        for name in {*folders, *names} - CLUTTER:
            place = Path(parent, name)
            path = PurePosixPath(place.relative_to(source).as_posix())
            if not _is_plain(place, source):
                links.append(path)
            elif place.is_file():
                yield _File(path, place.stat().st_size, place.read_bytes)


def _is_plain(place: Path, source: Path) -> bool:
    """A link to a file in the same folder counts as a copy of it."""
    if place.is_symlink():
        return place.is_file() and place.resolve().is_relative_to(source.resolve())
    return place.is_file() or place.is_dir()


def _raise(error: OSError) -> None:
    raise error


def _in_archive(archive: zipfile.ZipFile) -> Iterator[_File]:
    for member in archive.infolist():
        path = PurePosixPath(member.filename.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or ":" in member.filename:
            raise UsageError(f"The zip file has a path that may lead out of it: {member.filename}. Pack it again.")
        if path.name and not member.is_dir() and CLUTTER.isdisjoint(path.parts):
            yield _File(path, member.file_size, partial(archive.read, member))


def _contents(source: Path, found: Iterable[_File]) -> Files:
    files = []
    total = 0
    for file in found:
        files.append(file)
        total += file.size
        if len(files) > _MAX_FILES or total > _MAX_BYTES:
            limit = f"{_MAX_FILES:,} files or {format_size(_MAX_BYTES)}"
            raise UsageError(f"`{source}` has over {limit}. Give a folder with one assignment's tests and solution.")
    return {file.path: file.read() for file in sorted(files, key=lambda file: file.path)}


def _unwrapped(files: Files) -> Files:
    while len(tops := {path.parts[0] for path in files}) == 1:
        top = PurePosixPath(tops.pop())
        if top in files or top.name == "tests" or top / "__init__.py" in files:
            break
        files = below(files, top)
    return files

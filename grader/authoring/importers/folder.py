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


def read_source(source: Path) -> tuple[Files, list[str]]:
    """Return the files of a folder or zip file, and notes on what was not read. Raises `UsageError`.

    Paths start below any folders that only wrap the rest.
    """
    links: list[PurePosixPath] = []
    try:
        if source.is_dir():
            files = _read_within_limits(source, _list_folder(source, links))
        else:
            with zipfile.ZipFile(source) as archive:
                files = _read_within_limits(source, _list_archive(archive))
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise UsageError(f"`{source}` is neither a folder nor a zip file that can be read.") from None
    except OSError as error:
        raise UsageError(f"Cannot read `{error.filename or source}`: {error.strerror}.") from None
    return _strip_wrappers(files), [f"Links and special files were not read: {format_list(links)}."] if links else []


def format_list(names: Iterable[object]) -> str:
    """Return the first few names, sorted and joined with commas, and how many more there are."""
    texts = sorted(set(map(str, names)))
    more = f" and {len(texts) - _MAX_LISTED} more" if len(texts) > _MAX_LISTED else ""
    return ", ".join(texts[:_MAX_LISTED]) + more


def files_in(files: Files, folder: PurePosixPath) -> Files:
    """Return the files in and below `folder`, by their paths from it."""
    return {path.relative_to(folder): data for path, data in files.items() if path.is_relative_to(folder)}


def is_dotfile(path: PurePosixPath) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _list_folder(source: Path, links: list[PurePosixPath]) -> Iterator[_File]:
    """Yield the files below `source`, except clutter and virtualenvs. Add skipped links to `links`."""
    for parent, folders, names in os.walk(source, onerror=_raise):
        folders[:] = [name for name in folders if name not in CLUTTER and not Path(parent, name, "pyvenv.cfg").exists()]
        for name in {*folders, *names} - CLUTTER:
            full_path = Path(parent, name)
            path = PurePosixPath(full_path.relative_to(source).as_posix())
            if not _is_readable(full_path, source):
                links.append(path)
            elif full_path.is_file():
                yield _File(path, full_path.stat().st_size, full_path.read_bytes)


def _is_readable(full_path: Path, source: Path) -> bool:
    """Return whether a path is a regular file, a folder, or a link to a file inside `source`."""
    if full_path.is_symlink():
        return full_path.is_file() and full_path.resolve().is_relative_to(source.resolve())
    return full_path.is_file() or full_path.is_dir()


def _raise(error: OSError) -> None:
    raise error


def _list_archive(archive: zipfile.ZipFile) -> Iterator[_File]:
    """Yield the files of a zip archive, except clutter. Raises `UsageError` for a path that may lead out of it."""
    for member in archive.infolist():
        path = PurePosixPath(member.filename.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or ":" in member.filename:
            raise UsageError(f"The zip file has a path that may lead out of it: {member.filename}. Pack it again.")
        if path.name and not member.is_dir() and CLUTTER.isdisjoint(path.parts):
            yield _File(path, member.file_size, partial(archive.read, member))


def _read_within_limits(source: Path, found: Iterable[_File]) -> Files:
    files = []
    total = 0
    for file in found:
        files.append(file)
        total += file.size
        if len(files) > _MAX_FILES or total > _MAX_BYTES:
            limit = f"{_MAX_FILES:,} files or {format_size(_MAX_BYTES)}"
            raise UsageError(f"`{source}` has over {limit}. Give a folder with one assignment's tests and solution.")
    return {file.path: file.read() for file in sorted(files, key=lambda file: file.path)}


def _strip_wrappers(files: Files) -> Files:
    """Remove top folders that hold all the files, unless one is `tests` or a Python package."""
    while len(tops := {path.parts[0] for path in files}) == 1:
        top = PurePosixPath(tops.pop())
        if top in files or top.name == "tests" or top / "__init__.py" in files:
            break
        files = files_in(files, top)
    return files

"""Putting a scratch folder back as it was, while a process lives in it.

That process could swap a folder for a link at any moment. So everything here goes by descriptors, and follows no link.
"""

import os
import shutil
import stat
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

_LARGEST_COPY = 8 * 2**20  # A larger file cannot be put back.


class _Entry(NamedTuple):
    about: os.stat_result
    data: bytes | None = None  # of a file
    entries: "dict[str, _Entry] | None" = None  # of a folder


class _CannotRestore(Exception):
    pass


class Checkpoint:
    """What some folders hold now, without the entries to skip that each is given with. Not for Windows."""

    def __init__(self, folders: Mapping[str, Collection[str]]) -> None:
        self._skipped = folders
        self._saved: dict[str, dict[str, _Entry]] | None = {}
        try:
            for path, skipped in folders.items():
                with _opened(f"{path}/.") as folder:
                    self._saved[path] = _save_folder(folder, skipped)
        except (OSError, RecursionError):
            self._saved = None

    def restore(self) -> bool:
        """Remove what is new, and rewrite the files that have changed. False if that is not enough."""
        if self._saved is None:
            return False
        try:
            for path, entries in self._saved.items():
                with _opened(f"{path}/.") as folder:
                    _restore_folder(folder, entries, self._skipped[path])
        except (OSError, RecursionError, _CannotRestore):
            return False
        return True


@contextmanager
def _opened(name: str, folder: int | None = None, mode: int = os.O_RDONLY) -> Iterator[int]:
    if sys.platform != "win32":
        mode |= os.O_NOFOLLOW | os.O_NONBLOCK
    descriptor = os.open(name, mode, dir_fd=folder)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _save_folder(folder: int, skipped: Collection[str] = ()) -> dict[str, _Entry]:
    return {name: _save(name, folder) for name in os.listdir(folder) if name not in skipped}


def _save(name: str, folder: int) -> _Entry:
    about = os.lstat(name, dir_fd=folder)
    if stat.S_ISDIR(about.st_mode):
        with _opened(name, folder) as inner:
            return _Entry(about, entries=_save_folder(inner))
    if not stat.S_ISREG(about.st_mode):
        return _Entry(about)
    with _opened(name, folder) as file:
        # A file's clock ticks slowly, so a write that came soon could otherwise leave its time as it is.
        os.utime(file, ns=(about.st_atime_ns, about.st_mtime_ns - 1000))
        data = os.read(file, about.st_size) if about.st_size <= _LARGEST_COPY else None
        return _Entry(os.fstat(file), data)


def _restore_folder(folder: int, saved: Mapping[str, _Entry], skipped: Collection[str] = ()) -> None:
    for name in os.listdir(folder):
        if name not in saved and name not in skipped:
            _remove(name, folder)
    for name, entry in saved.items():
        _restore(name, folder, entry)


def _remove(name: str, folder: int) -> None:
    if stat.S_ISDIR(os.lstat(name, dir_fd=folder).st_mode):
        shutil.rmtree(name, dir_fd=folder)
    else:
        os.unlink(name, dir_fd=folder)


def _restore(name: str, folder: int, saved: _Entry) -> None:
    before, now = saved.about, os.lstat(name, dir_fd=folder)
    if not os.path.samestat(before, now) or before.st_mode != now.st_mode:
        raise _CannotRestore
    if saved.entries is not None:
        with _opened(name, folder) as inner:
            _restore_folder(inner, saved.entries)
    elif (before.st_size, before.st_mtime_ns) != (now.st_size, now.st_mtime_ns):
        _rewrite(name, folder, saved)


def _rewrite(name: str, folder: int, saved: _Entry) -> None:
    """In place, as the process may have the file open."""
    with _opened(name, folder, os.O_WRONLY) as file:
        if saved.data is None or not os.path.samestat(saved.about, os.fstat(file)):
            raise _CannotRestore
        os.ftruncate(file, 0)
        if os.write(file, saved.data) != saved.about.st_size:
            raise _CannotRestore
        os.utime(file, ns=(saved.about.st_atime_ns, saved.about.st_mtime_ns))

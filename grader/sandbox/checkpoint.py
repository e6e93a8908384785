"""Saving and restoring a scratch folder's contents while a process is running in it.

That process could swap a folder for a link at any moment. So everything here goes by descriptors, and follows no link.
"""

import os
import shutil
import stat
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

_MAX_COPY_SIZE = 8 * 2**20  # A larger file cannot be restored.


class _Entry(NamedTuple):
    status: os.stat_result
    data: bytes | None = None  # of a file
    entries: "dict[str, _Entry] | None" = None  # of a folder


class Checkpoint:
    """A copy of some folders. `folders` gives, for each path, the entry names to leave alone. Not for Windows."""

    def __init__(self, folders: Mapping[str, Collection[str]]) -> None:
        self._skipped = folders
        self._saved: dict[str, dict[str, _Entry]] | None = {}
        try:
            for path, skipped in folders.items():
                with _open_no_follow(f"{path}/.") as folder:
                    self._saved[path] = _save_folder(folder, skipped)
        except (OSError, RecursionError):
            self._saved = None

    def restore(self) -> bool:
        """Remove what is new, and rewrite the files that have changed. Return False if that is not enough."""
        if self._saved is None:
            return False
        try:
            for path, entries in self._saved.items():
                with _open_no_follow(f"{path}/.") as folder:
                    _restore_folder(folder, entries, self._skipped[path])
        except (OSError, RecursionError):
            return False
        return True


@contextmanager
def _open_no_follow(name: str, folder: int | None = None, mode: int = os.O_RDONLY) -> Iterator[int]:
    """Yield a descriptor for `name` in the open `folder`, without following a link or blocking on a pipe."""
    if sys.platform != "win32":
        mode |= os.O_NOFOLLOW | os.O_NONBLOCK
    descriptor = os.open(name, mode, dir_fd=folder)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _save_folder(folder: int, skipped: Collection[str] = ()) -> dict[str, _Entry]:
    """Record each entry of the open `folder`, by name, except those that are `skipped`."""
    return {name: _save_entry(name, folder) for name in os.listdir(folder) if name not in skipped}


def _save_entry(name: str, folder: int) -> _Entry:
    """Record one entry of the open `folder`: its status and, for a folder or a small file, its contents."""
    status = os.lstat(name, dir_fd=folder)
    if stat.S_ISDIR(status.st_mode):
        with _open_no_follow(name, folder) as inner:
            return _Entry(status, entries=_save_folder(inner))
    if not stat.S_ISREG(status.st_mode):
        return _Entry(status)
    with _open_no_follow(name, folder) as file:
        # A file's clock ticks slowly, so a write that came soon could otherwise leave its time as it is.
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns - 1000))
        data = os.read(file, status.st_size) if status.st_size <= _MAX_COPY_SIZE else None
        return _Entry(os.fstat(file), data)


def _restore_folder(folder: int, saved: Mapping[str, _Entry], skipped: Collection[str] = ()) -> None:
    """Remove the entries of an open folder that are neither saved nor skipped, and restore the saved ones."""
    for name in os.listdir(folder):
        if name in saved or name in skipped:
            continue
        if stat.S_ISDIR(os.lstat(name, dir_fd=folder).st_mode):
            shutil.rmtree(name, dir_fd=folder)
        else:
            os.unlink(name, dir_fd=folder)
    for name, entry in saved.items():
        _restore_entry(name, folder, entry)


def _restore_entry(name: str, folder: int, saved: _Entry) -> None:
    """Undo the changes to one saved entry. Raise `OSError` if it was replaced or its mode changed."""
    before, now = saved.status, os.lstat(name, dir_fd=folder)
    if not os.path.samestat(before, now) or before.st_mode != now.st_mode:
        raise OSError("it was replaced")
    if saved.entries is not None:
        with _open_no_follow(name, folder) as inner:
            _restore_folder(inner, saved.entries)
    elif (before.st_size, before.st_mtime_ns) != (now.st_size, now.st_mtime_ns):
        _rewrite(name, folder, saved)


def _rewrite(name: str, folder: int, saved: _Entry) -> None:
    """Write a file's saved data and times back. It is done in place, as the process may have the file open."""
    with _open_no_follow(name, folder, os.O_WRONLY) as file:
        if saved.data is None or not os.path.samestat(saved.status, os.fstat(file)):
            raise OSError("it was too large to save, or was replaced")
        os.ftruncate(file, 0)
        if os.write(file, saved.data) != saved.status.st_size:
            raise OSError("the disk is full")
        os.utime(file, ns=(saved.status.st_atime_ns, saved.status.st_mtime_ns))

"""Keeping the two ends' folders in sync. Changes travel with the messages.

So nothing but folders and plain files can arrive, and only under names that this end accepts.
"""

import os
import sys
from collections.abc import Callable, Iterable
from os import chmod, makedirs, rmdir, scandir, unlink
from os import stat as status_of
from time import time_ns
from typing import Any

Change = tuple[str, bytes | None, int | None]  # a name; its contents, if it is a file; its mode, unless it is gone

_STREAMS = ("stdin", "stdout", "stderr")
# Audit events after which files may change.
WRITING = frozenset(
    ["os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate", "os.link", "os.chmod", "sqlite3.connect"]
)
STARTING = frozenset(["os.system", "os.fork", "os.posix_spawn", "os.spawn", "subprocess.Popen"])
# A file's times are coarse, so one that was written this recently may change again without their showing it.
_UNSETTLED = 100  # ms
_FOLDER = (-1, 0, 0o755)
_open = open  # A test may replace the built-in with a mock.


class SyncedFolder:
    """Finds the changes below `root`, and applies those of the other end.

    `is_shared` says which names may leave or arrive. They start from `root`, with forward slashes.
    """

    def __init__(self, root: str, is_shared: Callable[[str], bool], events: frozenset[str]) -> None:
        self._root = root
        self._events = events
        self._is_shared = is_shared
        self._is_watching = False
        self._known: dict[str, tuple[int, int, int]] = {}  # the signature of each file and folder
        self._unsettled: dict[str, int] = {}  # a hash of each one's contents

    def notice(self, event: str, args: tuple[Any, ...]) -> None:
        """An audit hook that starts watching the folder at the first event which may change a file."""
        if not self._is_watching and (event in self._events or (event == "open" and _is_for_writing(*args))):
            self.watch()

    def watch(self) -> None:
        """Record the folder's present state, against which later changes are found. Only the first call does so."""
        if not self._is_watching:
            self._is_watching = True
            for name, signature in self._scan().items():
                self._record(name, signature)

    def offer(self, name: str) -> None:
        """Have the next changes include a file that the other end does not have."""
        self.watch()
        self._known.pop(name, None)

    def changes(self) -> list[Change]:
        """Return the files and folders that were added, changed or removed since the last call."""
        if not self._is_watching:
            return []
        present = self._scan()
        gone = [name for name in reversed(self._known) if name not in present]
        changes: list[Change] = [(name, None, None) for name in gone]
        for name in gone:
            del self._known[name]
        for name, signature in present.items():
            is_new = self._known.get(name) != signature
            if is_new or name in self._unsettled:
                data = None if signature == _FOLDER else self._read(name)
                if is_new or hash(data) != self._unsettled[name]:
                    changes.append((name, data, signature[2]))
                self._record(name, signature, data)
        return changes

    def apply(self, changes: Iterable[Change]) -> None:
        """Repeat the other end's changes to shared names. Raise `ValueError` for a path outside the folder."""
        self.watch()
        for name, data, mode in changes:
            parts = name.split("/")
            if (
                type(name) is not str
                or {"", ".", ".."} & set(parts)
                or (sys.platform == "win32" and {"\\", ":"} & set(name))
            ):
                raise ValueError("a path that leaves the folder")
            if parts[0] in _STREAMS or not self._is_shared(name):
                continue
            path = self._path(name)
            try:
                if mode is None:
                    (rmdir if self._known.pop(name, None) == _FOLDER else unlink)(path)
                elif data is None:
                    makedirs(path, exist_ok=True)
                    self._record(name, _FOLDER)
                else:
                    _write(path, data, mode)
                    self._record(name, _signature(status_of(path)), data)
            except (FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError, PermissionError):
                continue  # A file that is not shared is in the way.
            except OSError:
                if mode is not None:
                    raise

    def _record(self, name: str, signature: tuple[int, int, int], data: bytes | None = None) -> None:
        """Record a file's signature and, if it is too recent for its time to show a further change, its hash."""
        self._known[name] = signature
        self._unsettled.pop(name, None)
        if signature != _FOLDER and time_ns() // 10**6 - signature[1] < _UNSETTLED:
            self._unsettled[name] = hash(self._read(name) if data is None else data)

    def _path(self, name: str) -> str:
        return self._root + os.sep + name.replace("/", os.sep)

    def _scan(self) -> dict[str, tuple[int, int, int]]:
        """Return the signature of each shared file and folder, by name. A folder comes before its contents."""
        found = {}
        folders = [""]
        for folder in folders:  # The list grows meanwhile.
            try:
                for entry in list(scandir(self._path(folder))):
                    name = folder + entry.name
                    if name in _STREAMS or not self._is_shared(name):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        found[name] = _FOLDER
                        folders.append(name + "/")
                    elif entry.is_file(follow_symlinks=False):
                        found[name] = _signature(status_of(entry.path))
            except OSError:  # Another thread or process has removed it, or locked it.
                continue
        return found

    def _read(self, name: str) -> bytes:
        """Return a file's contents, or nothing if it cannot be opened."""
        try:
            with _open(self._path(name), "rb") as file:
                return file.read()
        except OSError:
            return b""


def _is_for_writing(path: object, mode: object, flags: int) -> bool:
    """Return whether the arguments of an `open` audit event open a real file for writing."""
    return bool(flags & (os.O_WRONLY | os.O_RDWR)) and path != os.devnull


def _signature(status: os.stat_result) -> tuple[int, int, int]:
    """Return a file's size, modification time and mode. The time is in ms, as a checkpoint shifts it slightly."""
    return status.st_size, status.st_mtime_ns // 10**6, status.st_mode & 0o777


def _write(path: str, data: bytes, mode: int) -> None:
    """Write a file in place, as code may have it open, and give it that mode."""
    makedirs(path.rpartition(os.sep)[0], exist_ok=True)
    with _open(path, "wb") as file:
        file.write(data)
    if status_of(path).st_mode & 0o777 != mode:
        chmod(path, mode & 0o777)

"""Scratch folders: making, measuring and removing them, whatever a student's code left there."""

import errno
import os
import stat
import sys
import tempfile
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

PREFIX = "rungrader-scratch-"
BLOCK = 4096
BINARY = getattr(os, "O_BINARY", 0)
_PROGRAM_STARTS = (b"\x7fELF", b"#!")


class TempRoot:
    """A private temporary folder. It is locked while in use, so that a later run can tell that it was abandoned."""

    def __init__(self) -> None:
        _remove_abandoned()
        while True:
            self.path = Path(tempfile.mkdtemp(prefix=PREFIX)).resolve()
            with suppress(FileNotFoundError):  # Another run may take it for abandoned before it is locked.
                self._lock = try_lock(self.path)
                if self._lock is not None:
                    if self.path.exists():
                        return
                    os.close(self._lock)

    def close(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None
            _remove(self.path)


def try_lock(folder: Path) -> int | None:
    """A descriptor that holds the folder's lock, or None if somebody else does."""
    if sys.platform == "win32":
        try:  # Windows does not remove an open file.
            (folder / "lock").unlink(missing_ok=True)
            return os.open(folder / "lock", os.O_CREAT | os.O_EXCL)
        except (PermissionError, FileExistsError):
            return None
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


def _remove_abandoned() -> None:
    for folder in Path(tempfile.gettempdir()).glob(PREFIX + "*"):
        with suppress(OSError):
            if sys.platform != "win32" and folder.lstat().st_uid != os.geteuid():
                continue
            if (held := try_lock(folder)) is not None:
                if sys.platform == "win32":
                    os.close(held)
                _remove(folder)
                if sys.platform != "win32":
                    os.close(held)


def _remove(folder: Path) -> None:
    with suppress(OSError):  # The next run tries again.
        empty(str(folder))
        folder.rmdir()


def empty(folder: str, keep: Collection[str] = ()) -> None:
    """Remove all that is in `folder`. Deep folders are moved up rather than entered, so no path grows too long."""
    spare = (os.path.join(folder, f".lifted-{number}") for number in count())
    pending = [
        (entry.path, entry.is_dir(follow_symlinks=False)) for entry in os.scandir(folder) if entry.name not in keep
    ]
    while pending:
        path, is_folder = pending.pop()
        if not is_folder:
            _unlink(path)
            continue
        os.chmod(path, stat.S_IRWXU)
        for inner in list(os.scandir(path)):
            if inner.is_dir(follow_symlinks=False):
                os.chmod(inner.path, stat.S_IRWXU)
                os.rename(inner.path, lifted := next(name for name in spare if not os.path.lexists(name)))
                pending.append((lifted, True))
            else:
                _unlink(inner.path)
        os.rmdir(path)


def _unlink(path: str) -> None:
    if sys.platform == "win32" and not os.path.islink(path):
        os.chmod(path, stat.S_IWRITE)
    os.unlink(path)


class FolderScan(NamedTuple):
    size: int  # in bytes; every entry costs a block or more
    entries: list[os.DirEntry[str]]  # each folder before what it holds


def survey(folder: str, most: int, skip: Collection[str] = ()) -> FolderScan:
    """What is in a folder that may be changing. It stops looking once the size has passed `most`."""
    size, pending = 0, [folder]
    found: list[os.DirEntry[str]] = []
    while pending and size <= most:
        current = pending.pop()
        try:
            entries = [entry for entry in os.scandir(current) if current != folder or entry.name not in skip]
            for entry in entries:
                size += _size_of(entry)
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # Unreadable or too deep: it could hide any amount.
            return FolderScan(most + 1, found)
        found += entries
    return FolderScan(size, found)


def _size_of(entry: os.DirEntry[str]) -> int:
    try:
        return max(BLOCK, entry.stat(follow_symlinks=False).st_size)
    except FileNotFoundError:
        return 0


def remove_entries(entries: Sequence[os.DirEntry[str]]) -> bool:
    """Remove what a survey found in a folder that has not changed since. False if permissions are in the way."""
    try:
        for entry in reversed(entries):
            if entry.is_dir(follow_symlinks=False):
                os.rmdir(entry.path)
            else:
                os.unlink(entry.path)
    except OSError:
        return False
    return True


def write_files(folder: str, files: Mapping[str, bytes]) -> None:
    """Every file is executable, as one of them may be a built program."""
    for name, data in files.items():
        path = os.path.join(folder, name)
        try:
            if "/" in name:
                os.makedirs(os.path.dirname(path), exist_ok=True)
            _write(path, data)
        except OSError as error:
            if error.errno not in (errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.EINVAL, errno.EILSEQ):
                raise  # Those mean that the name is taken or impossible, and then no program can need the file.


def _write(path: str, data: bytes) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | BINARY, 0o755)
    try:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(descriptor, rest) :]
    finally:
        if data.startswith(_PROGRAM_STARTS):
            _close_everywhere(descriptor, path)
        else:
            os.close(descriptor)


def _close_everywhere(descriptor: int, path: str) -> None:
    """Linux will not run a file that is open for writing, and a fork by another thread may hold a copy for a moment.

    The copies share the descriptor's lock, so a second lock waits for the last of them.
    """
    if sys.platform == "linux":
        import fcntl

        with open(path, "rb") as again:
            with suppress(OSError):  # Some network file systems have no locks.
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            os.close(descriptor)
            with suppress(OSError):
                fcntl.flock(again, fcntl.LOCK_SH)
    else:
        os.close(descriptor)


def fingerprint(folder: str, growing: Collection[str] = (), skip: Collection[str] = ()) -> object:
    found: dict[str, object] = {}
    with suppress(OSError, RecursionError):
        for entry in [each for each in os.scandir(folder) if each.name not in skip]:
            about = entry.stat(follow_symlinks=False)
            inner = fingerprint(entry.path) if entry.is_dir(follow_symlinks=False) else about.st_size
            found[entry.name] = (
                about.st_ino if entry.name in growing else (about.st_ino, about.st_ctime_ns, about.st_mtime_ns, inner)
            )
    return found


def read_plain_file(path: str, most: int) -> bytes | None:
    """A file that student code wrote, unless it is a link, a pipe or the like."""
    try:
        if stat.S_ISREG(os.lstat(path).st_mode) and not os.path.islink(os.path.dirname(path)):
            with open(path, "rb") as file:
                return file.read(most)
    except OSError:
        pass
    return None

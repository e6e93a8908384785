"""Scratch folders: making, measuring and removing them, whatever a student's code left there."""

import errno
import os
import stat
import sys
import tempfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

if sys.platform != "win32":
    import fcntl

PREFIX = "rungrader-scratch-"
BLOCK = 4096
BINARY = getattr(os, "O_BINARY", 0)
_EXECUTABLE_MAGIC = (b"\x7fELF", b"#!")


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
            _remove_tree(self.path)


def try_lock(folder: Path) -> int | None:
    """Lock a folder without waiting. Return the descriptor that holds the lock, or None if it is taken."""
    if sys.platform == "win32":
        try:  # Windows does not remove an open file.
            (folder / "lock").unlink(missing_ok=True)
            return os.open(folder / "lock", os.O_CREAT | os.O_EXCL)
        except (PermissionError, FileExistsError):
            return None
    else:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            return None
        return descriptor


def _remove_abandoned() -> None:
    """Remove this user's temporary roots that no running grader has locked."""
    for folder in Path(tempfile.gettempdir()).glob(PREFIX + "*"):
        with suppress(OSError):
            if sys.platform != "win32" and folder.lstat().st_uid != os.geteuid():
                continue
            if (lock := try_lock(folder)) is not None:
                if sys.platform == "win32":
                    os.close(lock)
                _remove_tree(folder)
                if sys.platform != "win32":
                    os.close(lock)


def _remove_tree(folder: Path) -> None:
    with suppress(OSError):  # The next run tries again.
        empty(str(folder))
        folder.rmdir()


def empty(folder: str, keep: Collection[str] = ()) -> None:
    """Remove all that is in `folder`. Deep folders are moved up rather than entered, so no path grows too long."""
    unused_names = (os.path.join(folder, f".moved-{number}") for number in count())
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
                os.rename(inner.path, moved := next(name for name in unused_names if not os.path.lexists(name)))
                pending.append((moved, True))
            else:
                _unlink(inner.path)
        os.rmdir(path)


def _unlink(path: str) -> None:
    """Delete a file or link, even one that is read-only on Windows."""
    if sys.platform == "win32" and not os.path.islink(path):
        os.chmod(path, stat.S_IWRITE)
    os.unlink(path)


def total_size(folder: str, max_size: int, skip: Collection[str] = ()) -> int:
    """Return the bytes in a folder that may be changing, without its entries `skip`. Stop once past `max_size`."""
    size, pending = 0, [folder]
    while pending and size <= max_size:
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
            return max_size + 1
    return size


def _size_of(entry: os.DirEntry[str]) -> int:
    """Return the bytes that an entry counts for against the disk limit: at least a block, or 0 if it is gone."""
    try:
        return max(BLOCK, entry.stat(follow_symlinks=False).st_size)
    except FileNotFoundError:
        return 0


def write_files(folder: str, files: Mapping[str, bytes]) -> None:
    """Write `files` below `folder`. Each is made executable, as one of them may be a built program."""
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
    """Write an executable file. If it is a program, it can be run as soon as this returns."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | BINARY, 0o755)
    try:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(descriptor, rest) :]
    finally:
        if data.startswith(_EXECUTABLE_MAGIC):
            _close_and_wait_for_copies(descriptor, path)
        else:
            os.close(descriptor)


def _close_and_wait_for_copies(descriptor: int, path: str) -> None:
    """Close a file that was written, and wait until no forked process still has it open for writing.

    Linux will not run such a file, and a fork by another thread may hold a copy of the descriptor for a moment. The
    copies share the descriptor's lock, so a second lock waits for the last of them.
    """
    if sys.platform == "linux":
        with open(path, "rb") as again:
            with suppress(OSError):  # Some network file systems have no locks.
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            os.close(descriptor)
            with suppress(OSError):
                fcntl.flock(again, fcntl.LOCK_SH)
    else:
        os.close(descriptor)


def fingerprint(folder: str, may_grow: Collection[str] = (), skip: Collection[str] = ()) -> object:
    """Return a value that changes when anything below `folder` does, except the contents of the files `may_grow`."""
    found: dict[str, object] = {}
    with suppress(OSError, RecursionError):
        for entry in [each for each in os.scandir(folder) if each.name not in skip]:
            status = entry.stat(follow_symlinks=False)
            if entry.name in may_grow:
                found[entry.name] = status.st_ino
            else:
                contents = fingerprint(entry.path) if entry.is_dir(follow_symlinks=False) else status.st_size
                found[entry.name] = (status.st_ino, status.st_ctime_ns, status.st_mtime_ns, contents)
    return found


def read_plain_file(path: str, max_size: int) -> bytes | None:
    """Return the start of a file that student code wrote, or None if it is missing, a link, a pipe or the like."""
    try:
        if stat.S_ISREG(os.lstat(path).st_mode) and not os.path.islink(os.path.dirname(path)):
            with open(path, "rb") as file:
                return file.read(max_size)
    except OSError:
        pass
    return None

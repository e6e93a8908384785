"""Reading what a student handed in, within limits, into memory."""

import io
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO

from grader.model.assignment import BUNDLE_FOLDER
from grader.model.errors import UsageError
from grader.model.submission import Submission
from grader.model.text import size

MOST_FILES = 2000
MOST_BYTES = 64 * 2**20
MOST_NESTED = 4
ARCHIVE_SUFFIXES = (".zip", ".gz", ".gzip", ".tgz", ".tar", ".bz2", ".xz", ".rar", ".7z")
_MAGIC = (b"PK\x03\x04", b"\x1f\x8b")
_CLUTTER = {
    BUNDLE_FOLDER,
    "__MACOSX",
    "__pycache__",
    "node_modules",
    "site-packages",
    "venv",
    "Thumbs.db",
    "desktop.ini",
}


class _Unusable(Exception):
    pass


def is_clutter(path: str) -> bool:
    """What tools leave behind: hidden files, caches, environments and compiled code."""
    parts = path.split("/")
    return any(part.startswith(".") or part in _CLUTTER for part in parts) or path.endswith((".pyc", ".class"))


def read(path: Path, exclude: Collection[Path] = ()) -> Submission:
    """The submission at `path`, without the folders in `exclude`. A fault in it is the result's `problem`."""
    if not path.exists():
        raise UsageError(f"There is no file or folder `{path}`.")
    place = Path(os.path.abspath(path))
    return replace(read_parts({place.name: place}, exclude), name=_name(place))


def read_parts(parts: Mapping[str, Path], exclude: Collection[Path] = ()) -> Submission:
    """Several files or folders as one submission, each under the name that the student gave it."""
    reader = _Reader()
    try:
        for name, path in parts.items():
            if path.is_dir():
                reader.add_folder(path.resolve(), "", exclude)
            else:
                with path.open("rb") as file:
                    reader.add(name, file, top=len(parts) == 1)
    except _Unusable as error:
        return Submission("", problem=str(error))
    except OSError as error:  # The machine's fault, so not a zero.
        raise UsageError(f"Cannot read `{error.filename}`: {error.strerror}.") from None
    return Submission("", dict(sorted(reader.files.items())), tuple(reader.notes))


def _name(path: Path) -> str:
    return path.name if path.is_dir() else path.stem.removesuffix(".tar")


class _Reader:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.notes: list[str] = []
        self._count = self._bytes = 0

    def add_folder(self, folder: Path, prefix: str, exclude: Collection[Path]) -> None:
        self._check_path(prefix)
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            name, path = prefix + entry.name, Path(entry.path)
            if is_clutter(entry.name) or path in exclude:
                continue
            if entry.is_dir(follow_symlinks=False):
                if not os.path.lexists(path / "pyvenv.cfg"):
                    self.add_folder(path, name + "/", exclude)
            elif entry.is_file(follow_symlinks=False):
                with path.open("rb") as file:
                    self.add(name, file)
            else:
                self._leave_out_link(name)

    def add(self, name: str, file: IO[bytes], top: bool = False, depth: int = 0) -> None:
        self._tally(name)
        data = file.read(MOST_BYTES - self._bytes + 1)
        self._bytes += len(data)
        if self._bytes > MOST_BYTES:
            raise _Unusable(f"The submission is larger than {size(MOST_BYTES)}. Hand in only your own work.")
        unnamed = top or "." not in name.rpartition("/")[2]
        if not (name.lower().endswith(ARCHIVE_SUFFIXES) or (unnamed and data.startswith(_MAGIC))):
            if self.files.setdefault(name, data) != data:
                self.notes.append(f"The archive holds two different files called {name}; the first was taken.")
        elif top:
            self._unpack(name, data, "", depth)
        else:
            self._unpack_inner(name, data, depth)

    def _unpack_inner(self, name: str, data: bytes, depth: int) -> None:
        """An archive among other files is opened in place. If it cannot be, the other files still count."""
        before = dict(self.files), self._count, self._bytes
        try:
            self._unpack(name, data, name + "/", depth)
        except _Unusable as error:
            wasted = (self._bytes - before[2]) // 8  # Charged in part, so that many bombs do not add up.
            self.files, self._count, self._bytes = before[0], before[1], before[2] + wasted
            self.notes.append(f"{name} was left out. {error}")

    def _unpack(self, name: str, data: bytes, prefix: str, depth: int) -> None:
        from grader.submission import archives

        if depth >= MOST_NESTED:
            raise _Unusable(f"Archives are nested more than {MOST_NESTED} deep.")
        try:
            for member in archives.members(io.BytesIO(data), name, 4 * MOST_BYTES):
                inner = safe_path(member.name)
                if inner is None:
                    raise _Unusable(
                        f"{name} holds the path {member.name}, which leads out of the archive. Pack it again."
                    )
                if is_clutter(inner):
                    continue
                if member.open is None:
                    self._leave_out_link(prefix + inner)
                else:
                    self.add(prefix + inner, member.open(), depth=depth + 1)
        except archives.DAMAGE as error:
            raise _Unusable(f"{name} is damaged or cannot be opened ({error}). Pack it again as a zip.") from None

    def _leave_out_link(self, name: str) -> None:
        self._tally(name)
        self.notes.append(f"{name} is a link or a special file, so it was left out.")

    def _tally(self, name: str) -> None:
        self._check_path(name)
        self._count += 1
        if self._count > MOST_FILES:
            raise _Unusable(f"The submission has more than {MOST_FILES:,} files. Hand in only your own work.")

    def _check_path(self, name: str) -> None:
        longest = max(len(part.encode(errors="replace")) for part in name.split("/"))
        if name.count("/") > 40 or len(name) > 900 or longest > 255:
            raise _Unusable(f"The path {name[:80]}… is too long.")


def safe_path(name: str) -> str | None:
    """A member's name as a clean relative path, or None if it climbs out."""
    name = name.replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if not parts or name.startswith("/") or ".." in parts or re.match(r"[A-Za-z]:/", name) or "\0" in name:
        return None
    return "/".join(parts)

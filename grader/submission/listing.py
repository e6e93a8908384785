"""Lists the files of a folder or an archive, without reading them."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

from grader.submission import archives
from grader.submission.paths import is_ignored, is_too_long, sanitize_path, virtualenv_paths

MAX_LISTED = 100_000


class InvalidSubmission(Exception):
    """A fault in what the student handed in. The message is for the student."""


@dataclass(frozen=True, eq=False)
class ListedFile:
    name: str
    size: int
    open: Callable[[], IO[bytes]] | None  # None for a link or a special file
    archive: str = ""  # the name of the archive that holds it

    def read(self, length: int) -> bytes:
        """Return up to `length` bytes. Raise `InvalidSubmission` if its archive is damaged."""
        assert self.open
        if not self.archive:
            with self.open() as stream:
                return stream.read(length)
        try:
            return self.open().read(length)
        except archives.READ_ERRORS as error:
            raise _damage_error(self.archive, error) from None


def disk_file(name: str, path: Path) -> ListedFile:
    return ListedFile(name, path.stat().st_size, lambda: path.open("rb"))


def list_folder(folder: Path, exclude: Collection[Path]) -> list[ListedFile]:
    """List the files in and below `folder`, except ignored ones and the paths in `exclude`."""
    return _collect(_walk(folder, "", exclude), MAX_LISTED)


def list_parts(parts: Mapping[str, Path]) -> list[ListedFile]:
    """List the files that are not ignored, under the paths that their sender gave them."""
    files = []
    for name, path in parts.items():
        if (clean := sanitize_path(name)) is None:
            raise InvalidSubmission(f"The path {name} leads out of the folder that was handed in.")
        if not is_ignored(clean):
            files.append(disk_file(clean, path))
    return _collect(files, MAX_LISTED)


def list_archive(stream: IO[bytes], name: str, prefix: str, max_bytes: int, max_files: int) -> list[ListedFile]:
    """List an archive's files that are not ignored, each named with `prefix`, in the order that is quickest to read."""

    def files() -> Iterator[ListedFile]:
        """Yield the members that are not ignored. Raise `InvalidSubmission` at a path that leads outside."""
        for member in archives.list_members(stream, name, max_bytes):
            path = sanitize_path(member.name)
            if path is None:
                raise InvalidSubmission(
                    f"{name} holds the path {member.name}, which leads out of the archive. Pack it again."
                )
            if not is_ignored(path):
                yield ListedFile(prefix + path, member.size, member.open, name)

    try:
        return _collect(files(), max_files)
    except archives.ArchiveTooLarge as error:
        raise InvalidSubmission(f"{name} is too large: {error}. Hand in only your own work.") from None
    except archives.READ_ERRORS as error:
        raise _damage_error(name, error) from None


def _walk(folder: Path, prefix: str, exclude: Collection[Path]) -> Iterator[ListedFile]:
    """Yield the files below `folder` by name, each named with `prefix`. Links are listed, but never followed."""
    _check_length(prefix)
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        name = prefix + entry.name
        path = Path(entry.path)
        if is_ignored(entry.name) or path in exclude:
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(path, name + "/", exclude)
        elif entry.is_file(follow_symlinks=False):
            yield disk_file(name, path)
        else:
            yield ListedFile(name, 0, None)


def _collect(found: Iterable[ListedFile], max_files: int) -> list[ListedFile]:
    """Return the files without virtual environments. Raise `InvalidSubmission` for too many, or a path too long."""
    files = list(islice(found, max_files + 1))
    if len(files) > max_files:
        raise InvalidSubmission(f"There are more than {max_files:,} files. Hand in only your own work.")
    for file in files:
        _check_length(file.name)
    installed = virtualenv_paths([file.name for file in files])
    return [file for file in files if file.name not in installed]


def _check_length(path: str) -> None:
    if is_too_long(path):
        raise InvalidSubmission(f"The path {path[:80]}… is too long.")


def _damage_error(archive: str, error: BaseException) -> InvalidSubmission:
    return InvalidSubmission(f"{archive} is damaged or cannot be opened ({error}). Pack it again as a zip.")

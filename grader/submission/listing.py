"""Listing the files of a folder or an archive, without reading them."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

from grader.submission.paths import in_environments, is_ignored, is_too_long, safe_path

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
        from grader.submission import archives

        try:
            return self.open().read(length)
        except archives.READ_ERRORS as error:
            raise _damaged(self.archive, error) from None


def disk_file(name: str, path: Path) -> ListedFile:
    return ListedFile(name, path.stat().st_size, lambda: path.open("rb"))


def list_folder(folder: Path, exclude: Collection[Path]) -> list[ListedFile]:
    """The files in and below `folder`, without clutter and the paths in `exclude`."""
    return _checked(_walk(folder, "", exclude), MAX_LISTED)


def list_archive(stream: IO[bytes], name: str, prefix: str, most_bytes: int, most_files: int) -> list[ListedFile]:
    """The files in an archive, without clutter, each named with `prefix`. They are quickest to read in this order."""
    from grader.submission import archives

    def files() -> Iterator[ListedFile]:
        for member in archives.list_members(stream, name, most_bytes):
            path = safe_path(member.name)
            if path is None:
                raise InvalidSubmission(
                    f"{name} holds the path {member.name}, which leads out of the archive. Pack it again."
                )
            if not is_ignored(path):
                yield ListedFile(prefix + path, member.size, member.open, name)

    try:
        return _checked(files(), most_files)
    except archives.ArchiveTooLarge as error:
        raise InvalidSubmission(f"{name} is too large: {error}. Hand in only your own work.") from None
    except archives.READ_ERRORS as error:
        raise _damaged(name, error) from None


def _walk(folder: Path, prefix: str, exclude: Collection[Path]) -> Iterator[ListedFile]:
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


def _checked(found: Iterable[ListedFile], most_files: int) -> list[ListedFile]:
    files = list(islice(found, most_files + 1))
    if len(files) > most_files:
        raise InvalidSubmission(f"There are more than {most_files:,} files. Hand in only your own work.")
    for file in files:
        _check_length(file.name)
    installed = in_environments(file.name for file in files)
    return [file for file in files if file.name not in installed]


def _check_length(path: str) -> None:
    if is_too_long(path):
        raise InvalidSubmission(f"The path {path[:80]}… is too long.")


def _damaged(archive: str, error: BaseException) -> InvalidSubmission:
    return InvalidSubmission(f"{archive} is damaged or cannot be opened ({error}). Pack it again as a zip.")

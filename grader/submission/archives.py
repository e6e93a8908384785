"""The members of zip, tar and gzip archives, told apart by content. Nothing is ever unpacked onto a disk."""

import gzip
import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple, cast

from grader.model.text import format_size

# What the standard library raises on damaged or unsupported input.
READ_ERRORS = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    ValueError,
    RuntimeError,
    OverflowError,
)
_MAX_DIRECTORY_BYTES = 64 * 2**20  # of a zip: room for some 500,000 names
_TAR_HEADER_COST = 4096  # in bytes of the limit: parsing a header is far slower than unpacking it


class ArchiveTooLarge(ValueError):
    """Listing the archive would take too much time or memory."""


class ArchiveMember(NamedTuple):
    name: str
    open: Callable[[], IO[bytes]] | None  # None for a link or a device
    size: int


class _LimitedStream:
    """A stream that raises `ArchiveTooLarge` past `max_bytes`, also inside a tar header that claims to be huge."""

    def __init__(self, stream: IO[bytes], max_bytes: int) -> None:
        self._stream = stream
        self._max_bytes = max_bytes

    def read(self, length: int) -> bytes:
        """Read up to `length` bytes, but never more than one past the limit."""
        if length < 0:
            raise ValueError("a header gives a negative size")
        data = self._stream.read(min(length, self._max_bytes + 1 - self.tell()))
        self._check_limit(self.tell())
        return data

    def seek(self, position: int) -> int:
        self._check_limit(position)
        return self._stream.seek(position)

    def tell(self) -> int:
        return self._stream.tell()

    def seekable(self) -> bool:
        return True

    def skip_to_end(self) -> int:
        """Read the rest and return the stream's length. This also verifies its checksum, which is at the end."""
        while self.read(2**16):
            pass
        return self.tell()

    def _check_limit(self, position: int) -> None:
        if position > self._max_bytes:
            raise ArchiveTooLarge(f"it unpacks to more than {format_size(self._max_bytes)}")


class _DirectoryGuard:
    """A file that refuses huge reads while `active`, because `zipfile` reads a zip's whole directory at once."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.active = True

    def read(self, length: int = -1) -> bytes:
        """Read from the zip, but raise `ArchiveTooLarge` if its directory of names is being read and is huge."""
        if self.active and length > _MAX_DIRECTORY_BYTES:
            raise ArchiveTooLarge("it holds too many files")
        return self._file.read(length)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


def list_members(file: IO[bytes], name: str, max_bytes: int) -> Iterator[ArchiveMember]:
    """Yield the files in a zip, tar or compressed file, detecting the format from its first bytes.

    Members can be opened for as long as `file` is open. In a compressed tar, going back means starting again.
    """
    start = file.read(6)
    file.seek(0)
    if start.startswith((b"Rar!", b"7z\xbc\xaf")):
        raise ValueError("RAR and 7z are not supported")
    if start.startswith(b"PK"):
        yield from _zip_members(file)
        return
    stream = _open_decompressed(file, start)
    is_tar = stream.read(262)[257:] == b"ustar"
    stream.seek(0)
    if is_tar:
        yield from _tar_members(_LimitedStream(stream, max_bytes), max_bytes // _TAR_HEADER_COST)
    elif stream is not file:
        length = _LimitedStream(stream, max_bytes).skip_to_end()
        yield ArchiveMember(PurePosixPath(name).stem, partial(_rewind, stream), length)
    else:
        raise ValueError("it is not a zip, tar or gzip file")


def _rewind(stream: IO[bytes]) -> IO[bytes]:
    stream.seek(0)
    return stream


def _open_decompressed(file: IO[bytes], start: bytes) -> IO[bytes]:
    """Wrap `file` in the gzip, xz or bzip2 reader that its first bytes call for. Return it as it is otherwise."""
    if start.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], gzip.GzipFile(fileobj=file))
    if start.startswith(b"\xfd7zXZ"):
        return cast(IO[bytes], lzma.LZMAFile(file))
    if start.startswith(b"BZh"):
        import bz2  # Python may be built without it.

        return cast(IO[bytes], bz2.BZ2File(file))
    return file


def _zip_members(file: IO[bytes]) -> Iterator[ArchiveMember]:
    """Yield a zip's files. Raise ValueError if it is encrypted, or compressed with anything but Deflate."""
    guard = _DirectoryGuard(file)
    archive = zipfile.ZipFile(cast(IO[bytes], guard))
    guard.active = False
    for info in archive.infolist():
        if info.flag_bits & 1:
            raise ValueError("it is protected by a password")
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # The library inflates the other methods without bound.
            raise ValueError("it uses a compression method other than the usual Deflate")
        if not info.filename.endswith(("/", "\\")):
            is_link = stat.S_ISLNK(info.external_attr >> 16)
            yield ArchiveMember(_zip_name(info), None if is_link else partial(archive.open, info), info.file_size)


def _zip_name(info: zipfile.ZipInfo) -> str:
    """Return a zip member's name, read as UTF-8 where possible: macOS and many libraries omit the flag for that."""
    try:
        return info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def _tar_members(stream: _LimitedStream, max_headers: int) -> Iterator[ArchiveMember]:
    """Yield a tar's files. Raise ValueError if it has too many headers, or a damaged one."""
    archive = tarfile.TarFile(fileobj=cast(IO[bytes], stream))
    for number, info in enumerate(archive):
        if number >= max_headers:
            raise ArchiveTooLarge("it holds too many files")
        if info.size < 0 or archive.offset <= info.offset:  # Older versions of `tarfile` would loop for ever.
            raise ValueError("a header gives a negative size")
        if not info.isdir():
            opener = cast(Callable[[], IO[bytes]], partial(archive.extractfile, info))
            yield ArchiveMember(info.name, opener if info.isfile() else None, info.size)
    stream.skip_to_end()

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
_LONGEST_DIRECTORY = 64 * 2**20  # of a zip: room for some 500,000 names
_TAR_HEADER_COST = 4096  # in bytes of the limit: parsing a header is far slower than unpacking it


class ArchiveTooLarge(ValueError):
    """Listing the archive would take too much time or memory."""


class ArchiveMember(NamedTuple):
    name: str
    open: Callable[[], IO[bytes]] | None  # None for a link or a device
    size: int


class _Capped:
    """Stops a compressed stream that goes on and on, also inside a tar header that claims to be huge."""

    def __init__(self, stream: IO[bytes], most: int) -> None:
        self._stream = stream
        self._most = most

    def read(self, length: int) -> bytes:
        if length < 0:
            raise ValueError("a header gives a negative size")
        data = self._stream.read(min(length, self._most + 1 - self.tell()))
        self._check(self.tell())
        return data

    def seek(self, position: int) -> int:
        self._check(position)
        return self._stream.seek(position)

    def tell(self) -> int:
        return self._stream.tell()

    def seekable(self) -> bool:
        return True

    def skip_to_end(self) -> int:
        """Returns the stream's length. This also verifies its checksum, which is at the very end."""
        while self.read(2**16):
            pass
        return self.tell()

    def _check(self, position: int) -> None:
        if position > self._most:
            raise ArchiveTooLarge(f"it unpacks to more than {format_size(self._most)}")


class _DirectoryGuard:
    """`zipfile` reads a zip's whole directory at once, and makes an object of each name. This refuses a huge one."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.active = True

    def read(self, length: int = -1) -> bytes:
        if self.active and length > _LONGEST_DIRECTORY:
            raise ArchiveTooLarge("it holds too many files")
        return self._file.read(length)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


def list_members(file: IO[bytes], name: str, most_bytes: int) -> Iterator[ArchiveMember]:
    """Members can be opened for as long as `file` is open. In a compressed tar, going back means starting again."""
    start = file.read(6)
    file.seek(0)
    if start.startswith((b"Rar!", b"7z\xbc\xaf")):
        raise ValueError("RAR and 7z are not supported")
    if start.startswith(b"PK"):
        yield from _zip(file)
        return
    stream = _decompressed(file, start)
    is_tar = stream.read(262)[257:] == b"ustar"
    stream.seek(0)
    if is_tar:
        yield from _tar(_Capped(stream, most_bytes), most_bytes // _TAR_HEADER_COST)
    elif stream is not file:
        length = _Capped(stream, most_bytes).skip_to_end()
        yield ArchiveMember(PurePosixPath(name).stem, partial(_rewound, stream), length)
    else:
        raise ValueError("it is not a zip, tar or gzip file")


def _rewound(stream: IO[bytes]) -> IO[bytes]:
    stream.seek(0)
    return stream


def _decompressed(file: IO[bytes], start: bytes) -> IO[bytes]:
    if start.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], gzip.GzipFile(fileobj=file))
    if start.startswith(b"\xfd7zXZ"):
        return cast(IO[bytes], lzma.LZMAFile(file))
    if start.startswith(b"BZh"):
        import bz2

        return cast(IO[bytes], bz2.BZ2File(file))
    return file


def _zip(file: IO[bytes]) -> Iterator[ArchiveMember]:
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
    """macOS and many libraries write UTF-8 names without saying so."""
    try:
        return info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def _tar(stream: _Capped, most_headers: int) -> Iterator[ArchiveMember]:
    archive = tarfile.TarFile(fileobj=cast(IO[bytes], stream))
    for number, info in enumerate(archive):
        if number >= most_headers:
            raise ArchiveTooLarge("it holds too many files")
        if info.size < 0 or archive.offset <= info.offset:  # Older versions of `tarfile` would loop for ever.
            raise ValueError("a header gives a negative size")
        if not info.isdir():
            opener = cast(Callable[[], IO[bytes]], partial(archive.extractfile, info))
            yield ArchiveMember(info.name, opener if info.isfile() else None, info.size)
    stream.skip_to_end()

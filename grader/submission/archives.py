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
from typing import IO, NamedTuple, cast

from grader.model.text import size

# What the standard library raises on damaged or unsupported input.
DAMAGE = (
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


class Member(NamedTuple):
    name: str
    open: Callable[[], IO[bytes]] | None  # None for a link or a device


class _Capped:
    """Stops a compressed stream that goes on and on, also inside a tar header that claims to be huge."""

    def __init__(self, stream: IO[bytes], most: int) -> None:
        self._stream, self._most = stream, most

    def read(self, length: int) -> bytes:
        data = self._stream.read(length)
        if self._stream.tell() > self._most:
            raise ValueError(f"it unpacks to more than {size(self._most)}")
        return data


def members(file: IO[bytes], name: str, most_bytes: int) -> Iterator[Member]:
    """Each member must be read before the next is asked for."""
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
        yield from _tar(cast(IO[bytes], _Capped(stream, most_bytes)))
    elif stream is not file:
        yield Member(PurePosixPath(name).stem, lambda: stream)
    else:
        raise ValueError("it is not a zip, tar or gzip file")


def _decompressed(file: IO[bytes], start: bytes) -> IO[bytes]:
    if start.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], gzip.GzipFile(fileobj=file))
    if start.startswith(b"\xfd7zXZ"):
        return cast(IO[bytes], lzma.LZMAFile(file))
    if start.startswith(b"BZh"):
        import bz2

        return cast(IO[bytes], bz2.BZ2File(file))
    return file


def _zip(file: IO[bytes]) -> Iterator[Member]:
    archive = zipfile.ZipFile(file)
    for info in archive.infolist():
        if info.flag_bits & 1:
            raise ValueError("it is protected by a password")
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # The library inflates the other methods without bound.
            raise ValueError("it uses a compression method other than the usual Deflate")
        if not info.filename.endswith(("/", "\\")):
            is_link = stat.S_ISLNK(info.external_attr >> 16)
            yield Member(_zip_name(info), None if is_link else partial(archive.open, info))


def _zip_name(info: zipfile.ZipInfo) -> str:
    """macOS and many libraries write UTF-8 names without saying so."""
    try:
        return info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def _tar(stream: IO[bytes]) -> Iterator[Member]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for info in archive:
            if not info.isdir():
                opener = cast(Callable[[], IO[bytes]], partial(archive.extractfile, info))
                yield Member(info.name, opener if info.isfile() else None)
    while stream.read(2**16):  # A gzip stream's checksum is at its very end.
        pass

"""Reading input files, and writing files atomically."""

import os
from collections.abc import Iterator
from pathlib import Path

from charset_normalizer.utils import identify_sig_or_bom

from grader.model.text import decode

PARTIAL_FILE = ".*.[0-9]*.part"  # matches what `atomic_write` leaves if it is killed
_CHUNK = 2**20


def input_chunks(path: Path) -> Iterator[bytes]:
    """Yield a file as a program should read it: in UTF-8, with no byte-order mark and with plain line ends.

    A file that is no text stays as it is. Only one with a byte-order mark is held in memory whole.
    """
    with path.open("rb") as file:
        start = file.read(400)
        file.seek(0)
        has_byte_order_mark = identify_sig_or_bom(start)[0] is not None
        if has_byte_order_mark:
            yield decode(file.read()).encode()
        while chunk := file.read(_CHUNK) + file.readline(_CHUNK):
            yield chunk if b"\0" in start else chunk.replace(b"\r\n", b"\n")


def atomic_write(path: Path, content: str | bytes, durable: bool = True, mode: int = 0o666) -> None:
    """Write a file so that a reader, or a crash, finds the old contents or the new, and never half of either.

    `durable` waits for the disk, which is slow, and needless for a file that the next run would write again. A new file
    gets `mode`, less the umask.
    """
    data = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():  # A device or a pipe must not be replaced.
        path.write_bytes(data)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name[:100]}.{os.getpid()}.part")
    try:
        with open(temporary, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if path.exists():
            temporary.chmod(path.stat().st_mode)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)

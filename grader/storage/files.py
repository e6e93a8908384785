"""Reading a course's folders, and writing files safely."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from charset_normalizer.utils import identify_sig_or_bom

from grader.model.text import decode

_CHUNK = 2**20


def course_files_below(folder: Path, private: Collection[Path] = ()) -> dict[str, bytes]:
    """The files in and below `folder` by relative path, without what editors and interpreters leave behind.

    `private` is as for `walk`.
    """
    files = {}
    for path in paths_below(folder, private):
        relative = path.relative_to(folder)
        if path.is_file() and not is_clutter(relative):
            files[relative.as_posix()] = path.read_bytes()
    return files


def paths_below(top: Path, private: Collection[Path] = ()) -> list[Path]:
    """Return the sorted paths of all but the folders below `top`, also behind linked folders."""
    return sorted(Path(folder, name) for folder, names in walk(top, private=private) for name in names)


def walk(top: Path, skipped: Collection[str] = (), private: Collection[Path] = ()) -> Iterator[tuple[str, list[str]]]:
    """Yield each folder below `top` with the names of its files, except for folders whose names are `skipped`.

    A link to a folder is followed, unless it leads in a circle, or from outside one of the folders `private`
    to anything of it.
    """
    for folder, inner, names in os.walk(top, followlinks=True):
        inner[:] = [name for name in inner if name not in skipped and _may_enter(os.path.join(folder, name), private)]
        yield folder, names


def _may_enter(folder: str, private: Collection[Path]) -> bool:
    if not os.path.islink(folder) or Path(folder) in private:
        return True
    target = Path(folder).resolve()
    parents = [path.resolve() for path in Path(folder).absolute().parents]
    closed = [path for path in map(Path.resolve, private) if path not in parents]
    is_held = any(path.is_relative_to(target) for path in (*parents, *closed))
    return not is_held and not any(map(target.is_relative_to, closed))


def is_clutter(relative: Path) -> bool:
    return any(part.startswith(".") or part == "__pycache__" for part in relative.parts)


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
    """A reader, or a crash, finds the old file or the new one, and never half of either.

    Waiting for the disk is slow. So a file that the next run would write again need not be `durable` in a power cut.
    A new file gets `mode`, less the umask.
    """
    data = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():  # A device or a pipe must not be replaced.
        path.write_bytes(data)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:100]}.{os.getpid()}.part")
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

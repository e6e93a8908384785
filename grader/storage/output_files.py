"""Writing files that the user asked for, with errors that say what to do."""

import errno
from pathlib import Path

from grader.model.errors import GraderError
from grader.storage.files import atomic_write

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


def write_file(path: Path, data: bytes, durable: bool = True, strict: bool = True, mode: int = 0o666) -> None:
    """Atomically replace the file with `data`, unless it already holds that. Raise GraderError if this fails.

    If `strict` is false, any failure but a full disk raises OSError instead. `durable` and `mode` go to `atomic_write`.
    """
    try:
        if not path.is_file() or path.read_bytes() != data:
            atomic_write(path, data, durable, mode)
    except OSError as error:
        if strict or error.errno in DISK_FULL:
            raise write_error(path, error) from None
        raise


def append_to_file(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(exist_ok=True)
        with path.open("ab") as file:
            file.write(data)
    except OSError as error:
        raise write_error(path, error) from None


def write_error(path: Path, error: OSError) -> GraderError:
    """Return the error to raise for a failed write, with advice that fits its cause."""
    if error.errno in DISK_FULL:
        advice = "Free some space"
    elif isinstance(error, PermissionError):
        advice = "Close it if it is open in a spreadsheet, or check its permissions"
    else:
        advice = "Fix that"
    return GraderError(f"Cannot write {path}: {error.strerror}. {advice}, then try again. Nothing has been lost.")

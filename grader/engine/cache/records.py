"""The result cache on disk."""

import hashlib
import json
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from grader.engine.cache.results import Records, record_type
from grader.storage.output_files import append_to_file, write_file
from grader.storage.serialization import from_data, to_data

_SUFFIX = ".jsonl"


class RecordStore:
    """A JSON-lines file of records for each submission, named by its digest. Each line has a checksum."""

    def __init__(self, state: Path) -> None:
        self._folder = state / "cases"
        self._opened = time.time()

    def read(self, submission: str) -> Records:
        """Return the submission's cached records. A damaged line is skipped, so its cases run again."""
        records: Records = {}
        with suppress(OSError):
            for line in self._path(submission).read_bytes().split(b"\n"):
                checksum, _, text = line.partition(b" ")
                if checksum == _checksum(submission, text):
                    records |= _decode(text)
        return records

    def add(self, submission: str, records: Records) -> None:
        """Append records to the submission's file, on a new line, since a killed run may have left half of one."""
        if records:
            append_to_file(self._path(submission), b"\n" + _encode_line(submission, records))

    def replace(self, submission: str, records: Records) -> None:
        """Make these the only cached records of the submission with this digest."""
        write_file(self._path(submission), _encode_line(submission, records), durable=False)

    def prune(self, submissions: Collection[str]) -> None:
        """Delete the file of every submission that is not among `submissions`, unless the site has just added it."""
        for path in self._folder.glob(f"*{_SUFFIX}"):
            if path.stem not in submissions and path.stat().st_mtime < self._opened:
                path.unlink()

    def _path(self, submission: str) -> Path:
        return self._folder / f"{submission}{_SUFFIX}"


def _encode_line(submission: str, records: Records) -> bytes:
    """Return a checksum and the records as JSON, for the file of the submission with this digest."""
    text = json.dumps(to_data(records)).encode()
    return _checksum(submission, text) + b" " + text


def _decode(text: bytes) -> Records:
    """Parse one line's records, skipping any that this release cannot read."""
    records: Records = {}
    for name, data in json.loads(text).items():
        with suppress(ValueError, KeyError):  # Another release wrote it.
            records[name] = from_data(record_type(name), data)
    return records


def _checksum(submission: str, text: bytes) -> bytes:
    """Return the checksum of a line. It includes the submission, so that the line is invalid in another's file."""
    return hashlib.sha256(submission.encode() + text).hexdigest()[:32].encode()

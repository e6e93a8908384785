"""The records of each submission's cases, which are kept between runs."""

import hashlib
import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from grader.engine.cache.results import Records, kind_of
from grader.storage.output_files import append_to_file, write_file
from grader.storage.serialization import from_data, to_data

_SUFFIX = ".jsonl"


class RecordStore:
    """A file for each submission. Each line has a checksum and some records; a damaged one is graded again."""

    def __init__(self, state: Path) -> None:
        self._folder = state / "cases"

    def read(self, submission: str) -> Records:
        records: Records = {}
        with suppress(OSError):
            for line in self._path(submission).read_bytes().split(b"\n"):
                checksum, _, text = line.partition(b" ")
                if checksum == _checksum(submission, text):
                    records |= _decode(text)
        return records

    def add(self, submission: str, records: Records) -> None:
        """The new line starts afresh, as a killed run may have left half of one."""
        if records:
            append_to_file(self._path(submission), b"\n" + _line(submission, records))

    def replace(self, submission: str, records: Records) -> None:
        write_file(self._path(submission), _line(submission, records), durable=False)

    def forget(self, submission: str) -> None:
        self._path(submission).unlink(missing_ok=True)

    def keep_only(self, submissions: Collection[str]) -> None:
        for path in self._folder.glob(f"*{_SUFFIX}"):
            if path.stem not in submissions:
                path.unlink()

    def _path(self, submission: str) -> Path:
        return self._folder / f"{submission}{_SUFFIX}"


def _line(submission: str, records: Records) -> bytes:
    text = json.dumps(to_data(records)).encode()
    return _checksum(submission, text) + b" " + text


def _decode(text: bytes) -> Records:
    records: Records = {}
    for name, data in json.loads(text).items():
        with suppress(ValueError, KeyError):  # Another release wrote it.
            records[name] = from_data(kind_of(name), data)
    return records


def _checksum(submission: str, text: bytes) -> bytes:
    """One submission's line is not valid in another's file."""
    return hashlib.sha256(submission.encode() + text).hexdigest()[:32].encode()

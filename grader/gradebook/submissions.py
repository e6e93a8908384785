"""Copies of the submissions, so that they can be marked and graded again without the download."""

from collections.abc import Mapping

from grader.gradebook.database import Database
from grader.gradebook.tables import decode as decode_record
from grader.gradebook.tables import encode
from grader.model.notebook import SUFFIX as NOTEBOOK
from grader.model.result import Result
from grader.model.text import decode
from grader.storage.digests import digest


def work_digest(files: Mapping[str, bytes]) -> str:
    """Return the digest of a submission's files, which ties marks to it. The empty values keep format 1's digest."""
    return digest(files, (), "")


class SubmissionStore:
    """Submissions' files in the database's blobs. The blob named `work` lists them, so equal files are stored once."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def has(self, work: str) -> bool:
        return self._database.read_blob(work) is not None

    def save(self, work: str, files: Mapping[str, bytes]) -> None:
        """Store a submission's files, given by path, under their digest `work`."""
        with self._database.transaction():
            listing = {name: self._database.write_blob(data) for name, data in files.items()}
            self._database.write_blob(encode(listing).encode(), work)

    def read(self, work: str) -> dict[str, bytes]:
        """Return a stored submission's files by path; empty if there is none."""
        return {name: self._database.read_blob(blob) or b"" for name, blob in self._read_listing(work).items()}

    def list_paths(self, work: str) -> list[str]:
        return list(self._read_listing(work))

    def _read_listing(self, work: str) -> dict[str, str]:
        return decode_record(self._database, dict[str, str], self._database.read_blob(work) or "{}")


def is_text(data: bytes) -> bool:
    """Guess whether a file is text: no PDF, and no NUL near its start unless it is UTF-16."""
    return not data.startswith(b"%PDF") and (b"\0" not in data[:8000] or data[:2] in (b"\xff\xfe", b"\xfe\xff"))


def text_files(result: Result, files: Mapping[str, bytes]) -> dict[str, str]:
    """Return a submission's texts by name: the graded sources, named as in messages, then its other text files."""
    found = dict(result.sources)
    graded = set(found.values())
    has_cells = any(NOTEBOOK in name for name in found)
    for name, data in files.items():
        is_graded_notebook = has_cells and any(each.startswith(name.rpartition("/")[2]) for each in result.sources)
        if is_text(data) and not is_graded_notebook and (text := decode(data)) not in graded:
            found[f"./{name}" if name in found else name] = text
    return found

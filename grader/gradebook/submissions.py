"""Copies of the submissions, so that they can be marked without the download."""

import io
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path

from grader.model.notebook import SUFFIX as NOTEBOOK
from grader.model.result import Result
from grader.model.text import decode
from grader.storage.output_files import write_file


class SubmissionStore:
    """A folder with a zip file for each submission, named by `work`, the digest of its files."""

    def __init__(self, state: Path) -> None:
        self._folder = state / "works"

    def has(self, work: str) -> bool:
        """Return whether an intact copy of the submission with the digest `work` is stored."""
        return zipfile.is_zipfile(self._path(work))

    def save(self, work: str, files: Mapping[str, bytes]) -> None:
        """Store a submission's files, given by path, under their digest `work`."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, data in files.items():
                archive.writestr(name.encode(errors="replace").decode(), data)
        write_file(self._path(work), packed.getvalue(), durable=False)

    def read(self, work: str) -> dict[str, bytes]:
        """Return a stored submission's files by path; empty if it is missing or unreadable."""
        try:
            with zipfile.ZipFile(self._path(work)) as archive:
                return {name: archive.read(name) for name in archive.namelist()}
        except (OSError, zipfile.BadZipFile):
            return {}

    def prune(self, current: Collection[str]) -> None:
        """Delete every stored submission whose digest is not in `current`."""
        for path in self._folder.glob("*.zip"):
            if path.stem not in current:
                path.unlink()

    def _path(self, work: str) -> Path:
        return self._folder / f"{work}.zip"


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

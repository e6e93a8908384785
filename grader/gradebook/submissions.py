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
    """Each is known by the digest of its files."""

    def __init__(self, state: Path) -> None:
        self._folder = state / "works"

    def has(self, work: str) -> bool:
        return zipfile.is_zipfile(self._path(work))

    def keep(self, work: str, files: Mapping[str, bytes]) -> None:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, data in files.items():
                archive.writestr(name.encode(errors="replace").decode(), data)
        write_file(self._path(work), packed.getvalue(), durable=False)

    def files(self, work: str) -> dict[str, bytes]:
        """There are none if the submission could not be read."""
        try:
            with zipfile.ZipFile(self._path(work)) as archive:
                return {name: archive.read(name) for name in archive.namelist()}
        except (OSError, zipfile.BadZipFile):
            return {}

    def keep_only(self, works: Collection[str]) -> None:
        for path in self._folder.glob("*.zip"):
            if path.stem not in works:
                path.unlink()

    def _path(self, work: str) -> Path:
        return self._folder / f"{work}.zip"


def is_text(data: bytes) -> bool:
    return not data.startswith(b"%PDF") and (b"\0" not in data[:8000] or data[:2] in (b"\xff\xfe", b"\xfe\xff"))


def texts(result: Result, files: Mapping[str, bytes]) -> dict[str, str]:
    """The sources that were graded, by the names that messages use, and then the submission's other text files."""
    found = dict(result.sources)
    graded = set(found.values())
    has_cells = any(NOTEBOOK in name for name in found)
    for name, data in files.items():
        is_graded_notebook = has_cells and any(each.startswith(name.rpartition("/")[2]) for each in result.sources)
        if is_text(data) and not is_graded_notebook and (text := decode(data)) not in graded:
            found[f"./{name}" if name in found else name] = text
    return found

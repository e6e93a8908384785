"""The course's provided files, sorted into sources, jars and data."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from grader.languages.files import is_same_text, replaced_note
from grader.model.errors import GraderError
from grader.model.submission import Submission


class ProvidedFiles(NamedTuple):
    sources: dict[str, bytes]
    jars: dict[str, bytes]
    data: dict[str, bytes]  # all the rest

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> "ProvidedFiles":
        """Sort files by their suffixes."""
        provided = cls({}, {}, {})
        by_suffix = {".java": provided.sources, ".jar": provided.jars}
        for name, data in files.items():
            by_suffix.get(PurePosixPath(name).suffix.lower(), provided.data)[name] = data
        return provided

    def write_jars(self, folder: Path) -> tuple[str, ...]:
        """Write the jars into `folder` and return their paths: numbers, as a class path cannot hold every name."""
        folder.chmod(0o755)
        paths = []
        for number, (name, data) in enumerate(self.jars.items()):
            if not zipfile.is_zipfile(io.BytesIO(data)):
                raise GraderError(f"The provided file {name} is damaged: it is not a jar.")
            path = folder / f"{number}.jar"
            path.write_bytes(data)
            path.chmod(0o644)
            paths.append(str(path))
        return tuple(paths)


class ProvidedCopy(NamedTuple):
    """A class that a student defined though the course provides it."""

    path: str
    name: str
    text: str  # of the class alone
    provided_path: str  # empty if it is in a jar
    provided_text: str

    def notes(self, submission: Submission, provided: ProvidedFiles) -> list[str]:
        """Return the note that the course's class was used instead, or none if the copy is unchanged."""
        file = PurePosixPath(self.path).name
        if not self.provided_path:
            return [f"Your {file} defines {self.name}, which the course provides in a jar. The course's was used."]
        if file == PurePosixPath(self.provided_path).name:
            is_same = is_same_text(submission.files[self.path], provided.sources[self.provided_path])
            return [] if is_same else [replaced_note(file)]
        is_same = self.text.split() == self.provided_text.split()
        return [] if is_same else [replaced_note(f"class {self.name} in {file}")]

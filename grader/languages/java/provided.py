"""The course's provided files, sorted into sources, jars and data."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from grader.model.errors import GraderError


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

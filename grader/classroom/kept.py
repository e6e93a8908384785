"""Results that are kept between runs, so that only changed work is graded again."""

import hashlib
import json
from pathlib import Path

from grader.classroom.store import write_file
from grader.classroom.typed_json import from_data, to_data
from grader.model.result import Result


class KeptResults:
    """A folder of JSON files. Each can be made again by grading, so a doubtful one is treated as absent."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Release 0.1.0 kept pickles here. Loading one could run any code.
        for path in folder.glob("*"):
            if path.suffix != ".json" and path.is_file():
                path.unlink()

    def get(self, key: str) -> Result | None:
        try:
            stored = json.loads(self._path(key).read_bytes())
            if stored["checksum"] != _checksum(key, stored["result"]):
                return None
            return from_data(Result, stored["result"])
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            return None

    def keep(self, key: str, result: Result) -> None:
        """Keep `result`, unless the grader or the machine failed while making it."""
        if result.withheld or result.lacks_evidence:
            return
        try:
            data = to_data(result)
        except TypeError:  # An author's evidence can hold any object.
            return
        stored = {"checksum": _checksum(key, data), "result": data}
        write_file(self._path(key), json.dumps(stored).encode(), durable=False)

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.json"


def _checksum(key: str, data: object) -> str:
    """The key is included so that one submission's file is not valid under another's name."""
    return hashlib.sha256(json.dumps([key, data]).encode()).hexdigest()

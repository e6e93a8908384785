"""The output folder, and what it remembers from one run to the next."""

import hashlib
import json
import os
import pickle
import sys
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cache
from itertools import count
from pathlib import Path

from grader.classroom.marks import Mark, Marks
from grader.model.errors import UsageError
from grader.model.files import write_whole
from grader.model.result import Result
from grader.sandbox import folders


def digest(files: Mapping[str, bytes], *more: object) -> str:
    total = hashlib.sha256(repr(more).encode())
    for name, data in sorted(files.items()):
        total.update(f"{name!r}{len(data)}:".encode() + data)
    return total.hexdigest()[:32]


def files_below(root: Path, tops: Iterable[Path]) -> dict[str, bytes]:
    paths = (path for top in tops for path in top.rglob("*") if "__pycache__" not in path.parts and path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


@cache
def grader_files() -> dict[str, bytes]:
    package = Path(__file__).parents[1]
    parts = [each for each in package.iterdir() if each.is_dir() and each.name != "bundled"]
    return files_below(package, parts) | {each.name: each.read_bytes() for each in package.glob("*.py")}


def grader_digest() -> str:
    return digest(grader_files(), sys.version_info[:2])


class Store:
    """Only one run has it at a time."""

    def __init__(self, out: Path, assignment: str) -> None:
        self.out, self._state = out, out / ".state"
        if out.exists() and not out.is_dir():
            raise UsageError(f"--out must be a folder, but {out} is a file.")
        if not self._state.is_dir() and (
            foreign := [n for n in ("grades.csv", "index.html", "junit.xml") if (out / n).exists()]
        ):
            raise UsageError(f"{out / foreign[0]} was not written by this command. Give another --out.")
        self._state.mkdir(parents=True, exist_ok=True)
        self._lock = folders.lock(self._state)
        if self._lock is None:
            raise UsageError(f"Another run is writing to {out}. Wait for it, or give another --out.")
        try:
            self._book = self._open_book(assignment)
        except BaseException:
            self.close()
            raise

    def _open_book(self, assignment: str) -> dict[str, list[list[str]]]:
        for draft in self.out.rglob(".*.part"):  # of a run that was killed
            draft.unlink()
        path = self._state / "book.json"
        try:
            book = (
                json.loads(path.read_bytes())
                if path.exists()
                else {"format": 1, "assignment": assignment, "marks": [], "sheets": []}
            )
            if book["assignment"] != assignment:
                raise UsageError(f"{self.out} holds the grades of `{book['assignment']}`. Give another --out.")
        except (ValueError, LookupError, TypeError):
            raise UsageError(f"{path} is damaged. Move it away, and give your marks again with --marks.") from None
        self.write(path, json.dumps(book).encode())
        return dict(book)

    def close(self) -> None:
        if self._lock is not None:
            os.close(self._lock)

    def write(self, path: Path, data: bytes) -> None:
        if not path.is_file() or path.read_bytes() != data:
            write_whole(path, data)

    def result(self, key: str) -> Result | None:
        """Kept by this very version of the grader, as that is part of the key. Student code cannot reach the folder."""
        try:
            found = pickle.loads((self._state / "results" / key).read_bytes())
        except Exception:  # Whatever is wrong with it, grading again mends it.
            return None
        return found if isinstance(found, Result) else None

    def keep(self, key: str, result: Result) -> None:
        write_whole(self._state / "results" / key, pickle.dumps(result))

    def marks(self) -> Marks:
        return {(student, group): Mark(Fraction(score), *rest) for student, group, score, *rest in self._book["marks"]}

    def keep_marks(self, marks: Marks) -> None:
        self._book["marks"] = [[*key, str(mark.score), mark.comment, mark.work] for key, mark in sorted(marks.items())]
        self._save()

    def _save(self) -> None:
        self.write(self._state / "book.json", json.dumps(self._book).encode())

    def write_sheet(self, name: str, data: bytes) -> tuple[Path, list[Path]]:
        """Beside any sheet of that name that a person has edited. Returns where it went, and those."""
        stem, edited = Path(name).stem, list[Path]()
        if [digest({"": data})] not in self._book["sheets"]:  # Noted first, in case this run is killed in between.
            self._book["sheets"].append([digest({"": data})])
            self._save()
        for number in count(1):
            path = self.out / (name if number == 1 else f"{stem}-{number}.csv")
            if not path.exists() or [digest({"": path.read_bytes()})] in self._book["sheets"]:
                break
            edited.append(path)
        self.write(path, data)
        return path, edited

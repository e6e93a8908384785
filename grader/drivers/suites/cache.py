"""Listings are kept between runs, as making one takes as long as grading a submission."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from grader.drivers.context import Values
from grader.languages.files import cache_folder
from grader.model.assignment import Assignment
from grader.model.digests import digest, grader_digest
from grader.model.files import course_files_below, write_whole

_MOST_KEPT = 200


def kept(assignment: Assignment, group_name: tuple[str, bool], make: Callable[[], Values]) -> Values:
    """What `make` gave for this group when the assignment, its reference and all that runs them were as now."""
    files = {f"testcases/{name}": data for name, data in course_files_below(assignment.folder).items()}
    files |= {f"reference/{name}": data for name, data in course_files_below(assignment.reference).items()}
    versions = [_version(name) for name in ("pytest", *assignment.packages)]
    key = digest(files, group_name, grader_digest(), sys.version, versions)
    path = cache_folder() / "suites" / f"{key}.json"
    with suppress(OSError, ValueError):
        found: Values = json.loads(path.read_bytes())
        return found
    made = make()
    with suppress(OSError):  # There may be no cache.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(path, json.dumps(made))
        _remove_oldest(path.parent)
    return made


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""


def _remove_oldest(folder: Path) -> None:
    for path in sorted(folder.glob("*.json"), key=lambda path: path.stat().st_mtime)[:-_MOST_KEPT]:
        path.unlink()

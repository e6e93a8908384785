"""A student's own check: the public cases, and a look at the archive to be handed in."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from grader.engine.builder import Builder
from grader.engine.options import GradingOptions
from grader.engine.pipeline import Grader, PartialResultCallback, ProgressCallback
from grader.engine.plan import Plan
from grader.languages.files import files_beside
from grader.model import notebook
from grader.model.result import Result
from grader.model.submission import Submission, missing_files
from grader.submission.paths import ARCHIVE_SUFFIXES


def read_working_copy(grader: Grader, path: Path) -> tuple[Submission, list[Path]]:
    """Read a student's work, and return it with the archives at its top, which are what they will hand in.

    The archives are left out of the work, unless it has no entry without them.
    """
    if not path.is_dir():
        return grader.read(path), [path] if _is_archive(path) else []
    archives = sorted(each for each in path.resolve().iterdir() if _is_archive(each) and each.is_file())
    submission = grader.read(path, without=archives)
    if archives and not grader.builder.locate(submission):
        submission = grader.read(path)
    return submission, archives


def _is_archive(path: Path) -> bool:
    return path.name.lower().endswith(ARCHIVE_SUFFIXES)


def check(
    grader: Grader,
    plan: Plan,
    path: Path,
    options: GradingOptions,
    progress: ProgressCallback | None = None,
    partial: PartialResultCallback | None = None,
) -> Result:
    """Grade a student's own work at `path`, and add notes on whether their archives are ready to hand in."""
    submission, archives = read_working_copy(grader, path)
    notes = []
    for archive in archives:
        if problems := "; ".join(_archive_problems(grader.builder, archive.name, grader.read(archive), submission)):
            notes.append(f"{archive.name} is not ready to hand in: {problems}.")
        else:
            notes.append(f"{archive.name} has the right name, files and layout.")
    wanted = grader.assignment.handin
    if not archives and (wanted.names or wanted.files):
        name = wanted.names[0] if wanted.names else "an archive"
        contents = f", with your code and {', '.join(wanted.files)}" if wanted.files else ""
        notes.append(f"Hand in {name}{contents}. Put it here to have it checked.")
    result = grader.grade(submission, plan, options, progress, partial)
    return replace(result, notes=(*result.notes, *notes))


def _archive_problems(builder: Builder, name: str, archive: Submission, working: Submission) -> Iterator[str]:
    """Yield what is wrong with an archive's name, files and layout, and whether it differs from the `working` copy."""
    wanted = builder.assignment.handin
    if wanted.names and not any(fnmatch(name, pattern) for pattern in wanted.names):
        yield f"its name must be like {' or '.join(wanted.names)}"
    if not (found := builder.locate(archive)):
        entry_files = " or ".join(entry.file for entry in builder.assignment.entries)
        yield archive.problem.rstrip(".") or f"it has no {entry_files}"
        return
    if missing := missing_files(wanted.files, archive.files):
        yield f"it has no {', '.join(missing)}"
    place = wanted.layout.get(found.entry.language, found.entry.file)
    if not fnmatch(found.path, place) and not fnmatch(found.path.partition("/")[2], place):
        yield f"{found.path} should be at {place}"
    if found_in_working := builder.locate(working):
        working_files = files_beside(working, found_in_working.path)
        for path, data in files_beside(archive, found.path).items():
            if path in working_files and _files_differ(path, working_files[path], data):
                stale = posixpath.join(posixpath.dirname(found.path), path)
                yield f"its {stale} differs from the one in your folder, so pack it again"
                return


def _files_differ(path: str, one: bytes, other: bytes) -> bool:
    """Return whether two versions of a file differ. A notebook's saved outputs do not count."""
    if one != other and notebook.is_notebook(path, one):
        with suppress(notebook.NotebookError):
            return notebook.read(one) != notebook.read(other)
    return one != other

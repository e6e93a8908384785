"""A student's own check: the public cases, and a look at the archive to be handed in."""

from dataclasses import replace
from pathlib import Path

from grader.engine import handin
from grader.engine.options import GradingOptions
from grader.engine.pipeline import Grader, PartialResultCallback, ProgressCallback
from grader.engine.plan import Plan
from grader.model.result import Result
from grader.model.submission import Submission
from grader.submission.paths import ARCHIVE_SUFFIXES


def read_working_copy(grader: Grader, path: Path) -> tuple[Submission, list[Path]]:
    """A folder without the archives at its top, which are what will be handed in; and those."""
    if not path.is_dir():
        return grader.read(path), [path] if path.name.lower().endswith(ARCHIVE_SUFFIXES) else []
    archives = sorted(
        each for each in path.resolve().iterdir() if each.name.lower().endswith(ARCHIVE_SUFFIXES) and each.is_file()
    )
    rest = grader.read(path, without=archives)
    return rest if not archives or grader.builder.locate(rest) else grader.read(path), archives


def check(
    grader: Grader,
    plan: Plan,
    path: Path,
    options: GradingOptions,
    progress: ProgressCallback | None = None,
    partial: PartialResultCallback | None = None,
) -> Result:
    submission, archives = read_working_copy(grader, path)
    notes = []
    for archive in archives:
        found = list(handin.find_problems(grader.builder, archive.name, grader.read(archive), submission))
        notes.append(
            f"{archive.name} is not ready to hand in: {'; '.join(found)}."
            if found
            else f"{archive.name} has the right name, files and layout."
        )
    wanted = grader.assignment.handin
    if not archives and (wanted.names or wanted.files):
        contents = f", with your code and {', '.join(wanted.files)}" if wanted.files else ""
        notes.append(
            f"Hand in {' or '.join(wanted.names[:1]) or 'an archive'}{contents}. Put it here to have it checked."
        )
    result = grader.grade(submission, plan, options, progress, partial)
    return replace(result, notes=(*result.notes, *notes))

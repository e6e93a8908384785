"""A student's own check: the public cases, and a look at the archive to be handed in."""

from dataclasses import replace
from pathlib import Path

from grader.engine import handin
from grader.engine.building import Builder
from grader.engine.grading import Grader, Partial, Progress
from grader.engine.options import Options
from grader.engine.plan import Plan, make_plan, with_points
from grader.model.assignment import Assignment, Worth
from grader.model.result import ZERO, Result
from grader.model.submission import Submission
from grader.submission.read import ARCHIVE_SUFFIXES


def public_plan(assignment: Assignment, builder: Builder | None = None) -> Plan:
    """The plan of the public cases, which knows how many points it leaves out."""
    if assignment.frozen:
        return make_plan(assignment, builder)
    assignment = with_points(assignment, builder)
    public = tuple(group for group in assignment.groups if not group.hidden)
    plan = make_plan(replace(assignment, groups=public), builder)
    hidden = [group for group in assignment.groups if group.hidden and group.worth is Worth.POINTS]
    automatic = sum((group.amount for group in hidden if not group.manual), ZERO)
    manual = sum((group.amount for group in hidden if group.manual), ZERO)
    return plan._replace(unseen=(automatic, manual))


def working_copy(grader: Grader, path: Path) -> tuple[Submission, list[Path]]:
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
    options: Options,
    progress: Progress | None = None,
    partial: Partial | None = None,
) -> Result:
    submission, archives = working_copy(grader, path)
    notes = []
    for archive in archives:
        found = list(handin.faults(grader.builder, archive.name, grader.read(archive), submission))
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

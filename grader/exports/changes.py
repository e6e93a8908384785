"""`changes.csv`: the totals and scores that a run changed, and why."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from grader.gradebook.marks import LATE_PENALTY
from grader.gradebook.output_dir import OutputDir
from grader.gradebook.rows import GradeRow
from grader.model.errors import UsageError
from grader.model.result import Verdict, sum_scores
from grader.model.text import format_points, pluralize
from grader.reports.causes import by_group
from grader.sheets.sheet import parse_number
from grader.sheets.tables import read_table
from grader.sheets.writer import encode_csv, escape_formula, points_cell
from grader.storage.output_files import write_file
from grader.storage.serialization import from_data, to_data

_FILE = "grades.json"
_MAX_LISTED = 10


class GradeSnapshot(NamedTuple):
    """What a student had when the sheets were last written, rounded as it is there."""

    score: str
    total: str
    work: str | None = None  # None if only `grades.csv` says what they had
    parts: Mapping[str, str] = {}  # the points of each group, and the late penalty
    ruling: str = ""  # why the total does not depend on the work


class GradeChange(NamedTuple):
    student: str
    before: str
    after: str
    reason: str


def take_snapshot(row: GradeRow) -> GradeSnapshot:
    """Return the row's score, total and points by group as text, for comparing with a later run."""
    ruling = row.ruling.summary if row.ruling else ""
    if not row.result:
        return GradeSnapshot("", "", "", ruling=ruling)
    if ruling and not row.student.attempts:
        return GradeSnapshot("", points_cell(row.total), "", ruling=ruling)
    parts = {"the late penalty": format_points(row.result.late_penalty)}
    for name, cases in by_group(list(row.result.cases)).items():
        if any(case.is_held for case in cases):
            parts[name] = "held"
        elif not all(case.verdict in (Verdict.PENDING, Verdict.GRADER_ERROR) for case in cases):
            parts[name] = format_points(sum_scores(cases))
    for question in row.hold_reasons:
        parts["the late penalty" if question.item == LATE_PENALTY else question.item] = "held"
    return GradeSnapshot(points_cell(row.result.score), points_cell(row.result.total), row.work, parts, ruling)


def load_snapshots(folder: OutputDir) -> dict[str, GradeSnapshot]:
    """Return each student's grade as it was last written, from `.state` or else from `grades.csv`."""
    with suppress(OSError, ValueError):
        return from_data(dict[str, GradeSnapshot], json.loads((folder.state / _FILE).read_bytes()))
    grades = {}
    with suppress(UsageError):  # Release 0.1.0 left only the sheet.
        for _, cells in read_table(folder.out / "grades.csv", ("student", "score", "total")).records:
            score, total = (points_cell(parse_number(cells[name])) for name in ("score", "total"))
            grades[cells["student"]] = GradeSnapshot(score, total)
    return grades


def save_snapshots(folder: OutputDir, grades: Mapping[str, GradeSnapshot]) -> None:
    """Store each student's grade, for the next run's `changes.csv`."""
    write_file(folder.state / _FILE, json.dumps(to_data(grades)).encode(), durable=False)


def find_changes(before: Mapping[str, GradeSnapshot], after: Mapping[str, GradeSnapshot]) -> Iterator[GradeChange]:
    """Yield a change for each student whose total differs, or else whose automatic score does."""
    for student, new in after.items():
        old = before.get(student, new)
        if old.total != new.total:
            yield GradeChange(student, old.total, new.total, explain_change(old, new))
        elif old.score != new.score:
            yield GradeChange(student, old.score, new.score, f"the automatic score; {explain_change(old, new)}")


def explain_change(old: GradeSnapshot, new: GradeSnapshot) -> str:
    """Return the `reason` column: what differs between the two snapshots."""
    if old.work is None:
        return "graded again by a newer release"
    if new.ruling:
        return new.ruling
    if old.ruling and bool(old.parts) == bool(new.parts):
        return f"no longer {old.ruling}"
    if not old.parts or not new.parts:
        return "a submission has come" if new.parts else "the submission is gone"
    reasons = ["the submission changed"] if old.work != new.work else []
    for name in {**old.parts, **new.parts}:
        if old.parts.get(name) != new.parts.get(name):
            reasons.append(f"{name}: {old.parts.get(name, 'none')} to {new.parts.get(name, 'none')}")
    return "; ".join(reasons) or "a mark must be given again"


def write_sheet(
    folder: OutputDir, before: Mapping[str, GradeSnapshot], after: Mapping[str, GradeSnapshot]
) -> list[str]:
    """Write `changes.csv`, and return the lines that `grader class` prints about it; none after a first run."""
    changes = list(find_changes(before, after))
    rows = [(escape_formula(each.student), each.before, each.after, escape_formula(each.reason)) for each in changes]
    path = folder.write("changes.csv", encode_csv([GradeChange._fields, *rows]), durable=False)
    if not changes:
        return ["No grade changed."] if before else []
    differences = [Fraction(each.after) - Fraction(each.before) for each in changes if each.before and each.after]
    rises = sum(difference > 0 for difference in differences)
    falls = sum(difference < 0 for difference in differences)
    directions = f" ({rises} up, {falls} down)" if differences else ""
    lines = [f"{pluralize(len(changes), 'grade')} changed{directions}: {path}"]
    for each in changes[:_MAX_LISTED]:
        lines.append(f"  {each.student}: {each.before or 'none'} to {each.after or 'none'} ({each.reason})")
    if len(changes) > _MAX_LISTED:
        lines.append(f"  and {len(changes) - _MAX_LISTED:,} more")
    return lines

"""`grader release`: each student's final feedback, in a folder that is safe to hand out whole."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grader.course.records import CourseRecords
from grader.course.saved_class import SavedClass
from grader.exports import changes, release_folder
from grader.exports.changes import GradeSnapshot
from grader.exports.outputs import folder_names
from grader.gradebook.database import Table, now
from grader.gradebook.output_dir import OutputDir
from grader.gradebook.row_builder import RowBuilder
from grader.gradebook.rows import GradeRow
from grader.gradebook.site_records import ReleasedFeedback
from grader.gradebook.tables import encode, read_records, replace_records, store_as_blob
from grader.model.errors import UsageError
from grader.model.grade_state import GradeState
from grader.model.grouping import group_pairs
from grader.model.policy import Policy
from grader.model.result import Result
from grader.model.text import list_names, pluralize
from grader.sheets.dates import format_time
from grader.sheets.writer import points_cell
from grader.storage.digests import digest

_MAX_LISTED = 50
_REVEALED = {"none": "", "failed": ", with the hidden cases that they failed", "all": ", with all hidden cases"}
_HELD_BACK = {GradeState.HELD: "held for a decision", GradeState.GRADER_ERROR: "the grader failed"}


class Release(NamedTuple):
    """What one student was last told. Field names are the disk format."""

    grade: GradeSnapshot
    page: str  # its digest; empty if it has been taken back
    reveal: str
    earlier_total: str = ""  # that they were told before this one


def release_class(name: Path, reveal: str | None, out: Path | None) -> tuple[list[str], list[str]]:
    """Write the pages of all whose grades are final, and record that. Return the lines to print, and the warnings."""
    saved = SavedClass(name)
    output, records = saved.output, saved.records
    folder = out or output.out / "release"
    with output.lock_exports():
        with output.database.snapshot():
            if reason := saved.why_not_final():
                raise UsageError(reason)
            results, roster = saved.load()
            builder = RowBuilder(results, output.book.read())
            rows = builder.build_rows()
            reasons = _find_held_back(rows, output.assignment, records)
            before = _read_releases(output, builder)
            on_site = _read_feedback(output)
        policy = results.info.scheme.policy
        reveal, warnings = _choose_reveal(reveal or policy.reveal, policy, builder, rows)
        names = folder_names([row.key for row in rows])

        results_by_key = {
            row.key: _result_to_release(row, before.get(row.key)) for row in rows if row.key not in reasons
        }
        pages, releases = {}, {key: each._replace(page="") for key, each in before.items()}
        for row in (each for each in rows if each.key in results_by_key):
            pages[row.key] = release_folder.render_page(results_by_key[row.key], reveal)
            grade, earlier_total = changes.take_snapshot(row), _earlier_total(row, before.get(row.key))
            releases[row.key] = Release(grade, digest({"": pages[row.key]}), reveal, earlier_total)
        packed = release_folder.pack_feedback(results.info.platform, roster, rows, pages, reveal)
        files = {f"{names[key]}.html": page for key, page in pages.items()}
        release_folder.write_folder(folder, {**files, **packed.files}, output)
        with output.database.transaction():
            replace_records(output.database, Table.RELEASES, output.assignment, releases)
            if records:
                shown = {key: _store_feedback(output, each, reveal) for key, each in results_by_key.items()}
                # A reply to a regrade request may have given somebody a newer grade meanwhile.
                shown |= {key: each for key, each in _read_feedback(output).items() if each != on_site.get(key)}
                replace_records(output.database, Table.FEEDBACK, output.assignment, shown)

    lines = [*saved.notices, *saved.refresh_exports()]  # The sheets to upload must agree with the pages.
    lines.append(f"Released {pluralize(len(pages), 'page')}{_REVEALED[reveal] if pages else ''}: {folder}")
    for reason, keys in group_pairs((reason, key) for key, reason in reasons.items()).items():
        lines.append(f"Held back ({reason}): {', '.join(keys)}")
    lines += _describe_changes(before, releases) if before else []
    lines += [*(f"To upload: {folder / name}" for name in packed.files), *packed.lines]
    return lines, [*(records.warnings if records else ()), *warnings]


def release_again(records: CourseRecords, assignment: str, student: str) -> None:
    """Show a student and their partners their present grades on the site. The folder of the release stays as it is.

    Those who have had no release get none. Raise UsageError if a grade is not final.
    """
    output = records.output(assignment)
    with output.database.transaction():
        if reason := records.why_not_final(assignment):
            raise UsageError(reason)
        results = records.load(assignment, records.bank(skip=assignment))
        assert results
        builder = RowBuilder(results, output.book.read())
        before = _read_releases(output, builder)
        named = [each for each in results.students if each.person.key == student]
        team = [*named, *(partner for each in named for partner in builder.partners_of(each))]
        rows = [builder.build_row(each) for each in team if each.is_enrolled]
        reasons, on_site = _find_held_back(rows, assignment, records), _read_feedback(output)
        for row in rows:
            if (release := before.get(row.key)) and release.page:
                if row.key in reasons:
                    raise UsageError(f"The grade of {row.key} is not final: {reasons[row.key]}.")
                if (shown := on_site.get(row.key)) and shown.total != row.total:
                    release = release._replace(grade=release.grade._replace(total=points_cell(shown.total)))
                feedback = _store_feedback(output, _result_to_release(row, release), release.reveal)
                output.database.append(Table.FEEDBACK, assignment, {row.key: encode(feedback)})


def _read_feedback(output: OutputDir) -> dict[str, ReleasedFeedback]:
    return read_records(output.database, Table.FEEDBACK, output.assignment, ReleasedFeedback)


def _read_releases(output: OutputDir, builder: RowBuilder) -> dict[str, Release]:
    """Return what each student was last told, by the key that they have now."""
    stored = read_records(output.database, Table.RELEASES, output.assignment, Release)
    keys = {student.person.key for student in builder.records}
    for student, record in builder.records.items():
        for old in reversed(record.former_keys):
            if old in stored and old not in keys:
                stored.setdefault(student.person.key, stored.pop(old))
    return stored


def _choose_reveal(wanted: str, policy: Policy, builder: RowBuilder, rows: Sequence[GradeRow]) -> tuple[str, list[str]]:
    """Return which hidden cases to show: none while somebody's own due date is ahead. Return warnings too."""
    if wanted == "none":
        return wanted, []
    taking_part = [row for row in rows if row.state != GradeState.EXCUSED and not row.student.is_dropped]
    dates = {row.key: policy.to_utc(due) for row in taking_part if (due := builder.finder.due(row.student))}
    if ahead := [key for key, due in dates.items() if due >= now()]:
        last = format_time(policy.to_local(max(dates.values())))
        return "none", [
            f"No hidden case is revealed, because the due date of {list_names(ahead)} is still ahead. "
            f"Release again after {last}."
        ]
    extended = [row.key for row in taking_part if builder.finder.terms(row.student).lacks_due]
    if undated := [key for key in extended if key not in dates]:
        return "none", [
            f"No hidden case is revealed, because the extension of {list_names(undated)} may not have ended. "
            "Add `due` to assignment.yaml."
        ]
    if policy.closes is not None and dates and (last_close := policy.shift(max(dates.values()), policy.closes)) > now():
        return wanted, [
            f"These pages reveal hidden cases, but late work counts until {format_time(policy.to_local(last_close))}."
        ]
    return wanted, []


def _find_held_back(rows: Sequence[GradeRow], assignment: str, records: CourseRecords | None) -> dict[str, str]:
    """Return the reason for each student who gets no page."""
    awaited = records.awaited_assignments(assignment, rows) if records else {}
    reasons = {key: f"their free days depend on `{name}`, which is not graded" for key, name in awaited.items()}
    has_roster = bool(records and records.roster)
    return reasons | {row.key: reason for row in rows if (reason := _why_held_back(row, has_roster))}


def _why_held_back(row: GradeRow, has_roster: bool) -> str:
    """Return why the student gets no page; empty if they get one."""
    student = row.student
    if has_roster and not student.is_enrolled:
        return "dropped" if student.member else "not on the roster"
    if row.state == GradeState.EXCUSED:
        return "" if row.result else "excused, with nothing handed in"
    if row.total is not None:
        return ""
    if student.doubt:
        return "their work may be under another name"
    if row.state is GradeState.MISSING and not row.result:
        return "nothing handed in so far"
    return _HELD_BACK.get(row.state, "not marked yet")


def _earlier_total(row: GradeRow, before: Release | None) -> str:
    """Return the last other total that the student was told; empty if there is none."""
    if not before:
        return ""
    return before.earlier_total if before.grade.total == changes.take_snapshot(row).total else before.grade.total


def _result_to_release(row: GradeRow, before: Release | None) -> Result:
    """Return the student's result, which says so if their total has changed."""
    assert row.result
    if not (earlier_total := _earlier_total(row, before)):
        return row.result
    note = f"This replaces earlier feedback, whose total was {earlier_total}."
    return replace(row.result, notes=(note, *row.result.notes))


def _store_feedback(output: OutputDir, result: Result, reveal: str) -> ReleasedFeedback:
    """Store the student's view of a result for the course's site, and return the record that leads to it."""
    view = store_as_blob(output.database, result.for_student(reveal))
    return ReleasedFeedback(view, result.total, result.max_score + result.manual_max)


def _describe_changes(before: Mapping[str, Release], after: Mapping[str, Release]) -> list[str]:
    """Return lines that say what differs from the last release."""
    totals, others = [], []
    for key, new in after.items():
        old = before.get(key)
        if old and new.page and old.grade.total != new.grade.total:
            reason = changes.explain_change(old.grade, new.grade)
            totals.append(f"  {key}: {old.grade.total or 'none'} to {new.grade.total or 'none'} ({reason})")
        elif not (old and old.page):
            others += [("New pages", key)] if new.page else []
        elif old.page != new.page:
            others.append(("Other feedback, with the same total" if new.page else "Pages taken back", key))
    if not totals and not others:
        return ["Nothing changed since the last release."]
    lines = [f"Since the last release, {pluralize(len(totals), 'total')} changed{':' if totals else '.'}"]
    lines += totals[:_MAX_LISTED]
    lines += [f"  and {len(totals) - _MAX_LISTED:,} more"] if len(totals) > _MAX_LISTED else []
    return [*lines, *(f"{heading}: {list_names(keys)}" for heading, keys in group_pairs(others).items())]

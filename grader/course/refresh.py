"""Rewriting the sheets and pages of a course's classes, once a date, an exception or the roster has outdated them."""

from grader.course import roster_source
from grader.course.records import CourseRecords
from grader.exports import changes, outputs
from grader.gradebook.late_bank import LateBank
from grader.gradebook.row_builder import RowBuilder


def refresh_exports(records: CourseRecords, bank: LateBank, skip: str = "") -> list[str]:
    """Rewrite the outdated files of each class but `skip`. Return lines about the grades that this changed."""
    lines = []
    for name in records.course.policies:
        output = records.output(name)
        if name == skip or not (output.out / "grades.csv").exists() or output.classes.is_unfinished():
            continue
        with output.lock_exports():
            results = records.load(name, bank)
            if not results or not outputs.is_outdated(output, RowBuilder(results, output.book.read())):
                continue
            before = changes.load_snapshots(output)
            writer = outputs.ExportWriter(output, results, roster_source.read_copy(records.database, results.info))
            writer.write_students(written={})
            if any(changes.find_changes(before, writer.snapshots)):
                first, *others = changes.write_sheet(output, before, writer.snapshots)
                lines += [f"In {name}, {first}", *others]
            writer.write_sheets()
            writer.write_overview()
            lines += writer.edited_sheet_warnings
    return lines

"""Rewriting a class's sheets and pages, once a mark, a date, an exception or the roster has outdated them."""

from grader.course import roster_source
from grader.course.records import CourseRecords
from grader.exports import changes, outputs
from grader.gradebook.class_results import ClassResults
from grader.gradebook.output_dir import OutputDir


def refresh_course(records: CourseRecords) -> list[str]:
    """Rewrite the outdated files of each class. Return lines about the grades that this changed."""
    bank = records.bank()
    lines = []
    for name in records.course.policies:
        output = records.output(name)
        if (output.out / "grades.csv").exists() and not output.classes.is_unfinished():
            with output.lock_exports():
                if results := records.load(name, bank):
                    lines += refresh_class(output, results)
    return lines


def refresh_class(output: OutputDir, results: ClassResults) -> list[str]:
    """Like `refresh_course`, for one class. The caller holds `OutputDir.lock_exports`."""
    if not outputs.is_outdated(output, results):
        return []
    before = changes.load_snapshots(output)
    writer = outputs.ExportWriter(output, results, roster_source.read_copy(output.database, results.info))
    writer.write_students(written={})
    lines = []
    if any(changes.find_changes(before, writer.snapshots)):
        first, *others = changes.write_sheet(output, before, writer.snapshots)
        lines = [f"In {output.assignment}, {first}", *others]
    writer.write_sheets()
    writer.write_overview()
    return [*lines, *writer.edited_sheet_warnings]

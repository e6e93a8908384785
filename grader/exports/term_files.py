"""Writing a term's files: `term.csv`, the platform's sheet and `term.html`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from grader import platforms
from grader.exports.outputs import describe_paths, edited_sheet_warning
from grader.gradebook.output_dir import OutputDir
from grader.intake.roster import Roster
from grader.model.people import Person, RosterEntry
from grader.model.students import Student
from grader.model.term import Term, TermRow
from grader.platforms.canvas import Canvas
from grader.platforms.grade_sheets import TermColumn, TermGrades, Upload
from grader.platforms.protocol import GradebookPlatform
from grader.platforms.term_sheets import TERM_SHEET, TOTAL_ID
from grader.reports import term as term_page
from grader.sheets.writer import encode_csv, escape_formula, points_cell


@dataclass
class PlatformUse:
    """Which platforms a course's submissions came from, and how those name the students."""

    counts: Counter[str] = field(default_factory=Counter)  # by platform
    uploaders: dict[tuple[str, str], Person] = field(default_factory=dict)  # by platform and student

    def add(self, student: Student) -> None:
        for attempt in student.attempts:
            self.counts[attempt.platform] += 1
            if student.uploader and student.uploader in attempt.owners:
                self.uploaders[attempt.platform, student.person.key] = student.uploader


def write_term(
    output: OutputDir, term: Term, roster: Roster | None, members: Mapping[str, RosterEntry], platform_use: PlatformUse
) -> tuple[list[str], list[str]]:
    """Write the term's files. Return the lines to print, and the warnings. The caller holds `lock_exports`."""
    headings = ["student", "name", "section", *(each.id for each in term.assignments)]
    headings += [*(each.name for each in term.categories), "late_days_used", "total"]
    table = [list(map(escape_formula, headings)), *(_cells(term, row) for row in term.rows)]
    sheets = output.with_excel_copy("term", encode_csv(table))
    upload = _prepare_upload(term, roster, members, platform_use)

    written = output.write_sheets({**sheets, **upload.sheets})
    warnings = [edited_sheet_warning(each, path) for path, edited in written.values() for each in edited]
    outdated = output.out / TERM_SHEET
    if not upload.sheets and output.unedited([outdated]):
        outdated.unlink()
    page = output.write("term.html", term_page.render(term).encode())
    lines = [f"Totals: {describe_paths([written[name].path for name in sheets])}", f"Overview: {page}"]
    return [*lines, *upload.lines({name: written[name].path for name in upload.sheets})], [*warnings, *upload.warnings]


def _cells(term: Term, row: TermRow) -> list[str]:
    """Return the student's row of `term.csv`."""
    cells = [row.cells[each.id] for each in term.assignments]
    return [
        *map(escape_formula, (row.key, row.name, row.section)),
        *("excused" if cell.is_excused else points_cell(cell.points) for cell in cells),
        *(points_cell(row.categories[each.name]) for each in term.categories),
        "" if row.free_days_used is None else str(row.free_days_used),
        points_cell(row.total),
    ]


def _prepare_upload(
    term: Term, roster: Roster | None, members: Mapping[str, RosterEntry], platform_use: PlatformUse
) -> Upload:
    """Return the one sheet that the course's platform imports; none if the course has no such platform."""
    if not (platform := _find_platform(roster, platform_use)):
        return Upload()
    columns = [TermColumn(each.id, each.title, each.points) for each in term.assignments if each.points is not None]
    grades = []
    for row in term.rows:
        points = {**{name: cell.points for name, cell in row.cells.items()}, TOTAL_ID: row.total}
        scores = {name: score for name, score in points.items() if score is not None}
        excused = frozenset(name for name, cell in row.cells.items() if cell.is_excused)
        uploader = platform_use.uploaders.get((platform.name, row.key))
        grades.append(TermGrades(row.key, uploader, members[row.key], scores, excused))
    sheet = roster.sheet if roster and roster.platform else None
    return platform.term_sheet(sheet, [*columns, TermColumn(TOTAL_ID, "Term total", Fraction(100))], grades)


def _find_platform(roster: Roster | None, platform_use: PlatformUse) -> GradebookPlatform | None:
    """Return the platform that the roster is from or has the ids of, or else the one that most work came from."""
    if roster and roster.exported_by:
        return roster.exported_by
    names = [Canvas.name] if roster and any(member.canvas_id for member in roster.members) else []
    names += [name for name, _ in platform_use.counts.most_common()]
    return next(filter(None, map(platforms.gradebook_named, names)), None)

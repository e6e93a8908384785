"""Writing a graded class's files: the sheets, each student's pages, and the overview."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from grader import platforms
from grader.exports import changes, sources
from grader.exports.uploads import prepare_upload
from grader.gradebook import marksheet, policy_warnings
from grader.gradebook.class_results import ClassResults
from grader.gradebook.mark_binding import record_overridden_scores
from grader.gradebook.marks import LATE_PENALTY
from grader.gradebook.marksheet import MarkImporter
from grader.gradebook.output_dir import OutputDir, WrittenSheet, file_version
from grader.gradebook.row_builder import RowBuilder
from grader.gradebook.rows import GradeRow
from grader.intake.roster import Roster
from grader.model.assignment import Assignment
from grader.model.result import Picture, Result
from grader.model.text import format_points, pluralize
from grader.reports import html, json, junit, overview
from grader.sheets.writer import encode_csv, escape_formula, points_cell
from grader.storage.digests import digest
from grader.storage.output_files import write_file

_VERSION_FILE = "exported"  # says which facts and rules the files were written from
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # on Windows
_STUDENT_FILE = re.compile(r"result\.json|feedback\.html|report\.html|picture-\d+\.svg")
_GRADE_COLUMNS = [
    "student",
    "score",
    "max_score",
    "manual",
    "total",
    "status",
    "bonus",
    "late_penalty",
    "name",
    "language",
]
_TASK_COLUMNS = [*marksheet.COLUMNS, "max_score", "name", "task", "evidence", "work", "held"]


def summarize_states(rows: list[GradeRow], platform: str) -> str:
    """Return a line like `3 students (Canvas): 2 graded, 1 missing.`"""
    states = Counter(row.state for row in rows)
    counts = ", ".join(f"{number} {state}" for state, number in sorted(states.items()))
    return f"{pluralize(len(rows), 'student')} ({platform}): {counts}."


def is_outdated(folder: OutputDir, results: ClassResults) -> bool:
    """Return whether a class's files were not all written from its records and rules as they are now."""
    path = folder.state / _VERSION_FILE
    rules_digest = RowBuilder(results, folder.book.read()).rules_digest()
    return not path.exists() or path.read_bytes() != _version(folder, folder.book.revision(), rules_digest)


def _version(folder: OutputDir, book_revision: int, rules_digest: str) -> bytes:
    return digest({}, folder.classes.revision(), book_revision, rules_digest).encode()


class ExportWriter:
    """Writes a class's files with the marks that the book has now. The caller holds `OutputDir.lock_exports`."""

    def __init__(self, folder: OutputDir, results: ClassResults, roster: Roster | None) -> None:
        """Build each student's row from the book, and collect the warnings for staff."""
        self.results = results
        self._roster = roster
        self._folder = folder
        self._book_revision = folder.book.revision()  # first, so that a mark given meanwhile outdates the files
        builder = RowBuilder(results, folder.book.read())
        self.rows = builder.build_rows()
        self._rules_digest = builder.rules_digest()
        self._folder_names = folder_names([row.key for row in self.rows])
        self.edited_sheet_warnings: list[str] = []  # a warning for each sheet with grades that a person has edited
        self.warnings = [*results.info.warnings, *(warning for row in self.rows for warning in row.warnings)]
        self.warnings += builder.unused_mark_warnings()
        self.warnings += policy_warnings.unused_setting_warnings(results.info.scheme.policy, builder.records)
        self.warnings += policy_warnings.undated_work_warnings(
            results.info.scheme.policy, results.students, builder.finder.first_dated_arrival
        )
        self.warnings += policy_warnings.held_total_warnings(self.rows)
        self.warnings += [f"{row.key}: {note}" for row in self.rows if row.result for note in row.result.staff_notes]

    @cached_property
    def snapshots(self) -> dict[str, changes.GradeSnapshot]:
        """Each student's grade, for comparing with an earlier run and a later one."""
        return {row.key: changes.take_snapshot(row) for row in self.rows}

    def write_students(self, written: dict[str, object]) -> None:
        """Write each student's folder, and remove the files of students who have left.

        `written` records what was written, so that a later call with it skips the pages that would not change.
        """
        top = self._folder.subfolder("students")
        graded = [(row, row.result, self._folder_names[row.key]) for row in self.rows if row.result]
        _remove_other_students(top, {name for _, _, name in graded})
        for row, result, name in graded:
            page = top / name / "feedback.html"  # Another command may have written it since.
            if written.get(name) != (result, row.name, row.status, file_version(page)):
                _write_student(top / name, row, result)
                written[name] = result, row.name, row.status, file_version(page)

    def write_sources(self, assignment: Assignment) -> tuple[tuple[str, ...], ...]:
        """Write `sources/`. Record and return the keys of each set of students with identical but unshared sources."""
        source_filter = sources.SourceFilter(assignment)
        by_digest: dict[str, list[GradeRow]] = {}

        def own_files() -> Iterator[tuple[str, bytes]]:
            """Yield each student's source files with their paths in `sources/`, and fill in `by_digest`."""
            for row in self.rows:
                files = source_filter.own_sources(self.results.submissions.read(row.work))
                by_digest.setdefault(sources.normalized_digest(files), []).append(row)
                yield from ((f"{self._folder_names[row.key]}/{name}", data) for name, data in files.items())

        rejected = sources.write_folder(self._folder, own_files())
        self.warnings += [f"`{path}` cannot be written into sources." for path in rejected]
        sets = [same for key, same in by_digest.items() if key and len({row.attempt for row in same}) > 1]
        identical = tuple(tuple(row.key for row in same) for same in sets)
        self.results = replace(self.results, info=self.results.info._replace(identical=identical))
        return identical

    def write_sheets(self, before: Mapping[str, changes.GradeSnapshot] | None = None) -> list[str]:
        """Write `grades.csv`, `marks.csv` and the platform's sheets. Return the lines to print about them.

        With `before`, the grades at the start of the run, write `changes.csv` too.
        """
        (self._folder.state / _VERSION_FILE).unlink(missing_ok=True)  # until the overview is written too
        if any(row.new_overrides for row in self.rows):
            with self._folder.book.edit() as book:
                record_overridden_scores(book, self.rows)
        marked = {row.student: row.result for row in self.rows if row.result}
        upload = prepare_upload(self.results.info, self._roster, marked)
        grades = self._grade_sheets()
        tasks = [cells for row in self.rows for cells in _task_cells(row)]
        has_tasks = tasks or (self._folder.out / "marks.csv").exists()
        task_sheets = self._folder.with_excel_copy("marks", encode_csv([_TASK_COLUMNS, *tasks])) if has_tasks else {}
        written = self._folder.write_sheets({**grades, **task_sheets, **upload.sheets})
        self._warn_of_edited_sheets(written, task_sheets)
        self.warnings += upload.warnings
        self._remove_outdated_uploads(upload.sheets)

        lines = [f"Grades: {describe_paths([written[name].path for name in grades])}"]
        if before is not None:
            lines += changes.write_sheet(self._folder, before, self.snapshots)
        if held := sum(bool(row.undecided) for row in self.rows):
            lines.append(f"Held: {pluralize(held, 'student')}, with passes that a person must accept or reject.")
        if tasks:
            sheet = describe_paths([written[name].path for name in task_sheets])
            lines.append(f"To mark by hand: grader review {self._folder.out}")
            lines.append(f"Or fill in {sheet}, and give it with --marks.")
        return lines + upload.lines({name: written[name].path for name in upload.sheets})

    def _remove_outdated_uploads(self, current: Collection[str]) -> None:
        """Delete the unedited platform sheets that are not among `current`, so that old grades are not uploaded."""
        paths = (self._folder.out / name for name in platforms.SHEET_NAMES - set(current))
        for path in sorted(self._folder.unedited(paths)):
            path.unlink()
            self.warnings.append(f"{path} had old grades, and was removed. To write it again, give its --roster.")

    def _warn_of_edited_sheets(self, written: Mapping[str, WrittenSheet], task_sheets: Collection[str]) -> None:
        """Add a warning for each sheet that a person has edited: for a marks sheet, only if it has new marks."""
        for name, (path, edited) in written.items():
            if name not in task_sheets:
                self.edited_sheet_warnings += [edited_sheet_warning(each, path) for each in edited]
            elif edited:
                book, results = self._folder.book.read(), self.results
                sheets = MarkImporter(book, results.info.scheme, results.students, self._folder.out)
                for each in filter(sheets.has_new_marks, edited):
                    self.warnings.append(
                        f"{edited_sheet_warning(each, path)} Its marks count once it has been given with --marks."
                    )
        self.warnings += self.edited_sheet_warnings

    def write_overview(self) -> list[str]:
        """Write `junit.xml` and `index.html`, and return the line to print about them."""
        results = {row.key: row.result for row in self.rows if row.result}
        self._folder.write("junit.xml", junit.render_class(results, self.results.info.scheme.id).encode())
        self._write_index(has_pages=True)
        # These come last, so that after a kill the same changes are found, and everything is written again.
        changes.save_snapshots(self._folder, self.snapshots)
        version = _version(self._folder, self._book_revision, self._rules_digest)
        write_file(self._folder.state / _VERSION_FILE, version, durable=False)
        return [f"Overview: {self._folder.out / 'index.html'}"]

    def write_unfinished(self) -> None:
        """Write the overview and the grades of a run that is going on. Nothing is written for students or platforms."""
        for row in self.rows:
            if not row.is_waiting:
                row.remarks.append("the run is unfinished")
        (self._folder.state / _VERSION_FILE).unlink(missing_ok=True)
        self._folder.write_sheets(self._grade_sheets())
        self._write_index(has_pages=False)

    def _write_index(self, has_pages: bool) -> None:
        """Write `index.html`. With `has_pages`, it links to each student's pages and pictures."""
        lines = []
        for row in self.rows:
            person = row.student.person
            ids = (*person.ids, *(row.student.member.person.ids if row.student.member else ()))
            line = overview.StudentSummary(person.key, row.name, row.status, row.result, ids=ids)
            if row.result and has_pages:
                pictures = [(picture.name, file) for file, picture in _picture_files(row.result).items()]
                line = line._replace(folder=f"students/{self._folder_names[person.key]}", pictures=pictures)
            lines.append(line)
        info = self.results.info
        waiting = sum(row.is_waiting for row in self.rows)
        course = overview.ClassOverview(info.scheme.title, lines, self.warnings, info.mistakes, info.identical, waiting)
        self._folder.write("index.html", overview.render(course).encode())

    def _grade_sheets(self) -> dict[str, bytes]:
        """Return the contents of `grades.csv`, and of any copy for Excel, by file name."""
        max_score = self.results.info.scheme.automatic_points
        rows = [_grade_cells(row, max_score) for row in self.rows]
        return self._folder.with_excel_copy("grades", encode_csv([_GRADE_COLUMNS, *rows]))


def edited_sheet_warning(edited: Path, current: Path) -> str:
    return f"{edited} has been edited, so it was left alone; the current one is {current.name}."


def describe_paths(paths: list[Path]) -> str:
    """Name a sheet for a message, and its copy for Excel if there is a second path."""
    return f"{paths[0]} (in Excel, open {paths[1].name})" if len(paths) > 1 else str(paths[0])


def _grade_cells(row: GradeRow, max_score: Fraction) -> list[str]:
    """Return the student's row of `grades.csv`."""
    cells = {
        "student": escape_formula(row.key),
        "max_score": format_points(max_score),
        "status": escape_formula(row.status),
        "name": escape_formula(row.name),
    }
    if result := row.result:
        cells["score"] = points_cell(result.score)
        cells["manual"] = points_cell(result.manual_score)
        cells["total"] = points_cell(result.total)
        cells["bonus"] = points_cell(result.bonus)
        if not any(reason.item == LATE_PENALTY for reason in row.hold_reasons):
            cells["late_penalty"] = points_cell(result.late_penalty)
        cells["language"] = result.language or ""
    return [cells.get(heading, "") for heading in _GRADE_COLUMNS]


def _task_cells(row: GradeRow) -> list[list[str]]:
    """Return the student's rows of `marks.csv`, one for each open task."""
    rows = []
    for task in row.tasks:
        cells = {
            "student": row.key,
            "group": task.item.name,
            "max_score": "" if task.held else format_points(task.item.maximum),
            "name": row.name,
            "comment": task.comment,
            "task": task.text,
            "evidence": task.evidence,
            "work": row.work,
            "held": " ".join(task.held),
        }
        rows.append([escape_formula(cells.get(heading, "")) for heading in _TASK_COLUMNS])
    return rows


def folder_names(keys: list[str]) -> dict[str, str]:
    """Return a folder name for each student's key: safe on every system, and distinct even if case is ignored."""
    safe = {key: re.sub(r"[^\w@ .,'+-]", "_", key)[:60].strip(" .-") for key in keys}
    uses = Counter(name.casefold() for name in safe.values())
    names = {}
    for key, name in safe.items():
        if name == key and uses[name.casefold()] == 1 and not _RESERVED.fullmatch(name):
            names[key] = name
        else:
            names[key] = f"{digest({}, key)[:8]}-{name}"
    return names


def _picture_files(result: Result) -> dict[str, Picture]:
    """Return the result's pictures by the names of the files that they are written to."""
    pictures = (picture for case in result.cases for picture in case.pictures)
    return {f"picture-{number}.svg": picture for number, picture in enumerate(pictures, 1)}


def _write_student(folder: Path, row: GradeRow, result: Result) -> None:
    """Write a student's result, pages and pictures into `folder`, and delete outdated ones."""
    files = {
        "result.json": json.render(result),
        "feedback.html": html.render(result.for_student()),
        "report.html": html.render(result, html.StaffHeader(row.name or row.key, row.status)),
        **{name: picture.svg for name, picture in _picture_files(result).items()},
    }
    for name, text in files.items():
        write_file(folder / name, text.encode(), durable=False)
    _remove_generated_files(folder, keep=files)


def _remove_other_students(students: Path, current: Collection[str]) -> None:
    """Delete the generated files in each student folder whose name is not in `current`."""
    for folder in students.glob("*"):
        if folder.name not in current and folder.is_dir() and not folder.is_symlink():
            _remove_generated_files(folder, keep=())
            with suppress(OSError):  # It stays if staff have put files of their own in it.
                folder.rmdir()


def _remove_generated_files(folder: Path, keep: Collection[str]) -> None:
    """Delete the results, pages and pictures in a student's folder, except those named in `keep`."""
    for path in folder.iterdir():
        if _STUDENT_FILE.fullmatch(path.name) and path.name not in keep:
            path.unlink()

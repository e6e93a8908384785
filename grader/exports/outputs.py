"""The files of a graded class."""

import codecs
import re
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

from grader import platforms
from grader.exports import changes
from grader.exports.uploads import Uploader
from grader.gradebook import marksheet, policy_warnings
from grader.gradebook.class_results import ClassResults
from grader.gradebook.marks import LATE_PENALTY
from grader.gradebook.marksheet import MarkImporter
from grader.gradebook.output_dir import OutputDir, version_of
from grader.gradebook.rows import GradeRow, remember_replaced_scores
from grader.intake.roster import Roster
from grader.model.result import Picture, Result
from grader.model.text import format_points, pluralize
from grader.reports import html, json, junit, overview
from grader.sheets.writer import encode_csv, escape_formula, points_cell
from grader.storage.digests import digest
from grader.storage.output_files import write_file

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # on Windows
_STUDENT_FILE = re.compile(r"result\.json|feedback\.html|report\.html|picture-\d+\.svg")
_GRADES = ["student", "score", "max_score", "manual", "total", "status", "bonus", "late_penalty", "name", "language"]
_TASKS = [*marksheet.COLUMNS, "max_score", "name", "task", "evidence", "work", "held"]


def tally(rows: list[GradeRow], platform: str) -> str:
    states = Counter(row.state for row in rows)
    counts = ", ".join(f"{number} {state}" for state, number in sorted(states.items()))
    return f"{pluralize(len(rows), 'student')} ({platform}): {counts}."


class ExportWriter:
    """Writes a class with the marks that the book has now. Its user must hold `OutputDir.publishing`."""

    def __init__(self, folder: OutputDir, roll: ClassResults, roster: Roster | None) -> None:
        self.roll = roll
        self._roster = roster
        self._folder = folder
        maker = roll.row_builder(folder.read_book())
        self.rows = maker.rows()
        self._names = folder_names([row.student.person.key for row in self.rows])
        self.left_alone: list[str] = []  # a warning for each sheet with grades that a person has edited
        self.warnings = [*roll.facts.warnings, *(warning for row in self.rows for warning in row.warnings)]
        self.warnings += maker.unused_marks() + policy_warnings.unused_settings(roll.facts.scheme.policy, maker.records)
        self.warnings += policy_warnings.held_totals(
            (row.student.person.key, question) for row in self.rows for question in row.questions
        )
        for row in self.rows:
            if row.result:
                self.warnings += [f"{row.student.person.key}: {note}" for note in row.result.staff_notes]

    def write_students(self, written: dict[str, object] | None = None) -> None:
        """`written` remembers what each student's pages show, so that the next call writes only what has changed."""
        written = {} if written is None else written
        top = self._folder.subfolder("students")
        graded = [(row, row.result, self._names[row.student.person.key]) for row in self.rows if row.result]
        _remove_other_students(top, {name for _, _, name in graded})
        for row, result, name in graded:
            page = top / name / "feedback.html"  # Another command may have written it since.
            if written.get(name) != (result, row.status, version_of(page)):
                _write_student(top / name, row, result)
                written[name] = result, row.status, version_of(page)

    def write_sheets(self, before: Mapping[str, changes.GradeSnapshot] | None = None) -> list[str]:
        """Return the lines that say where they are. With the grades from `before` a run, write the changes too."""
        if any(row.replaced for row in self.rows):
            with self._folder.edit_book() as book:
                remember_replaced_scores(book, self.rows)
        results = {row.student: row.result for row in self.rows if row.result}
        facts = self.roll.facts
        upload = Uploader(facts.scheme, self._roster, facts.column, facts.upload).prepare(facts.platform, results)
        grades = self._grade_sheets()
        tasks = [cells for row in self.rows for cells in _task_cells(row)]
        has_tasks = tasks or (self._folder.out / "marks.csv").exists()
        task_sheets = self._versions("marks", encode_csv([_TASKS, *tasks])) if has_tasks else {}
        places = self._folder.write_sheets({**grades, **task_sheets, **upload.sheets})
        self._note_edited_sheets(places, task_sheets)
        self.warnings += upload.warnings
        self._remove_outdated_uploads(upload.sheets)

        lines = [f"Grades: {_describe_versions([places[name][0] for name in grades])}"]
        now = {row.student.person.key: changes.grade_of(row) for row in self.rows}
        if before is not None:
            lines += self._write_changes(before, now)
        changes.remember(self._folder, now)
        if held := sum(bool(row.undecided) for row in self.rows):
            lines.append(f"Held: {pluralize(held, 'student')}, with passes that a person must accept or reject.")
        if tasks:
            sheet = _describe_versions([places[name][0] for name in task_sheets])
            lines.append(f"To mark by hand: grader review {self._folder.out}")
            lines.append(f"Or fill in {sheet}, and give it with --marks.")
        return lines + upload.lines({name: places[name][0] for name in upload.sheets})

    def _remove_outdated_uploads(self, current: Collection[str]) -> None:
        """A sheet that is no longer written would keep old grades, and could be uploaded."""
        for name in sorted(platforms.SHEET_NAMES - set(current)):
            path = self._folder.out / name
            if path.is_file() and digest({"": path.read_bytes()}) in self._folder.read_book().sheets:
                path.unlink()
                self.warnings.append(f"{path} had old grades, and was removed. To write it again, give its --roster.")

    def _note_edited_sheets(self, places: Mapping[str, tuple[Path, list[Path]]], task_sheets: Collection[str]) -> None:
        for name, (path, edited) in places.items():
            if name not in task_sheets:
                self.left_alone += [_left_alone(each, path) for each in edited]
            elif edited:
                scheme = self.roll.facts.scheme
                sheets = MarkImporter(
                    self._folder.read_book(), scheme.items, self.roll.students, self._folder.out, scheme.title
                )
                if self._folder.backup:
                    self.warnings += [line for each in edited for line in sheets.uncertain_rows(each)]
                for each in filter(sheets.has_new_marks, edited):
                    self.warnings.append(
                        f"{_left_alone(each, path)} Its marks count once it has been given with --marks."
                    )
        self.warnings += self.left_alone

    def _write_changes(
        self, before: Mapping[str, changes.GradeSnapshot], now: Mapping[str, changes.GradeSnapshot]
    ) -> list[str]:
        found = list(changes.between(before, now))
        path = self._folder.write("changes.csv", changes.table(found), durable=False)
        return changes.summary(found, path) if before else []

    def write_overview(self) -> list[str]:
        results = {row.student.person.key: row.result for row in self.rows if row.result}
        self._folder.write("junit.xml", junit.render_class(results, self.roll.facts.scheme.id).encode())
        self._write_index(has_pages=True)
        return [f"Overview: {self._folder.out / 'index.html'}"]

    def write_unfinished(self) -> None:
        """Write the overview and the grades of a run that is going on. Nothing is written for students or platforms."""
        for row in self.rows:
            if not row.is_waiting:
                row.remarks.append("the run is unfinished")
        self._folder.write_sheets(self._grade_sheets())
        self._write_index(has_pages=False)

    def _write_index(self, has_pages: bool) -> None:
        lines = []
        for row in self.rows:
            person = row.student.person
            ids = (*person.ids, *(row.student.member.person.ids if row.student.member else ()))
            line = overview.StudentSummary(person.key, row.name, row.status, row.result, ids=ids)
            if row.result and has_pages:
                pictures = [(picture.name, file) for file, picture in _pictures(row.result).items()]
                line = line._replace(folder=f"students/{self._names[person.key]}", pictures=pictures)
            lines.append(line)
        facts = self.roll.facts
        waiting = sum(row.is_waiting for row in self.rows)
        course = overview.ClassOverview(
            facts.scheme.title, lines, self.warnings, facts.mistakes, facts.identical, waiting
        )
        self._folder.write("index.html", overview.render(course).encode())

    def _grade_sheets(self) -> dict[str, bytes]:
        most = self.roll.facts.scheme.automatic_points
        return self._versions("grades", encode_csv([_GRADES, *(_grade_cells(row, most) for row in self.rows)]))

    def _versions(self, stem: str, data: bytes) -> dict[str, bytes]:
        """Return a sheet by its file name, with a copy for Excel if it needs one.

        Excel garbles UTF-8 that lacks a byte-order mark. Many programs, Python's `csv` among them, take the mark for
        part of the first heading. So no one file serves both.
        """
        versions = {f"{stem}.csv": data}
        excel_name = f"{stem}-excel.csv"
        if not data.isascii() or (self._folder.out / excel_name).exists():
            versions[excel_name] = codecs.BOM_UTF8 + data
        return versions


def _left_alone(edited: Path, current: Path) -> str:
    return f"{edited} has been edited, so it was left alone; the current one is {current.name}."


def _describe_versions(paths: list[Path]) -> str:
    if len(paths) == 1:
        return str(paths[0])
    return f"{paths[0]} (in Excel, open {paths[1].name})"


def _grade_cells(row: GradeRow, max_score: Fraction) -> list[str]:
    cells = {
        "student": escape_formula(row.student.person.key),
        "max_score": format_points(max_score),
        "status": escape_formula(row.status),
        "name": escape_formula(row.name),
    }
    if result := row.result:
        cells["score"] = points_cell(result.score)
        cells["manual"] = points_cell(result.manual_score)
        cells["total"] = points_cell(result.total)
        cells["bonus"] = points_cell(result.bonus)
        if not any(question.item == LATE_PENALTY for question in row.questions):
            cells["late_penalty"] = points_cell(result.late_penalty)
        cells["language"] = result.language or ""
    return [cells.get(heading, "") for heading in _GRADES]


def _task_cells(row: GradeRow) -> list[list[str]]:
    rows = []
    for task in row.tasks:
        cells = {
            "student": row.student.person.key,
            "group": task.item.name,
            "max_score": "" if task.held else format_points(task.item.maximum),
            "name": row.name,
            "comment": task.comment,
            "task": task.text,
            "evidence": task.evidence,
            "work": row.work,
            "held": " ".join(task.held),
        }
        rows.append([escape_formula(cells.get(heading, "")) for heading in _TASKS])
    return rows


def folder_names(keys: list[str]) -> dict[str, str]:
    """Return a name for each key that is safe on every system, and distinct even where letter case is ignored."""
    safe = {key: re.sub(r"[^\w@ .,'+-]", "_", key)[:60].strip(" .-") for key in keys}
    uses = Counter(name.casefold() for name in safe.values())
    names = {}
    for key, name in safe.items():
        if name == key and uses[name.casefold()] == 1 and not _RESERVED.fullmatch(name):
            names[key] = name
        else:
            names[key] = f"{digest({}, key)[:8]}-{name}"
    return names


def _pictures(result: Result) -> dict[str, Picture]:
    """By the name of each one's file."""
    pictures = (picture for case in result.cases for picture in case.pictures)
    return {f"picture-{number}.svg": picture for number, picture in enumerate(pictures, 1)}


def _write_student(folder: Path, row: GradeRow, result: Result) -> None:
    files = {
        "result.json": json.render(result),
        "feedback.html": html.render(result.for_student()),
        "report.html": html.render(result, html.StaffHeader(row.name or row.student.person.key, row.status)),
        **{name: picture.svg for name, picture in _pictures(result).items()},
    }
    for name, text in files.items():
        write_file(folder / name, text.encode(), durable=False)
    _remove_our_files(folder, keep=files)


def _remove_other_students(students: Path, current: Collection[str]) -> None:
    for folder in students.glob("*"):
        if folder.name not in current and folder.is_dir() and not folder.is_symlink():
            _remove_our_files(folder, keep=())
            with suppress(OSError):  # It stays if staff have put files of their own in it.
                folder.rmdir()


def _remove_our_files(folder: Path, keep: Collection[str]) -> None:
    for path in folder.iterdir():
        if _STUDENT_FILE.fullmatch(path.name) and path.name not in keep:
            path.unlink()

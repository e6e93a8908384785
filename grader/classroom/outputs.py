"""The files of a graded class."""

import codecs
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from importlib import import_module
from pathlib import Path

from grader.classroom import marksheet
from grader.classroom.marksheet import MarkSheets
from grader.classroom.rows import Row
from grader.classroom.sheets import as_text, table
from grader.classroom.store import Store, write_file
from grader.classroom.uploads import Uploader
from grader.languages.files import cache_folder
from grader.model.assignment import Assignment
from grader.model.digests import digest
from grader.model.result import Result
from grader.model.text import count, points

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # on Windows
_STUDENT_FILE = re.compile(r"result\.json|feedback\.html|picture-\d+\.svg")
_GRADES = ["student", "score", "max_score", "manual", "total", "status", "bonus", "late_penalty", "name", "language"]
_TASKS = [*marksheet.COLUMNS, "max_score", "name", "task", "evidence", "work"]


@cache
def prepare() -> None:
    """Load the libraries and templates of the reports, which grading need not wait for."""
    from grader.reports import html

    import_module("grader.reports.junit")
    import_module("grader.reports.overview")
    html.keep_compiled_templates(cache_folder() / "templates")
    for name in ("page.html", "result.html", "overview.html"):
        html.templates().get_template(name)


def tally(rows: list[Row], platform: str) -> str:
    states = Counter(row.state for row in rows)
    counts = ", ".join(f"{number} {state}" for state, number in sorted(states.items()))
    return f"{count(len(rows), 'student')} ({platform}): {counts}."


@dataclass
class Writer:
    assignment: Assignment
    store: Store
    rows: list[Row]
    warnings: list[str]  # The writer adds its own.

    def write(self, uploader: Uploader, platform: str, mark_sheets: MarkSheets) -> list[str]:
        """Write every file, and return the lines that say where they are."""
        from grader.reports import junit, overview

        prepare()
        out = self.store.out
        results = {row.student.person.key: row.result for row in self.rows if row.result}
        folders = _folder_names([row.student.person.key for row in self.rows])
        _remove_other_students(out / "students", {folders[key] for key in results})
        overview_lines = []
        for row in self.rows:
            key = row.student.person.key
            folder = f"students/{folders[key]}"
            pictures = _write_student(out / folder, row.result) if row.result else []
            overview_lines.append(overview.Line(key, row.name, row.status, row.result, folder, pictures))
        write_file(out / "junit.xml", junit.render_class(results, self.assignment.id).encode())

        lines = [*self._write_grades(), *self._write_tasks(mark_sheets), *self._write_upload(uploader, platform)]
        page = overview.render(self.assignment.title, overview_lines, self.warnings)
        write_file(out / "index.html", page.encode())
        return [*lines, f"Overview: {out / 'index.html'}"]

    def write_unfinished(self) -> None:
        """Write the overview and the grades of a run that is going on. Nothing is written for students or platforms."""
        from grader.reports import overview

        prepare()
        for row in self.rows:
            if not row.is_waiting:
                row.remarks.append("the run is unfinished")
        lines = [overview.Line(row.student.person.key, row.name, row.status, row.result, "", []) for row in self.rows]
        self._write_grades()
        waiting = sum(row.is_waiting for row in self.rows)
        page = overview.render(self.assignment.title, lines, self.warnings, waiting)
        write_file(self.store.out / "index.html", page.encode())

    def _write_grades(self) -> list[str]:
        data = table([_GRADES, *(_grade_cells(row, self.assignment.automatic_points) for row in self.rows)])
        paths = [self._write_sheet(name, content) for name, content in self._versions("grades", data).items()]
        return [f"Grades: {_describe_versions(paths)}"]

    def _write_tasks(self, mark_sheets: MarkSheets) -> list[str]:
        tasks = [cells for row in self.rows for cells in _task_cells(row)]
        if not tasks and not (self.store.out / "marks.csv").exists():
            return []
        paths = []
        for name, content in self._versions("marks", table([_TASKS, *tasks])).items():
            path, edited = self.store.write_sheet(name, content)
            paths.append(path)
            for each in filter(mark_sheets.has_new_marks, edited):
                self.warnings.append(f"{_left_alone(each, path)} Its marks count once it has been given with --marks.")
        if not tasks:
            return []
        return [f"To mark by hand: {_describe_versions(paths)}. Then give it with --marks."]

    def _write_upload(self, uploader: Uploader, platform: str) -> list[str]:
        upload = uploader.prepare(platform, {row.student: row.result for row in self.rows if row.result})
        paths = {name: self._write_sheet(name, data) for name, data in upload.sheets.items()}
        self.warnings += upload.warnings
        return upload.lines(paths)

    def _versions(self, stem: str, data: bytes) -> dict[str, bytes]:
        """Return a sheet by its file name, with a copy for Excel if it needs one.

        Excel garbles UTF-8 that lacks a byte-order mark. Many programs, Python's `csv` among them, take the mark for
        part of the first heading. So no one file serves both.
        """
        versions = {f"{stem}.csv": data}
        excel_name = f"{stem}-excel.csv"
        if not data.isascii() or (self.store.out / excel_name).exists():
            versions[excel_name] = codecs.BOM_UTF8 + data
        return versions

    def _write_sheet(self, name: str, data: bytes) -> Path:
        path, edited = self.store.write_sheet(name, data)
        self.warnings += [_left_alone(each, path) for each in edited]
        return path


def _left_alone(edited: Path, current: Path) -> str:
    return f"{edited} has been edited, so it was left alone; the current one is {current.name}."


def _describe_versions(paths: list[Path]) -> str:
    if len(paths) == 1:
        return str(paths[0])
    return f"{paths[0]} (in Excel, open {paths[1].name})"


def _cell(value: Fraction | None) -> str:
    return "" if value is None else points(value)


def _grade_cells(row: Row, max_score: Fraction) -> list[str]:
    cells = {
        "student": as_text(row.student.person.key),
        "max_score": points(max_score),
        "status": as_text(row.status),
        "name": as_text(row.name),
    }
    if result := row.result:
        cells["score"] = _cell(result.score)
        cells["manual"] = _cell(result.manual_score)
        cells["total"] = _cell(result.total)
        cells["bonus"] = _cell(result.bonus)
        cells["late_penalty"] = _cell(result.late_penalty)
        cells["language"] = result.language or ""
    return [cells.get(heading, "") for heading in _GRADES]


def _task_cells(row: Row) -> list[list[str]]:
    rows = []
    for task in row.tasks:
        cells = {
            "student": row.student.person.key,
            "group": task.item.name,
            "max_score": points(task.item.maximum),
            "name": row.name,
            "task": task.text,
            "evidence": task.evidence,
            "work": row.work,
        }
        rows.append([as_text(cells.get(heading, "")) for heading in _TASKS])
    return rows


def _folder_names(keys: list[str]) -> dict[str, str]:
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


def _write_student(folder: Path, result: Result) -> list[tuple[str, str]]:
    """Write one student's files. Return the name and the file of each picture."""
    from grader.reports import html, json

    files = {"result.json": json.render(result), "feedback.html": html.render(result.for_student())}
    pictures: list[tuple[str, str]] = []
    for case in result.cases:
        for picture in case.pictures:
            name = f"picture-{len(pictures) + 1}.svg"
            files[name] = picture.svg
            pictures.append((picture.name, name))
    for name, text in files.items():
        write_file(folder / name, text.encode(), durable=False)
    _remove_our_files(folder, keep=files)
    return pictures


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

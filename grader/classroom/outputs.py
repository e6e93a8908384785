"""The files of a graded class."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grader.classroom import marks
from grader.classroom.sheets import as_text, table
from grader.classroom.store import Store, digest
from grader.classroom.students import Student
from grader.classroom.uploads import Uploader
from grader.model.assignment import Assignment
from grader.model.result import Result, Verdict
from grader.model.text import count, one_line, points

if TYPE_CHECKING:
    from grader.reports import overview

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # on Windows


class Row(NamedTuple):
    student: Student
    result: Result | None
    remarks: list[str]

    @property
    def state(self) -> str:
        if not self.result:
            return "missing"
        verdicts = {case.verdict for case in self.result.cases}
        stopped = [verdict.value for verdict in (Verdict.GRADER_ERROR, Verdict.NOT_BUILT) if verdict in verdicts]
        return stopped[0] if stopped else "pending" if self.result.total is None else "graded"

    @property
    def name(self) -> str:
        return (self.student.member and self.student.member.person.name) or self.student.person.name


class Summary(NamedTuple):
    lines: list[str]
    warnings: list[str]
    complete: bool  # Every submission got a result.
    level: str


@cache
def prepare() -> None:
    """Load the libraries and templates of the reports, which grading need not wait for."""
    import_module("grader.reports.junit")
    for name in ("page.html", "result.html", "overview.html"):
        import_module("grader.reports.overview").templates().get_template(name)


def _cell(value: Fraction | None) -> str:
    return "" if value is None else points(value)


def _folder_names(keys: list[str]) -> dict[str, str]:
    """Safe on every system, and distinct even where letter case is ignored."""
    safe = {key: re.sub(r"[^\w@ .,'+-]", "_", key)[:60].strip(" .-") for key in keys}
    taken = Counter(name.casefold() for name in safe.values())
    return {
        key: name
        if name == key and taken[name.casefold()] == 1 and not _RESERVED.fullmatch(name)
        else f"{digest({}, key)[:8]}-{name}"
        for key, name in safe.items()
    }


@dataclass
class Gradebook:
    assignment: Assignment
    store: Store
    rows: list[Row]
    platform: str
    warnings: list[str]

    def write(
        self,
        uploader: Uploader,
        marks_file: Path | None,
        graded: int,
        level: str,
    ) -> Summary:
        from grader.reports import junit, overview

        store, folders = self.store, _folder_names([row.student.person.key for row in self.rows])
        lines = []
        for row in self.rows:
            folder = store.out / "students" / folders[key := row.student.person.key]
            pictures = self._write_student(folder, row.result) if row.result else []
            status = "; ".join([row.state, *row.remarks])
            lines.append(overview.Line(key, row.name, status, row.result, f"students/{folder.name}", pictures))
        results = {line.student: line.result for line in lines if line.result}
        store.write(store.out / "junit.xml", junit.render_class(results, self.assignment.id).encode())
        states = Counter(row.state for row in self.rows)
        tally = ", ".join(f"{number} {state}" for state, number in sorted(states.items()))
        said = [
            f"{count(len(self.rows), 'student')} ({self.platform}): {tally}.",
            f"{count(graded, 'submission')} had to be graded.",
            f"Grades: {self._sheet('grades.csv', self._grades(lines))}",
        ]
        if len(pending := list(self._pending())) > 1:
            said.append(
                f"To mark by hand: {self._sheet('marks.csv', table(pending), marks_file)}. Then give it with --marks."
            )
        elif (store.out / "marks.csv").exists():
            self._sheet("marks.csv", table(pending), marks_file)
        said += self._upload(uploader)
        store.write(store.out / "index.html", overview.render(self.assignment.title, lines, self.warnings).encode())
        return Summary(
            [*said, f"Overview: {store.out / 'index.html'}"], self.warnings, not states["grader_error"], level
        )

    def _write_student(self, folder: Path, result: Result) -> list[tuple[str, str]]:
        from grader.reports import html, json

        self.store.write(folder / "result.json", json.render(result).encode())
        self.store.write(folder / "feedback.html", html.render(result.for_student()).encode())
        pictures = [each for case in result.cases for each in case.pictures]
        for number, picture in enumerate(pictures, 1):
            self.store.write(folder / f"picture-{number}.svg", picture.svg.encode())
        return [(picture.name, f"picture-{number}.svg") for number, picture in enumerate(pictures, 1)]

    def _sheet(self, name: str, data: bytes, already_read: Path | None = None) -> Path:
        path, edited = self.store.write_sheet(name, data)
        for each in edited:
            if not already_read or each.resolve() != already_read.resolve():
                advice = " Its marks count once it has been given with --marks." * (name == "marks.csv")
                self.warnings.append(
                    f"{each} has been edited, so it was left alone; the current one is {path.name}.{advice}"
                )
        return path

    def _grades(self, lines: "list[overview.Line]") -> bytes:
        most = self.assignment.automatic_points
        rows = [
            ["student", "score", "max_score", "manual", "total", "status", "bonus", "late_penalty", "name", "language"]
        ]
        for student, name, status, result, *_ in lines:
            values = (
                (result.score, result.manual_score, result.total, result.bonus, result.late_penalty)
                if result
                else [None] * 5
            )
            score, manual, total, bonus, late = map(_cell, values)
            language = (result and result.language) or ""
            rows.append(
                [
                    as_text(student),
                    score,
                    points(most),
                    manual,
                    total,
                    as_text(status),
                    bonus,
                    late,
                    as_text(name),
                    language,
                ]
            )
        return table(rows)

    def _pending(self) -> Iterator[list[str]]:
        yield [*marks.COLUMNS, "max_score", "name", "task", "evidence"]
        for row in self.rows:
            for case in row.result.cases if row.result else ():
                if case.verdict is Verdict.PENDING:
                    evidence = " | ".join(one_line(str(each)) for each in case.evidence)
                    texts = map(
                        as_text,
                        (
                            row.student.person.key,
                            case.group,
                            "",
                            "",
                            points(case.max_score),
                            row.name,
                            case.message,
                            evidence,
                        ),
                    )
                    yield list(texts)

    def _upload(self, uploader: Uploader) -> list[str]:
        upload = uploader.prepare(self.platform, {row.student: row.result for row in self.rows if row.result})
        paths = {name: self._sheet(name, data) for name, data in upload.sheets.items()}
        self.warnings += upload.warnings
        return upload.lines(paths)

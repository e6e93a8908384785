"""`grader class`: enter the marks, grade what has changed, and write everything."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from grader.classroom import batch, downloads, marks, outputs
from grader.classroom.batch import Batch, Work
from grader.classroom.downloads import Download
from grader.classroom.kept import KeptRecords
from grader.classroom.marksheet import MarkSheets
from grader.classroom.migration import migrate
from grader.classroom.progress import Standing
from grader.classroom.roster import Roster
from grader.classroom.rows import Graded, RowMaker, remember_replaced_scores
from grader.classroom.store import DISK_FULL, Store
from grader.classroom.students import Student, enrol
from grader.classroom.uploads import Uploader
from grader.classroom.workers.pool import Notify
from grader.engine.plan import with_points
from grader.model.assignment import Assignment
from grader.model.errors import GraderError, UsageError
from grader.model.text import count, points
from grader.sandbox import folders

Progress = Callable[[int, int, str], None]  # is told how many cases are done, of how many, and a remark
_PREVIEW_INTERVAL = 5  # seconds
_PREVIEW_SHARE = 0.02  # of the time, at most


@dataclass(frozen=True)
class Order:
    """The command's arguments."""

    submissions: Path
    out: Path
    jobs: int | None = None
    roster: Path | None = None
    marks: Path | None = None
    cluster: str | None = None
    isolation: str = "auto"
    column: str | None = None
    upload: str = "total"
    fresh: bool = False


class Summary(NamedTuple):
    lines: list[str]
    warnings: list[str]
    complete: bool  # Every submission got a result.
    level: str


def run(assignment: Assignment, order: Order, progress: Progress, notify: Notify) -> Summary:
    """Grade a class. `notify` is given what must not wait for the summary, which an interrupted run never prints."""
    assignment = with_points(assignment)
    roster = Roster(order.roster) if order.roster else None
    uploader = Uploader(assignment, roster, order.column, order.upload)
    with ExitStack() as stack:
        scratch = stack.enter_context(closing(folders.Root()))
        download = _read_download(order, roster, scratch.path)
        warnings = _bundle_warnings(assignment) + download.warnings
        students = enrol(download, roster, assignment.policy, warnings)
        store = stack.enter_context(closing(_open_store(assignment, order.out, download.platform, students)))

        attempts = dict.fromkeys(attempt for student in students for attempt in student.attempts)
        fingerprints = {attempt: batch.fingerprint(attempt) for attempt in attempts}
        changes = _enrol_in_book(store, students, download.platform)
        mark_sheets = MarkSheets(store.book, marks.items(assignment), students, order.out)
        if order.marks:
            works = {each.person.key: tuple(fingerprints[one].work for one in each.attempts) for each in students}
            changes += mark_sheets.enter(order.marks, works)
        store.save_book()
        for change in changes:
            notify(change)

        private = [order.submissions.absolute(), order.out.absolute()]
        options = batch.Options(order.isolation, order.jobs, order.cluster, private, order.fresh)
        grading = stack.enter_context(closing(Batch(assignment, options, KeptRecords(store.state), notify)))
        empty_result = cache(grading.empty_result)

        def row_maker() -> RowMaker:
            results = grading.results
            graded = {one: Graded(each.work, results[each]) for one, each in fingerprints.items() if each in results}
            return RowMaker(assignment, store.book, students, graded, empty_result)

        def preview() -> None:
            outputs.Writer(assignment, store, row_maker().rows(), list(warnings)).write_unfinished()

        handed_in = {fingerprints[one]: Work(one, each.person.key) for each in students for one in each.attempts}
        _follow(stack.enter_context(closing(grading.grade(handed_in))), progress, preview)
        maker = row_maker()
        rows = maker.rows()
        remember_replaced_scores(store.book, rows)
        store.save_book()
        warnings += [warning for row in rows for warning in row.warnings]
        warnings += maker.unused_marks()
        warnings += [
            f"{row.student.person.key}: {note}" for row in rows if row.result for note in row.result.staff_notes
        ]

        lines = [
            outputs.tally(rows, download.platform),
            f"{count(grading.graded_count, 'submission')} had to be graded.",
        ]
        writer = outputs.Writer(assignment, store, rows, warnings)
        lines += writer.write(uploader, download.platform, mark_sheets)
        if store.backup:
            lines.append(f"The book of marks was converted to a newer format. The old one is {store.backup}.")
        complete = not any(row.result and row.result.withheld for row in rows)
        return Summary(lines, warnings, complete, grading.level)


def _follow(standings: Iterator[Standing], progress: Progress, preview: Callable[[], None]) -> None:
    due = time.monotonic() + _PREVIEW_INTERVAL
    for standing in standings:
        progress(*standing)
        if (start := time.monotonic()) >= due:
            with suppress(GraderError):  # The sheet may be open in a spreadsheet. Only the last one must be written.
                preview()
            due = start + max(_PREVIEW_INTERVAL, (time.monotonic() - start) / _PREVIEW_SHARE)


def _read_download(order: Order, roster: Roster | None, scratch: Path) -> Download:
    source = order.submissions.resolve()
    out = order.out.resolve()
    if source == out or source.is_relative_to(out / "students"):
        raise UsageError("--out must not be the folder of submissions.")
    ours = [path.resolve() for path in (order.out, order.roster, order.marks) if path]
    try:
        return downloads.read(order.submissions, scratch, roster.ids if roster else (), ours)
    except OSError as error:
        if error.errno not in DISK_FULL:
            raise
        raise GraderError(
            f"There is no room in {scratch.parent} to unpack {order.submissions}. "
            "Free some space, or set TMPDIR to a folder on another disk."
        ) from None


def _bundle_warnings(assignment: Assignment) -> list[str]:
    if not assignment.frozen:
        return []
    return [
        f"{assignment.folder} is a student bundle, so only its public cases count: "
        f"{points(assignment.points)} points. For real grades, give the assignment that it was exported from."
    ]


def _open_store(assignment: Assignment, out: Path, platform: str, students: list[Student]) -> Store:
    attempts = {student.person.key: student.attempts for student in students}

    def submissions(key: str) -> Iterator[Mapping[str, bytes]]:
        for attempt in attempts.get(key, ()):
            with suppress(UsageError):  # Grading reports it.
                yield batch.read(attempt).files

    return Store(out, assignment.id, partial(migrate, out=out, platform=platform, submissions=submissions))


def _enrol_in_book(store: Store, students: list[Student], platform: str) -> list[str]:
    """Return a line for each student whose marks followed them to a new name."""
    renamed = store.book.enrol({student.person.key: _stable_ids(student, platform) for student in students})
    return [
        f"{old} and {new} have the same id, so the marks of {old} have moved to {new}."
        for new, old in renamed.items()
        if store.book.students[new].marks
    ]


def _stable_ids(student: Student, platform: str) -> tuple[str, ...]:
    """Each id names its source, because a platform's number 11 and a roster's number 11 may be different people."""
    ids = []
    listed = student.member.person if student.member else None
    if listed and listed.ids:
        ids.append(f"roster:{listed.ids[0]}")
    if student.person is not listed and student.person.ids:
        ids.append(f"{platform}:{student.person.ids[0]}")
    return tuple(ids)

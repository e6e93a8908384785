"""`grader class`: enter the marks, grade what has changed, and write everything."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from grader.course import roster_source, saved_class
from grader.course.fingerprints import fingerprint_attempt, read_attempt, read_unchanged
from grader.course.mistakes import grade_faulty_solutions
from grader.course.roster_source import RosterChoice
from grader.engine.batch import addresses
from grader.engine.batch.pool import Notify
from grader.engine.batch.progress import BatchProgress
from grader.engine.batch.runner import Batch, BatchItem, BatchOptions
from grader.engine.cache.records import RecordStore
from grader.engine.plan import resolve_points
from grader.exports import changes, outputs
from grader.exports.outputs import ExportWriter
from grader.exports.uploads import prepare_upload
from grader.gradebook import extensions, privacy, rubrics, times
from grader.gradebook.book import Gradebook
from grader.gradebook.class_results import ClassInfo, ClassResults, GradedSubmission
from grader.gradebook.marks import scheme_of
from grader.gradebook.marksheet import MarkImporter
from grader.gradebook.migration import migrate
from grader.gradebook.output_dir import STATE, LockedOutputDir
from grader.gradebook.row_builder import RowBuilder, settle_held_cases
from grader.gradebook.submissions import SubmissionStore
from grader.groups.kind import LoadedAssignment
from grader.intake import downloads
from grader.intake.roster import Roster
from grader.intake.students import enrol
from grader.model.assignment import Assignment
from grader.model.attempts import Download
from grader.model.errors import GraderError, UsageError
from grader.model.students import Student
from grader.model.text import format_points, pluralize
from grader.sandbox import folders
from grader.sheets.dated_rows import read_dated_rows
from grader.storage.output_files import DISK_FULL

Progress = Callable[[int, int, str], None]  # is told how many cases are done, of how many, and a remark
_BUNDLE_WARNING = (
    "{} is a student bundle, so only its public cases count: {} points. "
    "For real grades, give the assignment that it was exported from."
)
_PREVIEW_INTERVAL = 5  # seconds
_PREVIEW_SHARE = 0.02  # of the time, at most


@dataclass(frozen=True)
class ClassOptions:
    """The arguments of `grader class`."""

    submissions: Path
    out: Path
    jobs: int | None = None
    roster: Path | None = None
    no_roster: bool = False
    marks: tuple[Path, ...] = ()
    extensions: Path | None = None
    times: Path | None = None
    cluster: str | None = None
    allow_unencrypted: bool = False
    isolation: str = "auto"
    column: str | None = None
    upload: str = "total"
    fresh: bool = False


class ClassSummary(NamedTuple):
    lines: list[str]
    warnings: list[str]
    complete: bool  # Every submission got a result.
    level: str  # of isolation


def grade_class(
    assignment: LoadedAssignment, options: ClassOptions, progress: Progress, notify: Notify
) -> ClassSummary:
    """Read a download, enter the given sheets in the book, grade what is not cached, and write every export.

    `notify` gets the messages that must not wait for the summary, which an interrupted run never prints.
    """
    addresses.validate(options.cluster, options.allow_unencrypted)
    assignment = resolve_points(assignment)
    choice = roster_source.choose(options.roster, options.no_roster, options.out / STATE)
    if choice.notice:
        notify(choice.notice)
    with ExitStack() as stack:
        scratch = stack.enter_context(closing(folders.TempRoot()))
        download = _read_download(replace(options, roster=choice.path), choice.roster, scratch.path)
        info = ClassInfo(scheme_of(assignment), download.platform, options.column or choice.column, options.upload)
        prepare_upload(info, choice.roster, {})  # A wrong --column is reported before any grading.
        warnings = download.warnings
        if assignment.bundle_data:
            warnings.append(_BUNDLE_WARNING.format(assignment.folder, format_points(assignment.points)))
        students = enrol(download, choice.roster, assignment.policy, warnings)
        # The batch comes before anything is written, as it may refuse this machine.
        private = [options.submissions.absolute(), options.out.absolute()]  # from student code
        batch_options = BatchOptions(options.isolation, options.jobs, options.cluster, private, options.fresh)
        batch = stack.enter_context(closing(Batch(assignment, batch_options, RecordStore(options.out / STATE), notify)))
        output = stack.enter_context(closing(_lock_output(assignment, options.out, download.platform, students)))
        warnings += privacy.restrict_permissions(options.out)

        run = _ClassRun(assignment, choice, info, students, output, batch, notify)
        run.enter_sheets(options, warnings)
        return run.write_exports(run.grade(progress))


@dataclass
class _ClassRun:
    """The steps of `grade_class` that come once the students are known and the output folder is locked."""

    assignment: Assignment
    choice: RosterChoice
    info: ClassInfo
    students: list[Student]
    output: LockedOutputDir
    batch: Batch
    notify: Notify

    def __post_init__(self) -> None:
        """Identify each attempt's files, and read the grades of the last run."""
        attempts = dict.fromkeys(attempt for student in self.students for attempt in student.attempts)
        self._fingerprints = {attempt: fingerprint_attempt(attempt) for attempt in attempts}
        self._store = SubmissionStore(self.output.state)
        self._empty_result = cache(self.batch.empty_result)
        with self.output.lock_exports():  # First, as an open marking page exports whatever enters the book.
            self._grades_before = changes.load_snapshots(self.output)

    def enter_sheets(self, options: ClassOptions, warnings: list[str]) -> None:
        """Enter the students, --marks, --extensions, --times and the rubrics in the book, or else nothing at all."""
        scheme, students = self.info.scheme, self.students
        work = {each.person.key: tuple(self._fingerprints[one].work for one in each.attempts) for each in students}
        with self.output.edit_book() as book:
            messages = _enrol_in_book(book, students, self.info.platform)
            sheets = MarkImporter(book, scheme, students, options.out)
            for path in options.marks:
                messages += sheets.enter(path, work, warnings)
            if options.extensions:
                rows = read_dated_rows(options.extensions, extensions.LAYOUT, scheme, sheets.find_student, warnings)
                messages += extensions.enter(rows, book, scheme.policy)
            if options.times:
                rows = read_dated_rows(options.times, times.LAYOUT, scheme, sheets.find_student, warnings)
                messages += times.enter(rows, book, scheme.policy, students, work)
            for item in scheme.items.values():
                warnings += rubrics.sync_with_assignment(book, item)
        for message in messages:
            self.notify(message)
        with self.output.lock_exports():  # An older release's grades are only in a sheet that is about to change.
            changes.save_snapshots(self.output, self._grades_before)
        self.info = self.info._replace(warnings=tuple(warnings))
        if self.choice.roster:
            roster_work = {key: digests for key, digests in work.items() if digests} | dict(self.choice.work)
            self.info = self.info._replace(roster_path=str(self.choice.path or ""), roster_work=roster_work)

    def grade(self, progress: Progress) -> int:
        """Store and grade the submissions, identical ones only once. Return how many were not in the cache."""
        items = {}
        for student in self.students:
            for attempt in student.attempts:
                fingerprint = self._fingerprints[attempt]
                read = partial(read_unchanged, attempt, fingerprint)
                items[fingerprint.cache_key] = BatchItem(read, student.person.key)
                if not self._store.has(fingerprint.work):
                    with suppress(UsageError):  # Grading reports it.
                        self._store.save(fingerprint.work, read().files)
        with closing(self.batch.grade(items)) as updates:
            _report_progress(updates, progress, self._write_preview)
        graded_count = self.batch.graded_count
        self.info = self.info._replace(mistakes=grade_faulty_solutions(self.assignment, self.batch, progress))
        self.batch.prune_cache()
        with self.output.edit_book() as book:
            messages = settle_held_cases(book, RowBuilder(self._results(), book), self.students)
        for message in messages:
            self.notify(message)
        return graded_count

    def _results(self) -> ClassResults:
        """Return the class with a result for each attempt that the batch has finished so far."""
        graded = {
            attempt: GradedSubmission(fingerprint.work, self.batch.results[fingerprint.cache_key])
            for attempt, fingerprint in self._fingerprints.items()
            if fingerprint.cache_key in self.batch.results
        }
        return ClassResults(self.info, self.students, graded, self._empty_result, self._store)

    def _write_preview(self) -> None:
        """Write the overview and the grades of those who have been graded so far."""
        with self.output.lock_exports():
            ExportWriter(self.output, self._results(), self.choice.roster).write_unfinished()

    def write_exports(self, graded_count: int) -> ClassSummary:
        """Save the graded class, write all its files, and return the summary to print."""
        with self.output.lock_exports():
            writer = ExportWriter(self.output, self._results(), self.choice.roster)
            identical = writer.write_sources(self.assignment)
            saved_class.save(writer.results, self.choice.roster, self.output.state)
            writer.write_students(written={})
            lines = [
                outputs.summarize_states(writer.rows, self.info.platform),
                f"{pluralize(graded_count, 'submission')} had to be graded.",
                *writer.write_sheets(self._grades_before),
                *writer.write_overview(),
            ]
        if identical:
            lines.append(f"Identical work: {pluralize(len(identical), 'set')} of students. The overview lists them.")
        if self.output.backup:
            lines.append(f"The book of marks was converted to a newer format. The old one is {self.output.backup}.")
        complete = not any(row.result and row.result.withheld for row in writer.rows)
        return ClassSummary(lines, writer.warnings, complete, self.batch.level)


def _report_progress(updates: Iterator[BatchProgress], progress: Progress, preview: Callable[[], None]) -> None:
    """Pass each update to `progress`, and call `preview` every few seconds, or less often if it is slow."""
    due = time.monotonic() + _PREVIEW_INTERVAL
    for update in updates:
        progress(update.done, update.total, update.remark)
        start = time.monotonic()
        if start >= due:
            with suppress(GraderError):  # The sheet may be open in a spreadsheet. Only the last one must be written.
                preview()
            due = start + max(_PREVIEW_INTERVAL, (time.monotonic() - start) / _PREVIEW_SHARE)


def _read_download(options: ClassOptions, roster: Roster | None, scratch: Path) -> Download:
    """Unpack and list the submissions, leaving out the output folder and the given sheets if they lie among them."""
    source = options.submissions.resolve()
    out = options.out.resolve()
    if source == out or source.is_relative_to(out / "students") or source.is_relative_to(out / "sources"):
        raise UsageError("--out must not be the folder of submissions.")
    given = (out, options.roster, *options.marks, options.extensions, options.times)
    ours = [path.resolve() for path in given if path]
    try:
        return downloads.read(options.submissions, scratch, roster.ids if roster else (), ours)
    except OSError as error:
        if error.errno not in DISK_FULL:
            raise
        raise GraderError(
            f"There is no room in {scratch.parent} to unpack {options.submissions}. "
            "Free some space, or set TMPDIR to a folder on another disk."
        ) from None


def _lock_output(assignment: Assignment, out: Path, platform: str, students: list[Student]) -> LockedOutputDir:
    """Open and lock the output folder. A format-1 book in it is migrated, with the help of the submissions."""
    attempts = {student.person.key: student.attempts for student in students}

    def read_submissions(key: str) -> Iterator[Mapping[str, bytes]]:
        """Yield the files of each readable attempt of the student with this key."""
        for attempt in attempts.get(key, ()):
            with suppress(UsageError):  # Grading reports it.
                yield read_attempt(attempt).files

    return LockedOutputDir(
        out, assignment.id, partial(migrate, out=out, platform=platform, read_submissions=read_submissions)
    )


def _enrol_in_book(book: Gradebook, students: list[Student], platform: str) -> list[str]:
    """Enrol the students in the book. Return a message for each whose marks followed them to a new key."""
    renamed = book.enrol({student.person.key: _stable_ids(student, platform) for student in students})
    return [
        f"{old} and {new} have the same id, so the marks of {old} have moved to {new}."
        for new, old in renamed.items()
        if book.students[new].marks
    ]


def _stable_ids(student: Student, platform: str) -> tuple[str, ...]:
    """Return the student's ids that survive a change of name, like `roster:11` and `Canvas:11`.

    Each names its source, because a platform's number 11 and a roster's number 11 may be different people.
    """
    ids = []
    listed = student.member.person if student.member else None
    if listed and listed.ids:
        ids.append(f"roster:{listed.ids[0]}")
    if student.person is not listed and student.person.ids:
        ids.append(f"{platform}:{student.person.ids[0]}")
    return tuple(ids)

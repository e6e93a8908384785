"""`grader class`: take in a download and the marks, grade what has changed, and write everything."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from grader import assignment as assignments
from grader.course import receiving, upgrade
from grader.course.assignment_digest import assignment_digest
from grader.course.class_intake import ClassIntake, ClassOptions, read_intake
from grader.course.enrolment import enrol_in_book
from grader.course.mistakes import grade_faulty_solutions
from grader.course.records import CourseRecords
from grader.course.refresh import refresh_course
from grader.engine.batch import addresses
from grader.engine.batch.pool import Notify
from grader.engine.batch.progress import BatchProgress
from grader.engine.batch.runner import Batch, BatchItem, BatchOptions
from grader.engine.cache.records import RecordStore
from grader.engine.plan import resolve_points
from grader.exports import changes, outputs
from grader.exports.outputs import ExportWriter
from grader.gradebook import extensions, fixes, privacy, rubrics, times, worksheets
from grader.gradebook.class_results import ClassResults, GradedSubmission
from grader.gradebook.class_store import StoredSubmission
from grader.gradebook.course_rules import CourseRules
from grader.gradebook.locked_output_dir import LockedOutputDir
from grader.gradebook.mark_binding import settle_held_cases
from grader.gradebook.marks import scheme_of
from grader.gradebook.marksheet import MarkImporter
from grader.gradebook.migration import MigratedBook, read_first_book
from grader.gradebook.output_dir import STATE, database_in
from grader.gradebook.recrediting import Recrediting
from grader.gradebook.row_builder import RowBuilder
from grader.groups.kind import LoadedAssignment
from grader.model.assignment import Assignment
from grader.model.attempts import SITE, Attempt
from grader.model.course import OUT
from grader.model.errors import GraderError, UsageError
from grader.model.grouping import group_pairs
from grader.model.result import Result
from grader.model.text import format_points, list_names, pluralize
from grader.sandbox import folders
from grader.sheets.dated_rows import read_dated_rows

Progress = Callable[[int, int, str], None]  # is told how many cases are done, of how many, and a remark
_BUNDLE_WARNING = (
    "{} is a student bundle, so only its public cases count: {} points. "
    "For real grades, give the assignment that it was exported from."
)
_PREVIEW_INTERVAL = 5  # seconds
_PREVIEW_SHARE = 0.02  # of the time, at most


class ClassSummary(NamedTuple):
    lines: list[str]
    warnings: list[str]
    complete: bool  # Every submission got a result.
    level: str  # of isolation


def grade_class(
    assignment: LoadedAssignment, course: Path | None, options: ClassOptions, progress: Progress, notify: Notify
) -> ClassSummary:
    """Read a download, enter the given sheets in the book, grade what is not cached, and write every export.

    `course` is the folder of the assignment's course.yaml, if it has one. `notify` gets the messages that must not
    wait for the summary, which an interrupted run never prints.
    """
    addresses.validate(options.cluster, options.allow_unencrypted)
    assignment = resolve_points(assignment)
    scheme = scheme_of(assignment)
    records = CourseRecords(assignments.load_course(course), scheme) if course is not None else None
    out = _choose_output(assignment.id, options, records)
    with ExitStack() as stack:
        scratch = stack.enter_context(closing(folders.TempRoot()))
        # The batch comes before anything is written, as it may refuse this machine.
        private = _private_paths(options, out, records)
        batch_options = BatchOptions(options.isolation, options.jobs, options.cluster, private, options.fresh)
        batch = stack.enter_context(closing(Batch(assignment, batch_options, RecordStore(out / STATE), notify)))
        output = stack.enter_context(
            closing(LockedOutputDir(out, assignment.id, records.database if records else None))
        )
        lines = upgrade.import_older_files(output)
        intake = read_intake(scheme, options, output, records, scratch.path, notify)
        lines += upgrade.import_older_files(output, partial(_read_first_book, intake))
        if assignment.bundle_data:
            intake.warnings.append(_BUNDLE_WARNING.format(assignment.folder, format_points(assignment.points)))
        intake.warnings.extend(privacy.restrict_permissions(out))

        run = _ClassRun(assignment, records, intake, output, batch, notify)
        run.enter_facts(options)
        summary = run.write_exports(run.grade(progress))
        return summary._replace(lines=[*summary.lines, *lines])


@dataclass
class _ClassRun:
    """The steps of `grade_class` that come once the students are known and the output folder is locked."""

    assignment: Assignment
    records: CourseRecords | None
    intake: ClassIntake
    output: LockedOutputDir
    batch: Batch
    notify: Notify

    def __post_init__(self) -> None:
        """Index the submissions that somebody is credited with, and read the grades of the last run."""
        self.info = self.intake.info._replace(
            folder=str(self.assignment.folder), files=assignment_digest(self.assignment.folder)
        )
        self.students = self.intake.students
        stored = {each.attempt: each for each in self.intake.received.submissions}
        self._submissions = {attempt: stored[attempt] for student in self.students for attempt in student.attempts}
        self._fixes = {each: self.intake.fixes[each.id] for each in self._submissions if each.id in self.intake.fixes}
        self._rules: CourseRules | None = None
        self._empty_result = cache(self.batch.empty_result)
        with self.output.lock_exports():  # First, as an open marking page exports whatever enters the book.
            self._grades_before = changes.load_snapshots(self.output)

    def enter_facts(self, options: ClassOptions) -> None:
        """Store the submissions, the students, the given sheets and the rubrics, or else nothing at all."""
        scheme, students, warnings = self.info.scheme, self.students, self.intake.warnings
        work = {attempt: stored.work for attempt, stored in self._submissions.items()}
        work_by_key = {each.person.key: tuple(work[attempt] for attempt in each.attempts) for each in students}
        downloaded = set(self.intake.received.downloaded)
        with self.output.book.edit() as book:
            messages = enrol_in_book(book, students)
            recrediting = Recrediting(book, self.output.classes, students, work)
            messages += recrediting.move_all()
            sheets = MarkImporter(book, scheme, students, self.output.out)
            for path in options.marks:
                messages += sheets.enter(path, work_by_key, warnings)
                messages += recrediting.move_marks()  # A sheet may have been written for earlier teams.
            if options.extensions:
                rows = read_dated_rows(options.extensions, extensions.LAYOUT, scheme, sheets.find_student, warnings)
                messages += extensions.enter(rows, book, scheme.policy)
            if options.times and options.withdraw:
                messages.append("--times is not used with --withdraw, as those times are for the withdrawn work.")
            elif options.times:
                rows = read_dated_rows(options.times, times.LAYOUT, scheme, sheets.find_student, warnings)
                messages += times.enter(rows, book, scheme.policy, students, work, downloaded, bool(self.records))
            for item in scheme.items.values():
                warnings += rubrics.sync_with_assignment(book, item)

            receiving.store_files(self.intake.received.submissions, self.output.classes.files)
            self.output.classes.save_submissions(self.intake.received.submissions)
            info = self.info._replace(warnings=tuple(warnings))
            self.info = self.intake.roster.record(info, students, work, self.output.database)
            if options.no_roster:
                worksheets.forget_statuses(book)
            elif not options.withdraw:
                is_given = bool(options.roster)
                messages += worksheets.record_statuses(book, self.info, students, work, downloaded, is_given)
            if self.records:
                self.records.record_roster()
        if self.records:
            messages += self.records.sync(skip=scheme.id)
            self._rules = self.records.rules(scheme.id, self.records.bank(skip=scheme.id))
        for message in messages:
            self.notify(message)
        with self.output.lock_exports():  # An older release's grades are only in a sheet that is about to change.
            changes.save_snapshots(self.output, self._grades_before)

    def grade(self, progress: Progress) -> int:
        """Grade the submissions, identical ones only once. Return how many were not in the cache."""
        items = {}
        for student in self.students:
            for stored in (each for attempt in student.attempts for each in self._versions(attempt)):
                read = partial(receiving.read_stored, stored, self.output.classes.files)
                items[stored.cache_key] = BatchItem(read, student.person.key)
        with closing(self.batch.grade(items)) as updates:
            _report_progress(updates, progress, self._write_preview)
        graded_count = self.batch.graded_count
        self.info = self.info._replace(mistakes=grade_faulty_solutions(self.assignment, self.batch, progress))
        self.batch.prune_cache()
        self._record_findings()
        with self.output.book.edit() as book:
            messages = settle_held_cases(book, RowBuilder(self._results(), book), self.students)
        for message in messages:
            self.notify(message)
        return graded_count

    def _record_findings(self) -> None:
        """Note in `info` what the course's site needs to know of the results, without reading them all."""
        originals = {attempt: self.batch.results[stored.cache_key] for attempt, stored in self._submissions.items()}
        unbuilt = [each for each in originals if each.platform == SITE and originals[each].is_unbuilt]
        self.info = self.info._replace(
            unbuilt=tuple(each.id for each in unbuilt),
            fixed=tuple(each.id for each in unbuilt if not self._result_of(each).is_unbuilt),
            has_grader_errors=any(self._result_of(each).withheld for each in originals),
            tests_visibility=self.batch.plan.tests_visibility,
        )

    def _versions(self, attempt: Attempt) -> list[StoredSubmission]:
        """Return what to grade for an attempt: its own files, and then those of staff's fix if it has one."""
        fix = self._fixes.get(attempt)
        return [self._submissions[attempt], *([StoredSubmission(attempt, fix.work)] if fix else [])]

    def _result_of(self, attempt: Attempt) -> Result:
        original, *fixed = (self.batch.results[each.cache_key] for each in self._versions(attempt))
        return fixes.apply_fix(original, fixed[0], self._fixes[attempt]) if fixed else original

    def _results(self) -> ClassResults:
        """Return the class with a result for each attempt that the batch has finished so far."""
        graded = {
            attempt: GradedSubmission(stored.work, partial(self._result_of, attempt))
            for attempt, stored in self._submissions.items()
            if all(each.cache_key in self.batch.results for each in self._versions(attempt))
        }
        return ClassResults(
            self.info, self.students, graded, self._empty_result, self.output.classes.files, self._rules
        )

    def _write_preview(self) -> None:
        """Write the overview and the grades of those who have been graded so far."""
        with self.output.lock_exports():
            ExportWriter(self.output, self._results(), self.intake.roster.sheet).write_unfinished()

    def write_exports(self, graded_count: int) -> ClassSummary:
        """Save the graded class, write all its files, and return the summary to print."""
        with self.output.lock_exports():
            writer = ExportWriter(self.output, self._results(), self.intake.roster.sheet)
            identical = writer.write_sources(self.assignment)
            self.output.classes.save(writer.results, with_empty_result=True)
            writer.write_students(written={})
            lines = [
                outputs.summarize_states(writer.rows, self.info.platform),
                f"{pluralize(graded_count, 'submission')} had to be graded.",
                *writer.write_sheets(self._grades_before),
                *writer.write_overview(),
            ]
        if identical:
            lines.append(f"Identical work: {pluralize(len(identical), 'set')} of students. The overview lists them.")
        warnings = writer.warnings
        if records := self.records:
            awaited = records.awaited_assignments(self.info.scheme.id, writer.rows)
            records.reload()  # A long run must not undo what was edited meanwhile.
            lines += [*records.sync(), *refresh_course(records)]
            warnings = [*records.warnings, *warnings, *_awaited_warnings(awaited)]
        complete = not any(row.result and row.result.withheld for row in writer.rows)
        return ClassSummary(lines, warnings, complete, self.batch.level)


def _awaited_warnings(awaited: Mapping[str, str]) -> list[str]:
    """Warn of the students whose free days an ungraded assignment may take, which `awaited` gives by student."""
    return [
        f"{list_names(keys)} spent free days here, but `{name}` was due earlier and may take them. "
        f"Grade `{name}` before you upload or release their grades."
        for name, keys in group_pairs((name, key) for key, name in awaited.items()).items()
    ]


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


def _choose_output(assignment: str, options: ClassOptions, records: CourseRecords | None) -> Path:
    """Return the class's output folder. Raise UsageError if it cannot be the one that --out names."""
    usual = records.course.out / assignment if records else Path(OUT, assignment)
    out = options.out or usual
    if records and out.resolve() != usual.resolve():
        raise UsageError(f"In a course, the results go to {usual}, beside its one gradebook. Leave out --out.")
    whole = Path(os.path.abspath(out))
    if not records and not database_in(out).path.exists() and whole.name in database_in(whole.parent).assignments():
        raise UsageError(f"The marks of {out} are in the gradebook of {whole.parent}. Put its course.yaml back.")
    if options.submissions:
        source, target = options.submissions.resolve(), out.resolve()
        if source == target or source.is_relative_to(target / "students") or source.is_relative_to(target / "sources"):
            raise UsageError("--out must not be the folder of submissions.")
    return usual if records else out


def _private_paths(options: ClassOptions, out: Path, records: CourseRecords | None) -> list[Path]:
    """Return the paths that student code must not read, beyond the course's own folder."""
    sheets = (records.course.out, *records.course.sheets.values()) if records else ()
    return [path.absolute() for path in (options.submissions, out, *sheets) if path]


def _read_first_book(intake: ClassIntake, fields: Mapping[str, Any], folder: Path) -> MigratedBook:
    """Convert a book of format 1, with the help of the submissions."""
    people = ((each.uploader or (each.member.person if each.member else each.person), each) for each in intake.students)
    attempts = {person.key: student.attempts for person, student in people}

    def read_submissions(key: str) -> Iterator[Mapping[str, bytes]]:
        """Yield the files of each readable attempt of the student with this key."""
        for attempt in attempts.get(key, ()):
            with suppress(UsageError):  # Grading reports it.
                yield receiving.read_attempt(attempt).files

    return read_first_book(fields, folder, intake.info.platform, read_submissions)

"""`grader class`: enter the marks, grade what has changed, and write everything."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from grader.course import mistakes, roster_source, saved_class
from grader.course.fingerprints import Fingerprint, fingerprint_attempt, read_attempt, read_unchanged
from grader.engine.batch import addresses
from grader.engine.batch.pool import Notify
from grader.engine.batch.progress import BatchProgress
from grader.engine.batch.runner import Batch, BatchItem, BatchOptions
from grader.engine.cache.records import RecordStore
from grader.engine.plan import resolve_points
from grader.exports import changes, outputs, sources
from grader.exports.outputs import ExportWriter
from grader.exports.uploads import Uploader
from grader.gradebook import extensions, privacy, rubrics, times
from grader.gradebook.book import Gradebook
from grader.gradebook.class_results import ClassInfo, ClassResults, GradedSubmission
from grader.gradebook.marks import scheme_of
from grader.gradebook.marksheet import MarkImporter
from grader.gradebook.migration import migrate
from grader.gradebook.output_dir import STATE, LockedOutputDir
from grader.gradebook.row_builder import RowBuilder, settle_held_cases
from grader.gradebook.rows import GradeRow
from grader.gradebook.submissions import SubmissionStore
from grader.groups.kind import LoadedAssignment
from grader.intake import downloads
from grader.intake.roster import Roster
from grader.intake.students import enrol
from grader.model.assignment import Assignment
from grader.model.attempts import Attempt, Download
from grader.model.errors import GraderError, UsageError
from grader.model.scheme import Scheme
from grader.model.students import Student
from grader.model.text import format_points, pluralize
from grader.sandbox import folders
from grader.sheets import dated_rows
from grader.storage.output_files import DISK_FULL

Progress = Callable[[int, int, str], None]  # is told how many cases are done, of how many, and a remark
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
    level: str = ""  # of isolation


def grade_class(
    assignment: LoadedAssignment, options: ClassOptions, progress: Progress, notify: Notify
) -> ClassSummary:
    """Read a download, enter the given sheets in the book, grade what is not cached, and write every export.

    `notify` gets the messages that must not wait for the summary, which an interrupted run never prints.
    """
    addresses.validate(options.cluster, options.allow_unencrypted)
    assignment = resolve_points(assignment)
    scheme = scheme_of(assignment)
    choice = roster_source.choose(options.roster, options.no_roster, options.out / STATE)
    roster = choice.roster
    options = replace(options, roster=choice.path, column=options.column or choice.column)
    if choice.notice:
        notify(choice.notice)
    Uploader(scheme, roster, options.column, options.upload)  # A wrong --column is reported before any grading.
    with ExitStack() as stack:
        scratch = stack.enter_context(closing(folders.TempRoot()))
        download = _read_download(options, roster, scratch.path)
        warnings = _bundle_warnings(assignment) + download.warnings
        students = enrol(download, roster, assignment.policy, warnings)
        # The batch comes before anything is written, as it may refuse this machine.
        batch = stack.enter_context(closing(_open_batch(assignment, options, notify)))
        output = stack.enter_context(closing(_lock_output(assignment, options.out, download.platform, students)))
        warnings += privacy.restrict_permissions(options.out)

        attempts = dict.fromkeys(attempt for student in students for attempt in student.attempts)
        fingerprints = {attempt: fingerprint_attempt(attempt) for attempt in attempts}
        work_digests = {each.person.key: tuple(fingerprints[one].work for one in each.attempts) for each in students}
        with output.lock_exports():  # First, as an open marking page exports whatever enters the book.
            before = changes.load_snapshots(output)
        with output.edit_book() as book:
            messages = _enrol_in_book(book, students, download.platform)
            messages += _enter_sheets(book, options, scheme, students, work_digests, warnings)
            for item in scheme.items.values():
                warnings += rubrics.sync_with_assignment(book, item)
        for message in messages:
            notify(message)
        with output.lock_exports():  # An older release's grades are only in a sheet that is about to change.
            changes.save_snapshots(output, before)

        info = ClassInfo(scheme, download.platform, options.column, options.upload, tuple(warnings))
        if roster:
            roster_work = {key: digests for key, digests in work_digests.items() if digests} | dict(choice.work)
            info = info._replace(roster_path=str(choice.path or ""), roster_work=roster_work)
        ungraded = ClassResults(info, students, {}, cache(batch.empty_result), _store_submissions(output, fingerprints))

        def preview() -> None:
            with output.lock_exports():
                ExportWriter(output, _with_results(ungraded, fingerprints, batch), roster).write_unfinished()

        with closing(batch.grade(_batch_items(students, fingerprints))) as updates:
            _report_progress(updates, progress, preview)
        graded_count = batch.graded_count
        known_mistakes = mistakes.grade_faulty_solutions(assignment, batch, progress)
        batch.prune_cache()
        results = _with_results(ungraded, fingerprints, batch)
        results = replace(results, info=info._replace(mistakes=known_mistakes, held=_held_students(results)))
        with output.edit_book() as book:
            messages = settle_held_cases(book, RowBuilder(results, book), students)
        for message in messages:
            notify(message)
        with output.lock_exports():
            return _write_exports(assignment, output, results, roster, graded_count, before)._replace(level=batch.level)


def _open_batch(assignment: LoadedAssignment, options: ClassOptions, notify: Notify) -> Batch:
    """Return a batch that caches its results in --out, and hides that folder and the download from student code."""
    private = [options.submissions.absolute(), options.out.absolute()]
    batch_options = BatchOptions(options.isolation, options.jobs, options.cluster, private, options.fresh)
    return Batch(assignment, batch_options, RecordStore(options.out / STATE), notify)


def _batch_items(students: list[Student], fingerprints: Mapping[Attempt, Fingerprint]) -> dict[str, BatchItem]:
    """Return the submissions to grade by their cache keys, so that identical ones are graded once."""
    items = {}
    for student in students:
        for attempt in student.attempts:
            fingerprint = fingerprints[attempt]
            items[fingerprint.cache_key] = BatchItem(partial(read_unchanged, attempt, fingerprint), student.person.key)
    return items


def _with_results(ungraded: ClassResults, fingerprints: Mapping[Attempt, Fingerprint], batch: Batch) -> ClassResults:
    """Return the class with a result for each attempt that the batch has finished so far."""
    graded = {
        attempt: GradedSubmission(fingerprint.work, batch.results[fingerprint.cache_key])
        for attempt, fingerprint in fingerprints.items()
        if fingerprint.cache_key in batch.results
    }
    return replace(ungraded, graded=graded)


def _held_students(results: ClassResults) -> tuple[str, ...]:
    """Return the keys of the students who have a held case in any attempt."""
    held = {attempt for attempt, graded in results.graded.items() if graded.result.held}
    return tuple(student.person.key for student in results.students if not held.isdisjoint(student.attempts))


def _enter_sheets(
    book: Gradebook,
    options: ClassOptions,
    scheme: Scheme,
    students: list[Student],
    work_digests: Mapping[str, tuple[str, ...]],
    warnings: list[str],
) -> list[str]:
    """Enter --marks, --extensions and --times in the book. Return messages about what changed, and add `warnings`."""
    lines = []
    sheets = MarkImporter(book, scheme.items, students, options.out, scheme.title)
    for path in options.marks:
        lines += sheets.enter(path, work_digests)
    warnings += sheets.warnings
    if options.extensions:
        rows = dated_rows.read_dated_rows(options.extensions, extensions.LAYOUT, scheme, sheets.find_student, warnings)
        lines += extensions.enter(rows, book, scheme.policy)
    if options.times:
        rows = dated_rows.read_dated_rows(options.times, times.LAYOUT, scheme, sheets.find_student, warnings)
        lines += times.enter(rows, book, scheme.policy, students, work_digests)
    return lines


def _store_submissions(output: LockedOutputDir, fingerprints: Mapping[Attempt, Fingerprint]) -> SubmissionStore:
    """Copy each new submission into the output folder, and return the store that holds the copies."""
    store = SubmissionStore(output.state)
    for attempt, fingerprint in fingerprints.items():
        if not store.has(fingerprint.work):
            with suppress(UsageError):  # Grading reports it.
                store.save(fingerprint.work, read_unchanged(attempt, fingerprint).files)
    return store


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


def _write_exports(
    assignment: Assignment,
    output: LockedOutputDir,
    results: ClassResults,
    roster: Roster | None,
    graded_count: int,
    before: Mapping[str, changes.GradeSnapshot],
) -> ClassSummary:
    """Save the graded class, write all its files, and return the summary. `before` has the last run's grades."""
    writer = ExportWriter(output, results, roster)
    identical = _write_sources(assignment, output, writer)
    writer.results = replace(results, info=results.info._replace(identical=identical))
    saved_class.save(writer.results, roster, output.state)

    lines = [
        outputs.summarize_states(writer.rows, results.info.platform),
        f"{pluralize(graded_count, 'submission')} had to be graded.",
    ]
    writer.write_students()
    lines += writer.write_sheets(before)
    lines += writer.write_overview()
    if identical:
        lines.append(f"Identical work: {pluralize(len(identical), 'set')} of students. The overview lists them.")
    if output.backup:
        lines.append(f"The book of marks was converted to a newer format. The old one is {output.backup}.")
    complete = not any(row.result and row.result.withheld for row in writer.rows)
    return ClassSummary(lines, writer.warnings, complete)


def _write_sources(
    assignment: Assignment, output: LockedOutputDir, writer: ExportWriter
) -> tuple[tuple[str, ...], ...]:
    """Write `sources/`. Return the keys of each set of students whose sources are identical but not shared."""
    source_filter = sources.SourceFilter(assignment)
    folder = sources.SourceFolder(output)
    by_digest: dict[str, list[GradeRow]] = {}
    for row in writer.rows:
        key = row.student.person.key
        files = source_filter.own_sources(writer.results.submissions.read(row.work))
        for name in folder.write(writer.folder_names[key], files):
            writer.warnings.append(f"{key}: `{name}` cannot be written into sources.")
        if source_digest := sources.normalized_digest(files):
            by_digest.setdefault(source_digest, []).append(row)
    folder.finish()
    sets = [same for same in by_digest.values() if len({row.attempt for row in same}) > 1]
    return tuple(tuple(row.student.person.key for row in same) for same in sets)


def _read_download(options: ClassOptions, roster: Roster | None, scratch: Path) -> Download:
    """Unpack and list the submissions, leaving out the output folder and the given sheets if they lie among them."""
    source = options.submissions.resolve()
    out = options.out.resolve()
    if source == out or source.is_relative_to(out / "students") or source.is_relative_to(out / "sources"):
        raise UsageError("--out must not be the folder of submissions.")
    ours = [
        path.resolve()
        for path in (options.out, options.roster, *options.marks, options.extensions, options.times)
        if path
    ]
    try:
        return downloads.read(options.submissions, scratch, roster.ids if roster else (), ours)
    except OSError as error:
        if error.errno not in DISK_FULL:
            raise
        raise GraderError(
            f"There is no room in {scratch.parent} to unpack {options.submissions}. "
            "Free some space, or set TMPDIR to a folder on another disk."
        ) from None


def _bundle_warnings(assignment: Assignment) -> list[str]:
    """Return a warning if the assignment is a student bundle, which lacks the hidden cases."""
    if not assignment.bundle_data:
        return []
    return [
        f"{assignment.folder} is a student bundle, so only its public cases count: "
        f"{format_points(assignment.points)} points. For real grades, give the assignment that it was exported from."
    ]


def _lock_output(assignment: Assignment, out: Path, platform: str, students: list[Student]) -> LockedOutputDir:
    """Open and lock the output folder. A format-1 book in it is migrated, with the help of the submissions."""
    attempts = {student.person.key: student.attempts for student in students}

    def read_submissions(key: str) -> Iterator[Mapping[str, bytes]]:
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

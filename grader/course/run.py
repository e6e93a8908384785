"""`grader class`: enter the marks, grade what has changed, and write everything."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from grader.course import mistakes as faults
from grader.course import roster_source, saved_class
from grader.course.fingerprints import Fingerprint, fingerprint_attempt, read_attempt, read_unchanged
from grader.course.roster_source import GivenRoster
from grader.engine.batch import addresses, runner
from grader.engine.batch.pool import Notify
from grader.engine.batch.progress import BatchProgress
from grader.engine.batch.runner import Batch, BatchItem
from grader.engine.cache.records import RecordStore
from grader.engine.plan import with_points
from grader.exports import changes, outputs, sources
from grader.exports.uploads import Uploader
from grader.gradebook import extensions, privacy, rubrics, times
from grader.gradebook.book import Gradebook
from grader.gradebook.class_results import ClassInfo, ClassResults
from grader.gradebook.marks import scheme_of
from grader.gradebook.marksheet import MarkImporter
from grader.gradebook.migration import migrate
from grader.gradebook.output_dir import STATE, LockedOutputDir
from grader.gradebook.rows import GradedSubmission, GradeRow, settle_held_cases
from grader.gradebook.submissions import SubmissionStore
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
    """The command's arguments."""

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


class Summary(NamedTuple):
    lines: list[str]
    warnings: list[str]
    complete: bool  # Every submission got a result.
    level: str


def grade_class(assignment: Assignment, order: ClassOptions, progress: Progress, notify: Notify) -> Summary:
    """Grade a class. `notify` is given what must not wait for the summary, which an interrupted run never prints."""
    addresses.validate(order.cluster, order.allow_unencrypted)
    assignment = with_points(assignment)
    scheme = scheme_of(assignment)
    given = _choose_roster(order)
    roster = given.roster
    order = replace(order, roster=given.path, column=order.column or given.column)
    if given.notice:
        notify(given.notice)
    Uploader(scheme, roster, order.column, order.upload)  # A wrong --column is reported before any grading.
    with ExitStack() as stack:
        scratch = stack.enter_context(closing(folders.TempRoot()))
        download = _read_download(order, roster, scratch.path)
        warnings = _bundle_warnings(assignment) + download.warnings
        students = enrol(download, roster, assignment.policy, warnings)
        private = [order.submissions.absolute(), order.out.absolute()]
        options = runner.BatchOptions(order.isolation, order.jobs, order.cluster, private, order.fresh)
        # Before anything is written, as it may refuse this machine.
        grading = stack.enter_context(closing(Batch(assignment, options, RecordStore(order.out / STATE), notify)))
        store = stack.enter_context(closing(_open_store(assignment, order.out, download.platform, students)))
        warnings += privacy.protect(order.out)

        attempts = dict.fromkeys(attempt for student in students for attempt in student.attempts)
        fingerprints = {attempt: fingerprint_attempt(attempt) for attempt in attempts}
        digests = {each.person.key: tuple(fingerprints[one].work for one in each.attempts) for each in students}
        with store.lock_exports():  # First, as an open marking page publishes whatever enters the book.
            before = changes.recall(store)
        with store.edit_book() as book:
            entered = _enrol_in_book(book, students, download.platform)
            entered += _enter_sheets(book, order, scheme, students, digests, warnings)
            warnings += [each for item in scheme.items.values() for each in rubrics.follow_assignment(book, item)]
        for line in entered:
            notify(line)
        with store.lock_exports():  # An older release's grades are only in a sheet that is about to change.
            changes.remember(store, before)
        works = _keep_works(store, fingerprints)

        facts = ClassInfo(scheme, download.platform, order.column, order.upload, tuple(warnings))
        if roster:
            work = {key: each for key, each in digests.items() if each} | dict(given.work)
            facts = facts._replace(roster_path=str(given.path or ""), roster_work=work)
        empty_result = cache(grading.empty_result)

        def so_far() -> ClassResults:
            results = grading.results
            graded = {
                one: GradedSubmission(each.work, results[each.cache_key])
                for one, each in fingerprints.items()
                if each.cache_key in results
            }
            return ClassResults(facts, students, graded, empty_result, works)

        def preview() -> None:
            with store.lock_exports():
                outputs.ExportWriter(store, so_far(), roster).write_unfinished()

        handed_in = {
            fingerprints[attempt].cache_key: BatchItem(
                partial(read_unchanged, attempt, fingerprints[attempt]), student.person.key
            )
            for student in students
            for attempt in student.attempts
        }
        _follow(stack.enter_context(closing(grading.grade(handed_in))), progress, preview)
        graded_count = grading.graded_count
        mistakes = faults.known_mistakes(assignment, grading, progress)
        grading.forget_the_rest()
        whole = so_far()
        held = [each.person.key for each in students if any(whole.graded[one].result.held for one in each.attempts)]
        whole = replace(whole, facts=facts._replace(mistakes=mistakes, held=tuple(held)))
        with store.edit_book() as book:
            settled = settle_held_cases(book, whole.row_builder(book), students)
        for line in settled:
            notify(line)
        with store.lock_exports():
            return _publish(assignment, store, whole, roster, graded_count, before)._replace(level=grading.level)


def _choose_roster(order: ClassOptions) -> GivenRoster:
    if order.roster and order.no_roster:
        raise UsageError("Give --roster or --no-roster, not both.")
    if order.roster:
        return roster_source.read(order.roster, order.out / STATE)
    return GivenRoster() if order.no_roster else roster_source.recall(order.out / STATE)


def _enter_sheets(
    book: Gradebook,
    order: ClassOptions,
    scheme: Scheme,
    students: list[Student],
    works: Mapping[str, tuple[str, ...]],
    warnings: list[str],
) -> list[str]:
    lines = []
    sheets = MarkImporter(book, scheme.items, students, order.out, scheme.title)
    for path in order.marks:
        lines += sheets.enter(path, works)
    warnings += sheets.warnings
    if order.extensions:
        rows = dated_rows.read_dated_rows(order.extensions, extensions.LAYOUT, scheme, sheets.find_student, warnings)
        lines += extensions.enter(rows, book, scheme.policy)
    if order.times:
        rows = dated_rows.read_dated_rows(order.times, times.LAYOUT, scheme, sheets.find_student, warnings)
        lines += times.enter(rows, book, scheme.policy, students, works)
    return lines


def _keep_works(store: LockedOutputDir, fingerprints: Mapping[Attempt, Fingerprint]) -> SubmissionStore:
    works = SubmissionStore(store.state)
    for attempt, fingerprint in fingerprints.items():
        if not works.has(fingerprint.work):
            with suppress(UsageError):  # Grading reports it.
                works.keep(fingerprint.work, read_unchanged(attempt, fingerprint).files)
    return works


def _follow(standings: Iterator[BatchProgress], progress: Progress, preview: Callable[[], None]) -> None:
    due = time.monotonic() + _PREVIEW_INTERVAL
    for standing in standings:
        progress(*standing)
        if (start := time.monotonic()) >= due:
            with suppress(GraderError):  # The sheet may be open in a spreadsheet. Only the last one must be written.
                preview()
            due = start + max(_PREVIEW_INTERVAL, (time.monotonic() - start) / _PREVIEW_SHARE)


def _publish(
    assignment: Assignment,
    store: LockedOutputDir,
    whole: ClassResults,
    roster: Roster | None,
    graded_count: int,
    before: Mapping[str, changes.GradeSnapshot],
) -> Summary:
    writer = outputs.ExportWriter(store, whole, roster)
    identical = _write_sources(assignment, store, whole, writer.rows, writer.warnings)
    writer.roll = replace(whole, facts=whole.facts._replace(identical=identical))
    saved_class.save(writer.roll, roster, store.state)

    lines = [
        outputs.tally(writer.rows, whole.facts.platform),
        f"{pluralize(graded_count, 'submission')} had to be graded.",
    ]
    writer.write_students()
    lines += writer.write_sheets(before)
    lines += writer.write_overview()
    if identical:
        lines.append(f"Identical work: {pluralize(len(identical), 'set')} of students. The overview lists them.")
    if store.backup:
        lines.append(f"The book of marks was converted to a newer format. The old one is {store.backup}.")
    complete = not any(row.result and row.result.withheld for row in writer.rows)
    return Summary(lines, writer.warnings, complete, "")


def _write_sources(
    assignment: Assignment, store: LockedOutputDir, whole: ClassResults, rows: list[GradeRow], warnings: list[str]
) -> tuple[tuple[str, ...], ...]:
    """Returns each set of students who handed in the same sources apart from each other."""
    own_sources = sources.OwnSources(assignment)
    folder = sources.SourceFolder(store)
    names = outputs.folder_names([row.student.person.key for row in rows])
    alike: dict[str, list[GradeRow]] = {}
    for row in rows:
        key = row.student.person.key
        files = own_sources.among(whole.works.files(row.work))
        warnings += [f"{key}: `{name}` cannot be written into sources." for name in folder.write(names[key], files)]
        if likeness := sources.likeness(files):
            alike.setdefault(likeness, []).append(row)
    folder.finish()
    sets = [same for same in alike.values() if len({row.attempt for row in same}) > 1]
    return tuple(tuple(row.student.person.key for row in same) for same in sets)


def _read_download(order: ClassOptions, roster: Roster | None, scratch: Path) -> Download:
    source = order.submissions.resolve()
    out = order.out.resolve()
    if source == out or source.is_relative_to(out / "students") or source.is_relative_to(out / "sources"):
        raise UsageError("--out must not be the folder of submissions.")
    ours = [path.resolve() for path in (order.out, order.roster, *order.marks, order.extensions, order.times) if path]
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
    if not assignment.bundle_data:
        return []
    return [
        f"{assignment.folder} is a student bundle, so only its public cases count: "
        f"{format_points(assignment.points)} points. For real grades, give the assignment that it was exported from."
    ]


def _open_store(assignment: Assignment, out: Path, platform: str, students: list[Student]) -> LockedOutputDir:
    attempts = {student.person.key: student.attempts for student in students}

    def submissions(key: str) -> Iterator[Mapping[str, bytes]]:
        for attempt in attempts.get(key, ()):
            with suppress(UsageError):  # Grading reports it.
                yield read_attempt(attempt).files

    return LockedOutputDir(out, assignment.id, partial(migrate, out=out, platform=platform, submissions=submissions))


def _enrol_in_book(book: Gradebook, students: list[Student], platform: str) -> list[str]:
    """Return a line for each student whose marks followed them to a new name."""
    renamed = book.enrol({student.person.key: _stable_ids(student, platform) for student in students})
    return [
        f"{old} and {new} have the same id, so the marks of {old} have moved to {new}."
        for new, old in renamed.items()
        if book.students[new].marks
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

"""The first half of `grader class`: finding out who has handed in what, before anything is stored."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from grader import platforms
from grader.course import receiving, roster_source
from grader.course.enrolment import ClassRoster
from grader.course.receiving import Received
from grader.course.records import CourseRecords
from grader.course.site_work import SiteIntake
from grader.exports.uploads import prepare_upload
from grader.gradebook.class_results import ClassInfo
from grader.gradebook.output_dir import OutputDir
from grader.gradebook.site_records import Fix
from grader.intake import downloads
from grader.model.attempts import FOLDER, SITE, Download
from grader.model.errors import GraderError, UsageError
from grader.model.scheme import Scheme
from grader.model.students import Student
from grader.model.text import list_names
from grader.storage.output_files import DISK_FULL


@dataclass(frozen=True)
class ClassOptions:
    """The arguments of `grader class`."""

    submissions: Path | None = None
    out: Path | None = None
    jobs: int | None = None
    roster: Path | None = None
    no_roster: bool = False
    marks: tuple[Path, ...] = ()
    extensions: Path | None = None
    times: Path | None = None
    withdraw: bool = False
    cluster: str | None = None
    allow_unencrypted: bool = False
    isolation: str = "auto"
    column: str | None = None
    upload: str = "total"
    fresh: bool = False


class ClassIntake(NamedTuple):
    info: ClassInfo
    roster: ClassRoster
    received: Received
    students: list[Student]
    warnings: list[str]
    fixes: Mapping[str, Fix]  # by the id of the attempt


def read_intake(
    scheme: Scheme,
    options: ClassOptions,
    output: OutputDir,
    records: CourseRecords | None,
    scratch: Path,
    notify: Callable[[str], None],
) -> ClassIntake:
    """Read the roster and the download, which is unpacked into `scratch`, and credit the submissions to students.

    In a course, the download adds to the earlier ones. Otherwise it replaces them.
    """
    if options.withdraw and not (records and options.submissions):
        raise UsageError("--withdraw is for a course, and needs the SUBMISSIONS that are to stop counting.")
    warnings: list[str] = []
    roster = _choose_roster(options, output, records, warnings)
    if roster.choice.notice:
        notify(roster.choice.notice)

    earlier = list(output.classes.read_submissions().values())
    site = records.site_work(scheme.id).read(earlier) if records else SiteIntake(earlier)
    earlier = site.submissions
    received = Received(earlier, [])
    if options.submissions:
        download = _read_download(options.submissions, options, output.out, roster, scratch)
        warnings += download.warnings
        platform = platforms.gradebook_named(download.platform)
        if records and not records.roster and platform and platform.has_private_ids:
            raise UsageError(f"{platform.name} numbers students anew in each assignment. Add `roster` to course.yaml.")
        add = receiving.withdraw if options.withdraw else receiving.receive
        received = add(download.attempts, earlier if records else ())
    elif not earlier and not output.classes.read_class():
        raise UsageError(f"The gradebook has no submissions for {output.out}. Give a download, or a folder of them.")

    attempts = sorted((each.attempt for each in received.submissions), key=lambda attempt: attempt.arrival)
    names = [each.platform for each in reversed(attempts)]
    platform_name = min(names, key=lambda name: (name == FOLDER, name == SITE), default=FOLDER)
    column = options.column or roster.choice.column
    info = ClassInfo(scheme, platform_name, column, options.upload, site_work=site.version)
    prepare_upload(info, roster.sheet, {})  # A wrong --column is reported before any grading.
    students = roster.enrol(attempts, scheme.policy, warnings)
    if not options.times:  # Those decide which work is the latest.
        warnings += _older_work_warnings(students, received)
    if options.withdraw:
        warnings += _lost_work_warnings(students, roster.enrol([each.attempt for each in earlier], scheme.policy, []))
    return ClassIntake(info, roster, received, students, warnings, site.fixes)


def _choose_roster(
    options: ClassOptions, output: OutputDir, records: CourseRecords | None, warnings: list[str]
) -> ClassRoster:
    """Return the class's roster. Raise UsageError if --roster would stand in for a course's own."""
    stored = output.classes.read_class()
    info = stored.info if stored else None
    given = options.roster
    course_sheet = records.roster.roster if records and records.roster else None
    # A worksheet that is the course's roster is also the one to fill in for its own assignment.
    is_worksheet = course_sheet and course_sheet.exported_by and course_sheet.exported_by.has_private_ids
    if given and course_sheet and not is_worksheet and given.resolve() == course_sheet.sheet.path.resolve():
        given = None
    choice = roster_source.choose(given, options.no_roster, roster_source.load_saved(output.database, info))
    if not records:
        return ClassRoster(choice, choice.roster)
    if given and records.roster and choice.roster and not choice.roster.platform:
        raise UsageError(
            f"The course's roster is {records.course.roster}. "
            "Here --roster takes only a sheet from Canvas or Moodle, to fill in."
        )
    return records.class_roster(output.assignment, choice, info.teams if info else {}, warnings)


def _read_download(source: Path, options: ClassOptions, out: Path, roster: ClassRoster, scratch: Path) -> Download:
    """Unpack and list the submissions, leaving out the output folder and the given sheets if they lie among them."""
    folders = [out] if options.out else [out, out.parent]
    sheet = roster.roster.sheet.path if roster.roster else None
    given = (*folders, sheet, roster.choice.path, *options.marks, options.extensions, options.times)
    ours = [path.resolve() for path in given if path]
    try:
        return downloads.read(source, scratch, roster.roster.ids if roster.roster else (), ours)
    except OSError as error:
        if error.errno not in DISK_FULL:
            raise
        raise GraderError(
            f"There is no room in {scratch.parent} to unpack {source}. "
            "Free some space, or set TMPDIR to a folder on another disk."
        ) from None


def _lost_work_warnings(students: list[Student], before: list[Student]) -> list[str]:
    """Warn of the students whom --withdraw leaves with no work: a platform's download repeats earlier uploads."""
    had_work = {student.person.key for student in before if student.attempts}
    keys = [student.person.key for student in students if not student.attempts and student.person.key in had_work]
    return [f"These have no work left: {list_names(keys)}. To restore it, give it without --withdraw."] if keys else []


def _older_work_warnings(students: list[Student], received: Received) -> list[str]:
    """Warn of the students who have later work than that in the download."""
    downloaded = set(received.downloaded)
    keys = []
    for student in students:
        arrivals = [attempt.arrival for attempt in student.attempts if attempt in downloaded]
        if arrivals and max(arrivals) < max(attempt.arrival for attempt in student.attempts):
            keys.append(student.person.key)
    text = f"These have later work than this download has, and it stays their latest: {list_names(keys)}."
    return [f"{text} To go back, give only that later work with --withdraw."] if keys else []

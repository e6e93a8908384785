"""What the download, the roster and the book say about when an attempt was handed in, and when it was due."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from grader.gradebook.book import StudentRecord, SubmissionTimes
from grader.gradebook.course_rules import StudentExceptions
from grader.gradebook.penalties import DueDates
from grader.model.attempts import Attempt, EarlierAttempt
from grader.model.people import WorksheetStatus
from grader.model.policy import Policy
from grader.model.students import Student
from grader.model.time_ranges import SECOND, DelayRange, TimeRange
from grader.platforms import moodle_status
from grader.platforms.moodle_status import ParsedStatus

TIMES_SHEET = "--times, a sheet with the columns student and submitted"
_TWO_TIMES = "the worksheets give two times for the same files, so a later download may be missing"


def upload_key(attempt: Attempt, work: str) -> str:
    """Return what ties a time to an attempt: the digest of its files, with the platform's number for the upload."""
    return f"{work}-{attempt.serial}" if attempt.serial else work


def due_dates(
    policy: Policy,
    student: Student,
    attempt: Attempt,
    team: Mapping[Student, StudentRecord],
    terms: Mapping[str, StudentExceptions],
) -> DueDates:
    """Return the student's due date on the platform, and the final one after all exceptions and extensions.

    The latest date is final: partners share their extensions, and `due` may have moved past an extension.
    """
    regular = attempt.early_due or policy.due
    in_course = [terms.get(each.person.key, StudentExceptions()).due or regular for each in team]
    statuses = {each: moodle_status.parse_status(each.status, policy) for each in team}
    in_moodle = {each: status.extension for each, status in statuses.items() if status}
    # The worksheet that was given last may be an old one.
    stored = [moodle_status.parse_status(status, policy) for record in team.values() for _, status in record.statuses]
    extensions = [attempt.due, *in_moodle.values(), *(status.extension for status in stored if status)]
    extensions += [record.due for record in team.values()]
    return DueDates(
        platform=attempt.due or in_moodle.get(student) or regular,
        final=max(filter(None, [*in_course, *extensions]), key=policy.to_utc, default=None),
    )


@dataclass(frozen=True)
class HandIn:
    """One student's attempt, with all that is known about its time."""

    policy: Policy
    student: Student
    attempt: Attempt
    work: str  # the `upload_key` that ties an entry of --times to it
    team: Mapping[Student, StudentRecord]  # everybody who shares the attempt
    due: DueDates
    is_in_worksheet: bool  # A status on the roster is about this work, and not about what came before or after it.
    needs_time: bool  # Times are known in this class, so one that is missing holds the total.
    stored_statuses: Sequence[WorksheetStatus] = ()  # from the worksheets that were about this work
    time_in_history: datetime | None = None  # as the history of a later attempt has it

    @cached_property
    def status(self) -> ParsedStatus | None:
        """What the worksheet says of this work. An earlier one counted its delay from the due date of that time."""
        stored = self.stored_statuses[0] if self.stored_statuses else self.student.status
        if not (status := moodle_status.parse_status(stored, self.policy)):
            return None
        if len(times := self._times_in_worksheets) > 1:
            return status._replace(submitted=TimeRange(times[0], times[-1] + moodle_status.REST_OF_MINUTE, _TWO_TIMES))
        start = status.extension or self.policy.due
        if start and stored != self.student.status and isinstance(status.submitted, DelayRange):
            return status._replace(submitted=status.submitted.after(self.policy.to_utc(start)))
        return status

    @property
    def _times_in_worksheets(self) -> list[datetime]:
        times = (moodle_status.parse_time(each.modified, self.policy) for each in self.stored_statuses)
        return sorted(self.policy.to_utc(time) for time in times if time)

    @property
    def sort_time(self) -> datetime | None:
        """The time by which it is ordered among the student's attempts, in UTC: a worksheet's minute is enough."""
        return self.time or next(iter(self._times_in_worksheets), None)

    @property
    def history(self) -> tuple[EarlierAttempt, ...]:
        """The attempts before this one that the download or --times tells of, oldest first."""
        if self.attempt.version or self.attempt.time:
            return self.attempt.history
        times = max((each.times for each in self._times_from_sheet()), key=len, default=())
        return tuple(EarlierAttempt(time) for time in times[:-1])

    @property
    def time(self) -> datetime | None:
        """When the attempt was handed in, in UTC, if that is known exactly."""
        exact = self._exact_time
        return self.policy.to_utc(exact.latest) if exact and exact.latest and exact.earliest == exact.latest else None

    def submitted(self, earlier: EarlierAttempt | None) -> TimeRange | DelayRange | None:
        """Return when this attempt, or an `earlier` one, was handed in; None if lateness cannot apply to it.

        An exact time is preferred to Canvas's late flag and to the `status` in Moodle's worksheet.
        """
        has_due = bool(self.due.final)
        if earlier and not earlier.needs_penalty:
            return None
        if has_due and (exact := TimeRange(earlier.time, earlier.time) if earlier else self._exact_time):
            return exact
        if self.attempt.late:
            return DelayRange(SECOND, None, "the download says that the work is late, but not by how much")
        if self.attempt.late is not None:
            return DelayRange(None, timedelta())
        if self.status and not self.is_in_worksheet:
            return TimeRange(explanation="the work has changed, and the worksheet of --roster has not")
        if self.status:
            return self.status.submitted
        if not (has_due and self.needs_time):
            return None
        text = "the work changed after its time was given (to give the same time again, give `none` first)"
        return TimeRange(explanation=text) if any(record.submitted for record in self.team.values()) else TimeRange()

    def _times_from_sheet(self) -> list[SubmissionTimes]:
        """Return the team members' entries from --times that are about this attempt, by its version or its digest."""
        given = [each for record in self.team.values() for each in record.all_times]
        if self.attempt.version:
            return [each for each in given if self.attempt.version in each.versions]
        return [each for each in given if self.work in each.work]

    @cached_property
    def _exact_time(self) -> TimeRange | None:
        """When the attempt was handed in, from --times or else the download. None if neither says.

        It is a range because partners' times may differ, or only a later attempt's time may be known.
        """
        attempt = self.attempt
        times = []
        for given in self._times_from_sheet():
            if not attempt.version or attempt.version == given.versions[-1]:
                times.append(given.times[-1])
            elif len(given.times) == len(given.versions):
                times.append(given.times[given.versions.index(attempt.version)])
            else:
                return TimeRange(latest=given.times[-1], explanation="only the time of the latest attempt was given")
        if times:
            times.sort(key=self.policy.to_utc)
            return TimeRange(times[0], times[-1], explanation="partners have different times for one submission")
        time = attempt.time or self.time_in_history
        return TimeRange(time, time) if time else None


def has_lateness_data(records: Mapping[Student, StudentRecord]) -> bool:
    """Return whether the download, the roster or --times says of any student when they handed in."""
    has_times = any(attempt.time for student in records for attempt in student.attempts)
    return has_times or platform_reports_lateness(records) or any(record.submitted for record in records.values())


def first_dated_arrival(records: Mapping[Student, StudentRecord], work: Mapping[Attempt, str]) -> int | None:
    """Return the `arrival` of the first download that says of anybody when they handed in; None if none does.

    From that one on, work needs a time. So a straggler's time does not hold up a class that came without times.
    """
    arrivals = []
    for student, record in records.items():
        dated = {each for entry in record.all_times for each in entry.work}
        # Their work was replaced after its time was given, so what they have now stands for it.
        is_stale = bool(dated) and dated.isdisjoint(work.get(attempt) for attempt in student.attempts)
        if student.status:
            arrivals.append(0)
        for attempt in student.attempts:
            if attempt.time or attempt.late is not None or is_stale or work.get(attempt) in dated:
                arrivals.append(attempt.arrival)
    return min(arrivals, default=None)


def platform_reports_lateness(students: Collection[Student]) -> bool:
    """Return whether the platform flags late work by its own due date, as Canvas and Moodle do."""
    has_flags = any(attempt.late is not None for student in students for attempt in student.attempts)
    return has_flags or any(student.status for student in students)

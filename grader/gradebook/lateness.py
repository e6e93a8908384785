"""Applying an assignment's policy to a class: which attempt counts, how late it is, and what staff must settle."""

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from fractions import Fraction
from typing import NamedTuple

from grader.gradebook import penalties
from grader.gradebook.book import StudentRecord, SubmissionTimes
from grader.gradebook.marks import EARLIER_ATTEMPT, LATE_PENALTY
from grader.gradebook.penalties import DueDates
from grader.model.attempts import Attempt, EarlierAttempt
from grader.model.result import ZERO
from grader.model.scheme import Scheme
from grader.model.students import Student
from grader.model.time_ranges import SECOND, DelayRange, TimeRange
from grader.platforms import moodle_status
from grader.sheets import dates

TIMES_SHEET = "--times, a sheet with the columns student and submitted"


class HoldReason(NamedTuple):
    """Why a total is held. A mark for the item settles it."""

    item: str
    reason: str
    remedy: str  # what settles it without a mark

    @property
    def advice(self) -> str:
        return f"{self.remedy}, or give a mark for `{self.item}`."


UNKNOWN_SCORE = HoldReason(
    EARLIER_ATTEMPT,
    "an earlier attempt may count, and the download has neither its files nor a final score",
    "Grade that attempt in place of the latest",
)


class Lateness(NamedTuple):
    """The late penalty of one attempt, or the reason why it cannot be known."""

    penalty: Fraction = ZERO
    remarks: tuple[str, ...] = ()
    hold_reason: HoldReason | None = None


class CandidateAttempt(NamedTuple):
    """An attempt that may count."""

    number: int = 0  # from 1, if it is an earlier one
    earlier: EarlierAttempt | None = None  # None for the attempt whose files the download has
    remarks: tuple[str, ...] = ()


class ClassPolicy:
    """Applies the policy on lateness and attempts, using the times in the download, the roster and the book."""

    def __init__(
        self, scheme: Scheme, records: Mapping[Student, StudentRecord], roster_work: Mapping[str, Collection[str]]
    ) -> None:
        """`roster_work` has, by student, the digests of the work that the roster was first given with."""
        self._policy = scheme.policy
        self._points = scheme.points
        self._records = records
        self._roster_work = roster_work
        self._has_lateness_data = has_lateness_data(records)

    def candidates(self, attempt: Attempt, work: str, team: Sequence[Student]) -> list[CandidateAttempt]:
        """Return the attempts that the policy lets count, oldest first: `attempt`, earlier ones, or both.

        `work` is the digest of its files, and `team` the students who share it.
        """
        history = attempt.history
        if not attempt.version and not attempt.time:
            times = max((each.times for each in self._times_from_sheet(attempt, work, team)), key=len, default=())
            history = tuple(EarlierAttempt(time) for time in times[:-1])
        attempt_count = len(history) + 1
        max_attempts = self._policy.attempts
        is_over_limit = max_attempts and attempt_count > max_attempts
        remarks = (f"{attempt_count} attempts of {max_attempts}",) if is_over_limit else ()
        earlier = [CandidateAttempt(number, each, remarks) for number, each in enumerate(history, 1)]
        return self._policy.counted([*earlier, CandidateAttempt()])

    def lateness(
        self, student: Student, attempt: Attempt, work: str, team: Sequence[Student], earlier: EarlierAttempt | None
    ) -> Lateness:
        """Return the late penalty of `attempt`, or of the `earlier` one that counts in its place.

        An exact time is preferred to the delay that a platform reports. `work` is the digest of the attempt's files,
        and `team` the students who share it.
        """
        due = self._due_dates(student, attempt, team)
        status = self._parse_moodle_status(student)
        remarks = (*(status.remarks if status else ()), *self._due_date_remarks(due))
        if earlier and not earlier.needs_penalty:
            return Lateness(remarks=remarks)

        submitted: TimeRange | DelayRange | None = None
        if due.final:
            submitted = TimeRange(earlier.time, earlier.time) if earlier else self._exact_time(attempt, work, team)
        submitted = submitted or self._reported_delay(student, attempt, work)
        if not submitted and due.final and self._has_lateness_data:
            submitted = self._unknown_time(team)
        if not submitted:
            return Lateness(remarks=remarks)
        return self._assess(submitted, due, remarks)

    def _due_dates(self, student: Student, attempt: Attempt, team: Sequence[Student]) -> DueDates:
        """Return the student's due date on the platform, and the final one after all extensions.

        The latest date is final: partners share their extensions, and `due` may have moved past an extension.
        """
        regular = attempt.early_due or self._policy.due
        in_moodle = {each: status.extension for each in team if (status := self._parse_moodle_status(each))}
        extensions = [attempt.due, *in_moodle.values(), *(self._records[each].due for each in team)]
        return DueDates(
            platform=attempt.due or in_moodle.get(student) or regular,
            final=max(filter(None, [regular, *extensions]), key=self._policy.to_utc, default=None),
        )

    def _due_date_remarks(self, due: DueDates) -> list[str]:
        """Return a remark for the `status` column if the student's due date is not the assignment's."""
        policy = self._policy
        usual = policy.due or due.platform
        if not due.final or due.final == usual:
            return []
        if usual and policy.to_utc(due.final) < policy.to_utc(usual):
            return [f"due {dates.format_time(due.final)}"]
        return [f"extension until {dates.format_time(due.final)}"]

    def _parse_moodle_status(self, student: Student) -> moodle_status.ParsedStatus | None:
        member = student.member
        return moodle_status.parse_status(member.status, self._policy) if member and member.status else None

    def _reported_delay(self, student: Student, attempt: Attempt, work: str) -> TimeRange | DelayRange | None:
        """Return the bounds on lateness from Canvas's late flag or Moodle's worksheet, or None without either."""
        if attempt.late:
            return DelayRange(SECOND, None, "the download says that the work is late, but not by how much")
        if attempt.late is not None:
            return DelayRange(None, timedelta())
        if not (status := self._parse_moodle_status(student)):
            return None
        if work not in self._roster_work.get(student.person.key, [work]):
            return TimeRange(explanation="the work has changed, and the worksheet of --roster has not")
        return status.submitted

    def _unknown_time(self, team: Sequence[Student]) -> TimeRange:
        """Return an unbounded time range. It says so if --times gave a time, but for work that has been replaced."""
        if not any(self._records[each].submitted for each in team):
            return TimeRange()
        text = "the work changed after its time was given (to give the same time again, give `none` first)"
        return TimeRange(explanation=text)

    def _assess(self, submitted: TimeRange | DelayRange, due: DueDates, remarks: tuple[str, ...]) -> Lateness:
        """Return the penalty, or a reason to hold the total if the possible times give different penalties."""
        assessment = penalties.assess(self._policy, self._points, submitted, due)
        if assessment.penalty is not None:
            return Lateness(assessment.penalty, (*remarks, "late") if assessment.is_late else remarks)

        if assessment.needs_zone:
            reason = "the penalty depends on whether the clocks changed after `due`"
            remedy = "Add `timezone` to assignment.yaml"
        else:
            reason = submitted.explanation
            remedy = f"Give {TIMES_SHEET}" if due.final else f"Add `due` to assignment.yaml and give {TIMES_SHEET}"
        remark = "late by an unknown time" if assessment.is_late else "may be late"
        return Lateness(ZERO, (*remarks, remark), HoldReason(LATE_PENALTY, reason, remedy))

    def _times_from_sheet(self, attempt: Attempt, work: str, team: Sequence[Student]) -> list[SubmissionTimes]:
        """Return the team members' entries from --times that are about this attempt, by its version or its digest."""
        given = [each for member in team if (each := self._records[member].submitted)]
        if attempt.version:
            return [each for each in given if attempt.version in each.versions]
        return [each for each in given if work in each.work]

    def _exact_time(self, attempt: Attempt, work: str, team: Sequence[Student]) -> TimeRange | None:
        """Return when the attempt was handed in, from --times or else the download. None if neither says.

        It is a range because partners' times may differ, or only a later attempt's time may be known.
        """
        times = []
        for given in self._times_from_sheet(attempt, work, team):
            if not attempt.version or attempt.version == given.versions[-1]:
                times.append(given.times[-1])
            elif len(given.times) == len(given.versions):
                times.append(given.times[given.versions.index(attempt.version)])
            else:
                return TimeRange(latest=given.times[-1], explanation="only the time of the latest attempt was given")
        if times:
            times.sort(key=self._policy.to_utc)
            return TimeRange(times[0], times[-1], explanation="partners have different times for one submission")
        return TimeRange(attempt.time, attempt.time) if attempt.time else None


def has_lateness_data(records: Mapping[Student, StudentRecord]) -> bool:
    """Return whether the download, the roster or --times says of any student when they handed in."""
    has_times = any(attempt.time for student in records for attempt in student.attempts)
    return has_times or platform_reports_lateness(records) or any(record.submitted for record in records.values())


def platform_reports_lateness(students: Collection[Student]) -> bool:
    """Return whether the platform flags late work by its own due date, as Canvas and Moodle do."""
    has_flags = any(attempt.late is not None for student in students for attempt in student.attempts)
    return has_flags or any(student.member and student.member.status for student in students)

"""Applying an assignment's policy to a class: which attempt counts, how late it is, and what staff must settle."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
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
from grader.platforms.moodle_status import ParsedStatus
from grader.sheets.dates import format_time

TIMES_SHEET = "--times, a sheet with the columns student and submitted"


class HoldReason(NamedTuple):
    """Why a total is held. A mark for the item settles it."""

    item: str
    reason: str
    remedy: str  # what settles it without a mark

    @property
    def advice(self) -> str:
        """What staff can do to settle the held total, as a sentence."""
        return f"{self.remedy}, or give a mark for `{self.item}`."


UNKNOWN_SCORE = HoldReason(
    EARLIER_ATTEMPT,
    "an earlier attempt may count, and the download has neither its files nor a final score",
    "Grade that attempt in place of the latest",
)


class Candidate(NamedTuple):
    """An attempt that may count, with its late penalty or the reason why that cannot be known."""

    number: int  # from 1
    earlier: EarlierAttempt | None  # None for the attempt whose files the download has
    remarks: tuple[str, ...]  # for the `status` column
    penalty: Fraction = ZERO
    hold_reason: HoldReason | None = None


@dataclass(frozen=True)
class HandIn:
    """One student's attempt, with all that the download, the roster and the book say about its time."""

    scheme: Scheme
    student: Student
    attempt: Attempt
    work: str  # the digest of the attempt's files
    team: Mapping[Student, StudentRecord]  # everybody who shares the attempt
    is_newer_than_roster: bool  # The work has changed since the roster was first given.
    needs_time: bool  # Times are known in this class, so one that is missing holds the total.

    def candidates(self) -> list[Candidate]:
        """Return the attempts that the policy lets count, oldest first: this one, earlier ones, or both."""
        policy = self.scheme.policy
        history = self.attempt.history
        if not self.attempt.version and not self.attempt.time:
            times = max((each.times for each in self._times_from_sheet()), key=len, default=())
            history = tuple(EarlierAttempt(time) for time in times[:-1])
        attempts = [*history, None]
        is_over_limit = policy.attempts and len(attempts) > policy.attempts
        remarks = (f"{len(attempts)} attempts of {policy.attempts}",) if is_over_limit else ()
        return [
            self._with_penalty(Candidate(number, earlier, remarks if earlier else ()))
            for number, earlier in policy.counted(list(enumerate(attempts, 1)))
        ]

    def _with_penalty(self, candidate: Candidate) -> Candidate:
        """Return the candidate with its late penalty, or with a reason to hold it if several penalties are possible."""
        policy, earlier, due = self.scheme.policy, candidate.earlier, self._due_dates()
        status = moodle_status.parse_status(self.student.member, policy)
        remarks = [*candidate.remarks, *(status.remarks if status else ())]
        usual = policy.due or due.platform
        if due.final and due.final != usual:
            is_early = usual and policy.to_utc(due.final) < policy.to_utc(usual)
            remarks.append(f"{'due' if is_early else 'extension until'} {format_time(due.final)}")
        submitted = self._submitted(earlier, status, has_due=bool(due.final))
        if not submitted or (earlier and not earlier.needs_penalty):
            return candidate._replace(remarks=tuple(remarks))

        assessment = penalties.assess(policy, self.scheme.points, submitted, due)
        if assessment.penalty is not None:
            remarks += ["late"] if assessment.is_late else []
            return candidate._replace(remarks=tuple(remarks), penalty=assessment.penalty)
        if assessment.needs_zone:
            reason = "the penalty depends on whether the clocks changed after `due`"
            remedy = "Add `timezone` to assignment.yaml"
        else:
            reason = submitted.explanation
            remedy = f"Give {TIMES_SHEET}" if due.final else f"Add `due` to assignment.yaml and give {TIMES_SHEET}"
        remarks.append("late by an unknown time" if assessment.is_late else "may be late")
        return candidate._replace(remarks=tuple(remarks), hold_reason=HoldReason(LATE_PENALTY, reason, remedy))

    def _due_dates(self) -> DueDates:
        """Return the student's due date on the platform, and the final one after all extensions.

        The latest date is final: partners share their extensions, and `due` may have moved past an extension.
        """
        policy, attempt = self.scheme.policy, self.attempt
        regular = attempt.early_due or policy.due
        statuses = {each: moodle_status.parse_status(each.member, policy) for each in self.team}
        in_moodle = {each: status.extension for each, status in statuses.items() if status}
        extensions = [attempt.due, *in_moodle.values(), *(record.due for record in self.team.values())]
        return DueDates(
            platform=attempt.due or in_moodle.get(self.student) or regular,
            final=max(filter(None, [regular, *extensions]), key=policy.to_utc, default=None),
        )

    def _submitted(
        self, earlier: EarlierAttempt | None, status: ParsedStatus | None, has_due: bool
    ) -> TimeRange | DelayRange | None:
        """Return when this attempt, or an `earlier` one, was handed in; None if lateness cannot apply to it.

        An exact time is preferred to Canvas's late flag and to the `status` in Moodle's worksheet.
        """
        if has_due and (exact := TimeRange(earlier.time, earlier.time) if earlier else self._exact_time()):
            return exact
        if self.attempt.late:
            return DelayRange(SECOND, None, "the download says that the work is late, but not by how much")
        if self.attempt.late is not None:
            return DelayRange(None, timedelta())
        if status and self.is_newer_than_roster:
            return TimeRange(explanation="the work has changed, and the worksheet of --roster has not")
        if status:
            return status.submitted
        if not (has_due and self.needs_time):
            return None
        text = "the work changed after its time was given (to give the same time again, give `none` first)"
        return TimeRange(explanation=text) if any(record.submitted for record in self.team.values()) else TimeRange()

    def _times_from_sheet(self) -> list[SubmissionTimes]:
        """Return the team members' entries from --times that are about this attempt, by its version or its digest."""
        given = [record.submitted for record in self.team.values() if record.submitted]
        if self.attempt.version:
            return [each for each in given if self.attempt.version in each.versions]
        return [each for each in given if self.work in each.work]

    def _exact_time(self) -> TimeRange | None:
        """Return when the attempt was handed in, from --times or else the download. None if neither says.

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
            times.sort(key=self.scheme.policy.to_utc)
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

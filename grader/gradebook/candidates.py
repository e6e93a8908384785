"""Applying the policy to a student's attempts: which may count, at what cost, and what staff must settle."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from fractions import Fraction
from typing import NamedTuple

from grader.gradebook import lateness, penalties
from grader.gradebook.book import StudentRecord
from grader.gradebook.class_results import ClassResults
from grader.gradebook.course_rules import StudentExceptions
from grader.gradebook.late_bank import Days, LateBank
from grader.gradebook.lateness import TIMES_SHEET, HandIn
from grader.gradebook.marks import EARLIER_ATTEMPT, LATE_PENALTY
from grader.gradebook.penalties import Assessment
from grader.model.attempts import SITE, Attempt, EarlierAttempt, sort_attempts
from grader.model.grouping import group_pairs
from grader.model.policy import NEVER
from grader.model.result import ZERO
from grader.model.students import Student
from grader.model.text import pluralize
from grader.model.time_ranges import TimeRange
from grader.sheets.dates import format_time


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

    hand_in: HandIn
    earlier: EarlierAttempt | None = None  # if it is one from the history of `hand_in`, whose files are lacking
    number: int = 1
    remarks: tuple[str, ...] = ()  # for the `status` column
    assessment: Assessment = Assessment()
    hold_reason: HoldReason | None = None
    has_closed_successor: bool = False  # A later attempt came too late to count.

    @property
    def attempt(self) -> Attempt:
        return self.hand_in.attempt

    @property
    def time(self) -> datetime | None:
        """When it was handed in, in UTC, if that is known exactly."""
        if self.earlier:
            return self.earlier.time and self.hand_in.policy.to_utc(self.earlier.time)
        return self.hand_in.time

    @property
    def is_numbered(self) -> bool:
        """Whether the platform's numbers give its place among the student's attempts."""
        return bool(self.attempt.version or self.attempt.serial)

    @property
    def penalty(self) -> Fraction:
        """The late penalty; 0 while it is not known, and for work that does not count at all."""
        return ZERO if self.assessment.is_closed else self.assessment.penalty or ZERO

    @property
    def days(self) -> Days:
        """The free days that it takes, if the student has them. Work that does not count takes none."""
        days, is_closed = self.assessment.days, self.assessment.is_closed
        return Days(days.least if is_closed is False else 0, 0 if is_closed else days.most)


class CandidateFinder:
    """Finds the attempts that may count for each student of a class."""

    def __init__(
        self,
        results: ClassResults,
        records: Mapping[Student, StudentRecord],
        partners: Mapping[Attempt, Sequence[Student]],
    ) -> None:
        self._info = results.info
        self._policy = results.info.scheme.policy
        self._unbuilt = set(results.info.unbuilt)
        self._records = records
        self._partners = partners
        self._teams = group_pairs((each.member.group, each) for each in records if each.member and each.member.group)
        self._work = {attempt: graded.work for attempt, graded in results.graded.items()}
        self._terms = results.rules.terms if results.rules else {}
        self.bank = results.rules.bank if results.rules else LateBank(self._policy.free_days)
        self._upload_keys = {attempt: lateness.upload_key(attempt, work) for attempt, work in self._work.items()}
        self.first_dated_arrival = lateness.first_dated_arrival(records, self._upload_keys)

    def terms(self, student: Student) -> StudentExceptions:
        return self._terms.get(student.person.key, StudentExceptions())

    def due(self, student: Student) -> datetime | None:
        """Return the student's own due date, after all exceptions and extensions."""
        dates = [self._due_dates(student, attempt).final for attempt in student.attempts or [Attempt(())]]
        return max(filter(None, dates), key=self._policy.to_utc, default=None)

    def position(self, student: Student) -> tuple[datetime, str]:
        """Return the due date and the id by which the student's bank puts this assignment in order."""
        due = self.due(student)
        return self._policy.to_utc(due) if due else NEVER, self._info.scheme.id

    def balance(self, student: Student) -> Days:
        """Return the free days that the student has before this assignment."""
        return self.bank.before(student.person.key, *self.position(student)) if self.bank.size else Days()

    def find(self, student: Student, balance: Days, ignore_closing: bool = False) -> list[Candidate]:
        """Return the attempts that the policy lets count, oldest first. If all came too late, return the last."""
        # The site applies the limit when work comes, so whatever got a receipt is within it.
        extra_attempts = self.terms(student).extra_attempts + sum(each.platform == SITE for each in student.attempts)
        candidates = []
        for chain in (each for attempts in self._readings(student) for each in self._chains(student, attempts)):
            assessed = [
                self._assess(each._replace(number=number), balance, ignore_closing)
                for number, each in enumerate(chain, 1)
            ]
            candidates += self._select(assessed, extra_attempts)
        candidates = [each for each in candidates if not each.assessment.is_closed] or candidates
        return [self._with_remark_on_unbuilt(each, student) for each in candidates]

    def _with_remark_on_unbuilt(self, candidate: Candidate, student: Student) -> Candidate:
        """Tell whoever marks the attempt if the student's latest upload was passed over."""
        latest = student.attempts[-1]
        if latest.id not in self._unbuilt or latest is candidate.attempt:
            return candidate
        return candidate._replace(remarks=(*candidate.remarks, "a later upload did not build"))

    def _due_dates(self, student: Student, attempt: Attempt) -> penalties.DueDates:
        return lateness.due_dates(self._policy, student, attempt, self._team(student, attempt), self._terms)

    def _team(self, student: Student, attempt: Attempt) -> dict[Student, StudentRecord]:
        """Return those who share the attempt. Until there is one, they are the student's team on the roster."""
        on_roster = self._teams.get(student.member.group) if student.member else None
        return {each: self._records[each] for each in self._partners.get(attempt) or on_roster or [student]}

    def _readings(self, student: Student) -> list[list[Attempt]]:
        """Return the student's attempts, in each way that they may be counted. The best way decides.

        An upload to the site that did not build is no attempt, unless the student has nothing else. One that staff
        have fixed is counted only if that helps.
        """
        built = [each for each in student.attempts if each.id not in self._unbuilt]
        with_fixed = [each for each in student.attempts if each.id not in self._unbuilt or each.id in self._info.fixed]
        readings = [built, with_fixed] if with_fixed != built else [built]
        return list(filter(None, readings)) or [[each] for each in student.attempts[-1:]]

    def _chains(self, student: Student, attempts: list[Attempt]) -> list[list[Candidate]]:
        """Return the student's attempts in order. Several submissions in the last download each end a chain."""
        by_attempt = {attempt: self._hand_in(student, attempt) for attempt in attempts}
        times = {attempt: hand_in.sort_time for attempt, hand_in in by_attempt.items()}
        hand_ins = [by_attempt[attempt] for attempt in sort_attempts(times)]
        last = hand_ins[-1].attempt
        side_by_side = [each for each in hand_ins if each.attempt.arrival == last.arrival and not each.attempt.version]
        ends = side_by_side if not last.version else hand_ins[-1:]
        before = [each for each in hand_ins if not any(each is end for end in ends)]
        return [_with_history(before, end) for end in ends]

    def _hand_in(self, student: Student, attempt: Attempt) -> HandIn:
        """Gather what is known about the time of one of the student's attempts."""
        work, key = self._work[attempt], self._upload_keys[attempt]
        later = [self._upload_keys[each] for each in student.attempts if each.arrival > attempt.arrival]
        statuses = group_pairs(self._records[student].statuses)
        is_of_other_work = any(student.status in statuses.get(self._work[each], ()) for each in student.attempts)
        is_latest = not later and work in self._info.roster_work.get(student.person.key, [work])
        return HandIn(
            self._policy,
            student,
            attempt,
            work="" if key in later else key,  # The time of the same files, handed in again, is not this one's.
            team=self._team(student, attempt),
            due=self._due_dates(student, attempt),
            is_in_worksheet=work in statuses or (is_latest and not is_of_other_work),
            needs_time=self.first_dated_arrival is not None and attempt.arrival >= self.first_dated_arrival,
            stored_statuses=statuses.get(work, ()),
        )

    def _assess(self, candidate: Candidate, balance: Days, ignore_closing: bool) -> Candidate:
        """Return the candidate with its late penalty, or with a reason to hold it if several outcomes are possible."""
        hand_in, policy = candidate.hand_in, self._policy
        due = hand_in.due
        remarks = list(hand_in.status.remarks if hand_in.status else ())
        usual = policy.due or due.platform
        if due.final and due.final != usual:
            is_early = usual and policy.to_utc(due.final) < policy.to_utc(usual)
            remarks.append(f"{'due' if is_early else 'extension until'} {format_time(due.final)}")
        if not (submitted := hand_in.submitted(candidate.earlier)):
            return candidate._replace(remarks=tuple(remarks))

        if not due.final and any(self.terms(each).lacks_due for each in hand_in.team) and submitted.earliest:
            submitted = TimeRange(explanation="the work is late on the platform, but an exception extends its date")
        policy = policy._replace(closes=None) if ignore_closing else policy
        assessment = penalties.assess(policy, self._info.scheme.points, submitted, due, balance)
        if assessment.is_closed or (assessment.penalty is not None and assessment.is_closed is not None):
            remarks += ["late"] if assessment.is_late else []
            return candidate._replace(remarks=tuple(remarks), assessment=assessment)
        remarks.append("late by an unknown time" if assessment.is_late else "may be late")
        candidate = candidate._replace(remarks=tuple(remarks), assessment=assessment)
        return candidate._replace(hold_reason=self._hold_reason(candidate, submitted.explanation, balance))

    def _hold_reason(self, candidate: Candidate, time_explanation: str, balance: Days) -> HoldReason:
        """Return why an assessed candidate's penalty is not known, and what settles that."""
        if candidate.time and balance.exact is None:
            student = candidate.hand_in.student
            names = ", ".join(self.bank.unknown_before(student.person.key, *self.position(student)))
            reason = f"the free days that are left depend on how late the work for {names} was"
            remedy = f"Settle what is held in {names}, or grade that with {TIMES_SHEET}"
        elif candidate.assessment.needs_zone:
            reason = "the penalty depends on whether the clocks changed after `due`"
            remedy = "Add `timezone` to assignment.yaml"
        elif candidate.hand_in.due.final:
            reason, remedy = time_explanation, f"Give {TIMES_SHEET}"
        else:
            reason, remedy = time_explanation, f"Add `due` to assignment.yaml and give {TIMES_SHEET}"
        return HoldReason(LATE_PENALTY, reason, remedy)

    def _select(self, chain: list[Candidate], extra_attempts: int) -> list[Candidate]:
        """Return the attempts of a chain that may count, given the closing time and the limit on attempts."""
        policy = self._policy._replace(attempts=self._policy.attempts and self._policy.attempts + extra_attempts)
        # Whatever came before an attempt in time was in time too, and whatever followed a closed one is closed.
        surely_open = max((each.number for each in chain if each.assessment.is_closed is False), default=0)
        closed = [each for each in chain[surely_open:] if each.assessment.is_closed]
        maybe_open = closed[0].number - 1 if closed else len(chain)
        # That it was given after a closed one does not show that it was handed in later.
        unordered = [each for each in chain[maybe_open:] if each.assessment.is_closed is None and not each.is_numbered]
        if not maybe_open and not unordered:
            return closed[-1:]
        outcomes = [policy.counted(chain[:count]) for count in range(surely_open, maybe_open + 1)] + [unordered]
        selected = list({each.number: each for outcome in outcomes for each in outcome}.values())
        if policy.counts == "last" and len(selected) > 1:  # It is not known which of them counts.
            selected = [each._replace(hold_reason=selected[-1].hold_reason) for each in selected]

        remarks = []
        if maybe_open < len(chain):
            remarks.append(f"{pluralize(len(chain) - maybe_open, 'attempt')} after closing ignored")
        if policy.attempts and maybe_open > policy.attempts:
            remarks.append(f"{pluralize(maybe_open, 'attempt')} of {policy.attempts}")
            remarks += [] if any(each.earlier for each in selected) else ["later ones ignored"]
        return [
            each._replace(remarks=(*remarks, *each.remarks), has_closed_successor=maybe_open < len(chain))
            for each in selected
        ]


def _whole_history(before: list[HandIn], last: HandIn) -> Sequence[EarlierAttempt]:
    """Return the history of `last`, with the attempts that --times told of when it dated the work `before` it."""
    told = {each for hand_in in before if not hand_in.attempt.time for each in hand_in.history}.difference(last.history)
    if not told:
        return last.history
    return sorted([*told, *last.history], key=lambda each: last.policy.to_utc(each.time) if each.time else NEVER)


def _with_history(before: list[HandIn], last: HandIn) -> list[Candidate]:
    """Return the attempts up to `last`: those `before` it, whose files we have, and those that only a history has."""
    known = [Candidate(each) for each in before]
    times = {each.time for each in known}
    listed = [Candidate(last, earlier) for earlier in _whole_history(before, last)]
    lacking = [each for each in listed if not each.time or each.time not in times]
    undated = [each for each in known if not each.time]
    if len(lacking) == len(undated):  # The history tells of just those, so it dates them.
        found = {each.attempt: entry.time for each, entry in zip(undated, lacking, strict=True)}
        known = [Candidate(replace(each, time_in_history=found.get(each.attempt))) for each in before]
    if len(lacking) <= len(undated):
        return [*known, Candidate(last)]
    dated = [each for each in known if each.time]
    merged = [*dated, *lacking]
    if dated:
        merged.sort(key=lambda each: each.time or NEVER)
    return [*merged, Candidate(last)]

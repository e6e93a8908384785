"""The --times sheet: when students handed in, with a row for each attempt."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from grader.gradebook.book import Gradebook, StudentRecord, SubmissionTimes
from grader.gradebook.lateness import upload_key
from grader.model.attempts import Attempt, sort_attempts
from grader.model.errors import AuthorError, Problem
from grader.model.grouping import group_pairs
from grader.model.policy import Policy
from grader.model.students import Student
from grader.model.text import pluralize
from grader.sheets.dated_rows import DateColumn, DatedRow
from grader.sheets.dates import format_time

LAYOUT = DateColumn(
    (
        *("submitted", "submitted at", "submitted on", "submission date", "date submitted", "handed in"),
        *("timestamp", "created at", "date", "submission time", "time submitted", "time"),
    ),
    needs_time=True,
    conflicting=re.compile(r".*(submi(tted|ssion)|handed in|upload)"),
)


def enter(
    rows: Sequence[DatedRow],
    book: Gradebook,
    policy: Policy,
    students: Sequence[Student],
    work: Mapping[Attempt, str],
    downloaded: Collection[Attempt] = (),
    is_course: bool = False,
) -> list[str]:
    """Store each student's hand-in times in the book, and return messages for staff.

    `work` has the digest of each attempt. Times are tied to those, so they do not cover a resubmission. `downloaded`
    are the attempts that came with the sheet. Raise AuthorError, and store nothing, if a student's rows contradict
    each other or the download.
    """
    by_key = {student.person.key: student for student in students}
    work = {attempt: upload_key(attempt, digest) for attempt, digest in work.items()}
    given: dict[str, list[SubmissionTimes]] = {}
    problems = []
    lines = []
    for key, student_rows in group_pairs((row.student, row) for row in rows).items():
        times = tuple(sorted({row.time for row in student_rows if row.time}, key=policy.to_utc))
        student = by_key.get(key)
        if not times:
            given[key] = []
        elif not all(row.time for row in student_rows):
            problems.append(Problem(student_rows[-1].where, f"`{key}` has both a time and `none`. Remove one."))
        elif not student or not student.attempts:
            lines.append(f"{student_rows[0].where} has no effect: {key} handed in nothing.")
        else:
            matcher = _TimeMatcher(student, book.students[key], policy, work, downloaded)
            if matcher.has_stored(times, is_course):
                continue  # An old sheet must not date a resubmission back.
            if text := matcher.find_problem(times):
                problems.append(Problem(student_rows[-1].where, text))
            else:
                given[key] = matcher.entries(times)
    if problems:
        raise AuthorError(problems)

    for key, entries in given.items():
        own_work = {work[attempt] for attempt in by_key[key].attempts} if entries else set()
        lines += [f"Changed the time of {key} {change}." for change in _store(book.students[key], entries, own_work)]
    return lines


@dataclass(frozen=True)
class _TimeMatcher:
    """Finds which of a student's attempts the times in their rows are for."""

    student: Student
    record: StudentRecord
    policy: Policy
    work: Mapping[Attempt, str]
    downloaded: Collection[Attempt]

    def entries(self, times: tuple[datetime, ...]) -> list[SubmissionTimes]:
        """Return an entry for each download that `times` date, oldest first.

        Unless each download gets a time, the last is for one of them, and those that no other has are its history.
        """
        if paired := self._pair_with_downloads(times):
            return paired
        dated = self._dated_attempts(times)
        taken = {self._stored_instant(each) for each in self.student.attempts if each not in dated}
        history = [time for time in times[:-1] if self.policy.to_utc(time) not in taken]
        return [self._entry((*history, times[-1]), dated)]

    def _pair_with_downloads(self, times: tuple[datetime, ...]) -> list[SubmissionTimes]:
        """Return an entry for each download, if there are as many `times` and it is clear which is for which.

        A download takes a time that it had before or has now, if that is among them. The others go in order to
        downloads that all have a time to correct, or that all lack one.
        """
        downloads = self._by_download(self.student.attempts)
        instants = [self.policy.to_utc(time) for time in times]
        own = [
            next((each for each in self._instants_of(attempts[0]) if each in instants), None) for attempts in downloads
        ]
        kept = {instant: attempts for instant, attempts in zip(own, downloads, strict=True) if instant}
        rest = [attempts for instant, attempts in zip(own, downloads, strict=True) if not instant]
        is_mixed = len({self._stored_time(each[0]) is None for each in rest}) > 1
        if is_mixed or not len(downloads) == len(times) == len(rest) + len(kept):
            return []
        return [self._entry((time,), kept.get(self.policy.to_utc(time)) or rest.pop(0)) for time in times]

    def has_stored(self, times: tuple[datetime, ...], is_course: bool) -> bool:
        """Return whether `times` were given before. In a course, those of withdrawn work are free to be given again."""
        own_work = {self.work[each] for each in self.student.attempts}
        stored = [each for each in self.record.all_times if not (is_course and own_work.isdisjoint(each.work))]
        entries = self.entries(times)
        if len(entries) == 1:
            return any(_is_already_stored(each, times, entries[0].work, self.policy) for each in stored)
        # New work must not take a time that was given for an attempt before other work.
        history = {self.policy.to_utc(time) for each in stored for time in each.times[:-1]}
        dated = {work for each in stored for work in each.work}
        return any(dated.isdisjoint(each.work) and self.policy.to_utc(each.times[0]) in history for each in entries)

    def find_problem(self, times: tuple[datetime, ...]) -> str:
        """Return why `times` cannot be stored, or an empty string."""
        key, versions = self.student.person.key, self.student.versions
        if versions and len(times) not in (1, len(versions)):
            text = f"`{key}` has {pluralize(len(times), 'time')} for {pluralize(len(versions), 'attempt')}."
            return f"{text} Give one for each, or only the latest."
        if len(times) == 1 and (first := self._time_at_stake(times[0])):
            return (
                f"`{key}` has the time {format_time(first)} for these same files. If they sent them again, remove "
                "this row. To correct the time, give the sheet without the download, with a row for each attempt."
            )
        if len(times) == len(self._by_download(self.student.attempts)) and not self._pair_with_downloads(times):
            return (
                f"The earlier work of `{key}` has a time that is not among these rows. Add a row with that time. "
                "If it was wrong, give `none` first."
            )
        return ""

    def _time_at_stake(self, time: datetime) -> datetime | None:
        """Return the stored time of the downloaded work, if it matters whether `time` corrects it or is a new upload.

        Where a download has neither numbers nor times, the same files sent again look like the same upload.
        """
        policy, attempt = self.policy, self._dated_attempts([time])[-1]
        stored = self._stored_time(attempt)
        if not stored or attempt not in self.downloaded or attempt.version or attempt.serial or attempt.time:
            return None
        earlier_may_count = policy.is_closed(time) or (policy.is_late(time) and policy.counts != "last")
        return stored if earlier_may_count and policy.to_utc(stored) < policy.to_utc(time) else None

    def _dated_attempts(self, times: Sequence[datetime]) -> list[Attempt]:
        """Return the attempts that the last of `times` is for.

        A single time is for the work that came with the sheet. Otherwise it is for the student's latest work.
        """
        with_sheet = [each for each in self.student.attempts if each in self.downloaded and len(times) == 1]
        return self._by_download(with_sheet or self.student.attempts)[-1]

    def _by_download(self, attempts: Iterable[Attempt]) -> list[list[Attempt]]:
        """Group attempts by their download, in the order of handing in. Versions are numbered together, so are one."""
        if self.student.versions:
            return [self.student.attempts]
        times = {each: self._stored_time(each) or each.time for each in attempts}
        in_order = sort_attempts({each: time and self.policy.to_utc(time) for each, time in times.items()})
        return list(group_pairs((each.arrival, each) for each in in_order).values())

    def _stored_time(self, attempt: Attempt) -> datetime | None:
        return next((each.times[-1] for each in self.record.all_times if self.work[attempt] in each.work), None)

    def _instants_of(self, attempt: Attempt) -> list[datetime]:
        """Return the times that the attempt has had, oldest first, in UTC."""
        entries = [each for each in self.record.all_times if self.work[attempt] in each.work]
        return [self.policy.to_utc(time) for each in entries for time in (*each.corrected, each.times[-1])]

    def _stored_instant(self, attempt: Attempt) -> datetime | None:
        time = self._stored_time(attempt)
        return time and self.policy.to_utc(time)

    def _entry(self, times: tuple[datetime, ...], attempts: Iterable[Attempt]) -> SubmissionTimes:
        """Return the entry that gives these attempts `times`, and remembers the times that it corrects."""
        work = tuple(self.work[each] for each in attempts)
        earlier = [each for each in self.record.all_times if each.work == work]
        corrected = [time for each in earlier for time in (*each.corrected, each.times[-1]) if time != times[-1]]
        return SubmissionTimes(times, work, self.student.versions, tuple(corrected))


def _store(record: StudentRecord, entries: Sequence[SubmissionTimes], own_work: set[str]) -> list[str]:
    """Put the entries in the record, keep the earlier ones for the rest of `own_work`, and describe each change."""
    other_work = own_work.difference(*(each.work for each in entries))
    kept = [each for each in record.all_times if other_work.issuperset(each.work)]
    changes = []
    for before in (each for each in record.all_times if each not in (*kept, *entries)):
        after = next((each for each in entries if each.work == before.work), entries[-1] if entries else None)
        if not after or after.times != before.times:
            changes.append(f"from {_format_times(before)} to {_format_times(after)}")
    record.submitted_before, record.submitted = (*kept, *entries[:-1]), entries[-1] if entries else None
    return changes


def _is_already_stored(
    before: SubmissionTimes, times: Sequence[datetime], work: tuple[str, ...], policy: Policy
) -> bool:
    """Return whether `times` are the same instants as those in `before`.

    For other work than that of `before`, it is enough that the latest time is one that `before` has or had.
    """
    old = [policy.to_utc(time) for time in before.times]
    new = [policy.to_utc(time) for time in times]
    latest = (old[-1], *map(policy.to_utc, before.corrected))
    return old == new or (new[-1] in latest and set(work).isdisjoint(before.work))


def _format_times(submitted: SubmissionTimes | None) -> str:
    return " and ".join(map(format_time, submitted.times)) if submitted else "none"

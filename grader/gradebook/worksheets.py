"""Tying each status in a Moodle worksheet to the work that it is about, since a later worksheet tells of later work."""

from collections.abc import Collection, Mapping, Sequence

from grader.gradebook.book import Gradebook
from grader.gradebook.class_results import ClassInfo
from grader.model.attempts import Attempt
from grader.model.grouping import group_pairs
from grader.model.people import WorksheetStatus
from grader.model.policy import Policy
from grader.model.students import Student
from grader.model.text import list_names
from grader.platforms.moodle_status import parse_time

Statuses = dict[str, list[WorksheetStatus]]  # by the digest of their work, oldest first


def record_statuses(
    book: Gradebook,
    info: ClassInfo,
    students: Sequence[Student],
    work: Mapping[Attempt, str],
    downloaded: Collection[Attempt],
    is_given: bool,
) -> list[str]:
    """Store each student's status with their work, and return messages for staff.

    `is_given` says that the worksheet came with this run, and is not the saved one.
    """
    policy = info.scheme.policy
    in_doubt = []
    for student in students:
        status, record = student.status, book.students[student.person.key]
        if not status or not student.attempts or status.modified.strip() == "-":  # That is for no submission.
            continue
        stored = group_pairs(record.statuses)
        latest = max(each.arrival for each in student.attempts)
        attempts = [each for each in student.attempts if each in downloaded]
        newest = [work[each] for each in attempts or student.attempts if attempts or each.arrival == latest]
        if not _update_same_upload(stored, status, {work[each] for each in student.attempts}, newest, policy):
            # An unchanged worksheet says nothing about work that has come since it was first given.
            for digest in set(newest).intersection(info.roster_work.get(student.person.key, ())):
                if is_given or digest not in stored:
                    dated = [each for each in stored.get(digest, ()) if parse_time(each.modified, policy)]
                    stored[digest] = [*dated, status] if parse_time(status.modified, policy) else [status]
        record.statuses = tuple((digest, each) for digest, statuses in stored.items() for each in statuses)
        in_doubt += [student.person.key] if any(len(stored.get(each, ())) > 1 for each in newest) else []
    text = f"The worksheets give two times for the same files of {list_names(in_doubt)}."
    return [f"{text} If they have handed in again, give that download."] if in_doubt else []


def forget_statuses(book: Gradebook) -> None:
    for record in book.students.values():
        record.statuses = ()


def _update_same_upload(
    stored: Statuses, status: WorksheetStatus, own: Collection[str], newest: Sequence[str], policy: Policy
) -> bool:
    """Replace each stored status that has the same time of the last change. Return whether there was one.

    If that was a second status of some work, it came before its download. So it moves to the `newest` work.
    """
    time = parse_time(status.modified, policy) or status.modified
    lacking = [each for each in newest if each not in stored]
    matches = [
        (digest, position)
        for digest, statuses in stored.items()
        for position, old in enumerate(statuses)
        if time and digest in own and (parse_time(old.modified, policy) or old.modified) == time
    ]
    for digest, position in matches:
        if position and lacking:
            del stored[digest][position]
            stored.update({each: [status] for each in lacking})
        else:
            stored[digest][position] = status
    return bool(matches)

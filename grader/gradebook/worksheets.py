"""Tying each status in a Moodle worksheet to the work that it is about, since a later worksheet tells of later work."""

from collections.abc import Collection, Mapping, Sequence

from grader.gradebook.book import Gradebook
from grader.gradebook.class_results import ClassInfo
from grader.model.attempts import Attempt
from grader.model.people import WorksheetStatus
from grader.model.policy import Policy
from grader.model.students import Student
from grader.model.text import list_names
from grader.platforms.moodle_status import parse_time


def record_statuses(
    book: Gradebook,
    info: ClassInfo,
    students: Sequence[Student],
    work: Mapping[Attempt, str],
    downloaded: Collection[Attempt],
) -> list[str]:
    """Store each student's status with their work, and return messages for staff.

    The time of the last change identifies an upload. A status with a new one is for the work that came with the
    worksheet, or else for the student's latest, unless that work has another.
    """
    policy = info.scheme.policy
    resubmitted = []
    for student in students:
        status = student.status
        if not status or not student.attempts or not any(map(str.isdigit, status.modified)):
            continue
        key = student.person.key
        stored = dict(book.students[key].statuses)
        own = {work[each] for each in student.attempts}
        same = [each for each in stored if each in own and _is_same_upload(stored[each], status, policy)]
        latest = max(each.arrival for each in student.attempts)
        attempts = [each for each in student.attempts if each in downloaded]
        attempts = attempts or [each for each in student.attempts if each.arrival == latest]
        for digest in same or [work[each] for each in attempts if work[each] in info.roster_work.get(key, ())]:
            old = stored.get(digest)
            if not same and old and parse_time(old.modified, policy) and parse_time(status.modified, policy):
                resubmitted.append(key)
            else:
                stored[digest] = status
        book.students[key].statuses = tuple(stored.items())
    text = f"By the worksheet, these have handed in at another time too: {list_names(resubmitted)}."
    return [f"{text} Their work here keeps its time. Give the download that goes with it."] if resubmitted else []


def _is_same_upload(first: WorksheetStatus, second: WorksheetStatus, policy: Policy) -> bool:
    """Return whether two statuses have the same time of the last change, however it is written."""
    one, other = (parse_time(each.modified, policy) or each.modified for each in (first, second))
    return one == other

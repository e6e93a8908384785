"""Moving marks and comments with a submission that a corrected roster credits to other students."""

from collections.abc import Collection, Mapping, Sequence

from grader.gradebook.book import Gradebook, StudentRecord
from grader.model.attempts import Attempt
from grader.model.grouping import group_pairs
from grader.model.scheme import ItemKind
from grader.model.students import Student

_SHARED_KINDS = (ItemKind.MANUAL, ItemKind.HELD)  # that count for all who share a submission


def hand_over_marks(
    book: Gradebook, before: Mapping[str, Collection[str]], students: Sequence[Student], work: Mapping[Attempt, str]
) -> list[str]:
    """Take the marks and comments from each student whose work is now only others'. Return messages for staff.

    `before` has the ids of the attempts that were credited to each key. An override was personal, so nobody gets it.
    """
    owners = group_pairs((attempt.id, student.person.key) for student in students for attempt in student.attempts)
    moves = []
    for student in students:
        key = student.person.key
        record = book.students[key]
        earlier = next((before[each] for each in (key, *reversed(record.former_keys)) if each in before), ())
        heirs = [heir for attempt_id in earlier for heir in owners.get(attempt_id, ())]
        if heirs and key not in heirs:
            heir = next((each for each in heirs if not set(earlier).isdisjoint(before.get(each, ()))), heirs[0])
            moves.append((key, heir, _take_marks(record, {work[each] for each in student.attempts})))

    lines = []
    for key, heir, taken in moves:
        record = book.students[heir]
        shared = {name: mark for name, mark in taken.marks.items() if mark.scale and mark.scale.kind in _SHARED_KINDS}
        record.marks = shared | record.marks
        record.line_comments = sorted({*record.line_comments, *taken.line_comments})
        record.unscored_comments = taken.unscored_comments | record.unscored_comments
        if shared or taken.line_comments:
            lines.append(f"The work that was marked under {key} is that of {heir} now, so its marks have moved there.")
        for name in sorted(taken.marks.keys() - shared.keys()):
            lines.append(f"The mark of {key} for `{name}` was for the work of {heir}, so it has been taken back.")
    return lines


def _take_marks(record: StudentRecord, own_work: set[str]) -> StudentRecord:
    """Remove and return all comments of the record, and its marks for other work than `own_work`."""
    marks = {name: mark for name, mark in record.marks.items() if mark.work and own_work.isdisjoint(mark.work)}
    taken = StudentRecord(marks=marks, line_comments=record.line_comments, unscored_comments=record.unscored_comments)
    record.marks = {name: mark for name, mark in record.marks.items() if name not in marks}
    record.line_comments, record.unscored_comments = [], {}
    return taken

"""Moving marks, comments and times with a submission that a corrected roster credits to other students."""

from collections.abc import Mapping, Sequence

from grader.gradebook.book import Gradebook, Mark
from grader.gradebook.class_store import ClassStore, Credit
from grader.gradebook.lateness import upload_key
from grader.model.attempts import Attempt
from grader.model.grouping import group_pairs
from grader.model.result import LineComment
from grader.model.scheme import ItemKind
from grader.model.students import Student
from grader.model.text import decode

_SHARED_KINDS = (ItemKind.MANUAL, ItemKind.HELD)  # that count for all who share a submission


class Recrediting:
    """Compares whose work is whose now with the class as it was last stored."""

    def __init__(
        self, book: Gradebook, store: ClassStore, students: Sequence[Student], work: Mapping[Attempt, str]
    ) -> None:
        self._files, self._work = store.files, work
        self._records = {student: book.students[student.person.key] for student in students}
        self._owners = group_pairs((attempt, student) for student in students for attempt in student.attempts)
        self._by_work = group_pairs((work[attempt], attempt) for attempt in self._owners)
        self._by_id = {attempt.id: attempt for attempt in self._owners}
        stored = store.read_credits()
        self._before: dict[Student, Credit] = {}
        for student, record in self._records.items():
            keys = [key for key in (student.person.key, *reversed(record.former_keys)) if key in stored]
            self._before[student] = stored[keys[0]] if keys else Credit(student.person)
        self._former_uploaders = {
            attempt_id: student
            for student, old in self._before.items()
            if old.uploader
            for attempt_id in old.submissions
        }

    def move_all(self) -> list[str]:
        """Move all that stands under the wrong student, and return messages for staff."""
        self._move_comments()
        self._copy_times()
        return self.move_marks()

    def move_marks(self) -> list[str]:
        """Take each mark from a student who no longer has its work, and return messages for staff.

        It goes to whoever has that work now, unless it is an override, which was personal, or they have a mark.
        Otherwise it is set aside until the student has that work again, as a roster may be wrong only for a moment.
        """
        for student in self._records:
            self._restore_marks(student)
        moves = [
            (student, name, mark, self._heirs_of(student, mark))
            for student, record in self._records.items()
            for name, mark in record.marks.items()
            if self._others_work(student, mark) or self._partner_with_replaced_work(student, mark)
        ]
        for student, name, _, _ in moves:
            del self._records[student].marks[name]
        lines = []
        for student, name, mark, heirs in moves:
            is_free = heirs and not any(name in self._records[each].marks for each in heirs)
            if is_free and mark.scale and mark.scale.kind in _SHARED_KINDS:
                self._records[heirs[0]].marks[name] = mark
                outcome = f"has moved to {heirs[0].person.key}"
            else:
                self._records[student].set_aside += ((name, mark),)
                outcome = "does not count for now"
            lines.append(f"The mark of {student.person.key} for `{name}` was for another's work, so it {outcome}.")
        return lines

    def _restore_marks(self, student: Student) -> None:
        """Give back each mark that was set aside, if the student has its work again, and has got no newer one."""
        record = self._records[student]
        team = {student, *(each for attempt in student.attempts for each in self._owners[attempt])}
        regained = [(name, mark) for name, mark in record.set_aside if self._work_of(student).issuperset(mark.work)]
        for name, mark in reversed(regained):
            others = [self._records[each].marks[name] for each in team if name in self._records[each].marks]
            if name not in record.marks and not any(_is_newer(each, mark) for each in others):
                record.marks[name] = mark
        record.set_aside = tuple(each for each in record.set_aside if each not in regained)

    def _others_work(self, student: Student, mark: Mark) -> list[Attempt]:
        """Return the attempts that the mark was given for, and that only others have now.

        For example, Bo was marked for Ann's upload, and has moved to another team.
        """
        own = self._work_of(student)
        attempts = [attempt for each in mark.work if each not in own for attempt in self._by_work.get(each, ())]
        if student.uploader or not own:  # Somebody else may have the same files as an upload of theirs that is gone.
            return [each for each in attempts if each.id in self._before[student].submissions]
        return attempts

    def _partner_with_replaced_work(self, student: Student, mark: Mark) -> Student | None:
        """Return the former partner whose upload the mark was for, if a new download has replaced that upload.

        For example, Bo moves to another team in the same run in which Ann hands in again.
        """
        own = self._work_of(student)
        return self._former_partner(student) if own and mark.work and own.isdisjoint(mark.work) else None

    def _heirs_of(self, student: Student, mark: Mark) -> list[Student]:
        """Return those who have all the work that the student's mark was for; nobody if partners have divided it."""
        if not (attempts := self._others_work(student, mark)):
            return list(filter(None, [self._partner_with_replaced_work(student, mark)]))
        present = {each for each in mark.work if each in self._by_work}
        return [each for each in self._owners[attempts[0]] if present <= self._work_of(each)]

    def _work_of(self, student: Student) -> set[str]:
        return {self._work[each] for each in student.attempts}

    def _former_partner(self, student: Student) -> Student | None:
        """Return who has, or had uploaded, work that the student has lost, if the two share nothing now."""
        before = self._before[student]
        for attempt_id in before.submissions:
            if attempt_id in self._by_id:
                others = self._owners[self._by_id[attempt_id]]
            else:
                others = [] if before.uploader else list(filter(None, [self._former_uploaders.get(attempt_id)]))
            others = sorted(others, key=lambda each: attempt_id not in self._before[each].submissions)
            if others and set(others[0].attempts).isdisjoint(student.attempts):
                return others[0]
        return None

    def _move_comments(self) -> None:
        """Give a former partner the comments on lines that the student's remaining work does not have."""
        moves: list[tuple[Student, list[LineComment]]] = []
        for student, record in self._records.items():
            if (record.line_comments or record.unscored_comments) and (partner := self._former_partner(student)):
                kept = [each for each in student.attempts if each.id in self._before[student].submissions]
                texts = [decode(data) for each in kept for data in self._files.read(self._work[each]).values()]
                moving = [each for each in record.line_comments if not any(each.code in text for text in texts)]
                record.line_comments = [each for each in record.line_comments if each not in moving]
                moves.append((partner, moving))
                if not kept:
                    theirs = self._records[partner]
                    theirs.unscored_comments = record.unscored_comments | theirs.unscored_comments
                    record.unscored_comments = {}
        for partner, comments in moves:
            self._records[partner].line_comments = sorted({*self._records[partner].line_comments, *comments})

    def _copy_times(self) -> None:
        """Copy each time from --times to the owners of its work, if it stands under somebody who has lost that."""
        for student, record in self._records.items():
            for attempt in filter(None, map(self._by_id.get, self._before[student].submissions)):
                key, owners = upload_key(attempt, self._work[attempt]), self._owners[attempt]
                entry = next((each for each in record.all_times if key in each.work), None)
                if entry and not any(key in each.work for owner in owners for each in self._records[owner].all_times):
                    heir = self._records[owners[0]]
                    heir.submitted_before, heir.submitted = heir.all_times, entry


def _is_newer(first: Mark, second: Mark) -> bool:
    return bool(first.time and (not second.time or first.time > second.time))

"""One assignment's submissions, results and students in the database. Field names are the disk format."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from grader.gradebook.class_results import ClassInfo, ClassResults, GradedSubmission
from grader.gradebook.database import Database, Table
from grader.gradebook.submissions import SubmissionStore
from grader.gradebook.tables import decode, read_records, replace_records, store_as_blob
from grader.model.attempts import Attempt
from grader.model.grouping import group_pairs
from grader.model.people import Person, RosterEntry
from grader.model.result import Result
from grader.model.students import Student
from grader.storage.digests import digest

TABLES = (Table.CLASSES, Table.CREDITS, Table.RESULTS)


class StoredSubmission(NamedTuple):
    """An attempt as it was received. Its files are in the `SubmissionStore`, and its `parts` are empty."""

    attempt: Attempt
    work: str  # the digest of its files, which a mark is given for
    notes: tuple[str, ...] = ()  # from reading them
    problem: str = ""  # why they could not be opened

    @property
    def cache_key(self) -> str:
        """The digest of all that its result depends on."""
        return digest({}, self.work, self.notes, self.problem)


class Credit(NamedTuple):
    """A `Student`, with the ids of their submissions."""

    person: Person
    member: RosterEntry | None = None
    uploader: Person | None = None
    submissions: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    doubt: str = ""


class StoredClass(NamedTuple):
    info: ClassInfo
    empty_result: str  # its digest; empty if nobody needs it
    submissions: str  # the digest of those that were graded


class ClassStore:
    def __init__(self, database: Database, assignment: str) -> None:
        self._database = database
        self._assignment = assignment
        self.files = SubmissionStore(database)

    def revision(self) -> int:
        """Return a number that changes with the graded class."""
        return self._database.revision(TABLES, self._assignment)

    def read_submissions(self) -> dict[str, StoredSubmission]:
        """Return the submissions that count, by id, even if they have not been graded yet."""
        return read_records(self._database, Table.SUBMISSIONS, self._assignment, StoredSubmission)

    def save_submissions(self, submissions: Collection[StoredSubmission]) -> None:
        """Make these the submissions that count. The others stay in the history, with their files."""
        by_id = {each.attempt.id: each._replace(attempt=replace(each.attempt, parts={})) for each in submissions}
        replace_records(self._database, Table.SUBMISSIONS, self._assignment, by_id)

    def read_class(self) -> StoredClass | None:
        """Return the settings of the last run that came to its end; None if there was none."""
        return read_records(self._database, Table.CLASSES, self._assignment, StoredClass).get("")

    def read_credits(self) -> dict[str, Credit]:
        """Return each student as the last finished run credited them, by key."""
        return read_records(self._database, Table.CREDITS, self._assignment, Credit)

    def is_unfinished(self) -> bool:
        """Return whether a run has changed the submissions, and is still going on or was stopped."""
        stored = self.read_class()
        if not stored:
            return bool(self._database.revision([Table.SUBMISSIONS], self._assignment))
        return stored.submissions != self._submissions_digest()

    def save(self, results: ClassResults, with_empty_result: bool) -> None:
        """Store a run's results, for the submissions that have been saved, with its settings and students."""
        database = self._database

        def save_result(result: Result) -> str:
            return store_as_blob(database, result)

        empty_result = results.empty_result() if with_empty_result else None
        with database.transaction():
            digests = {attempt.id: save_result(graded.result) for attempt, graded in results.graded.items()}
            replace_records(database, Table.RESULTS, self._assignment, digests)
            empty = save_result(empty_result) if empty_result else ""
            self._save_credits(StoredClass(results.info, empty, self._submissions_digest()), results.students)

    def save_students(self, stored: StoredClass, students: Sequence[Student]) -> None:
        """Credit the graded submissions anew. The sets of identical work follow them, as keys may have changed."""
        with self._database.transaction():
            earlier = self.read_credits()
            owners = group_pairs((attempt.id, each.person.key) for each in students for attempt in each.attempts)
            identical = []
            for keys in stored.info.identical:
                submissions = [each for key in keys for each in earlier[key].submissions]
                identical.append(tuple(dict.fromkeys(key for each in submissions for key in owners.get(each, ()))))
            info = stored.info._replace(identical=tuple(keys for keys in identical if len(keys) > 1))
            self._save_credits(stored._replace(info=info), students)

    def _save_credits(self, stored: StoredClass, students: Sequence[Student]) -> None:
        """Store the class's settings, and who is credited with which submissions."""
        credits = {
            each.person.key: Credit(
                each.person,
                each.member,
                each.uploader,
                tuple(attempt.id for attempt in each.attempts),
                tuple(each.remarks),
                each.doubt,
            )
            for each in students
        }
        with self._database.transaction():
            replace_records(self._database, Table.CREDITS, self._assignment, credits)
            replace_records(self._database, Table.CLASSES, self._assignment, {"": stored})

    def load(self, max_cached: int | None = None) -> ClassResults | None:
        """Return the class as the last finished run left it; None if there was none.

        Each result is read when it is needed, and at most `max_cached` are kept in memory.
        """
        database, assignment = self._database, self._assignment
        with database.snapshot():
            if not (stored := self.read_class()):
                return None
            rows = database.read(Table.SUBMISSIONS, assignment, as_of=database.revision([Table.CLASSES], assignment))
            digests = read_records(database, Table.RESULTS, assignment, str)
            credits = self.read_credits()

        @lru_cache(max_cached)
        def read_result(name: str) -> Result:
            return decode(database, Result, database.read_blob(name))

        submissions = {key: decode(database, StoredSubmission, rows.get(key)) for key in digests}
        graded = {
            each.attempt: GradedSubmission(each.work, partial(read_result, digests[key]))
            for key, each in submissions.items()
        }
        students = [_student(each, submissions) for each in credits.values()]
        students.sort(key=lambda student: student.sort_key)
        return ClassResults(stored.info, students, graded, partial(read_result, stored.empty_result), self.files)

    def _submissions_digest(self) -> str:
        return digest({}, sorted(self._database.read(Table.SUBMISSIONS, self._assignment).items()))


def _student(credit: Credit, submissions: Mapping[str, StoredSubmission]) -> Student:
    return Student(
        credit.person,
        credit.member,
        attempts=[submissions[key].attempt for key in credit.submissions],
        remarks=list(credit.remarks),
        uploader=credit.uploader,
        doubt=credit.doubt,
    )

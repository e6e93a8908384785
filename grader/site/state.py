"""The course as the site sees it: its files as they were last valid, and the gradebook's records in memory."""

import time
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

from grader.course.records import CourseRecords
from grader.course.release import Release
from grader.course.site_work import Teams
from grader.gradebook.book import StudentRecord
from grader.gradebook.class_results import ClassInfo
from grader.gradebook.class_store import StoredClass
from grader.gradebook.database import Table
from grader.gradebook.late_bank import LateBank
from grader.gradebook.output_dir import file_version
from grader.gradebook.site_records import Fix, Grant, Link, Outcome, Pairing, ReleasedFeedback, Request, Upload
from grader.gradebook.submissions import SubmissionStore
from grader.gradebook.tables import LiveTable, decode
from grader.intake.accounts import list_accounts
from grader.model.course import Course
from grader.model.errors import UsageError
from grader.model.grouping import group_pairs
from grader.model.normalization import normalize_text
from grader.model.people import Account, RosterEntry
from grader.model.result import Result
from grader.site import last_valid
from grader.site.upload_index import UploadIndex

T = TypeVar("T")
_CACHED_RESULTS = 128
_BANK_SECONDS = 60  # A mark can change a student's free days too, but marks come too often to follow each.


class Site:
    """One thread at a time may use it. It shows what was there at the last `refresh`."""

    def __init__(self, folder: Path) -> None:
        """Read the course and its gradebook. Raise UsageError if its files have errors, and never were valid."""
        self.records, self._on_disk, _ = last_valid.read_course(folder, _read_sheets)
        self.database = self.records.database
        self.files = SubmissionStore(self.database)
        self._tables: list[LiveTable[Any]] = []
        self.hand_ins = self._watch(Table.HAND_INS, Upload)
        self.checks = self._watch(Table.CHECKS, Upload)
        self.outcomes = self._watch(Table.OUTCOMES, Outcome)
        self.pairs = self._watch(Table.PAIRS, Pairing)
        self.fixes = self._watch(Table.FIXES, Fix)
        self.feedback = self._watch(Table.FEEDBACK, ReleasedFeedback)
        self.releases = self._watch(Table.RELEASES, Release)
        self.requests = self._watch(Table.REQUESTS, Request)
        self.grants = self._watch(Table.GRANTS, Grant)
        self.links = self._watch(Table.LINKS, Link)
        self.classes = self._watch(Table.CLASSES, StoredClass)
        self.result_digests = self._watch(Table.RESULTS, str)
        self.student_records = self._watch(Table.MARKS, StudentRecord)
        self._students = self._watch(Table.STUDENTS, RosterEntry)

        self.read_result = lru_cache(_CACHED_RESULTS)(self._read_result)
        self.problems: list[str] = []  # in the course's files, which are ignored until they are mended
        self.settings_version = 0  # It grows whenever the files have been read again.
        self._cache: dict[Hashable, tuple[object, Any]] = {}
        self._revision = 0
        self._file_versions: object = None
        self._use(self.records.course)
        self.refresh()

    def _watch(self, table: Table, kind: type[T]) -> LiveTable[T]:
        self._tables.append(live := LiveTable(self.database, table, kind))
        return live

    @property
    def course(self) -> Course:
        return self.records.course

    def refresh(self) -> None:
        """Read what has changed in the gradebook and in the course's files."""
        if (revision := self.database.revision()) != self._revision:
            with self.database.snapshot():
                for table in self._tables:
                    table.update()
            self._revision = revision
        files = {path: file_version(path) for path in self._on_disk.settings_files}
        versions = files, self._students.version, self.grants.version
        if versions != self._file_versions:
            self._reload()
            self._file_versions = versions

    def _reload(self) -> None:
        """Read the YAML files and the sheets again. If no version of them is valid, everything stays as it was."""
        try:
            _, self._on_disk, self.problems = last_valid.read_course(self.course.folder, self._use)
        except (UsageError, OSError) as error:
            self.problems = [str(error)]
        self.settings_version += 1

    def _use(self, course: Course) -> None:
        """Read this course's sheets, and list its accounts. Raise UsageError if they have errors."""
        self.records.reload(course)
        assert self.records.roster
        self.warnings: list[str] = []
        accounts = list_accounts(course.staff, self.records.roster.rows, self.warnings)
        self.accounts = {account.id: account for account in accounts}
        self._by_login = group_pairs(
            (login, account) for account in accounts for login in set(map(normalize_text, account.logins))
        )

    def find_account(self, login: str) -> Account | None:
        """Return the only account that has this id or address. Nothing is guessed, as this signs people in."""
        found = self._by_login.get(normalize_text(login), [])
        return found[0] if len(found) == 1 else None

    def current_id(self, student: str) -> str:
        """Return the id that a student has now, given one that they had."""
        assert self.records.roster
        return self.records.roster.current_id(student)

    def current_account(self, account_id: str) -> Account | None:
        """Return the account that has this id, or had it."""
        return self.accounts.get(account_id) or self.accounts.get(self.current_id(account_id))

    def name_of(self, account_id: str) -> str:
        account = self.current_account(account_id)
        return account.name if account else account_id

    def cached(self, key: Hashable, version: object, compute: Callable[[], T]) -> T:
        """Return what `compute` gave for the key, unless `version` or the course's files have changed since."""
        version = version, self.settings_version
        if key not in self._cache or self._cache[key][0] != version:
            self._cache[key] = version, compute()
        value: T = self._cache[key][1]
        return value

    def by_student(self, table: LiveTable[T], assignment: str) -> Mapping[str, T]:
        """Return the records of a table whose keys are students, by the ids that those have now."""

        def index() -> dict[str, T]:
            return {self.current_id(key): record for key, record in table.of(assignment).items()}

        return self.cached((table, assignment), table.version_of(assignment), index)

    def _uploads(self, assignment: str) -> UploadIndex:
        index = self.cached(("uploads", assignment), None, lambda: UploadIndex(self.current_id))
        index.update(self.hand_ins.of(assignment), self.checks.of(assignment), self.outcomes.of(assignment))
        return index

    def uploads_of(self, student: str, assignment: str, is_check: bool = False) -> list[Upload]:
        """Return the student's own hand-ins, or their checks."""
        return self._uploads(assignment).by_student.get((student, is_check), [])

    def outcome_of(self, upload: Upload) -> Outcome | None:
        return self.outcomes.of(upload.assignment).get(str(upload.number))

    def waiting(self) -> list[Upload]:
        """Return the queue: the uploads that have no result yet, oldest first."""

        def merge() -> list[Upload]:
            uploads = [upload for name in self.course.policies for upload in self._uploads(name).waiting.values()]
            return sorted(uploads, key=attrgetter("time", "number"))

        return self.cached("waiting", [table.version for table in (self.hand_ins, self.checks, self.outcomes)], merge)

    def teams(self, assignment: str) -> Teams:
        version = self.pairs.version_of(assignment), self.classes.version_of(assignment)
        return self.cached(("teams", assignment), version, self.records.site_work(assignment).teams)

    def class_info(self, assignment: str) -> ClassInfo | None:
        """Return the settings of the assignment's last finished run; None if there was none."""
        stored = self.classes.of(assignment).get("")
        return stored.info if stored else None

    def credits(self, assignment: str) -> Mapping[str, tuple[str, ...]]:
        """Return the ids of each student's submissions in the graded class, from the site and from downloads."""

        def read() -> dict[str, tuple[str, ...]]:
            return {
                key: each.submissions for key, each in self.records.output(assignment).classes.read_credits().items()
            }

        return self.cached(("credits", assignment), self.classes.version_of(assignment), read)

    def has_new_work(self, assignment: str) -> bool:
        """Return whether the site has hand-ins, teams or fixes that the graded class lacks."""
        tables = self.hand_ins, self.fixes, self.pairs, self.classes
        version = [table.version_of(assignment) for table in tables]
        info = self.class_info(assignment)
        work = self.cached(("work", assignment), version, self.records.site_work(assignment).version)
        return work != (info.site_work if info else "")

    def bank(self) -> LateBank:
        """Return everybody's free days, as of the graded classes."""
        return self.cached("bank", (self.classes.version, time.monotonic() // _BANK_SECONDS), self.records.bank)

    def _read_result(self, name: str) -> Result:
        return decode(self.database, Result, self.database.read_blob(name))


def _read_sheets(course: Course) -> CourseRecords:
    """Return the course's records. Raise UsageError if any of its sheets has errors, that of the staff included."""
    records = CourseRecords(course)
    assert records.roster
    list_accounts(course.staff, records.roster.rows, [])
    return records

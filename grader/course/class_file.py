"""Reading `class.json`, in which older releases kept a graded class. Field names are its format."""

import json
import zipfile
from contextlib import suppress
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from grader.gradebook.class_results import ClassInfo, ClassResults, GradedSubmission
from grader.gradebook.class_store import ClassStore, StoredSubmission
from grader.gradebook.database import Database
from grader.gradebook.migration import with_staff_notes
from grader.intake.roster import Roster
from grader.model.attempts import Attempt, EarlierAttempt
from grader.model.errors import UsageError
from grader.model.people import Person
from grader.model.result import Result
from grader.model.students import Student
from grader.storage.digests import digest
from grader.storage.serialization import from_data

FILES = _CLASS, _ROSTER = "class.json", "roster.csv"
FOLDERS = _RESULTS, _WORKS = "graded", "works"


class _OldAttempt(NamedTuple):
    time: datetime | None
    late: bool | None
    work: str
    result: str  # the name of its file
    version: int = 0
    history: tuple[EarlierAttempt, ...] = ()
    due: datetime | None = None
    early_due: datetime | None = None


class _OldStudent(NamedTuple):
    person: Person
    row: int | None  # on the roster
    attempts: tuple[int, ...]
    remarks: tuple[str, ...]

    @property
    def is_uploader(self) -> bool:
        return bool(self.attempts) and not any(remark.startswith("handed in by ") for remark in self.remarks)


class _OldClass(NamedTuple):
    facts: ClassInfo
    roster: str  # the digest of its copy, if there is one
    attempts: tuple[_OldAttempt, ...]
    students: tuple[_OldStudent, ...]
    empty_result: str
    format: int = 1  # Release 0.1.0 stated none.


def import_class(state: Path, store: ClassStore, database: Database) -> None:
    """Store the class that the folder `state` has. A missing or damaged one is left for the next run to make again."""
    try:
        old = _parse_class(state)
        read_result = cache(partial(_read_result, state, old.format))
        for name in filter(None, [old.empty_result, *(each.result for each in old.attempts)]):
            read_result(name)
        roster = (
            Roster(Path(old.facts.roster_path or state / _ROSTER), _read_roster(state, old)) if old.roster else None
        )
        members = {member.row: member for member in roster.members} if roster else {}
        attempts = _convert_attempts(old)
        students = [
            Student(
                each.person,
                member=None if each.row is None else members[each.row],
                attempts=[attempts[position] for position in each.attempts],
                remarks=list(each.remarks),
                uploader=each.person if each.is_uploader else None,
            )
            for each in old.students
        ]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, UsageError):
        return

    pairs = list(zip(attempts, old.attempts, strict=True))
    for work in {each.work for each in old.attempts}:
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(state / _WORKS / f"{work}.zip") as archive:
            store.files.save(work, {name: archive.read(name) for name in archive.namelist()})
    store.save_submissions([StoredSubmission(attempt, each.work) for attempt, each in pairs])
    graded = {attempt: GradedSubmission(each.work, partial(read_result, each.result)) for attempt, each in pairs}
    info = old.facts._replace(roster=database.write_blob(roster.data) if roster else "")
    results = ClassResults(info, students, graded, partial(read_result, old.empty_result), store.files)
    store.save(results, with_empty_result=bool(old.empty_result))


def _parse_class(state: Path) -> _OldClass:
    fields = json.loads((state / _CLASS).read_bytes())
    fields["facts"].pop("held", None)  # The results say that too.
    old = from_data(_OldClass, fields)
    if old.format > 1:
        return old
    # Its roster had to be given again with each download.
    uploaders = [each for each in old.students if each.attempts]
    work = {each.person.key: tuple(old.attempts[one].work for one in each.attempts) for each in uploaders}
    return old._replace(facts=old.facts._replace(roster_work=work))


def _read_result(state: Path, class_format: int, name: str) -> Result:
    result = from_data(Result, json.loads((state / _RESULTS / name).read_bytes()))
    return with_staff_notes(result) if class_format == 1 else result


def _read_roster(state: Path, old: _OldClass) -> bytes:
    data = (state / _ROSTER).read_bytes()
    if digest({"": data}) != old.roster:
        raise ValueError("the roster is not the one that the class was graded with")
    return data


def _convert_attempts(old: _OldClass) -> list[Attempt]:
    """Return the attempts, each owned by all who were credited with it, as the file does not keep files' names."""
    owners: list[list[Person]] = [[] for _ in old.attempts]
    for student in old.students:
        for position in student.attempts:
            owners[position].append(student.person)
    return [
        Attempt(
            tuple(owners[position]),
            platform=old.facts.platform,
            id=digest({}, position, each.work),
            **{name: getattr(each, name) for name in ("time", "late", "version", "history", "due", "early_due")},
        )
        for position, each in enumerate(old.attempts)
    ]

"""Reading `class.json`, in which older releases kept a graded class. Field names are its format."""

import json
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from grader.gradebook.class_results import ClassInfo, ClassResults, GradedSubmission
from grader.gradebook.class_store import ClassStore, StoredSubmission
from grader.gradebook.database import Database
from grader.gradebook.migration import reading_notes, with_staff_notes
from grader.gradebook.submissions import work_digest
from grader.intake.roster import Roster
from grader.intake.team_names import parse_team_name
from grader.model.attempts import Attempt, EarlierAttempt
from grader.model.errors import UsageError
from grader.model.grouping import group_pairs
from grader.model.people import Person, RosterEntry
from grader.model.result import Result, Verdict
from grader.model.students import Student
from grader.storage.digests import digest
from grader.storage.serialization import from_data

FILES = _CLASS, _ROSTER = "class.json", "roster.csv"
FOLDERS = _RESULTS, _WORKS = "graded", "works"
_NO_COPY = "An older release kept no whole copy of this submission. Give its download again."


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
    format: int = 1  # The first stated none.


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
        members: dict[int | None, RosterEntry] = {each.row: each for each in roster.members} if roster else {}
        attempts = _convert_attempts(old, members)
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

    submissions, graded = [], {}
    for attempt, each in zip(attempts, old.attempts, strict=True):
        submissions.append(_import_submission(state, store, attempt, each.work, read_result(each.result)))
        graded[attempt] = GradedSubmission(each.work, partial(read_result, each.result))
    store.save_submissions(submissions)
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


def _read_files(state: Path, work: str) -> dict[str, bytes] | None:
    """Return the files of the submission with this digest, or None if the folder has no whole copy of them."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(state / _WORKS / f"{work}.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
        return files if work_digest(files) == work else None
    return None


def _import_submission(state: Path, store: ClassStore, attempt: Attempt, work: str, result: Result) -> StoredSubmission:
    """Store an attempt's files, and return it with what its result tells of how they were read."""
    files = _read_files(state, work)
    if files is None:
        return StoredSubmission(replace(attempt, read_error=_NO_COPY), work)
    store.files.save(work, files)
    reasons = (case.feedback.reason for case in result.cases if case.verdict is Verdict.NOT_BUILT)
    return StoredSubmission(attempt, work, reading_notes(result.notes), problem="" if files else next(reasons, ""))


def _convert_attempts(old: _OldClass, members: Mapping[int | None, RosterEntry]) -> list[Attempt]:
    """Return the attempts with the owners that their download gives, so that it is recognised if it comes again."""
    credited = group_pairs((position, student) for student in old.students for position in student.attempts)
    attempts = []
    for position, each in enumerate(old.attempts):
        team = credited.get(position, [])
        has_partners = not all(student.is_uploader for student in team)
        attempt = Attempt(
            tuple(student.person for student in team if student.is_uploader),
            platform=old.facts.platform,
            names=_team_names(team, members) if has_partners else (),
            id=digest({}, position, each.work),
            **{name: getattr(each, name) for name in ("time", "late", "version", "history", "due", "early_due")},
        )
        attempts.append(attempt)
    return attempts


def _team_names(team: Sequence[_OldStudent], members: Mapping[int | None, RosterEntry]) -> tuple[str, ...]:
    """Return a file name that credits these partners, as `class.json` does not keep the one that did.

    There is none if somebody has no id that such a name can hold. Then it was the roster's groups that credited them.
    """
    words = []
    for student in team:
        listed = members[student.row].person.ids if student.row in members else ()
        ids = [each.lower() for each in (*student.person.ids, *listed)]
        words += [each for each in ids if parse_team_name(f"project0_{each}", ids).ids == (each,)][:1]
    return ("_".join(["project0", *words]),) if len(words) == len(team) else ()

"""A graded class without its marks, kept so that the marking page needs neither the assignment nor the download."""

import json
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from grader.gradebook.class_results import ClassInfo, ClassResults
from grader.gradebook.migration import with_staff_notes
from grader.gradebook.rows import GradedSubmission
from grader.gradebook.submissions import SubmissionStore
from grader.intake.roster import Roster
from grader.model.attempts import Attempt, EarlierAttempt
from grader.model.errors import UsageError
from grader.model.people import Person
from grader.model.result import Result
from grader.model.students import Student
from grader.sheets.reader import read_sheet_bytes
from grader.storage.digests import digest
from grader.storage.output_files import write_file
from grader.storage.serialization import from_data, to_data

FILE = "class.json"
ROSTER = "roster.csv"  # a copy of the given file, which may be a workbook
_RESULTS = "graded"
_FORMAT = 2


class _Attempt(NamedTuple):
    time: datetime | None
    late: bool | None
    work: str
    result: str  # the name of its file
    version: int = 0
    history: tuple[EarlierAttempt, ...] = ()
    due: datetime | None = None
    early_due: datetime | None = None


class _Student(NamedTuple):
    person: Person
    row: int | None  # on the roster
    attempts: tuple[int, ...]
    remarks: tuple[str, ...]


class _Stored(NamedTuple):
    facts: ClassInfo
    roster: str  # the digest of its copy, if there is one
    attempts: tuple[_Attempt, ...]
    students: tuple[_Student, ...]
    empty_result: str
    format: int = 1  # Release 0.1.0 stated none.


def save(roll: ClassResults, roster: Roster | None, state: Path) -> None:
    names: dict[int, str] = {}

    def keep(result: Result) -> str:
        if id(result) not in names:
            data = json.dumps(to_data(result)).encode()
            names[id(result)] = digest({"": data})
            write_file(state / _RESULTS / names[id(result)], data, durable=False)
        return names[id(result)]

    positions = {attempt: position for position, attempt in enumerate(roll.graded)}
    attempts = [
        _Attempt(each.time, each.late, work, keep(result), each.version, each.history, each.due, each.early_due)
        for each, (work, result) in roll.graded.items()
    ]
    students = [
        _Student(
            each.person,
            each.member.row if each.member else None,
            tuple(map(positions.__getitem__, each.attempts)),
            tuple(each.remarks),
        )
        for each in roll.students
    ]
    empty = "" if all(each.attempts for each in roll.students) else keep(roll.empty_result())
    roster_digest = ""
    if roster:
        write_file(state / ROSTER, roster.data, durable=False)
        roster_digest = digest({"": roster.data})
    stored = _Stored(roll.facts, roster_digest, tuple(attempts), tuple(students), empty, _FORMAT)
    write_file(state / FILE, json.dumps(to_data(stored)).encode(), durable=False)
    if not roster:
        (state / ROSTER).unlink(missing_ok=True)
    current = set(names.values())
    for path in (state / _RESULTS).glob("*"):
        if path.name not in current:
            path.unlink()
    roll.works.keep_only({each.work for each in attempts})


def load(state: Path) -> tuple[ClassResults, Roster | None]:
    """Each result is read when it is first needed."""
    stored = _read(state)
    roster = _read_roster(stored, state)
    members = {member.row: member for member in roster.members} if roster else {}
    attempts = [
        Attempt(
            (),
            version=each.version,
            history=each.history,
            time=each.time,
            late=each.late,
            due=each.due,
            early_due=each.early_due,
        )
        for each in stored.attempts
    ]
    students = [
        Student(
            each.person,
            None if each.row is None else members[each.row],
            [attempts[n] for n in each.attempts],
            list(each.remarks),
        )
        for each in stored.students
    ]

    @cache
    def read(name: str) -> Result:
        try:
            result = from_data(Result, json.loads((state / _RESULTS / name).read_bytes()))
        except (OSError, ValueError):
            raise _outdated(state) from None
        return with_staff_notes(result) if stored.format == 1 else result

    graded = _OnDemand(dict(zip(attempts, stored.attempts, strict=True)), read)
    results = ClassResults(stored.facts, students, graded, lambda: read(stored.empty_result), SubmissionStore(state))
    return results, roster


def load_roster(state: Path) -> tuple[Roster | None, ClassInfo]:
    """Return the last run's roster, if it had one, with the facts of that run."""
    stored = _read(state)
    return _read_roster(stored, state), stored.facts


def _read(state: Path) -> _Stored:
    try:
        stored = from_data(_Stored, json.loads((state / FILE).read_bytes()))
        return _with_roster_work(stored) if stored.format == 1 else stored
    except (OSError, ValueError, IndexError):
        raise _outdated(state) from None


def _with_roster_work(stored: _Stored) -> _Stored:
    """Complete format 1. Its release needed the roster with each download, so it was given with the stored work."""
    work = {
        student.person.key: tuple(stored.attempts[index].work for index in student.attempts)
        for student in stored.students
        if student.attempts
    }
    return stored._replace(facts=stored.facts._replace(roster_work=work))


def _read_roster(stored: _Stored, state: Path) -> Roster | None:
    """Messages about the copy name the file that was given."""
    if not stored.roster:
        return None
    data = read_sheet_bytes(state / ROSTER)
    if digest({"": data}) != stored.roster:
        raise _outdated(state)
    return Roster(Path(stored.facts.roster_path or state / ROSTER), data)


class _OnDemand(Mapping[Attempt, GradedSubmission]):
    def __init__(self, stored: Mapping[Attempt, _Attempt], read: Callable[[str], Result]) -> None:
        self._stored = stored
        self._read = read

    def __getitem__(self, attempt: Attempt) -> GradedSubmission:
        return GradedSubmission(self._stored[attempt].work, self._read(self._stored[attempt].result))

    def __iter__(self) -> Iterator[Attempt]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)


def _outdated(state: Path) -> UsageError:
    return UsageError(
        f"{state.parent} has no results that can be marked. Run `grader class` with it as --out, to its end. "
        "Marks that it holds are kept."
    )

"""`class.json`: a graded class on disk, for the marking page and the next run. Field names are the disk format."""

import json
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from grader.gradebook.class_results import ClassInfo, ClassResults, GradedSubmission
from grader.gradebook.migration import with_staff_notes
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


class _StoredAttempt(NamedTuple):
    time: datetime | None
    late: bool | None
    work: str
    result: str  # the name of its file
    version: int = 0
    history: tuple[EarlierAttempt, ...] = ()
    due: datetime | None = None
    early_due: datetime | None = None


class _StoredStudent(NamedTuple):
    person: Person
    row: int | None  # on the roster
    attempts: tuple[int, ...]
    remarks: tuple[str, ...]


class StoredClass(NamedTuple):
    facts: ClassInfo
    roster: str  # the digest of its copy, if there is one
    attempts: tuple[_StoredAttempt, ...]
    students: tuple[_StoredStudent, ...]
    empty_result: str
    format: int = 1  # Release 0.1.0 stated none.


def save(results: ClassResults, roster: Roster | None, state: Path) -> None:
    """Write the class into the folder `state`, then delete the results and submissions that it no longer has."""
    current: set[str] = set()

    def save_result(result: Result) -> str:
        """Write a result into a file that is named by its digest, and return that name."""
        data = json.dumps(to_data(result)).encode()
        name = digest({"": data})
        write_file(state / _RESULTS / name, data, durable=False)
        current.add(name)
        return name

    attempts = tuple(
        _StoredAttempt(work=graded.work, result=save_result(graded.result), **_attempt_fields(attempt))
        for attempt, graded in results.graded.items()
    )
    positions = {attempt: position for position, attempt in enumerate(results.graded)}
    students = tuple(
        _StoredStudent(
            student.person,
            row=student.member.row if student.member else None,
            attempts=tuple(positions[attempt] for attempt in student.attempts),
            remarks=tuple(student.remarks),
        )
        for student in results.students
    )
    empty = "" if all(each.attempts for each in results.students) else save_result(results.empty_result())
    roster_digest = ""
    if roster:
        write_file(state / ROSTER, roster.data, durable=False)
        roster_digest = digest({"": roster.data})
    stored = StoredClass(results.info, roster_digest, attempts, students, empty, _FORMAT)
    write_file(state / FILE, json.dumps(to_data(stored)).encode(), durable=False)
    if not roster:
        (state / ROSTER).unlink(missing_ok=True)
    for path in (state / _RESULTS).glob("*"):
        if path.name not in current:
            path.unlink()
    results.submissions.prune({each.work for each in attempts})


def _attempt_fields(attempt: Attempt | _StoredAttempt) -> dict[str, Any]:
    """Return the fields that an attempt and its stored form have in common, by name."""
    return {name: getattr(attempt, name) for name in ("time", "late", "version", "history", "due", "early_due")}


def load(state: Path) -> tuple[ClassResults, Roster | None]:
    """Read the class that `save` wrote, with its roster. Raise UsageError if it is missing or damaged."""
    stored, roster = load_settings(state)
    members = {member.row: member for member in roster.members} if roster else {}

    @cache
    def read_result(name: str) -> Result:
        """Read the stored result with this file name, or raise UsageError."""
        try:
            result = from_data(Result, json.loads((state / _RESULTS / name).read_bytes()))
        except (OSError, ValueError):
            raise _missing_class_error(state) from None
        return with_staff_notes(result) if stored.format == 1 else result

    graded = {
        Attempt(owners=(), **_attempt_fields(each)): GradedSubmission(each.work, read_result(each.result))
        for each in stored.attempts
    }
    attempts = list(graded)
    students = [
        Student(
            each.person,
            member=None if each.row is None else members[each.row],
            attempts=[attempts[position] for position in each.attempts],
            remarks=list(each.remarks),
        )
        for each in stored.students
    ]
    empty_result = partial(read_result, stored.empty_result)
    return ClassResults(stored.facts, students, graded, empty_result, SubmissionStore(state)), roster


def load_settings(state: Path) -> tuple[StoredClass, Roster | None]:
    """Parse `class.json` and the saved copy of the roster, but not the results. Raise UsageError if one is damaged."""
    try:
        fields = json.loads((state / FILE).read_bytes())
        fields["facts"].pop("held", None)  # The results say that too.
        stored = from_data(StoredClass, fields)
        if stored.format == 1:  # Its roster had to be given again with each download.
            uploaders = [each for each in stored.students if each.attempts]
            work = {each.person.key: tuple(stored.attempts[one].work for one in each.attempts) for each in uploaders}
            stored = stored._replace(facts=stored.facts._replace(roster_work=work))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise _missing_class_error(state) from None
    if not stored.roster:
        return stored, None
    data = read_sheet_bytes(state / ROSTER)
    if digest({"": data}) != stored.roster:
        raise _missing_class_error(state)
    return stored, Roster(Path(stored.facts.roster_path or state / ROSTER), data)


def _missing_class_error(state: Path) -> UsageError:
    return UsageError(
        f"{state.parent} has no results that can be marked. Run `grader class` with it as --out, to its end. "
        "Marks that it holds are kept."
    )

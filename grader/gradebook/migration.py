"""Reading `book.json`, in which older releases kept a class's marks.

Format 1 did not record a mark's maximum. The rest of the output folder is the evidence: a filled-in marks sheet shows
the maximum that the marker saw, and a student's result.json shows the maximum under which a mark last counted. Without
either, the mark awaits a person.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from grader.gradebook import marksheet
from grader.gradebook.book import AppliedRow, Gradebook, Mark, OverriddenScore, StudentRecord
from grader.gradebook.marks import LATE_PENALTY, OVERRIDE_ENTRY
from grader.gradebook.submissions import work_digest
from grader.model.errors import UsageError
from grader.model.normalization import normalize_text
from grader.model.result import Result
from grader.model.scheme import ItemKind, Scale
from grader.sheets.sheet import parse_number
from grader.storage.digests import digest
from grader.storage.serialization import from_data

LAST_FORMAT = 4
ReadSubmissions = Callable[[str], Iterable[Mapping[str, bytes]]]

# The notes that release 0.1.0 made while reading a submission. Its digest included them.
_READING_NOTE = re.compile(
    r"The archive holds two different files called .*; the first was taken\."
    r"|.* is a link or a special file, so it was left out\."
    r"|\S.*? was left out\. (The submission|The path|Archives are|.* Pack it again).*",
    re.DOTALL,
)
# The only note for staff that release 0.1.0 made starts so. It stood among the student's.
_STAFF_NOTE = "For staff: screening found that "


def reading_notes(notes: Iterable[str]) -> tuple[str, ...]:
    """Return those of an older result's notes that were made while its submission was read."""
    return tuple(note for note in notes if _READING_NOTE.fullmatch(note))


def with_staff_notes(result: Result) -> Result:
    """Move the note for staff out of the student's notes, in a result that release 0.1.0 stored."""
    notes = tuple(note for note in result.notes if not note.startswith(_STAFF_NOTE))
    staff_notes = tuple(note.removeprefix("For staff: ") for note in result.notes if note.startswith(_STAFF_NOTE))
    return replace(result, notes=notes, staff_notes=staff_notes)


class _OldMark(NamedTuple):
    student: str
    group: str
    score: Fraction
    comment: str
    work: str


@dataclass(frozen=True)
class _OldBook:
    format: int
    assignment: str
    marks: list[tuple[str, str, Fraction, str, str]]
    sheets: list[tuple[str]]


class _OldCase(NamedTuple):
    name: str
    verdict: str
    score: Fraction
    max_score: Fraction
    is_automatic: bool


class _OldResult(NamedTuple):
    groups: dict[str, list[_OldCase]]
    max_score: Fraction  # automatic and manual together
    late_penalty: Fraction
    notes: tuple[str, ...]
    problem: str  # why it was not built


class MigratedBook(NamedTuple):
    book: Gradebook
    sheets: list[str]  # the digests of the sheets that the grader wrote


def read_book(fields: Mapping[str, Any]) -> MigratedBook:
    """Convert the parsed JSON of a book in format 2 or later, or raise ValueError if it is damaged."""
    data = {key: value for key, value in fields.items() if key not in ("format", "sheets")}
    with suppress(LookupError, TypeError, AttributeError):  # That is damage, which `from_data` describes.
        if fields["format"] == 2:
            data |= {"rubrics": {}, "history": []}
            for record in data["students"].values():
                record["line_comments"] = []
        if fields["format"] in (2, 3):
            for record in data["students"].values():
                record.update(unscored_comments={}, versions={})
            for event in data["history"]:
                event["id"] = str(event["number"])
    return MigratedBook(from_data(Gradebook, data), from_data(list[str], fields.get("sheets", [])))


def read_first_book(
    fields: Mapping[str, object], out: Path, platform: str, read_submissions: ReadSubmissions
) -> MigratedBook:
    """Convert the parsed JSON of a format-1 book, or raise ValueError if it is damaged.

    `out` is the class's folder. `read_submissions` gives the files of each current submission of a student, by key.
    """
    old_book = from_data(_OldBook, fields)
    results = _read_results(out)
    sheet_rows = _read_sheets(out)
    book = Gradebook(old_book.assignment)
    old_marks = [_OldMark(*mark) for mark in old_book.marks]
    for key in [*results, *(old.student for old in old_marks)]:
        book.students[key] = StudentRecord(ids=_stable_ids(key, platform))

    new_digests: dict[str, str] = {}
    for key in {old.student for old in old_marks} & results.keys():
        new_digests |= _new_digests(results[key], read_submissions(key))

    for old in old_marks:
        rows = sheet_rows.get((normalize_text(old.student), normalize_text(old.group)), [])
        sheet_maxima = {row.maximum for row in rows if row.score == old.score and row.maximum is not None}
        scale, replaced = _infer_scale(old, results.get(old.student), sheet_maxima)
        work = tuple(new_digests.get(each, each) for each in old.work.split())
        record = book.students[old.student]
        record.marks[old.group] = Mark(old.score, old.comment, scale, work, replaced)
        # The mark may be a correction of a row that differs from it, which must then not undo it.
        earlier = [row for row in rows if (row.score, row.comment) != (old.score, old.comment)]
        last = AppliedRow("", old.score, old.comment, scale.maximum if scale else None)
        record.applied[old.group] = [*earlier, last]
    return MigratedBook(book, [sheet for (sheet,) in old_book.sheets])


def _stable_ids(key: str, platform: str) -> tuple[str, ...]:
    """Return the platform id at the end of a Canvas student's key, or nothing for any other key.

    A Moodle key may end in a team's number, which another student can have as their own.
    """
    name, _, number = key.rpartition("_")
    return (f"{platform}:{number}",) if platform == "Canvas" and name and number.isdigit() else ()


def _new_digests(result: _OldResult, submissions: Iterable[Mapping[str, bytes]]) -> dict[str, str]:
    """Map the digests that these files had in format 1 to the ones that they have in format 2."""
    notes = reading_notes(result.notes)
    digests = {}
    for files in submissions:
        digests[digest(files, notes, "")] = work_digest(files)
        if not files:
            digests[digest(files, (), result.problem)] = work_digest(files)
    return digests


def _infer_scale(
    old: _OldMark, result: _OldResult | None, sheet_maxima: set[Fraction]
) -> tuple[Scale | None, OverriddenScore | None]:
    """Return the scale of a format-1 mark, and the score that it overrode. Either is None if nothing shows it.

    The evidence is the student's last result, and the maxima that filled-in sheets show beside the score.
    """
    if not result:
        return _infer_manual_scale(old, [], sheet_maxima), None
    cases = result.groups.get(old.group, [])
    if old.group == LATE_PENALTY and not cases:
        has_counted = result.late_penalty == _to_fraction(old.score)
        return Scale(ItemKind.LATE_PENALTY, result.max_score) if has_counted else None, None

    is_manual = any(case.verdict == "pending" for case in cases)
    if is_manual or not any(case.name == OVERRIDE_ENTRY for case in cases):
        return _infer_manual_scale(old, cases, sheet_maxima), None
    maximum = _to_fraction(sum(case.max_score for case in cases))
    replaced = _to_fraction(sum(case.score for case in cases if case.name != OVERRIDE_ENTRY))
    if replaced > old.score:  # The test may have been fixed since. Left open, this gets a warning.
        return Scale(ItemKind.OVERRIDE, maximum), None
    return Scale(ItemKind.OVERRIDE, maximum), OverriddenScore(replaced)


def _infer_manual_scale(old: _OldMark, cases: list[_OldCase], sheet_maxima: set[Fraction]) -> Scale | None:
    """Return a manual mark's scale from the result in which it counted, or from sheets. None if that is unclear.

    If the two disagree, the sheet wins, because it is what the marker saw.
    """
    if cases and not any(case.verdict == "pending" for case in cases):
        first = cases[0]
        has_counted = not first.is_automatic and first.score == _to_fraction(old.score)
        if has_counted and all(marksheet.same_points(first.max_score, each) for each in sheet_maxima):
            return Scale(ItemKind.MANUAL, first.max_score)
    if len(sheet_maxima) == 1:
        return Scale(ItemKind.MANUAL, min(sheet_maxima))
    return None


def _to_fraction(number: float | Fraction) -> Fraction:
    """Recover the fraction behind a float from `result.json`, such as 1/3 from 0.333..."""
    return Fraction(number).limit_denominator(10**6)


def _read_results(out: Path) -> dict[str, _OldResult]:
    """Return each student's last `result.json` by their key, skipping damaged files."""
    results = {}
    for path in sorted(out.glob("students/*/result.json")):
        with suppress(OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError):
            data = json.loads(path.read_bytes())
            groups: dict[str, list[_OldCase]] = {}
            problem = ""
            for case in data["cases"]:
                score = _to_fraction(case["score"] or 0)
                is_automatic = case["part"] == "automatic"
                old_case = _OldCase(case["name"], case["verdict"], score, _to_fraction(case["max_score"]), is_automatic)
                groups.setdefault(case["group"], []).append(old_case)
                if case["verdict"] == "not_built":
                    problem = case["message"]
            max_score = _to_fraction(data["max_score"] + data["manual"]["max_score"])
            notes = tuple(map(str, data["notes"]))
            result = _OldResult(groups, max_score, _to_fraction(data["late_penalty"]), notes, problem)
            results[str(data["submission"])] = result
    return results


def _read_sheets(out: Path) -> dict[tuple[str, str], list[AppliedRow]]:
    """Return the rows of the folder's filled-in sheets, by student and group."""
    rows: dict[tuple[str, str], list[AppliedRow]] = {}
    for path in sorted(out.glob("marks*.csv")):
        with suppress(UsageError):
            for _, cells in marksheet.read_table(path).records:
                score, maximum = parse_number(cells["score"]), parse_number(cells["max score"])
                if score is not None or normalize_text(cells["score"]) == "none":
                    row = AppliedRow(marksheet.UNKNOWN_SHEET, score, "" if score is None else cells["comment"], maximum)
                    rows.setdefault((normalize_text(cells["student"]), normalize_text(cells["group"])), []).append(row)
    return rows

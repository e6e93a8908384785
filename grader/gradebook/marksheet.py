"""A --marks sheet: parsing and validating its rows, and entering them in the book."""

import re
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from grader.gradebook import decisions
from grader.gradebook.book import AppliedRow, Gradebook, Mark, StudentRecord
from grader.gradebook.marks import DECISIONS, describe_mark
from grader.model.errors import Location, UsageError, suggest
from grader.model.grouping import group_pairs
from grader.model.normalization import normalize_id, normalize_text
from grader.model.scheme import ItemKind, Scheme
from grader.model.students import Student
from grader.model.text import clip, format_points
from grader.sheets import assignment_column, tables
from grader.sheets.sheet import Sheet, parse_number
from grader.sheets.tables import SheetRow
from grader.sheets.writer import escape_formula

COLUMNS = ("student", "group", "score", "comment")
UNKNOWN_SHEET = "?"  # of a row that release 0.1.0 may have applied, for it kept no history
_OPTIONAL_COLUMNS = ("comment", "max score", "work", "held", assignment_column.NAME)
_IGNORED_COLUMNS = ("name", "task", "evidence")
_MAYBE_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_DIGEST = re.compile(r"[0-9a-f]{32}")


class MarkRow(NamedTuple):
    """A row whose student and item are known."""

    where: Location
    student: str
    item: str
    score: Fraction | None  # None takes a mark back.
    comment: str
    maximum: Fraction | None  # if the sheet states it
    work: str  # the digest of the submission that the sheet was written for, if it states one
    held: tuple[str, ...] = ()  # the ids of the held cases that it was written for

    def repeats(self, applied: AppliedRow) -> bool:
        """Return whether this row says the same as one that was entered before, out of the same maximum."""
        if (self.score, self.comment, self.held) != (applied.score, applied.comment, applied.held):
            return False
        if self.score is None or self.maximum is None:
            return True
        return applied.maximum is not None and same_points(self.maximum, applied.maximum)


def same_points(first: Fraction, second: Fraction) -> bool:
    """Return whether two scores are equal once they are rounded, as sheets show them."""
    return format_points(first) == format_points(second)


def read_table(path: Path) -> tables.Table:
    """Read the columns of a marks sheet, without checking its rows."""
    synonyms = {assignment_column.NAME: assignment_column.SYNONYMS}
    return tables.read_table(
        path, COLUMNS[:3], _OPTIONAL_COLUMNS, prose=["comment"], ignored=_IGNORED_COLUMNS, synonyms=synonyms
    )


class MarkImporter:
    """Enters marks sheets in one class's book, each row only once. The book must have enrolled `students`."""

    def __init__(self, book: Gradebook, scheme: Scheme, students: list[Student], out: Path) -> None:
        """Index the students by each name that a sheet may use. `out` is the class's output folder."""
        self._book = book
        self._scheme = scheme
        self._items = scheme.items
        self._out = out.resolve()
        self._keys = {student.person.key for student in students}
        current = [(name, student.person.key) for student in students for name in _names_of(student)]
        former = [(name, key) for key, record in book.students.items() for name in (key, *record.former_keys)]
        self._by_name = group_pairs((normalize_text(name), key) for name, key in current)
        self._by_former_name = group_pairs((normalize_text(name), key) for name, key in former)
        self._by_id = group_pairs((normalize_id(name), key) for name, key in current)

    def has_new_marks(self, path: Path) -> bool:
        """Return whether entering the sheet at `path` would change a mark, or raise an error."""
        try:
            return not all(self._was_applied(row, path) for row in self._read_rows(path, []))
        except UsageError:
            return True

    def enter(self, path: Path, work_digests: Mapping[str, tuple[str, ...]], warnings: list[str]) -> list[str]:
        """Enter the sheet's rows in the book, or raise AuthorError and enter none.

        `work_digests` has the digests of each student's submissions. Return a message for each stored mark that
        changed, and for each old row that was skipped because it would undo a later change.
        """
        lines = []
        for row in self._read_rows(path, warnings):
            record = self._book.students[row.student]
            before = record.value(row.item)
            subject, old = f"the mark of {row.student} for `{row.item}`", describe_mark(before.mark)
            if not self._was_applied(row, path):
                self._enter_row(row, record, path, work_digests.get(row.student, ()))
                after = record.value(row.item)
                if before.mark or after.mark:
                    self._book.log_event(row.student, row.item, before, after)
                if before.mark and old != describe_mark(after.mark):
                    lines.append(f"Changed {subject} from {old} to {describe_mark(after.mark)}.")
            elif (row.score, row.comment) != ((before.mark.score, before.mark.comment) if before.mark else (None, "")):
                is_certain = any(row.repeats(each) and each.sheet != UNKNOWN_SHEET for each in record.applied[row.item])
                verb = "was applied before" if is_certain else "may have been applied before the upgrade"
                lines.append(f"{row.where} {verb}, so {subject} stays {old}. To apply it again, change its comment.")
        return lines

    def _enter_row(self, row: MarkRow, record: StudentRecord, path: Path, work: tuple[str, ...]) -> None:
        """Set or remove the student's mark as the row says, and record that the row has been entered."""
        maximum = None
        if row.score is None:
            record.marks.pop(row.item, None)
        else:
            item = self._items[row.item]
            maximum = item.maximum
            # A first mark is for the work that its sheet was written for. A correction is for the current work.
            if row.work and row.work not in work and row.item not in record.marks:
                work = (row.work,)
            awaits_grading = item.kind in (ItemKind.OVERRIDE, ItemKind.HELD) and not row.held
            mark = Mark(row.score, row.comment, item.scale, work, awaits_grading=awaits_grading).signed()
            record.marks[row.item] = decisions.with_settled_cases(mark, row.held, record.marks.get(row.item))
            record.unscored_comments.pop(row.item, None)
        applied = AppliedRow(self._sheet_name(path), row.score, row.comment, maximum, row.held)
        record.applied.setdefault(row.item, []).append(applied)

    def _was_applied(self, row: MarkRow, path: Path) -> bool:
        """Return whether the row has been entered before, from the sheet at `path` or from another."""
        history = self._book.students[row.student].applied.get(row.item, [])
        name = self._sheet_name(path)
        from_this_sheet = [applied for applied in history if applied.sheet == name]
        if from_this_sheet:  # Editing a row back to an earlier value is a new decision.
            return row.repeats(from_this_sheet[-1])
        return any(row.repeats(applied) for applied in history)

    def _sheet_name(self, path: Path) -> str:
        """Return the name under which the book records a sheet: its path, relative to --out if it lies there."""
        path = path.resolve()
        if path.is_relative_to(self._out):
            path = path.relative_to(self._out)
        return path.as_posix()

    def _read_rows(self, path: Path, warnings: list[str]) -> list[MarkRow]:
        """Parse this assignment's rows that have a score, or raise AuthorError. Warn of whatever has no effect."""
        table = read_table(path)
        warnings += table.warnings
        scored = [record for record in table.records if record.cells["score"]]
        if unused := [str(record.where.line) for record in table.records if self._has_unused_comment(record.cells)]:
            numbers = clip(", ".join(unused), 100)
            warnings.append(f"{path} has a comment without a score, which is not used, on row {numbers}.")
        if not scored:
            warnings.append(f"{path} has no scores, so it has no effect.")
        selected = {record.where for record in assignment_column.filter_rows(table, scored, self._scheme, warnings)}
        rows: dict[tuple[str, str], MarkRow] = {}

        def parse_and_add(record: SheetRow) -> None:
            """Add the record to `rows` if it is selected, or raise ValueError with advice."""
            self._validate_separators(record, table.sheet)  # A stray one can make a row look unselected.
            if record.where not in selected:
                return
            row = self._parse_row(record)
            # An applied row stays harmless even if its student has left or its item has changed.
            if not self._was_applied(row, path):
                self._validate_row(row, record.cells["score"])
            first = rows.setdefault((row.student, row.item), row)
            if (first.score, first.comment) != (row.score, row.comment):
                raise ValueError(f"`{row.student}` has another mark for `{row.item}` above. Remove one.")

        tables.parse_each(table.records, parse_and_add)
        return list(rows.values())

    def _has_unused_comment(self, cells: Mapping[str, str]) -> bool:
        """Whether a row has no score, and a comment that is not the one which `marks.csv` shows from the book."""
        if cells["score"] or not cells["comment"]:
            return False
        try:
            record = self._book.students[self.find_student(cells["student"])]
            value = record.value(self._find_item(cells["group"], record))
        except ValueError:
            return True
        stored = value.mark.comment if value.mark else value.unscored_comment
        return normalize_text(cells["comment"]) != normalize_text(escape_formula(stored))

    def _validate_separators(self, record: SheetRow, sheet: Sheet) -> None:
        """Raise ValueError if a stray comma or an unclosed quotation mark seems to have shifted the row's cells."""
        if sheet.tab:
            return
        score, comment, maximum = (record.cells[name] for name in ("score", "comment", "max score"))
        if sheet.delimiter == "," and score.lstrip("-").isdigit() and comment.isdigit():
            raise ValueError(f"A comma may have split the score. Write it like {score}.{comment}.")
        if score and maximum and parse_number(maximum) is None:
            raise ValueError(f'`{maximum}` is no max_score. If a comma split the comment, put it in "quotes".')
        # Two stray quotation marks put whole rows into one cell.
        for line in (line for cell in sheet.rows[record.where.line - 1] for line in cell.split("\n")[1:]):
            parts = set(map(normalize_text, line.split(sheet.delimiter)))
            if len(parts) > 2 and not parts.isdisjoint(map(normalize_text, self._items)):
                raise ValueError(f"A quotation mark is not closed here, so its cell takes in `{clip(line, 40)}`.")

    def _parse_row(self, record: SheetRow) -> MarkRow:
        """Resolve a row's student and item, and parse its score. Raise ValueError with advice if one is wrong."""
        where, cells = record
        student = self.find_student(cells["student"])
        item = self._find_item(cells["group"], self._book.students[student])
        typed = normalize_text(cells["score"])
        if typed == "none":
            return MarkRow(where, student, item, score=None, comment="", maximum=None, work="")
        if item in self._items and self._items[item].kind is ItemKind.HELD:
            score, wanted = DECISIONS.get(typed), "a decision. Write `accept` or `reject`"
        else:
            score, wanted = parse_number(typed), "a number. Write one like 7.5"
        if score is None:
            raise ValueError(f"`{cells['score']}` is not {wanted}, or `none` to take a mark back.")
        work = cells["work"] if _DIGEST.fullmatch(cells["work"]) else ""
        held = tuple(cells["held"].split())
        return MarkRow(where, student, item, score, cells["comment"], parse_number(cells["max score"]), work, held)

    def find_student(self, name: str) -> str:
        """Return the key of the student with this key, name, id or former key. Raise ValueError unless there is one."""
        if not name:
            raise ValueError("This row names no student. Write one, or remove the row.")
        record = self._book.students.get(name)
        if name in self._keys or (record and record.applied):
            return name
        matches = set(
            self._by_name.get(normalize_text(name))
            or self._by_former_name.get(normalize_text(name))
            or self._by_id.get(normalize_id(name), [])
        )
        if not matches:
            raise ValueError(
                f"There is no student `{name}`. {suggest(name, sorted(self._keys))} "
                "A student who handed in nothing must be on the --roster."
            )
        if len(matches) > 1:
            raise ValueError(f"`{name}` could be {' or '.join(sorted(matches))}. Write which.")
        return min(matches)

    def _find_item(self, name: str, record: StudentRecord) -> str:
        """Return the item that `name` means, ignoring case, or raise ValueError. Items of earlier rows count too."""
        known = [*self._items, *record.applied]
        if name in known:
            return name
        for each in known:
            if normalize_text(each) == normalize_text(name):
                return each
        raise ValueError(f"There is no group `{name}`. {suggest(name, self._items)}")

    def _validate_row(self, row: MarkRow, typed: str) -> None:
        """Raise ValueError unless the row's score, which was `typed` so, can be given to its student for its item."""
        if row.score is None:
            return
        if row.student not in self._keys:
            raise ValueError(f"`{row.student}` has left the class: they are in neither the download nor the roster.")
        item = self._items.get(row.item)
        if not item:
            raise ValueError(f"There is no group `{row.item}`. {suggest(row.item, self._items)}")
        if item.kind is ItemKind.MANUAL and row.maximum is not None and not same_points(row.maximum, item.maximum):
            raise ValueError(
                f"This row is out of {format_points(row.maximum)}, "
                f"but `{item.name}` is worth {format_points(item.maximum)}. Correct its score and its max_score."
            )
        if _MAYBE_THOUSANDS.fullmatch(normalize_text(typed)) and row.score * 1000 <= item.maximum:
            raise ValueError(f"`{typed}` could have decimals or thousands. Write it with two decimals, or with none.")
        if row.score > item.maximum:
            raise ValueError(f"{typed} is above the maximum of {format_points(item.maximum)}.")
        if row.score < item.minimum:
            raise ValueError(f"{typed} is below the minimum of {format_points(item.minimum)}.")
        if item.needs_reason and not row.comment:
            raise ValueError(f"`{item.name}` is automatic. To override it, give the reason as a comment.")


def _names_of(student: Student) -> list[str]:
    """Return each key, name and id by which a sheet may mean the student."""
    people = filter(None, [student.person, student.uploader, student.member.person if student.member else None])
    # Excel reads UTF-8 without a byte-order mark as cp1252, and may save it that way.
    garbled = student.person.key.encode(errors="replace").decode("cp1252", "replace")
    return [garbled, *(name for person in people for name in (person.key, person.name, *person.ids) if name)]

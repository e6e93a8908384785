"""The changes that the marking page makes to the book.

Each says what its marker had `seen`. If the book has something else by then, it is refused. A refused edit leaves
the book as it was.
"""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from grader.gradebook import anchors, decisions, rubrics
from grader.gradebook.book import EventValue, Gradebook, Mark, MarkEvent, Rubric, RubricEntry, now
from grader.gradebook.marks import DECISIONS
from grader.gradebook.marksheet import parse_number
from grader.gradebook.rows import GradeRow
from grader.model.result import ZERO, LineComment
from grader.model.scheme import Item, ItemKind
from grader.model.text import format_points

LONGEST_TEXT = 10_000  # characters


class Refused(Exception):
    """The marker has to correct something."""


class Conflict(Refused):
    def __init__(self) -> None:
        super().__init__("Somebody else has changed this meanwhile.")


class MarkEdit(NamedTuple):
    """What it leaves out stays as it is. One that changes nothing confirms the mark for the current submission."""

    student: str
    item: str
    seen: tuple[str, ...]  # see `Desk._version`
    tick: tuple[int, ...] = ()
    untick: tuple[int, ...] = ()
    score: str | None = None  # as typed; empty leaves it to the lines
    comment: str | None = None

    @property
    def is_comment_only(self) -> bool:
        return self.comment is not None and self.score is None and not self.tick and not self.untick


class CommentEdit(NamedTuple):
    student: str
    file: str  # empty if the page had not received the code; `line` then counts through the files that open
    line: int
    code: str
    seen: str  # the comment's text
    text: str  # empty removes it


class LineEdit(NamedTuple):
    item: str
    id: int  # The page chooses that of a new line, so that it can be ticked at once.
    seen: tuple[float, str] | None  # its points and text; None adds it
    points: str
    text: str  # empty removes it


class Edit(NamedTuple):
    """It has one of the four kinds."""

    id: str
    mark: MarkEdit | None = None
    comment: CommentEdit | None = None
    line: LineEdit | None = None
    undo: str | None = None  # the id of a change


class Update(NamedTuple):
    """An edit that has passed its checks."""

    student: str  # the key; empty for a rubric's line
    item: str  # empty for a comment on code
    before: EventValue
    after: EventValue


def mark_update(
    book: Gradebook, row: GradeRow, item: Item, shown: Mark | None, works: tuple[str, ...], edit: MarkEdit
) -> Update:
    """Check an edit of a mark. `shown` may be a partner's mark, and `works` are the student's submissions."""
    key = row.student.person.key
    before = book.students[key].value(item.name)
    if item.kind is ItemKind.LATE_PENALTY and not works:
        raise Refused("This student has handed in nothing, so nothing is late.")
    if item.kind is ItemKind.HELD and not row.held:
        raise Refused("No case of this student is held.")
    old = shown if counts(shown, item, row) else None
    comment = comment_of(shown, item, row, before.unscored_comment) if edit.comment is None else _text(edit.comment)

    if edit.is_comment_only and not old:
        return Update(key, item.name, before, before._replace(unscored_comment=comment))
    if edit.is_comment_only and old and not item.needs_reason:  # It neither confirms a score nor decides a case.
        return Update(key, item.name, before, EventValue(replace(old, comment=comment, time=now())))
    if item.kind is ItemKind.MANUAL:
        mark = _rubric_mark(item, book.rubrics.get(item.name, Rubric()), old, edit)
    else:
        mark = _typed_mark(item, old, edit.score)
    if not mark:
        if old and not before.mark:
            raise Refused("This is the mark of their partner. Take it back there.")
        return Update(key, item.name, before, EventValue(unscored_comment=comment))
    if item.needs_reason and not comment:
        raise Refused("Give a reason. The student will see it.")
    mark = decisions.settling(replace(mark, comment=comment, work=works, time=now()), row.held_for(item), shown)
    return Update(key, item.name, before, EventValue(mark))


def counts(mark: Mark | None, item: Item, row: GradeRow | None) -> bool:
    """Say whether the student has a mark that is valid for the item. Only a decision needs their `row`."""
    if not mark or not mark.is_valid_for(item):
        return False
    if item.kind is ItemKind.HELD:  # It may be about other cases.
        return row is not None and not row.undecided and not row.held.keys().isdisjoint(mark.held)
    return True


def comment_of(mark: Mark | None, item: Item, row: GradeRow | None, unscored: str) -> str:
    """Return the text of the comment field."""
    if mark and counts(mark, item, row):
        return mark.comment
    return unscored or (mark.comment if mark and item.kind is not ItemKind.HELD else "")


def _rubric_mark(item: Item, rubric: Rubric, old: Mark | None, edit: MarkEdit) -> Mark | None:
    """Return None if neither a line nor a typed score is left. marks.js does the same sums for the page."""
    if not all(map(rubric.line, edit.tick)):
        raise Refused("That line is not in the rubric.")
    lines = tuple(sorted({*(old.lines if old else ()), *edit.tick}.difference(edit.untick)))
    total = rubrics.total_of(item, rubric, lines)
    if edit.score is None:
        adjustment = rubrics.adjustment_of(item, rubric, old) if old else ZERO
        is_scored = bool(lines or adjustment or (old and not old.lines))
    elif edit.score.strip():
        score = _score(item, edit.score)
        adjustment = ZERO if score == rubrics.within_range(item, total) else score - total
        is_scored = True
    else:
        adjustment, is_scored = ZERO, bool(lines)
    if not is_scored:
        return None
    return Mark(rubrics.within_range(item, total + adjustment), "", item.scale, lines=lines, adjustment=adjustment)


def _typed_mark(item: Item, old: Mark | None, typed: str | None) -> Mark | None:
    if typed is None:
        return Mark(old.score, "", item.scale) if old else None
    return Mark(_score(item, typed), "", item.scale) if typed.strip() else None


def _score(item: Item, typed: str) -> Fraction:
    if item.kind is ItemKind.HELD:
        if (decision := DECISIONS.get(typed.strip().lower())) is None:
            raise Refused("Accept the held cases with y, or reject them with r.")
        return decision
    score = _number(typed)
    if not item.minimum <= score <= item.maximum:
        raise Refused(f"The score must be from {format_points(item.minimum)} to {format_points(item.maximum)}.")
    return score


def comment_update(book: Gradebook, key: str, texts: Mapping[str, str], edit: CommentEdit) -> Update:
    """Check an edit of a comment on code. `texts` are the student's files."""
    new = LineComment(edit.file, edit.line, edit.code, _text(edit.text))
    old = next((each for each in book.students[key].line_comments if anchors.locate(each, texts)[:3] == new[:3]), None)
    if (old.text if old else "") != edit.seen:
        raise Conflict
    if not old and not new.text:
        raise Refused("There is nothing to take back.")
    return Update(
        key, "", EventValue(comment=old), EventValue(comment=anchors.with_context(new, texts) if new.text else None)
    )


def line_update(book: Gradebook, item: Item, edit: LineEdit) -> Update:
    """Check an edit of a rubric's line."""
    if item.kind is not ItemKind.MANUAL:
        raise Refused("Only an item that is marked by hand has a rubric.")
    old = book.rubrics.get(item.name, Rubric()).line(edit.id)
    if ((float(old.points), old.text) if old else None) != edit.seen:
        raise Conflict
    text = " ".join(_text(edit.text).split())
    if not text and (not old or old.written):
        raise Refused("Say what the line is for." + (" To remove it, take it out of the YAML." if old else ""))
    new = None
    if text:
        amount = _number(edit.points)
        if abs(amount) > item.maximum:
            raise Refused(f"The whole item is worth only {format_points(item.maximum)}.")
        new = RubricEntry(edit.id, amount, text, old.written if old else None)
    return Update("", item.name, EventValue(line=old), EventValue(line=new))


def undo_update(book: Gradebook, change_id: str) -> Update:
    """Check that a change of the history can be undone."""
    change = book.change(change_id)
    if not change or (change.student and change.student not in book.students):
        raise Refused("That change is too old to be undone.")
    current = _current(book, change)
    if _as_decided(current) != _as_decided(change.after):
        raise Refused("That has been changed again since. Undo the later change first.")
    earlier = change.before.mark
    if earlier and not all(book.rubrics.get(change.item, Rubric()).line(each) for each in earlier.lines):
        raise Refused("The earlier mark has a line that has been removed from the rubric.")
    return Update(change.student, change.item, current, change.before)


def _as_decided(value: EventValue) -> EventValue:
    """Without what follows from others' decisions: the rubric's points, and what the grader found."""
    mark = value.mark and replace(value.mark, held=(), accepted=(), awaits_grading=False)
    return value._replace(mark=mark and replace(mark, replaced=None, score=ZERO if mark.lines else mark.score))


def _current(book: Gradebook, change: MarkEvent) -> EventValue:
    if comment := change.after.comment or change.before.comment:
        kept = book.students[change.student].line_comments
        return EventValue(comment=next((each for each in kept if each[:3] == comment[:3]), None))
    if line := change.before.line or change.after.line:
        return EventValue(line=book.rubrics[change.item].line(line.id))
    return book.students[change.student].value(change.item)


def apply(book: Gradebook, items: Mapping[str, Item], update: Update, change_id: str) -> None:
    """Make the change, and add it to the history."""
    key, item, before, after = update
    if not key:
        _put_line(book, item, before.line, after.line)
    elif not item:
        record = book.students[key]
        others = [each for each in record.line_comments if each != before.comment]
        record.line_comments = sorted([*others, after.comment] if after.comment else others)
    else:
        record = book.students[key]
        record.marks.pop(item, None)
        record.unscored_comments.pop(item, None)
        if after.mark:
            record.marks[item] = after.mark
        if after.unscored_comment:
            record.unscored_comments[item] = after.unscored_comment
    book.note(key, item, before, after, change_id)
    if item in items:
        rubrics.rescore(book, items[item])


def _put_line(book: Gradebook, item: str, old: RubricEntry | None, new: RubricEntry | None) -> None:
    lines = book.rubrics.setdefault(item, Rubric()).lines
    if old and new:
        lines[lines.index(old)] = new
    elif new:
        lines.append(new)
    elif old:
        if rubrics.users(book, item, old.id):
            raise Refused("Some students have this line. Untick it for them first, or set its points to 0.")
        lines.remove(old)


def _number(text: str) -> Fraction:
    number = parse_number(text)
    if number is None:
        raise Refused(f"“{text[:30]}” is not a number. Write one like 7.5.")
    return number


def _text(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise Refused(f"The text may have {LONGEST_TEXT:,} characters at most.")
    return text.encode(errors="replace").decode().strip()

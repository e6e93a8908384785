"""Validating the marking page's edits, and applying them to the book.

Each edit says what its marker had `seen`. If the book has something else by then, it is refused, and nothing changes.
"""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from grader.gradebook import anchors, decisions, rubrics
from grader.gradebook.book import EventValue, Gradebook, Mark, MarkEvent, Rubric, RubricEntry
from grader.gradebook.marks import DECISIONS
from grader.gradebook.rows import GradeRow
from grader.model.result import ZERO, LineComment
from grader.model.scheme import Item, ItemKind
from grader.model.text import format_points
from grader.sheets.sheet import parse_number

_MAX_TEXT_LENGTH = 10_000  # characters


class EditRefused(Exception):
    """The marker has to correct something."""


class EditConflict(EditRefused):
    def __init__(self) -> None:
        super().__init__("Somebody else has changed this meanwhile.")


class MarkEdit(NamedTuple):
    """A change to a mark. Omitted fields stay as they are; an empty edit confirms the mark for the current work."""

    student: str
    item: str
    seen: tuple[str, ...]  # the version that the page showed; see `MarkingService._version`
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
    """One request from the page, with exactly one of `mark`, `comment`, `line` and `undo`."""

    id: str
    mark: MarkEdit | None = None
    comment: CommentEdit | None = None
    line: LineEdit | None = None
    undo: str | None = None  # the id of a change


class ValidatedEdit(NamedTuple):
    """An edit as the value that it replaces and the value that it stores."""

    student: str  # the key; empty for a rubric's line
    item: str  # empty for a comment on code
    before: EventValue
    after: EventValue


def validate_mark_edit(
    book: Gradebook, row: GradeRow, item: Item, shown: Mark | None, work_digests: tuple[str, ...], edit: MarkEdit
) -> ValidatedEdit:
    """Work out the student's mark for the item after `edit`, or raise EditRefused.

    `shown` is the mark that the page showed, which may be a partner's. `work_digests` are the student's submissions.
    """
    key = row.key
    before = book.students[key].value(item.name)
    if item.kind is ItemKind.LATE_PENALTY and not work_digests:
        raise EditRefused("This student has handed in nothing, so nothing is late.")
    if item.kind is ItemKind.HELD and not row.held:
        raise EditRefused("No case of this student is held.")
    old = shown if is_in_effect(shown, item, row) else None
    comment = (
        comment_text(shown, item, row, before.unscored_comment) if edit.comment is None else _clean_text(edit.comment)
    )

    if edit.is_comment_only and not old:
        return ValidatedEdit(key, item.name, before, before._replace(unscored_comment=comment))
    if edit.is_comment_only and old and not item.needs_reason:  # It neither confirms a score nor decides a case.
        return ValidatedEdit(key, item.name, before, EventValue(replace(old, comment=comment).signed()))
    if item.kind is ItemKind.MANUAL:
        mark = _edit_rubric_mark(item, book.rubric(item.name), old, edit)
    else:
        mark = _edit_typed_mark(item, old, edit.score)
    if not mark:
        if old and not before.mark:
            raise EditRefused("This is the mark of their partner. Take it back there.")
        return ValidatedEdit(key, item.name, before, EventValue(unscored_comment=comment))
    if item.needs_reason and not comment:
        raise EditRefused("Give a reason. The student will see it.")
    mark = replace(mark, comment=comment, work=work_digests).signed()
    mark = decisions.with_settled_cases(mark, row.held_for(item), shown)
    return ValidatedEdit(key, item.name, before, EventValue(mark))


def is_in_effect(mark: Mark | None, item: Item, row: GradeRow) -> bool:
    """Return whether there is a mark that is valid for the item. A decision must also cover the row's held cases."""
    if not mark or not mark.is_valid_for(item):
        return False
    if item.kind is ItemKind.HELD:  # It may be about other cases.
        return not row.undecided and not row.held.keys().isdisjoint(mark.held)
    return True


def comment_text(mark: Mark | None, item: Item, row: GradeRow, unscored: str) -> str:
    """Return what the page's comment field shows: the mark's comment, or the `unscored` one if no mark is in effect."""
    if mark and is_in_effect(mark, item, row):
        return mark.comment
    if unscored or not mark or item.kind is ItemKind.HELD:
        return unscored
    return mark.comment


def _edit_rubric_mark(item: Item, rubric: Rubric, old: Mark | None, edit: MarkEdit) -> Mark | None:
    """Return a manual mark after the edit's ticks and typed score, or None if it has neither left.

    A typed score is stored as an adjustment to the ticked lines. marks.js predicts this result for the page.
    """
    if not all(map(rubric.line, edit.tick)):
        raise EditRefused("That line is not in the rubric.")
    lines = tuple(sorted({*(old.lines if old else ()), *edit.tick}.difference(edit.untick)))
    total = rubrics.unclamped_score(item, rubric, lines)
    if edit.score is None:
        adjustment = rubrics.adjustment_of(item, rubric, old) if old else ZERO
        is_scored = bool(lines or adjustment or (old and not old.lines))
    elif edit.score.strip():
        score = _parse_score(item, edit.score)
        adjustment = ZERO if score == rubrics.clamp(item, total) else score - total
        is_scored = True
    else:
        adjustment, is_scored = ZERO, bool(lines)
    if not is_scored:
        return None
    return Mark(rubrics.clamp(item, total + adjustment), "", item.scale, lines=lines, adjustment=adjustment)


def _edit_typed_mark(item: Item, old: Mark | None, typed: str | None) -> Mark | None:
    """Return a mark with the `typed` score, or with the old score if that is None. An empty text removes the mark."""
    if typed is None:
        return Mark(old.score, "", item.scale) if old else None
    return Mark(_parse_score(item, typed), "", item.scale) if typed.strip() else None


def _parse_score(item: Item, typed: str) -> Fraction:
    """Parse a typed score, or `accept` or `reject` for held cases. Raise EditRefused if the item cannot take it."""
    if item.kind is ItemKind.HELD:
        if (decision := DECISIONS.get(typed.strip().lower())) is None:
            raise EditRefused("Accept the held cases with y, or reject them with r.")
        return decision
    score = _parse_points(typed)
    if not item.minimum <= score <= item.maximum:
        raise EditRefused(f"The score must be from {format_points(item.minimum)} to {format_points(item.maximum)}.")
    return score


def validate_comment_edit(book: Gradebook, key: str, texts: Mapping[str, str], edit: CommentEdit) -> ValidatedEdit:
    """Return the comment on a line of code before and after `edit`, or raise `EditRefused`.

    `texts` are the student's files by name, in which a comment's line may have moved since it was written.
    """
    new = LineComment(edit.file, edit.line, edit.code, _clean_text(edit.text))
    stored = book.students[key].line_comments
    old = next((each for each in stored if _is_same_line(anchors.locate(each, texts), new)), None)
    if (old.text if old else "") != edit.seen:
        raise EditConflict
    if not old and not new.text:
        raise EditRefused("There is nothing to take back.")
    anchored = anchors.with_context(new, texts) if new.text else None
    return ValidatedEdit(student=key, item="", before=EventValue(comment=old), after=EventValue(comment=anchored))


def _is_same_line(first: LineComment, second: LineComment) -> bool:
    return (first.file, first.line, first.code) == (second.file, second.line, second.code)


def validate_line_edit(book: Gradebook, item: Item, edit: LineEdit) -> ValidatedEdit:
    """Work out a rubric's line after `edit` adds, changes or removes it, or raise EditRefused."""
    if item.kind is not ItemKind.MANUAL:
        raise EditRefused("Only an item that is marked by hand has a rubric.")
    old = book.rubric(item.name).line(edit.id)
    if ((float(old.points), old.text) if old else None) != edit.seen:
        raise EditConflict
    text = " ".join(_clean_text(edit.text).split())
    if not text and (not old or old.written):
        raise EditRefused("Say what the line is for." + (" To remove it, take it out of the YAML." if old else ""))
    new = None
    if text:
        amount = _parse_points(edit.points)
        if abs(amount) > item.maximum:
            raise EditRefused(f"The whole item is worth only {format_points(item.maximum)}.")
        new = RubricEntry(edit.id, amount, text, old.written if old else None)
    return ValidatedEdit(student="", item=item.name, before=EventValue(line=old), after=EventValue(line=new))


def validate_undo(book: Gradebook, event_id: str) -> ValidatedEdit:
    """Return the edit that reverses an event of the history. Raise EditRefused if its target has changed since."""
    change = book.find_event(event_id)
    if not change or (change.student and change.student not in book.students):
        raise EditRefused("That change is too old to be undone.")
    current = _current_value(book, change)
    if _without_derived_fields(current) != _without_derived_fields(change.after):
        raise EditRefused("That has been changed again since. Undo the later change first.")
    earlier = change.before.mark
    if earlier and not all(book.rubric(change.item).line(each) for each in earlier.lines):
        raise EditRefused("The earlier mark has a line that has been removed from the rubric.")
    return ValidatedEdit(change.student, change.item, current, change.before)


def _without_derived_fields(value: EventValue) -> EventValue:
    """Return the value without the parts of its mark that a regrade or a change to the rubric may have updated."""
    if not value.mark:
        return value
    score = ZERO if value.mark.lines else value.mark.score
    mark = replace(value.mark, score=score, replaced=None, held=(), accepted=(), awaits_grading=False)
    return value._replace(mark=mark)


def _current_value(book: Gradebook, change: MarkEvent) -> EventValue:
    """Return what the book now holds for the comment, rubric line or mark that `change` was about."""
    if comment := change.after.comment or change.before.comment:
        stored = book.students[change.student].line_comments
        return EventValue(comment=next((each for each in stored if _is_same_line(each, comment)), None))
    if line := change.before.line or change.after.line:
        return EventValue(line=book.rubrics[change.item].line(line.id))
    return book.students[change.student].value(change.item)


def apply(book: Gradebook, items: Mapping[str, Item], edit: ValidatedEdit, event_id: str) -> None:
    """Store a validated edit in the book, log it in the history, and rescore the marks of its item."""
    key, item = edit.student, edit.item
    before, after = edit.before, edit.after
    if not key:
        _replace_line(book, item, before.line, after.line)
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
    book.log_event(key, item, before, after, event_id)
    if item in items:
        rubrics.rescore(book, items[item])


def _replace_line(book: Gradebook, item: str, old: RubricEntry | None, new: RubricEntry | None) -> None:
    """Add, replace or remove a line of the item's rubric. Raise EditRefused for removing one that is ticked."""
    lines = book.rubrics.setdefault(item, Rubric()).lines
    if old and new:
        lines[lines.index(old)] = new
    elif new:
        lines.append(new)
    elif old:
        if rubrics.students_with_line(book, item, old.id):
            raise EditRefused("Some students have this line. Untick it for them first, or set its points to 0.")
        lines.remove(old)


def _parse_points(text: str) -> Fraction:
    number = parse_number(text)
    if number is None:
        raise EditRefused(f"“{text[:30]}” is not a number. Write one like 7.5.")
    return number


def _clean_text(text: str) -> str:
    """Return the text stripped, and with lone surrogates replaced. Raise EditRefused if it is too long."""
    if len(text) > _MAX_TEXT_LENGTH:
        raise EditRefused(f"The text may have {_MAX_TEXT_LENGTH:,} characters at most.")
    return text.encode(errors="replace").decode().strip()

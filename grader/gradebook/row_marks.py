"""Applying a student's marks to their row, and listing what is still to be marked."""

from collections.abc import Mapping
from dataclasses import replace

from grader.gradebook import decisions, marks, rubrics
from grader.gradebook.book import Gradebook, Mark, OverriddenScore
from grader.gradebook.rows import GradeRow, MarkingTask
from grader.model.result import Part, Result
from grader.model.scheme import Item, ItemKind
from grader.model.text import clip, format_points, one_line, pluralize
from grader.reports import causes

_MAX_EVIDENCE_LENGTH = 2000


def apply_marks(
    row: GradeRow, result: Result, given: dict[Item, Mark], items: Mapping[str, Item], book: Gradebook
) -> None:
    """Set the row's result to the unmarked `result` plus the valid marks, and add a task for each missing one."""
    if positions := decisions.held_positions(result, row.work):
        row.held = {each: result.cases[position] for each, position in positions.items()}
        valid = {item: mark for item, mark in given.items() if mark.is_valid_for(item)}
        result = decisions.apply_decisions(result, positions, valid)
        row.undecided = [each for each, position in positions.items() if result.cases[position].is_held]
    row.unmarked = result
    accepted = {}
    for item in items.values():
        mark = given.get(item)
        if item.kind is ItemKind.HELD:
            if row.undecided:
                row.tasks.append(_held_task(result, item, row.undecided))
                if mark:
                    row.remarks.append("an earlier decision is about other cases")
        elif mark is None:
            if item.kind is ItemKind.MANUAL:
                row.tasks.append(_marking_task(result, item))
        elif mark.is_valid_for(item):
            accepted[item] = mark
            if item.kind is not ItemKind.MANUAL:
                _check_override(row, result, item, mark)
        else:
            reason = _outdated_reason(item, mark)
            row.tasks.append(_marking_task(result, item, f"Mark this again: {reason}."))
            row.remarks.append(f"{item.name} must be marked again")
            row.warnings.append(f"{row.key} needs a new mark for `{item.name}`: {reason}.")
            if not _is_in_manual_part(result, item):
                result = replace(result, needs_new_mark=True)
    lines = {item: rubrics.applied_lines(mark, book.rubric(item.name)) for item, mark in accepted.items()}
    row.result = marks.apply_marks(result, accepted, lines)


def _held_task(result: Result, item: Item, cases: list[str]) -> MarkingTask:
    """Return the task of accepting or rejecting the held cases with these ids."""
    text = f"Write `accept` or `reject` as the score of {pluralize(len(cases), 'held case')}."
    reasons = " | ".join(one_line(f"{each.title}: {each.message}") for each in causes.group_held(result.held))
    return MarkingTask(item, text, clip(reasons, _MAX_EVIDENCE_LENGTH), tuple(cases))


def _is_in_manual_part(result: Result, item: Item) -> bool:
    """Return whether the item is manual and no bonus, so that the total stays empty while it is pending."""
    return item.kind is ItemKind.MANUAL and all(case.part is Part.MANUAL for case in marks.item_cases(result, item))


def _marking_task(result: Result, item: Item, preface: str = "") -> MarkingTask:
    """Return the task of marking an item. For a manual one it has the YAML's instructions and the evidence."""
    if item.kind is not ItemKind.MANUAL:
        return MarkingTask(item, f"{preface} The score `none` restores the grader's own.")
    cases = marks.item_cases(result, item)
    text = " ".join([preface, *(case.message for case in cases)]).strip()
    evidence = " | ".join(one_line(str(each)) for case in cases for each in case.evidence)
    return MarkingTask(item, text, evidence)


def _outdated_reason(item: Item, mark: Mark) -> str:
    """Explain why a mark is no longer valid for its item."""
    old = f"it was {marks.describe_mark(mark)}"
    if mark.scale is None:
        return f"{old}, and nothing records out of how many points"
    if mark.scale.kind is not item.kind:
        change = "manual" if item.kind is ItemKind.MANUAL else "automatic"
        return f"{old}, and the group has become {change}"
    if mark.scale.maximum != item.maximum:
        change = f"from {format_points(mark.scale.maximum)} to {format_points(item.maximum)}"
        return f"{old}, and the maximum has changed {change}"
    return f"{old}, which is outside the range from {format_points(item.minimum)} to {format_points(item.maximum)}"


def _check_override(row: GradeRow, result: Result, item: Item, mark: Mark) -> None:
    """Warn in `row` if an override lowers the score, or if the grader's score has changed since it was given.

    For a new override, note in `row` the score that it replaces.
    """
    is_open = any(reason.item == item.name for reason in row.hold_reasons)
    score = None if is_open else marks.automatic_score(result, item)
    if mark.replaced is None:
        row.new_overrides[item.name] = mark, OverriddenScore(score)
    if score is None or score == mark.score:
        return
    subject = f"`{item.name}` of {row.key}"
    if mark.replaced is None:
        # The marker may have been looking at an older and lower score.
        if item.kind is ItemKind.OVERRIDE and mark.score < score:
            row.warnings.append(
                f"An override lowers {subject} from {format_points(score)} to {format_points(mark.score)}."
            )
    elif mark.replaced.score != score:
        before = "gave no score" if mark.replaced.score is None else f"gave {format_points(mark.replaced.score)}"
        row.remarks.append(
            f"{item.name} is set to {format_points(mark.score)}, but the grader gives {format_points(score)}"
        )
        row.warnings.append(
            f"{subject} was set to {format_points(mark.score)} when the grader {before}. "
            f"The grader gives {format_points(score)} now, but the mark still counts. "
            "Take it back with the score `none`, or confirm it with a new comment."
        )

"""The row that a student would have if one attempt counted, and the choice among such rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from grader.gradebook import anchors, submissions
from grader.gradebook.book import Mark
from grader.gradebook.candidates import UNKNOWN_SCORE
from grader.gradebook.late_bank import Days
from grader.gradebook.rows import GradeRow, MarkingTask
from grader.model import holds
from grader.model.attempts import EarlierAttempt
from grader.model.result import ZERO, CaseResult, Feedback, LineComment, Result, Verdict
from grader.model.scheme import Item


def with_line_comments(result: Result, comments: list[LineComment], files: Mapping[str, bytes]) -> Result:
    """Return the result with the comments at their current lines, and with each commented file among its sources."""
    texts = submissions.text_files(result, files)
    located = tuple(anchors.locate(each, texts) for each in comments)
    commented = {each.file: texts[each.file] for each in located if each.file in texts}
    return replace(result, sources={**result.sources, **commented}, line_comments=located)


def as_earlier_attempt(row: GradeRow, result: Result, number: int, earlier: EarlierAttempt, item: Item) -> Result:
    """Return the result with its automatic cases replaced by the platform's score for an earlier attempt.

    If that score is missing or not final, `row` gets a reason to hold its total.
    """
    score = earlier.score
    if score is None or not item.minimum <= score <= item.maximum:  # Such a score is from other cases than these.
        score, row.unconfirmed_points = ZERO, item.maximum
    elif earlier.if_accepted is not None:
        row.unconfirmed_points = earlier.if_accepted - score
    if row.unconfirmed_points:
        row.hold_reasons.append(UNKNOWN_SCORE)
    row.remarks.append(f"attempt {number} counts, but the files are those of a later one")
    text = f"Attempt {number} is the one that counts, so its score stands here."
    entry = CaseResult(
        item.group,
        f"Attempt {number}",
        hidden=False,
        verdict=Verdict.PASSED,
        score=score,
        max_score=result.max_score,
        feedback=Feedback(text),
    )
    return replace(result, cases=(entry, *(case for case in result.cases if case.is_pending)), notes=(text,))


def hold_total(row: GradeRow, given: Mapping[Item, Mark], items: Mapping[str, Item]) -> None:
    """Leave the row's total open, with a task for staff, for each of its hold reasons that no mark has settled."""
    assert row.result
    row.settled_reasons = [each for each in row.hold_reasons if items[each.item] in given]
    row.hold_reasons = [each for each in row.hold_reasons if items[each.item] not in given]
    if UNKNOWN_SCORE not in row.hold_reasons:
        row.unconfirmed_points = ZERO
        if row.result.total == 0:  # No penalty can lower that.
            row.hold_reasons.clear()
    for reason in row.hold_reasons:
        row.tasks.append(MarkingTask(items[reason.item], f"Held, because {reason.reason}. {reason.advice}"))
        row.result = replace(row.result, needs_new_mark=True)


def choose_best(options: Sequence[GradeRow]) -> GradeRow:
    """Return the best of a student's rows, which are oldest first. The latest wins a tie."""
    return max(reversed(options), key=_rank) if len(options) > 1 else options[0]


def days_wanted(options: Sequence[GradeRow]) -> Days:
    """Return the free days that the attempt that counts takes, whichever of the rows that turns out to be."""
    best = choose_best(options)
    if len(options) == 1 or _is_undecided(best):
        return Days.spanning(map(_days, options))
    # One that is undecided cannot beat the best, but it may equal it with fewer days.
    equals = [each for each in options if _possible_points(each) == _possible_points(best)]
    return Days(min(_days(each).least for each in equals), _days(best).most)


def _rank(row: GradeRow) -> tuple[bool, Fraction, bool, int]:
    """Return the sort key by which the best of a student's attempts is chosen.

    A withheld result might have been the best, so it outranks all others. A held one ranks as if it were accepted.
    Of equal ones, the one that takes fewer free days is better.
    """
    assert row.result
    is_held = bool(row.result.held or row.hold_reasons)
    return row.result.withheld, _possible_points(row), not is_held, -_days(row).least


def _possible_points(row: GradeRow) -> Fraction:
    """Return the most that the attempt can be worth after its penalty, without the points that are marked by hand."""
    assert row.result
    accepted = holds.accept_all(row.result)
    return (accepted.score or ZERO) + accepted.bonus + row.unconfirmed_points - accepted.late_penalty


def _is_undecided(row: GradeRow) -> bool:
    """Return whether the attempt may yet be worth less than its `_possible_points`, or not count at all."""
    assert row.result
    assert row.candidate
    return bool(row.candidate.hold_reason or row.hold_reasons or row.result.held or row.result.withheld)


def _days(row: GradeRow) -> Days:
    assert row.candidate
    return row.candidate.days

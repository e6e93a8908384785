"""The lines that a marker ticks, and the scores that they give."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from grader.gradebook.book import Gradebook, Mark, Rubric, RubricEntry
from grader.model.result import ZERO, RubricLine
from grader.model.scheme import Item
from grader.model.text import pluralize


def base_score(item: Item, rubric: Rubric) -> Fraction:
    """Return the score before any line is ticked: 0 if the lines add up, or else the item's maximum."""
    return ZERO if rubric.adds_up else item.maximum


def unclamped_score(item: Item, rubric: Rubric, ticked: Sequence[int]) -> Fraction:
    """Return the base score plus the points of the ticked lines, which may lie outside the item's range."""
    return sum((line.points for line in rubric.lines if line.id in ticked), base_score(item, rubric))


def clamp(item: Item, score: Fraction) -> Fraction:
    return min(max(score, item.minimum), item.maximum)


def adjustment_of(item: Item, rubric: Rubric, mark: Mark) -> Fraction:
    """Return how much the mark's typed score differs from what its ticked lines give. Later ticks keep that."""
    return mark.adjustment if mark.lines else mark.score - base_score(item, rubric)


def applied_lines(mark: Mark, rubric: Rubric) -> tuple[RubricLine, ...]:
    """Return the mark's ticked lines as the student sees them, with one more line for any adjustment."""
    lines = [RubricLine(line.points, line.text) for line in rubric.lines if line.id in mark.lines]
    if lines and mark.adjustment:
        lines.append(RubricLine(mark.adjustment, "Adjusted by the marker"))
    return tuple(lines)


def students_with_line(book: Gradebook, item: str, line: int) -> list[str]:
    """Return the keys of the students whose mark for the item has this rubric line ticked."""
    return [key for key, record in book.students.items() if item in record.marks and line in record.marks[item].lines]


def rescore(book: Gradebook, item: Item) -> None:
    """Recompute the score of each of the item's marks that has ticked lines, after the rubric has changed."""
    rubric = book.rubric(item.name)
    for record in book.students.values():
        mark = record.marks.get(item.name)
        if mark and mark.lines and mark.is_valid_for(item):
            score = clamp(item, unclamped_score(item, rubric, mark.lines) + mark.adjustment)
            record.marks[item.name] = replace(mark, score=score)


def sync_with_assignment(book: Gradebook, item: Item) -> Iterator[str]:
    """Update the book's rubric from the item's YAML, and rescore. Yield a warning for each removed line in use.

    Lines are matched by text. A change made on the marking page stays until the YAML changes that line too.
    """
    if not item.rubric and item.name not in book.rubrics:
        return
    rubric = book.rubrics.setdefault(item.name, Rubric())
    if not any(item.name in record.marks and record.marks[item.name].lines for record in book.students.values()):
        rubric.adds_up = bool(item.rubric) and all(line.points >= 0 for line in item.rubric)
    known = {line.written.text: line for line in rubric.lines if line.written}
    lines = []
    for written in item.rubric:
        if not (line := known.pop(written.text, None)):
            rubric.last_id += 1
            line = RubricEntry(rubric.last_id, written.points, written.text, written)
        lines.append(line if line.written == written else line._replace(points=written.points, written=written))
    for line in known.values():
        if students := students_with_line(book, item.name, line.id):
            lines.append(line)
            yield (
                f"`{line.text}` is no longer in the rubric of `{item.name}`, "
                f"but still counts for the {pluralize(len(students), 'student')} who had it."
            )
    rubric.lines = lines + [line for line in rubric.lines if not line.written]
    rescore(book, item)

"""The lines that a marker ticks, and the scores that they give."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from grader.gradebook.book import Gradebook, Mark, Rubric, RubricEntry
from grader.model.result import ZERO, RubricLine
from grader.model.scheme import Item
from grader.model.text import pluralize


def start_of(item: Item, rubric: Rubric) -> Fraction:
    return ZERO if rubric.adds_up else item.maximum


def total_of(item: Item, rubric: Rubric, ticked: Sequence[int]) -> Fraction:
    """It may lie outside the item's range."""
    return sum((line.points for line in rubric.lines if line.id in ticked), start_of(item, rubric))


def within_range(item: Item, score: Fraction) -> Fraction:
    return min(max(score, item.minimum), item.maximum)


def adjustment_of(item: Item, rubric: Rubric, mark: Mark) -> Fraction:
    """Return what a typed score adds to the lines. It stays for lines that are ticked later."""
    return mark.adjustment if mark.lines else mark.score - start_of(item, rubric)


def applied(mark: Mark, rubric: Rubric) -> tuple[RubricLine, ...]:
    """What the student is shown."""
    lines = [RubricLine(line.points, line.text) for line in rubric.lines if line.id in mark.lines]
    if lines and mark.adjustment:
        lines.append(RubricLine(mark.adjustment, "Adjusted by the marker"))
    return tuple(lines)


def users(book: Gradebook, item: str, line: int) -> list[str]:
    return [key for key, record in book.students.items() if item in record.marks and line in record.marks[item].lines]


def rescore(book: Gradebook, item: Item) -> None:
    """Bring the marks that have lines up to date with those lines."""
    rubric = book.rubrics.get(item.name, Rubric())
    for record in book.students.values():
        mark = record.marks.get(item.name)
        if mark and mark.lines and mark.is_valid_for(item):
            score = within_range(item, total_of(item, rubric, mark.lines) + mark.adjustment)
            record.marks[item.name] = replace(mark, score=score)


def follow_assignment(book: Gradebook, item: Item) -> Iterator[str]:
    """Enter what has changed in the item's `rubric` since the last run, and yield warnings.

    A line is known by its text. What was changed on the marking page stays until the YAML changes that line too.
    """
    if not item.rubric and item.name not in book.rubrics:
        return
    rubric = book.rubrics.setdefault(item.name, Rubric())
    if not any(item.name in record.marks and record.marks[item.name].lines for record in book.students.values()):
        rubric.adds_up = bool(item.rubric) and all(line.points >= 0 for line in item.rubric)
    known = {line.written.text: line for line in rubric.lines if line.written}
    lines = []
    for written in item.rubric:
        line = known.pop(written.text, None) or RubricEntry(rubric.new_id(), *written, written)
        lines.append(line if line.written == written else line._replace(points=written.points, written=written))
    for line in known.values():
        if having := users(book, item.name, line.id):
            lines.append(line)
            yield (
                f"`{line.text}` is no longer in the rubric of `{item.name}`, "
                f"but still counts for the {pluralize(len(having), 'student')} who had it."
            )
    rubric.lines = lines + [line for line in rubric.lines if not line.written]
    rescore(book, item)

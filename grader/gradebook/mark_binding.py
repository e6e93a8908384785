"""Recording what a new mark applies to, once the results that it is about are known."""

from dataclasses import replace

from grader.gradebook import decisions
from grader.gradebook.book import Gradebook, StudentRecord
from grader.gradebook.row_builder import RowBuilder
from grader.gradebook.rows import GradeRow
from grader.model.scheme import ItemKind
from grader.model.students import Student
from grader.model.text import clip, pluralize


def settle_held_cases(book: Gradebook, builder: RowBuilder, students: list[Student]) -> list[str]:
    """Bind each mark from a sheet that named no held cases to those that are held now. Return messages about it."""
    lines = []
    for student in students:
        key = student.person.key
        awaiting = {item: mark for item, mark in builder.own_marks(student).items() if mark.awaits_grading}
        if not awaiting:
            continue
        row = builder.build_row(student)
        for item, mark in awaiting.items():
            cases = row.held_for(item) if row.work in mark.work else []
            settled = decisions.with_settled_cases(mark, cases, earlier=mark)
            book.students[key].marks[item.name] = replace(settled, awaits_grading=False)
            if cases:
                names = clip(", ".join(row.held[each].name for each in cases), 200)
                lines.append(
                    f"The mark of {key} for `{item.name}` settles {pluralize(len(cases), 'held case')}: {names}."
                )
            elif item.kind is ItemKind.HELD:
                lines.append(f"The mark of {key} for `{item.name}` has no effect: no case of that work is held.")
    return lines


def record_overridden_scores(book: Gradebook, rows: list[GradeRow]) -> None:
    """Record what each new override replaced, so that a later run can tell when that has changed."""
    for row in rows:
        stored = book.students.get(row.key, StudentRecord()).marks
        for name, (mark, replaced) in row.new_overrides.items():
            if stored.get(name) == mark:
                stored[name] = replace(mark, replaced=replaced)

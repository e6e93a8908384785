"""What the marking page shows of a class, and how its edits reach the book. One thread at a time may use it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from grader.gradebook import marks, submissions
from grader.gradebook.book import Gradebook, Rubric, StudentRecord
from grader.gradebook.rows import GradeRow, RowBuilder, display_name
from grader.model.scheme import Item, ItemKind
from grader.model.students import Student
from grader.model.text import escape_controls, format_points
from grader.storage.digests import digest
from grader.web import edits, views
from grader.web.aliases import aliases
from grader.web.edits import CommentEdit, Conflict, Edit, MarkEdit, Refused, Update
from grader.web.highlight import coloured
from grader.web.publisher import ClassWatcher
from grader.web.views import Data, id_of

_MAX_LINES = 20_000


class NotFound(Exception):
    pass


class SaveResult(NamedTuple):
    saved: int  # how many of the edits, from the first on
    refusal: str = ""  # why the next one was not saved


class MarkingService:
    def __init__(self, out: Path) -> None:
        self._followed = ClassWatcher(out)
        self._folder = self._followed.folder
        # The browser keeps unsaved changes under it, so it outlasts the server, and no other class has it.
        self.class_id = digest({}, str(out.resolve()), self._followed.roll().facts.scheme.id)

    def overview(self) -> Data:
        """Return all that the page needs to act on a key: the items, and every student's marks."""
        revision = self._followed.revision()  # first, so that a change meanwhile is not missed
        roll, book = self._followed.roll(), self._folder.read_book()
        maker = roll.row_builder(book)
        items = sorted(self._items(), key=lambda item: item.kind is ItemKind.LATE_PENALTY)
        return {
            "revision": revision,
            "title": roll.facts.scheme.title,
            "items": [views.item(item, book.rubrics.get(item.name, Rubric())) for item in items],
            "students": [self._summary(student, book, maker, items) for student in roll.students],
        }

    def _summary(self, student: Student, book: Gradebook, maker: RowBuilder, items: list[Item]) -> Data:
        record = book.students.get(student.person.key, StudentRecord())
        given = maker.marks_of(student)
        handed_in = self._works(student)
        has_new_work = any(work not in mark.work for mark in given.values() for work in handed_in)
        held_row = self._held_row(student, maker)
        needs_row = has_new_work or maker.is_in_doubt(student)  # A row is slow to make.
        row = held_row or (maker.row(student) if needs_row else None)
        return {
            "id": id_of(student.person.key),
            "former_ids": list(map(id_of, record.former_keys)),
            "key": escape_controls(student.person.key),
            "name": escape_controls(display_name(student)),
            "handed_in": bool(student.attempts),
            "partners": [id_of(each.person.key) for each in maker.partners_of(student)],
            "held_groups": sorted({case.group for case in row.held.values()}) if row else [],
            "questions": views.questions(row, items) if row else {},
            "context": self._context(student, held_row),
            "automatic": _automatic(maker, student),
            "versions": record.versions,
            "marks": {
                item.name: views.mark(
                    item, book.rubrics.get(item.name, Rubric()), record.value(item.name), given.get(item), row
                )
                for item in items
                if item in given or item.name in record.unscored_comments
            },
        }

    def student(self, student_id: str) -> Data:
        """Return the student's work: what the grader found, the files, the comments on them, and the history."""
        book = self._folder.read_book()
        student, maker = self._find(student_id, book)
        row = maker.row(student)
        files, texts = self._files(row), self._texts(row)
        own = book.students.get(student.person.key, StudentRecord()).line_comments
        items = {item.name: item for item in self._items()}
        history = []
        for change in reversed(book.history):
            if change.student in ("", student.person.key):
                item, rubric = items.get(change.item), book.rubrics.get(change.item, Rubric())
                before = views.mark(item, rubric, change.before, None, row) if item else {}
                history.append(views.history_entry(change, texts, before))
        automatic = {
            name: marks.replaced_score(row.unmarked, item)
            for name, item in items.items()
            if row.unmarked and item.needs_reason
        }
        return views.outcome(row.result) | {
            "id": student_id,
            "work": row.work,
            "remarks": list(map(escape_controls, row.remarks)),
            "unused": [name for name, item in items.items() if row.result and not row.can_use(item)],
            "automatic": {name: format_points(score) for name, score in automatic.items() if score is not None},
            "held": views.held_reasons(row),
            "files": views.listing(row.result, files, texts),
            "aliases": aliases(files, [student, *maker.partners_of(student)]),
            "comments": [views.comment(each, texts) | {"is_own": each in own} for each in maker.comments_of(student)],
            "history": history,
        }

    def text(self, student_id: str, name: str) -> Data:
        student, maker = self._find(student_id, self._folder.read_book())
        texts = self._texts(maker.row(student))
        if name not in texts:
            raise NotFound
        code = _lines(texts[name])
        shown = code[:_MAX_LINES]
        return {"code": shown, "lines": coloured(name, "\n".join(shown)), "left_out": len(code) - len(shown)}

    def file(self, student_id: str, name: str) -> bytes:
        student, maker = self._find(student_id, self._folder.read_book())
        files = self._files(maker.row(student))
        if name not in files:
            raise NotFound
        return files[name]

    def apply(self, wanted: Sequence[Edit]) -> SaveResult:
        """Save the edits in order, up to the first that is refused. One that was saved before is passed over."""
        with self._folder.edit_book() as book:
            for position, edit in enumerate(wanted):
                try:
                    if not book.change(edit.id):
                        edits.apply(book, self._followed.roll().facts.scheme.items, self._check(book, edit), edit.id)
                except Refused as refusal:
                    return SaveResult(position, str(refusal))
                except NotFound:
                    return SaveResult(position, "The class no longer has this student or item.")
        return SaveResult(len(wanted))

    def _check(self, book: Gradebook, edit: Edit) -> Update:
        if edit.mark:
            return self._check_mark(book, edit.mark)
        if edit.comment:
            return self._check_comment(book, edit.comment)
        if edit.line:
            return edits.line_update(book, self._item(edit.line.item), edit.line)
        return edits.undo_update(book, edit.undo or "")

    def _check_mark(self, book: Gradebook, edit: MarkEdit) -> Update:
        item = self._item(edit.item)
        student, maker = self._find_enrolled(edit.student, book)
        context, automatic, *versions = self._version(book, maker, student, item)
        if edit.seen[:1] != (context,):
            raise Refused("The submission or the assignment has changed meanwhile.")
        if edit.seen[1:2] != (automatic,):
            raise Refused("The grader's own score has changed meanwhile.")
        if list(edit.seen[2:]) != versions:
            raise Conflict
        shown = maker.marks_of(student).get(item)
        return edits.mark_update(book, maker.row(student), item, shown, self._works(student), edit)

    def _version(self, book: Gradebook, maker: RowBuilder, student: Student, item: Item) -> list[str]:
        """Return the student's context, the scores that the mark replaces, and the ids of the item's last changes.

        Partners' changes count too. The page chooses the ids of its changes, so it knows what this will be before
        they are saved.
        """
        team = [student] if item.needs_reason else [student, *maker.partners_of(student)]
        versions = [book.students.get(each.person.key, StudentRecord()).versions.get(item.name, "") for each in team]
        automatic = _automatic(maker, student)[item.name] if item.needs_reason else ""
        return [self._context(student, self._held_row(student, maker)), automatic, *versions]

    def _context(self, student: Student, held_row: GradeRow | None) -> str:
        """Return a digest of what marks are given for: the submissions, their held cases, and the items' scales."""
        scales = [(item.name, item.scale) for item in self._followed.roll().facts.scheme.items.values()]
        return digest({}, self._works(student), sorted(held_row.held) if held_row else [], scales)

    def _check_comment(self, book: Gradebook, edit: CommentEdit) -> Update:
        student, maker = self._find_enrolled(edit.student, book)
        row = maker.row(student)
        texts = self._texts(row)
        if not edit.file:
            listing = views.listing(row.result, self._files(row), texts)
            names = [file["name"] for file in listing if file["kind"] == "text" and file["open"]]
            places = [(name, *line) for name in names for line in enumerate(_lines(texts[name])[:_MAX_LINES], 1)]
            if not places:
                raise Refused("This student has no code to comment on.")
            file, line, code = places[max(1, min(edit.line, len(places))) - 1]
            edit = edit._replace(file=file, line=line, code=code)
        return edits.comment_update(book, student.person.key, texts, edit)

    def _items(self) -> list[Item]:
        facts = self._followed.roll().facts
        return [item for item in facts.scheme.items.values() if item.kind is not ItemKind.HELD or facts.held]

    def _item(self, name: str) -> Item:
        items = self._followed.roll().facts.scheme.items
        if name not in items:
            raise NotFound
        return items[name]

    def _find(self, student_id: str, book: Gradebook) -> tuple[Student, RowBuilder]:
        roll = self._followed.roll()
        current = {student.person.key: student for student in roll.students}
        # A change may have waited in a browser while a run gave its student a new key.
        former = {
            old: current[key] for key in current if key in book.students for old in book.students[key].former_keys
        }
        for key, student in (former | current).items():
            if id_of(key) == student_id:
                return student, roll.row_builder(book)
        raise NotFound

    def _find_enrolled(self, student_id: str, book: Gradebook) -> tuple[Student, RowBuilder]:
        student, maker = self._find(student_id, book)
        if student.person.key not in book.students:
            raise Refused("This student has a new name in a run that is going on. Wait for its end.")
        return student, maker

    def _held_row(self, student: Student, maker: RowBuilder) -> GradeRow | None:
        return maker.row(student) if student.person.key in self._followed.roll().facts.held else None

    def _works(self, student: Student) -> tuple[str, ...]:
        graded = self._followed.roll().graded
        return tuple(graded[attempt].work for attempt in student.attempts)

    def _files(self, row: GradeRow) -> dict[str, bytes]:
        return self._followed.roll().works.files(row.work)

    def _texts(self, row: GradeRow) -> dict[str, str]:
        return submissions.texts(row.result, self._files(row)) if row.result else {}


def _automatic(maker: RowBuilder, student: Student) -> dict[str, str]:
    return {name: " ".join(map(str, scores)) for name, scores in maker.automatic_scores(student).items()}


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")

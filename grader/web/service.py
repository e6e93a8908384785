"""What the marking page shows of a class, and how its edits reach the book. One thread at a time may use it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.course.saved_class import SavedClass
from grader.gradebook import marks, submissions
from grader.gradebook.book import Gradebook
from grader.gradebook.row_builder import RowBuilder
from grader.gradebook.rows import GradeRow
from grader.model.course import Course
from grader.model.scheme import Item, ItemKind
from grader.model.students import Student
from grader.model.text import escape_controls, format_points
from grader.storage.digests import digest
from grader.web import edits, views
from grader.web.edits import CommentEdit, Edit, EditConflict, EditRefused, MarkEdit, ValidatedEdit
from grader.web.highlight import highlight_lines
from grader.web.publisher import ClassWatcher
from grader.web.views import JsonObject, page_id

_MAX_LINES = 20_000


class NotFound(Exception):
    pass


class SaveResult(NamedTuple):
    saved: int  # how many of the edits, from the first on
    refusal: str = ""  # why the next one was not saved


class MarkingService:
    def __init__(self, out: Path, last_valid: Course | None = None) -> None:
        """Load the class that `grader class` saved. The arguments are those of `SavedClass`."""
        self._watcher = ClassWatcher(SavedClass(out, last_valid))
        self._output = self._watcher.output
        self.out, self.notices = self._output.out, self._watcher.notices
        self._results = self._watcher.results()  # It is renewed only at the start of a request.
        # The browser keeps unsaved changes under it, so it outlasts the server, and no other class has it.
        self.class_id = digest({}, str(self.out.resolve()), self._results.info.scheme.id)
        self._overview: JsonObject = {}

    def overview(self) -> JsonObject:
        """Return all that the page needs to act on a key: the items, and every student's marks."""
        revision = self._watcher.revision()  # first, so that a change meanwhile is not missed
        if revision != self._overview.get("revision"):  # Each open page asks every few seconds.
            book = self._read_class()
            results = self._results
            builder = RowBuilder(results, book)
            rows = builder.build_rows()
            has_held_cases = any(each.result.held for each in results.graded.values())
            items = [item for item in self._items().values() if item.kind is not ItemKind.HELD or has_held_cases]
            items.sort(key=lambda item: item.kind is ItemKind.LATE_PENALTY)
            self._overview = {
                "revision": revision,
                "title": results.info.scheme.title,
                "items": [views.item_view(item, book.rubric(item.name)) for item in items],
                "students": [self._student_summary(row, book, builder, items) for row in rows],
            }
        return self._overview

    def _student_summary(self, row: GradeRow, book: Gradebook, builder: RowBuilder, items: list[Item]) -> JsonObject:
        """Return one student's entry in the overview: their marks, partners, open questions and versions."""
        student = row.student
        record = builder.records[student]
        given = builder.marks_with_partners(student, student.attempts)
        return {
            "id": page_id(student.person.key),
            "former_ids": list(map(page_id, record.former_keys)),
            "key": escape_controls(student.person.key),
            "name": escape_controls(row.name),
            "handed_in": bool(student.attempts),
            "partners": [page_id(each.person.key) for each in builder.partners_of(student)],
            "held_groups": sorted({case.group for case in row.held.values()}),
            "questions": views.questions(row, items),
            "context": self._context(row),
            "automatic": {item.name: _automatic_version(builder, student, item) for item in items},
            "versions": dict(record.versions),  # An edit changes the record even if it then cannot be saved.
            "marks": {
                item.name: views.mark_view(item, book.rubric(item.name), record.value(item.name), given.get(item), row)
                for item in items
                if item in given or item.name in record.unscored_comments
            },
        }

    def student(self, student_id: str) -> JsonObject:
        """Return the student's work: what the grader found, the files, the comments on them, and the history."""
        book = self._read_class()
        row, builder = self._find_row(student_id, book)
        student = row.student
        files, texts = self._submitted_files(row), self._text_files(row)
        own = builder.records[student].line_comments
        items = self._items()
        history = []
        for change in reversed(book.history):
            if change.student in ("", student.person.key):
                item = items.get(change.item)
                before = views.mark_view(item, book.rubric(item.name), change.before, None, row) if item else {}
                history.append(views.history_entry(change, texts, before))
        automatic = {
            name: marks.automatic_score(row.unmarked, item)
            for name, item in items.items()
            if row.unmarked and item.needs_reason
        }
        return views.result_view(row.result) | {
            "id": student_id,
            "work": row.work,
            "remarks": list(map(escape_controls, row.remarks)),
            "unused": [name for name, item in items.items() if row.result and not row.can_use(item)],
            "automatic": {name: format_points(score) for name, score in automatic.items() if score is not None},
            "held": views.held_reasons(row),
            "files": views.file_listing(row.result, files, texts),
            "comments": [
                views.comment_view(each, texts) | {"is_own": each in own} for each in builder.comments_of(student)
            ],
            "history": history,
        }

    def text(self, student_id: str, name: str) -> JsonObject:
        """Return the highlighted lines of one of the student's text files. Raise NotFound if there is none."""
        row, _ = self._find_row(student_id, self._read_class())
        texts = self._text_files(row)
        if name not in texts:
            raise NotFound
        code = _split_lines(texts[name])
        shown = code[:_MAX_LINES]
        return {"code": shown, "lines": highlight_lines(name, "\n".join(shown)), "left_out": len(code) - len(shown)}

    def file(self, student_id: str, name: str) -> bytes:
        """Return the bytes of one of the student's files. Raise NotFound if there is none."""
        row, _ = self._find_row(student_id, self._read_class())
        files = self._submitted_files(row)
        if name not in files:
            raise NotFound
        return files[name]

    def apply(self, requested: Sequence[Edit]) -> SaveResult:
        """Save the edits in order, up to the first that is refused. One whose id was saved before is skipped."""
        with self._output.book.edit() as book:
            self._results = self._watcher.results()
            for position, edit in enumerate(requested):
                try:
                    if not book.find_event(edit.id):
                        edits.apply(book, self._items(), self._validate(book, edit), edit.id)
                except EditRefused as refusal:
                    return SaveResult(position, str(refusal))
                except NotFound:
                    return SaveResult(position, "The class no longer has this student or item.")
        return SaveResult(len(requested))

    def _validate(self, book: Gradebook, edit: Edit) -> ValidatedEdit:
        """Validate an edit of any kind against the book. Raise EditRefused or NotFound if it cannot be saved."""
        if edit.mark:
            return self._validate_mark(book, edit.mark)
        if edit.comment:
            return self._validate_comment(book, edit.comment)
        if edit.line:
            return edits.validate_line_edit(book, self._find_item(edit.line.item), edit.line)
        return edits.validate_undo(book, edit.undo or "")

    def _validate_mark(self, book: Gradebook, edit: MarkEdit) -> ValidatedEdit:
        """Validate an edit of a mark, refusing it if the marker saw another version than the current one.

        A version is the student's context, the scores that the mark replaces, and the id of each team member's last
        change to the item. The page chooses those ids, so it knows the next version before its change is saved.
        """
        item = self._find_item(edit.item)
        row, builder = self._find_enrolled(edit.student, book)
        student = row.student
        team = [student] if item.needs_reason else [student, *builder.partners_of(student)]
        if edit.seen[:1] != (self._context(row),):
            raise EditRefused("The submission or the assignment has changed meanwhile.")
        if edit.seen[1:2] != (_automatic_version(builder, student, item),):
            raise EditRefused("The grader's own score has changed meanwhile.")
        if list(edit.seen[2:]) != [builder.records[each].versions.get(item.name, "") for each in team]:
            raise EditConflict
        shown = builder.marks_with_partners(student, student.attempts).get(item)
        return edits.validate_mark_edit(book, row, item, shown, self._work_digests(student), edit)

    def _context(self, row: GradeRow) -> str:
        """Return a digest of what marks are given for: the submissions, their held cases, and the items' scales."""
        scales = [(item.name, item.scale) for item in self._items().values()]
        return digest({}, self._work_digests(row.student), sorted(row.held), scales)

    def _validate_comment(self, book: Gradebook, edit: CommentEdit) -> ValidatedEdit:
        """Validate an edit of a comment on code.

        If it names no file, the page had not received the code yet, and its line counts through the files that open.
        """
        row, _ = self._find_enrolled(edit.student, book)
        texts = self._text_files(row)
        if not edit.file:
            listing = views.file_listing(row.result, self._submitted_files(row), texts)
            names = [file["name"] for file in listing if file["kind"] == "text" and file["open"]]
            places = [(name, *line) for name in names for line in enumerate(_split_lines(texts[name])[:_MAX_LINES], 1)]
            if not places:
                raise EditRefused("This student has no code to comment on.")
            file, line, code = places[max(1, min(edit.line, len(places))) - 1]
            edit = edit._replace(file=file, line=line, code=code)
        return edits.validate_comment_edit(book, row.key, texts, edit)

    def _read_class(self) -> Gradebook:
        """Renew the class's results, and return its book."""
        self._results = self._watcher.results()
        return self._output.book.read()

    def _items(self) -> Mapping[str, Item]:
        return self._results.info.scheme.items

    def _find_item(self, name: str) -> Item:
        if name not in self._items():
            raise NotFound
        return self._items()[name]

    def _find_row(self, student_id: str, book: Gradebook) -> tuple[GradeRow, RowBuilder]:
        """Return the row of the student with this page id, and its builder; or raise NotFound."""
        builder = RowBuilder(self._results, book)
        # A change may have waited in a browser while a run gave its student a new key.
        by_key = {key: student for student, record in builder.records.items() for key in record.former_keys}
        by_key |= {student.person.key: student for student in builder.records}
        for key, student in by_key.items():
            if page_id(key) == student_id:
                return builder.build_row(student), builder
        raise NotFound

    def _find_enrolled(self, student_id: str, book: Gradebook) -> tuple[GradeRow, RowBuilder]:
        """Like `_find_row`, but raise EditRefused while a concurrent run has given the student a new key."""
        row, builder = self._find_row(student_id, book)
        if row.key not in book.students:
            raise EditRefused("This student has a new name in a run that is going on. Wait for its end.")
        return row, builder

    def _work_digests(self, student: Student) -> tuple[str, ...]:
        """Return the digest of each of the student's attempts."""
        graded = self._results.graded
        return tuple(graded[attempt].work for attempt in student.attempts)

    def _submitted_files(self, row: GradeRow) -> dict[str, bytes]:
        return self._results.submissions.read(row.work)

    def _text_files(self, row: GradeRow) -> dict[str, str]:
        """Return the texts of the submission that counts for the row, by the names that comments use."""
        return submissions.text_files(row.result, self._submitted_files(row)) if row.result else {}


def _automatic_version(builder: RowBuilder, student: Student, item: Item) -> str:
    """Return the grader's scores for an item as one string, by which an override detects that they have changed."""
    return " ".join(map(str, builder.automatic_scores(student, item))) if item.needs_reason else ""


def _split_lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")

"""What the marking page shows of a class, and how its edits reach the book. One thread at a time may use it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from grader.gradebook import marks, submissions
from grader.gradebook.book import Gradebook, Rubric, StudentRecord
from grader.gradebook.row_builder import RowBuilder
from grader.gradebook.rows import GradeRow, display_name
from grader.model.scheme import Item, ItemKind
from grader.model.students import Student
from grader.model.text import escape_controls, format_points
from grader.storage.digests import digest
from grader.web import edits, views
from grader.web.aliases import file_aliases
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
    def __init__(self, out: Path) -> None:
        self._watcher = ClassWatcher(out)
        self._output = self._watcher.output
        # The browser keeps unsaved changes under it, so it outlasts the server, and no other class has it.
        self.class_id = digest({}, str(out.resolve()), self._watcher.results().info.scheme.id)

    def overview(self) -> JsonObject:
        """Return all that the page needs to act on a key: the items, and every student's marks."""
        revision = self._watcher.revision()  # first, so that a change meanwhile is not missed
        results, book = self._watcher.results(), self._output.read_book()
        builder = RowBuilder(results, book)
        items = sorted(self._items(), key=lambda item: item.kind is ItemKind.LATE_PENALTY)
        return {
            "revision": revision,
            "title": results.info.scheme.title,
            "items": [views.item_view(item, book.rubrics.get(item.name, Rubric())) for item in items],
            "students": [self._student_summary(student, book, builder, items) for student in results.students],
        }

    def _student_summary(self, student: Student, book: Gradebook, builder: RowBuilder, items: list[Item]) -> JsonObject:
        """Return one student's entry in the overview: their marks, partners, open questions and versions."""
        record = book.students.get(student.person.key, StudentRecord())
        given = builder.marks_of(student)
        handed_in = self._work_digests(student)
        has_new_work = any(work not in mark.work for mark in given.values() for work in handed_in)
        held_row = self._held_row(student, builder)
        needs_row = has_new_work or builder.may_need_decision(student)  # A row is slow to make.
        row = held_row
        if needs_row and not row:
            row = builder.build_row(student)
        return {
            "id": page_id(student.person.key),
            "former_ids": list(map(page_id, record.former_keys)),
            "key": escape_controls(student.person.key),
            "name": escape_controls(display_name(student)),
            "handed_in": bool(student.attempts),
            "partners": [page_id(each.person.key) for each in builder.partners_of(student)],
            "held_groups": sorted({case.group for case in row.held.values()}) if row else [],
            "questions": views.questions(row, items) if row else {},
            "context": self._context(student, held_row),
            "automatic": _automatic_versions(builder, student),
            "versions": record.versions,
            "marks": {
                item.name: views.mark_view(
                    item, book.rubrics.get(item.name, Rubric()), record.value(item.name), given.get(item), row
                )
                for item in items
                if item in given or item.name in record.unscored_comments
            },
        }

    def student(self, student_id: str) -> JsonObject:
        """Return the student's work: what the grader found, the files, the comments on them, and the history."""
        book = self._output.read_book()
        student, builder = self._find(student_id, book)
        row = builder.build_row(student)
        files, texts = self._submitted_files(row), self._text_files(row)
        own = book.students.get(student.person.key, StudentRecord()).line_comments
        items = {item.name: item for item in self._items()}
        history = []
        for change in reversed(book.history):
            if change.student in ("", student.person.key):
                item, rubric = items.get(change.item), book.rubrics.get(change.item, Rubric())
                before = views.mark_view(item, rubric, change.before, None, row) if item else {}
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
            "aliases": file_aliases(files, [student, *builder.partners_of(student)]),
            "comments": [
                views.comment_view(each, texts) | {"is_own": each in own} for each in builder.comments_of(student)
            ],
            "history": history,
        }

    def text(self, student_id: str, name: str) -> JsonObject:
        """Return the highlighted lines of one of the student's text files. Raise NotFound if there is none."""
        student, builder = self._find(student_id, self._output.read_book())
        texts = self._text_files(builder.build_row(student))
        if name not in texts:
            raise NotFound
        code = _split_lines(texts[name])
        shown = code[:_MAX_LINES]
        return {"code": shown, "lines": highlight_lines(name, "\n".join(shown)), "left_out": len(code) - len(shown)}

    def file(self, student_id: str, name: str) -> bytes:
        """Return the bytes of one of the student's files. Raise NotFound if there is none."""
        student, builder = self._find(student_id, self._output.read_book())
        files = self._submitted_files(builder.build_row(student))
        if name not in files:
            raise NotFound
        return files[name]

    def apply(self, requested: Sequence[Edit]) -> SaveResult:
        """Save the edits in order, up to the first that is refused. One whose id was saved before is skipped."""
        with self._output.edit_book() as book:
            for position, edit in enumerate(requested):
                try:
                    if not book.find_event(edit.id):
                        validated = self._validate(book, edit)
                        edits.apply(book, self._watcher.results().info.scheme.items, validated, edit.id)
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
        """Validate an edit of a mark, refusing it if the marker saw another version than the current one."""
        item = self._find_item(edit.item)
        student, builder = self._find_enrolled(edit.student, book)
        context, automatic, *versions = self._version(book, builder, student, item)
        if edit.seen[:1] != (context,):
            raise EditRefused("The submission or the assignment has changed meanwhile.")
        if edit.seen[1:2] != (automatic,):
            raise EditRefused("The grader's own score has changed meanwhile.")
        if list(edit.seen[2:]) != versions:
            raise EditConflict
        shown = builder.marks_of(student).get(item)
        row = builder.build_row(student)
        return edits.validate_mark_edit(book, row, item, shown, self._work_digests(student), edit)

    def _version(self, book: Gradebook, builder: RowBuilder, student: Student, item: Item) -> list[str]:
        """Return the version of a mark, which an edit must have seen in order to be saved.

        It is the student's context, the scores that the mark replaces, and the id of each team member's last change
        to the item. The page chooses those ids, so it knows the next version before its change is saved.
        """
        team = [student] if item.needs_reason else [student, *builder.partners_of(student)]
        versions = [book.students.get(each.person.key, StudentRecord()).versions.get(item.name, "") for each in team]
        automatic = _automatic_versions(builder, student)[item.name] if item.needs_reason else ""
        return [self._context(student, self._held_row(student, builder)), automatic, *versions]

    def _context(self, student: Student, held_row: GradeRow | None) -> str:
        """Return a digest of what marks are given for: the submissions, their held cases, and the items' scales."""
        scales = [(item.name, item.scale) for item in self._watcher.results().info.scheme.items.values()]
        return digest({}, self._work_digests(student), sorted(held_row.held) if held_row else [], scales)

    def _validate_comment(self, book: Gradebook, edit: CommentEdit) -> ValidatedEdit:
        """Validate an edit of a comment on code.

        If it names no file, the page had not received the code yet, and its line counts through the files that open.
        """
        student, builder = self._find_enrolled(edit.student, book)
        row = builder.build_row(student)
        texts = self._text_files(row)
        if not edit.file:
            listing = views.file_listing(row.result, self._submitted_files(row), texts)
            names = [file["name"] for file in listing if file["kind"] == "text" and file["open"]]
            places = [(name, *line) for name in names for line in enumerate(_split_lines(texts[name])[:_MAX_LINES], 1)]
            if not places:
                raise EditRefused("This student has no code to comment on.")
            file, line, code = places[max(1, min(edit.line, len(places))) - 1]
            edit = edit._replace(file=file, line=line, code=code)
        return edits.validate_comment_edit(book, student.person.key, texts, edit)

    def _items(self) -> list[Item]:
        """Return the items that the page offers. That for held cases is left out if nobody has any."""
        info = self._watcher.results().info
        return [item for item in info.scheme.items.values() if item.kind is not ItemKind.HELD or info.held]

    def _find_item(self, name: str) -> Item:
        items = self._watcher.results().info.scheme.items
        if name not in items:
            raise NotFound
        return items[name]

    def _find(self, student_id: str, book: Gradebook) -> tuple[Student, RowBuilder]:
        """Return the student with this page id, current or former, and a row builder; or raise NotFound."""
        results = self._watcher.results()
        current = {student.person.key: student for student in results.students}
        # A change may have waited in a browser while a run gave its student a new key.
        former: dict[str, Student] = {}
        for key, student in current.items():
            former |= dict.fromkeys(book.students.get(key, StudentRecord()).former_keys, student)
        for key, student in (former | current).items():
            if page_id(key) == student_id:
                return student, RowBuilder(results, book)
        raise NotFound

    def _find_enrolled(self, student_id: str, book: Gradebook) -> tuple[Student, RowBuilder]:
        """Like `_find`, but raise EditRefused while a concurrent run has moved the student's record to a new key."""
        student, builder = self._find(student_id, book)
        if student.person.key not in book.students:
            raise EditRefused("This student has a new name in a run that is going on. Wait for its end.")
        return student, builder

    def _held_row(self, student: Student, builder: RowBuilder) -> GradeRow | None:
        """Return the student's row if they have held cases, or else None, which saves building it."""
        return builder.build_row(student) if student.person.key in self._watcher.results().info.held else None

    def _work_digests(self, student: Student) -> tuple[str, ...]:
        """Return the digest of each of the student's attempts."""
        graded = self._watcher.results().graded
        return tuple(graded[attempt].work for attempt in student.attempts)

    def _submitted_files(self, row: GradeRow) -> dict[str, bytes]:
        return self._watcher.results().submissions.read(row.work)

    def _text_files(self, row: GradeRow) -> dict[str, str]:
        return submissions.text_files(row.result, self._submitted_files(row)) if row.result else {}


def _automatic_versions(builder: RowBuilder, student: Student) -> dict[str, str]:
    """Return, by item, the grader's scores as one string, by which an override detects that they have changed."""
    return {name: " ".join(map(str, scores)) for name, scores in builder.automatic_scores(student).items()}


def _split_lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")

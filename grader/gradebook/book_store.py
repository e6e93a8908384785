"""One assignment's marks, rubrics and events in the database."""

from collections.abc import Iterator
from contextlib import contextmanager

from grader.gradebook.book import Gradebook, MarkEvent, Rubric, StudentRecord
from grader.gradebook.database import Database, Table
from grader.gradebook.tables import decode, encode, read_records, replace_records

TABLES = (Table.MARKS, Table.RUBRICS, Table.EVENTS)
_MAX_UNDO = 500  # events


class BookStore:
    def __init__(self, database: Database, assignment: str) -> None:
        self._database = database
        self._assignment = assignment
        self._cached: tuple[int, Gradebook] | None = None

    def revision(self) -> int:
        """Return a number that changes with the book."""
        return self._database.revision(TABLES, self._assignment)

    def read(self) -> Gradebook:
        """Return the book as it is now, with its latest events. It is cached: change it only in `edit`."""
        database, assignment = self._database, self._assignment
        with database.snapshot():
            revision = self.revision()
            if not self._cached or self._cached[0] != revision:
                events = database.read_last(Table.EVENTS, assignment, _MAX_UNDO)
                book = Gradebook(
                    assignment,
                    students=read_records(database, Table.MARKS, assignment, StudentRecord),
                    rubrics=read_records(database, Table.RUBRICS, assignment, Rubric),
                    history=[decode(database, MarkEvent, each) for each in events],
                )
                self._cached = revision, _with_current_keys(book)
        return self._cached[1]

    @contextmanager
    def edit(self) -> Iterator[Gradebook]:
        """Yield the book in a transaction, and store what the block has changed unless it raises.

        The transaction must be the outermost one, or else this store must not be used after that one has failed.
        """
        with self._database.transaction():
            book = self.read()
            self._cached = None
            known_events = len(book.history)
            yield book
            self.save(book, known_events)
            revision = self.revision()
        del book.history[:-_MAX_UNDO]
        self._cached = revision, _with_current_keys(book)

    def save(self, book: Gradebook, known_events: int = 0) -> None:
        """Store the book. The first `known_events` of its history are stored already."""
        database, assignment = self._database, self._assignment
        with database.transaction():
            replace_records(database, Table.MARKS, assignment, book.students)
            replace_records(database, Table.RUBRICS, assignment, book.rubrics)
            events = book.history[known_events:]
            database.append(Table.EVENTS, assignment, {str(event.number): encode(event) for event in events})


def _with_current_keys(book: Gradebook) -> Gradebook:
    """Make the book's events name each student by today's key, and return it. The stored rows keep the key they had."""
    current = {old: key for key, record in book.students.items() for old in record.former_keys}
    for position, event in enumerate(book.history):
        if event.student in current and event.student not in book.students:
            book.history[position] = event._replace(student=current[event.student])
    return book

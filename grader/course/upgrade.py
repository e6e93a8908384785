"""Importing an output folder's older files into the gradebook.

Older releases kept the marks in `book.json` and the results in `class.json`. A class that was graded before its course
had a course.yaml has a gradebook of its own. Each is imported in one transaction, which also records its digest, and is
put aside only afterwards. So a command that is killed in between neither loses it nor imports it twice.
"""

import json
import shutil
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from grader.course import class_file
from grader.gradebook import migration
from grader.gradebook.database import Table
from grader.gradebook.migration import MigratedBook
from grader.gradebook.output_dir import STATE, OutputDir, database_in
from grader.model.errors import UsageError
from grader.storage.digests import digest, file_digest

BOOK = "book.json"
ReadFirstBook = Callable[[Mapping[str, Any], Path], MigratedBook]  # is given a book of format 1, and its folder


def import_older_files(output: OutputDir, read_first_book: ReadFirstBook | None = None) -> list[str]:
    """Import all that the class has outside the gradebook, and return a line to print about each.

    A book of format 1 needs the submissions, so it is left alone without `read_first_book`.
    """
    lines = _import_gradebook(output)
    course_out = output.database.path.parent.parent
    for folder in dict.fromkeys([output.out, course_out]):  # The latter was the --out of a single class.
        if folder == output.out or assignment_in(folder) == output.assignment:
            lines += _import_book(output, folder, read_first_book)
    return lines


def assignment_in(out: Path) -> str | None:
    """Return the id of the assignment whose `book.json` the folder has, if it has one."""
    path = out / STATE / BOOK
    return str(_parse_book(path, path.read_bytes()).get("assignment")) if path.exists() else None


def _import_gradebook(output: OutputDir) -> list[str]:
    """Merge the class's own gradebook, if it has one, into the course's."""
    with closing(database_in(output.out)) as own:
        if own.path == output.database.path or not own.path.exists():
            return []
        if others := set(own.assignments()) - {output.assignment}:
            raise UsageError(f"{output.out} holds the grades of `{min(others)}`. Move that folder.")
        name = file_digest(own.path)  # first, as closing a file drops the process's locks on it
        with own.transaction(), output.database.transaction():
            if _is_new_import(output, own.path, name):
                output.database.merge(own)
    backup = own.path.replace(own.path.with_stem("gradebook-before-course"))
    return [f"The course's gradebook has taken in that of `{output.assignment}`. The old one is {backup}."]


def _import_book(output: OutputDir, folder: Path, read_first_book: ReadFirstBook | None) -> list[str]:
    """Import the `book.json` and the `class.json` of a folder, if it has them."""
    state = folder / STATE
    path = state / BOOK
    if not path.exists():
        return []
    data = path.read_bytes()
    fields = _parse_book(path, data)
    if fields.get("assignment", output.assignment) != output.assignment:
        raise UsageError(f"{folder} holds the grades of `{fields['assignment']}`. Give another --out.")
    try:
        if fields["format"] > 1:
            book, sheets = migration.read_book(fields)
        elif read_first_book:
            book, sheets = read_first_book(fields, folder)
        else:
            return []
    except (ValueError, RecursionError) as error:
        raise _damage_error(path, error) from None

    with output.database.transaction():
        if _is_new_import(output, path, digest({"": data})):
            output.book.save(book)
            output.database.append(Table.SHEETS, output.assignment, dict.fromkeys(sheets, "true"))
            class_file.import_class(state, output.classes, output.database)
    if output.classes.read_class():
        for name in class_file.FILES:
            (state / name).unlink(missing_ok=True)
        for name in class_file.FOLDERS:
            shutil.rmtree(state / name, ignore_errors=True)
    backup = path.replace(state / f"book-format-{fields['format']}.json")
    return [f"The marks have moved to {output.database.path}. The old book is {backup}."]


def _is_new_import(output: OutputDir, path: Path, name: str) -> bool:
    """Record that the file with the digest `name` is imported, and return False if it was before.

    Raise UsageError if the gradebook has other records of the assignment, as neither is known to be the right ones.
    """
    database = output.database
    if name in database.read(Table.IMPORTS, output.assignment):
        return False
    if output.book.revision():
        raise UsageError(
            f"Both {path} and {database.path} have records of `{output.assignment}`. "
            f"To go on with the second, move {path.name} away. Marks that only it has must then be given again."
        )
    database.append(Table.IMPORTS, output.assignment, {name: json.dumps(path.name)})
    return True


def _parse_book(path: Path, data: bytes) -> dict[str, Any]:
    """Parse the JSON of a book. Raise UsageError unless it states a format that can be read."""
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise _damage_error(path, error) from None
    version = fields.get("format") if isinstance(fields, dict) else None
    if type(version) is not int or not 1 <= version <= migration.LAST_FORMAT:
        raise _damage_error(path, "it does not state a known format")
    return dict(fields)


def _damage_error(path: Path, cause: object) -> UsageError:
    return UsageError(
        f"{path} is damaged: {cause}. It holds the marks. Repair it or restore a copy; "
        "or move it away, and give your marks again with --marks."
    )

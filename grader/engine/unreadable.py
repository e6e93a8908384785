"""Keeping a student's source files that are not text away from the languages, which must be able to read them."""

from collections.abc import Sequence

from grader.languages import language_of
from grader.model.assignment import Entry
from grader.model.submission import Submission
from grader.model.text import NotText


def without_unreadable_sources(submission: Submission, entries: Sequence[Entry], entry_path: str) -> Submission:
    """Leave out each such file, with a note. For the one at `entry_path`, set the submission's `problem` instead."""
    messages = {}
    for entry in entries:
        language = language_of(entry)
        for path, data in submission.files.items():
            if path == entry_path or language.is_source(path, entry):
                try:
                    language.source_text(data, path)
                except NotText as error:
                    messages[path] = str(error)
    if not messages:
        return submission
    files = {path: data for path, data in submission.files.items() if path not in messages}
    problem = messages.pop(entry_path, submission.problem)
    notes = [f"{message} It was left out." for message in messages.values()]
    return submission._replace(files=files, notes=(*submission.notes, *notes), problem=problem)

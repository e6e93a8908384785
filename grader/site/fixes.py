"""Fix and regrade: a marker corrects a slip in a copy of a submission. The original is kept."""

import difflib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from http import HTTPStatus
from typing import NamedTuple

from grader.gradebook.class_store import StoredSubmission
from grader.gradebook.site_records import Fix
from grader.gradebook.submissions import is_text, work_digest
from grader.model import notebook
from grader.model.text import clip, decode, escape_controls, format_points, normalize_newlines
from grader.sheets.sheet import parse_number
from grader.site.errors import Missing, Refusal, require_text
from grader.site.state import Site
from grader.submission.paths import is_too_long, sanitize_path

MAX_EDITED_BYTES = 500_000  # of all the files that the form shows
MAX_DIFF_LINES = 200
_MAX_LINE_LENGTH = 500


class EditedFile(NamedTuple):
    name: str
    text: str


def attempts_of(site: Site, assignment: str, student: str) -> list[StoredSubmission]:
    """Return the student's submissions in the graded class, from the site and from downloads, oldest first."""
    stored = site.records.output(assignment).classes.read_submissions()
    return [stored[key] for key in site.credits(assignment).get(student, ()) if key in stored]


def find_attempt(site: Site, assignment: str, student: str, attempt_id: str) -> StoredSubmission:
    for stored in attempts_of(site, assignment, student):
        if stored.attempt.id == attempt_id:
            return stored
    raise Missing


def editable_files(files: Mapping[str, bytes]) -> list[EditedFile]:
    """Return the text files that a marker can edit: the smallest, as far as they fit."""
    editable, room = [], MAX_EDITED_BYTES
    shown = {name: _without_outputs(name, data) for name, data in files.items()}
    for name, data in sorted(shown.items(), key=lambda pair: len(pair[1])):
        if is_text(data) and len(data) <= room:
            editable.append(EditedFile(name, decode(data)))
            room -= len(data)
    return sorted(editable)


def _without_outputs(name: str, data: bytes) -> bytes:
    """Return a file, without its saved outputs if it is a notebook: its pictures would fill the form."""
    with suppress(notebook.NotebookError):
        return notebook.without_outputs(data) if notebook.is_notebook(name, data) else data
    return data


def make_fix(
    site: Site,
    assignment: str,
    stored: StoredSubmission,
    edited: list[EditedFile],
    charge: str,
    reason: str,
    author: str,
) -> None:
    """Store a fix in place of any earlier one. `edited` are the `editable_files` of the original, in their order."""
    files = site.files.read(stored.work)
    originals = editable_files(files)
    if len(edited) != len(originals):
        raise Refusal("The form does not fit this submission. Load it again.", HTTPStatus.BAD_REQUEST)
    changes = [(old, new) for old, each in zip(originals, edited, strict=True) if (new := _as_typed(old, each)) != old]
    fixed = _with_changes(files, changes)
    diff = tuple(clip(line, _MAX_LINE_LENGTH) for old, new in changes for line in _describe_change(old, new))
    if not diff:
        raise Refusal("Nothing has been changed.", HTTPStatus.BAD_REQUEST)
    if len(diff) > MAX_DIFF_LINES:
        raise Refusal(f"A fix is for one slip, so its diff may have {MAX_DIFF_LINES} lines at most.")
    reason = require_text(reason, "Give a reason. The student will see it.")
    fix = Fix(work_digest(fixed), _parse_charge(site, assignment, charge), reason, diff, author)
    site.files.save(fix.work, fixed)
    site.fixes.put(assignment, stored.attempt.id, fix)


def _as_typed(original: EditedFile, sent: EditedFile) -> EditedFile:
    """Return a file from the form without what the page and the browser changed in it."""
    text = normalize_newlines(sent.text)
    name = original.name if sent.name == escape_controls(original.name) else sanitize_path(sent.name.strip())
    if not name or is_too_long(name):
        raise Refusal(f"`{clip(sent.name, 80)}` cannot be the name of a file.", HTTPStatus.BAD_REQUEST)
    return EditedFile(name, original.text if text == shown_text(original) else text)


def shown_text(file: EditedFile) -> str:
    """Return a file's text as a browser can hold it in a field."""
    return normalize_newlines(file.text).encode(errors="replace").decode().replace("\0", "\ufffd")


def _with_changes(files: Mapping[str, bytes], changes: list[tuple[EditedFile, EditedFile]]) -> dict[str, bytes]:
    """Return the files with each old version replaced by its new one. A renamed file keeps its bytes."""
    changed = {old.name for old, _ in changes}
    fixed = {name: data for name, data in files.items() if name not in changed}
    for old, new in changes:
        if new.name in fixed:
            raise Refusal(f"There would be two files called {new.name}. Rename the other one too.")
        fixed[new.name] = files[old.name] if new.text == old.text else new.text.encode()
    return dict(sorted(fixed.items()))


def _describe_change(old: EditedFile, new: EditedFile) -> Iterator[str]:
    if old.name != new.name:
        yield f"{old.name} is renamed to {new.name}"
    yield from difflib.unified_diff(old.text.split("\n"), new.text.split("\n"), old.name, new.name, n=1, lineterm="")


def _parse_charge(site: Site, assignment: str, text: str) -> Fraction:
    info = site.class_info(assignment)
    assert info  # It has the attempt.
    charge = parse_number(text)
    if charge is None or not 0 <= charge <= info.scheme.automatic_points:
        limit = format_points(info.scheme.automatic_points)
        raise Refusal(f"The charge must be a number of points from 0 to {limit}.", HTTPStatus.BAD_REQUEST)
    return charge

"""The folder that is handed out: a page for each student, and a zip file of them for the platform."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grader import platforms
from grader.gradebook.output_dir import PRIVATE_FILE, OutputDir, make_private_folder
from grader.gradebook.rows import GradeRow
from grader.intake.roster import Roster
from grader.model.errors import UsageError
from grader.model.people import NO_ROW
from grader.model.result import Result
from grader.model.students import Student
from grader.model.text import list_names
from grader.platforms.feedback import Recipient
from grader.reports import html
from grader.storage.archives import zip_files
from grader.storage.files import PARTIAL_FILE
from grader.storage.output_files import write_file

_CLUTTER = (".DS_Store", "Thumbs.db", "desktop.ini")


class FeedbackZip(NamedTuple):
    files: Mapping[str, bytes] = {}  # the zip file by its name, unless the platform can take no page
    lines: tuple[str, ...] = ()  # to print about it


def render_page(result: Result, reveal: str) -> bytes:
    """Return the page that a student gets."""
    return html.render(result.for_student(reveal)).encode()


def pack_feedback(
    platform_name: str, roster: Roster | None, rows: Sequence[GradeRow], pages: Mapping[str, bytes], reveal: str
) -> FeedbackZip:
    """Return the zip file of `pages`, which are by student, if the class's platform takes one. `rows` has everybody."""
    platform = platforms.gradebook_named(platform_name)
    if not platform or not pages:
        return FeedbackZip()
    sheet = roster.sheet if roster and roster.platform and roster.platform.name == platform.name else None
    layout = platform.feedback_layout([_recipient(row.student, platform.name, bool(sheet)) for row in rows], sheet)
    entries = {path: pages[key] for key, path in layout.paths.items() if key in pages}
    reached = set(layout.paths)
    by_key = {row.key: row for row in rows}
    for path, keys in layout.team_paths.items():
        team = [by_key[key] for key in keys if not by_key[key].student.is_dropped]
        if team and all(row.key in pages for row in team) and (shared := _shared_result(team)):
            entries[path] = render_page(shared, reveal)
            reached.update(keys)

    lines = list(layout.advice)
    if missed := [key for key in pages if key not in reached]:
        lines.append(f"{platform.name} cannot take the pages of these, so hand them out yourself: {list_names(missed)}")
    return FeedbackZip({f"{platform.name.lower()}-feedback.zip": zip_files(entries)} if entries else {}, tuple(lines))


def write_folder(folder: Path, files: Mapping[str, bytes], output: OutputDir) -> None:
    """Make the folder hold only `files`. Raise UsageError if it holds anything but an earlier release of the class."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} must be a folder, but is a file.")
    found = {path for path in folder.glob("*") if path.name not in _CLUTTER}
    ours = output.unedited(path for path in found if path.suffix in (".html", ".zip") and not path.is_symlink())
    ours.update(folder.glob(PARTIAL_FILE))
    if others := sorted(path.name for path in found - ours):
        raise UsageError(
            f"{folder} is to be handed out whole, but holds other things: {list_names(others)}. "
            "Move them, or give another --out."
        )

    output.record_written(files.values())
    make_private_folder(folder, parents=True)
    for path in sorted(ours):
        # The old zip file goes first, so that it is never uploaded in place of one that a killed run did not write.
        if path.name not in files or path.suffix == ".zip":
            path.unlink()
    for name, data in files.items():
        write_file(folder / name, data, durable=False, mode=PRIVATE_FILE)


def _recipient(student: Student, platform: str, has_sheet: bool) -> Recipient:
    """Return a student with their latest upload to the platform, and their row unless its sheet lacks them."""
    uploads = [attempt for attempt in student.attempts if attempt.platform == platform]
    attempt = max(uploads, key=lambda each: (each.serial, each.arrival), default=None)
    member = None if has_sheet and student.member and student.member.row == NO_ROW else student.member
    return Recipient(student.person.key, student.uploader, member, attempt, student.is_dropped)


def _shared_result(team: Sequence[GradeRow]) -> Result | None:
    """Return a team's result without what is personal, or None unless the rest is the same for all members."""
    name = ", ".join(row.key for row in team)
    first, *others = (
        replace(
            row.result, submission=name, notes=tuple(note for note in row.result.notes if note != row.personal_note)
        )
        for row in team
        if row.result
    )
    return first if all(each == first for each in others) and not any(row.ruling for row in team) else None

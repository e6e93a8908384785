"""The staff's one queue: regrade requests, held cases and flags, from every assignment."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from grader.gradebook.database import now
from grader.gradebook.site_records import Request
from grader.site.progress import class_progress, markers_of
from grader.site.requests import requests_of
from grader.site.schedule import find_schedule
from grader.site.state import Site
from grader.storage.digests import digest


class EntryKind(StrEnum):
    REQUEST = "Regrade request"
    HELD = "Held"
    FLAG = "Flag"


class QueueEntry(NamedTuple):
    kind: EntryKind
    assignment: str
    student: str
    text: str
    marker: str  # whose share the student is in; empty if nobody's


def list_queue(site: Site) -> list[QueueEntry]:
    """Return all that waits for staff, with the requests first."""
    entries = []
    for name in site.course.policies:
        markers = markers_of(site, name)
        entries += [
            QueueEntry(kind, name, key, text, markers.get(key, "")) for kind, key, text in _find_open(site, name)
        ]
    return sorted(entries, key=lambda entry: list(EntryKind).index(entry.kind))


def _find_open(site: Site, assignment: str) -> Iterator[tuple[EntryKind, str, str]]:
    """Yield the kind, the student and a description of each thing that waits in an assignment."""
    requests = {**_found_flags(site, assignment), **site.requests.of(assignment)}.values()
    for request in sorted((each for each in requests if not each.reply), key=lambda each: each.time):
        kind = EntryKind.REQUEST if request.item else EntryKind.FLAG
        yield (
            kind,
            site.current_id(request.student),
            f"{request.item}: {request.text}" if request.item else request.text,
        )
    for key, student in class_progress(site, assignment).students.items():
        if student.hold:
            yield EntryKind.HELD, key, student.hold
        if student.has_grader_error:
            yield EntryKind.HELD, key, "The grader failed on this work. Regrade it, or give a mark."


def requests_and_flags(site: Site, assignment: str, student: str) -> dict[str, Request]:
    """Return all that can be settled about a student, or has been, by key."""
    found = {key: flag for key, flag in _found_flags(site, assignment).items() if flag.student == student}
    return found | requests_of(site, assignment, student)


def _found_flags(site: Site, assignment: str) -> dict[str, Request]:
    """Return the flags that the grader raises, by key. One is stored only when it is settled."""
    if not (info := site.class_info(assignment)):
        return {}
    flags = {
        digest({}, sorted(keys)): (keys[0], f"The same source files as {', '.join(keys[1:])}.")
        for keys in info.identical
    }
    broken = set(info.unbuilt).difference(info.fixed)
    for student, attempts in site.credits(assignment).items():
        if attempts and attempts[-1] in broken:
            schedule = find_schedule(site, student, assignment, now())
            if schedule.is_late or not schedule.policy.due:  # Until then, they can mend it themselves.
                flags.setdefault(attempts[-1], (student, "Their latest hand-in does not build. It may need a fix."))
    return {key: Request(student, "", now(), text) for key, (student, text) in flags.items()}

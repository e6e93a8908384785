"""The parts of a class as the marking page receives them, in JSON."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from grader.gradebook import anchors, marks, rubrics, submissions
from grader.gradebook.book import EventValue, Mark, MarkEvent, Rubric, RubricEntry
from grader.gradebook.rows import GradeRow
from grader.model.notebook import file_of
from grader.model.result import LineComment, Result
from grader.model.scheme import Item, ItemKind
from grader.model.text import clip, escape_controls, format_points, format_signed_points
from grader.reports import causes
from grader.reports.html import matches_source
from grader.storage.digests import digest
from grader.web import edits

JsonObject = dict[str, Any]
_PICTURE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".svg": "image/svg+xml",
}
_MAX_OPEN_FILES = 8  # of each kind


def page_id(key: str) -> str:
    """Return a student's id on the page: a digest of their key, so that no address shows a name."""
    return digest({}, key)[:16]


def item_view(item: Item, rubric: Rubric) -> JsonObject:
    """Return an item with its rubric, as the page receives it."""
    return {
        "name": item.name,
        "group": item.group,
        "kind": item.kind.value,
        "minimum": float(item.minimum),
        "maximum": float(item.maximum),
        "start": float(rubrics.base_score(item, rubric)),
        "task": item.task,
        "lines": [_line_view(line) for line in rubric.lines],
    }


def _line_view(line: RubricEntry) -> JsonObject:
    return {"id": line.id, "points": float(line.points), "text": line.text}


def mark_view(item: Item, rubric: Rubric, own: EventValue, shared: Mark | None, row: GradeRow) -> JsonObject:
    """Return a student's mark, which is the `shared` one of a partner unless they have their own."""
    given = own.mark or shared
    view: JsonObject = {"comment": edits.comment_text(given, item, row, own.unscored_comment)}
    if given and edits.is_in_effect(given, item, row):
        return view | {
            "score": marks.format_score(given),
            "lines": given.lines,
            "adjustment": float(rubrics.adjustment_of(item, rubric, given)) if item.kind is ItemKind.MANUAL else 0,
            "author": given.author,
            "is_shared": not own.mark,
            "is_stale": bool(row.work and row.work not in given.work and item.kind is not ItemKind.HELD),
            "settles": set(row.held_for(item)) <= set(given.held),
        }
    if given and item.kind is not ItemKind.HELD:
        view["remark"] = f"Mark this again: the item has changed since it got {marks.describe_mark(given)}."
    return view


def questions(row: GradeRow, items: Iterable[Item]) -> dict[str, str]:
    """Return, by item, why staff must give a score that the grader cannot. Answered questions are included."""
    found = {
        each.item: f"Held, because {each.reason}. {each.advice}" for each in (*row.settled_reasons, *row.hold_reasons)
    }
    for each in items:
        if each.kind is ItemKind.OVERRIDE and row.unmarked and marks.automatic_score(row.unmarked, each) is None:
            found[each.name] = "Held, because the grader failed on this group. Grade the class again, or give a mark."
    return found


def held_reasons(row: GradeRow) -> list[JsonObject]:
    """Return why the cases that the next decision would be about are held."""
    return [
        {
            "title": escape_controls(each.title),
            "cases": escape_controls(", ".join(case.name for case in each.cases)) if len(each.cases) > 1 else "",
            "message": escape_controls(each.message),
        }
        for each in causes.group_held(row.held[case] for case in row.undecided or row.held)
    ]


def result_view(result: Result | None) -> JsonObject:
    """Return what the page shows of a result: its summary, notes, failures and evidence."""
    if not result:
        return {"summary": "Nothing was handed in.", "notes": [], "failures": [], "evidence": {}}
    summary = "The grader failed, so there is no score."
    if result.score is not None:
        summary = " ".join(
            [f"Automatic: {format_points(result.score)} / {format_points(result.max_score)}.", *result.remarks]
        )
    failures = [
        {
            "title": escape_controls(each.title),
            "points": each.points,
            "hidden": each.cases[0].hidden,
            "message": escape_controls(each.message),
        }
        for each in causes.group_failures(result)
    ]
    evidence = {
        case.group: {
            "facts": [[escape_controls(each.name), each.holds, escape_controls(each.detail)] for each in case.evidence],
            "pictures": case.pictures,
        }
        for case in result.cases
        if case.evidence or case.pictures
    }
    notes = [escape_controls(note) for note in (*result.staff_notes, *result.notes)]
    return {"summary": summary, "notes": notes, "failures": failures, "evidence": evidence}


def file_listing(result: Result | None, files: Mapping[str, bytes], texts: Mapping[str, str]) -> list[JsonObject]:
    """Return each file's name, kind and whether it starts open: PDFs, graded sources, pictures, then the rest."""
    graded = list(result.sources) if result else []
    others = [name for name in texts if name not in graded]
    pdfs = [name for name, data in files.items() if data.lstrip().startswith(b"%PDF")]
    pictures = [name for name in files if name not in pdfs and Path(name).suffix.lower() in _PICTURE_TYPES]
    binary = [name for name, data in files.items() if name not in pdfs + pictures and not submissions.is_text(data)]

    def entries(names: list[str], kind: str, is_open: bool) -> list[JsonObject]:
        """Describe these files. With `is_open`, the first few start open, and so does every notebook cell."""
        return [
            {
                "name": name,
                "kind": kind or _PICTURE_TYPES[Path(name).suffix.lower()],
                "open": is_open and (position < _MAX_OPEN_FILES or file_of(name) != name),
            }
            for position, name in enumerate(names)
        ]

    return [
        *entries([name for name in pdfs if not _opens_with_dialog(files[name])], "pdf", True),
        *entries([name for name in pdfs if _opens_with_dialog(files[name])], "pdf", False),
        *entries(graded, "text", True),
        *entries(pictures, "", True),
        *entries(binary, "other", False),
        *entries(others, "text", not graded),
    ]


def _opens_with_dialog(pdf: bytes) -> bool:
    """Return whether a PDF is truncated or encrypted. The viewer would then take the keyboard, and lose a key."""
    return b"%%EOF" not in pdf[-1024:] or b"/Encrypt" in pdf


def comment_view(given: LineComment, texts: Mapping[str, str]) -> JsonObject:
    """Return a comment on code, at the place that its line has now."""
    found = anchors.locate(given, texts)
    place = {"file": found.file, "line": found.line, "code": found.code}
    return place | {"text": found.text, "in_place": matches_source(found, texts.get(found.file))}


def history_entry(change: MarkEvent, texts: Mapping[str, str], mark_before: JsonObject) -> JsonObject:
    """Return a change with its target and the value that it replaced, so that the page can undo it at once."""
    before, after = change.before, change.after
    student = page_id(change.student)
    entry: JsonObject
    if given := after.comment or before.comment:
        place = comment_view(given, texts)
        subject = f"{place['file']} line {place['line']}"
        target = {"student": student, "file": place["file"], "line": place["line"], "code": place["code"]}
        entry = {"kind": "comment", "target": target, "before": before.comment.text if before.comment else ""}
    elif line := after.line or before.line:
        subject = f"{change.item}, rubric"
        target = {"item": change.item, "id": line.id}
        entry = {"kind": "line", "target": target, "before": _line_view(before.line) if before.line else None}
    else:
        subject = change.item
        entry = {"kind": "mark", "target": {"student": student, "item": change.item}, "before": mark_before}
    text = f"{subject}: {_describe(before)} → {_describe(after)}"
    return entry | {
        "id": change.id,
        "time": change.time.isoformat(),
        "author": change.author,
        "text": escape_controls(text),
    }


def _describe(value: EventValue) -> str:
    """Return a short text for a mark, a comment or a rubric's line, for the history."""
    if value.line:
        return f"{format_signed_points(value.line.points)} “{clip(value.line.text, 30)}”"
    if value.comment:
        return f"“{clip(value.comment.text, 30)}”"
    text = value.unscored_comment or (value.mark.comment if value.mark else "")
    score = marks.format_score(value.mark) if value.mark else "none"
    return f"{score} “{clip(text, 30)}”" if text else score

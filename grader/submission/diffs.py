"""Parses and applies unified diffs, as `diff -u` and `git diff` write them."""

import codecs
import re
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.model.errors import AuthorError, Location, Problem
from grader.model.text import clip, decode
from grader.submission.paths import is_ignored

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_GIT_HEADER = re.compile(r'diff --git ("[^"]*"|.*?) ("[^"]*"|[b-z]/.*|\S+)')
_WITHOUT_CONTENTS = re.compile(r"Only in .*: (.*)|Binary files .* and (?:.*/)?(.*) differ|GIT binary patch")
_EPOCH = re.compile(r"1970-01-01|1969-12-31|Thu Jan  1 .* 1970|Wed Dec 31 .* 1969")  # `diff -N` dates absent files so.
_MISCOUNTED = "This hunk does not have as many lines as its `@@` line says. Make the diff again."


class Hunk(NamedTuple):
    where: Location
    start: int  # the index of its first line in the old file
    old: list[str]  # Each line ends in a line feed, unless it ends a file without one.
    new: list[str]


@dataclass
class FileDiff:
    """What a diff does to one file. A name is empty on the side where the file does not exist."""

    where: Location
    old_name: str
    new_name: str
    hunks: list[Hunk] = field(default_factory=list)
    is_rename: bool = False


class _Line(NamedTuple):
    where: Location
    text: str


def diff_error(where: Location, text: str) -> AuthorError:
    return AuthorError([Problem(where, text)])


def parse(data: bytes, file: str) -> list[FileDiff]:
    """Parse the unified diff `data` into its changes to each file. Raise `AuthorError`, located in `file`."""
    texts = _decode(data).removesuffix("\n").split("\n")
    lines = deque(_Line(Location(file, number), text.rstrip("\r")) for number, text in enumerate(texts, 1))
    changes: list[FileDiff] = []
    while lines:
        where, text = lines.popleft()
        if header := _GIT_HEADER.fullmatch(text):
            changes.append(_parse_git_header(where, header, lines))
        elif _is_file_header(text, lines):
            changes.append(FileDiff(where, _parse_name(text[4:]), _parse_name(lines.popleft().text[4:])))
        elif text.startswith("@@"):
            if not changes:
                raise diff_error(where, "The `---` and `+++` lines that name the file are missing above this hunk.")
            changes[-1].hunks.append(_parse_hunk(where, text, lines))
        elif omitted := _WITHOUT_CONTENTS.fullmatch(text):
            if not is_ignored(omitted[1] or omitted[2] or ""):
                raise diff_error(
                    where, "The diff does not have this file's contents. Use `diff -ruN`, on text files only."
                )
        elif changes and changes[-1].hunks and text.startswith(("+", "-")) and text != "-- ":
            raise diff_error(changes[-1].hunks[-1].where, _MISCOUNTED)
    if not changes:
        raise diff_error(
            Location(file, 1), "This is not a unified diff, or it is empty. Make it with `diff -u` or `git diff`."
        )
    return changes


def apply(change: FileDiff, data: bytes, name: str) -> bytes:
    """Return the file content `data` with the hunks applied and its line ends unchanged. Raise `AuthorError`."""
    text = data.decode(errors="surrogateescape")
    lines = re.findall(r"[^\n]*\n|[^\n]+", text.replace("\r\n", "\n"))
    result: list[str] = []
    done = 0
    shift = 0
    for hunk in change.hunks:
        start = _find_hunk(hunk, lines, done, hunk.start + shift, name)
        result += lines[done:start] + hunk.new
        done = start + len(hunk.old)
        shift = start - hunk.start
    changed = "".join(result + lines[done:])
    if "\r\n" in text:
        changed = changed.replace("\n", "\r\n")
    return changed.encode(errors="surrogateescape")


def _find_hunk(hunk: Hunk, lines: list[str], first: int, expected: int, name: str) -> int:
    """Return the index of the hunk's old lines in `lines`: the match nearest to `expected`, from `first` on."""
    length = len(hunk.old)
    starts = [start for start in range(first, len(lines) - length + 1) if lines[start : start + length] == hunk.old]
    if starts:
        return min(starts, key=lambda start: abs(start - expected))
    known = set(lines)
    gone = [line.strip() for line in hunk.old if line not in known]
    why = f"it has no line `{clip(gone[0], 100)}`" if gone else "it does not have these lines in this order"
    raise diff_error(hunk.where, f"This hunk no longer applies to {name}: {why}. Make the diff again.")


def _decode(data: bytes) -> str:
    """Decode a diff as UTF-8, preserving invalid bytes, or as UTF-16 if it has that byte-order mark."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as PowerShell's `>` writes
        return decode(data)
    return data.decode("utf-8-sig", "surrogateescape")


def _is_file_header(text: str, following: deque[_Line]) -> bool:
    """Whether this line and the next are the `---` and `+++` lines that name a file."""
    return text.startswith("--- ") and bool(following) and following[0].text.startswith("+++ ")


def _parse_git_header(where: Location, header: re.Match[str], lines: deque[_Line]) -> FileDiff:
    """Consume the lines after `diff --git`, which tell whether the file is added, deleted or renamed."""
    change = FileDiff(where, _parse_name(header[1]), _parse_name(header[2]))
    while lines and re.match(r"(old|new|deleted|rename|similarity|dissimilarity|index|---|\+\+\+) ", lines[0].text):
        text = lines.popleft().text
        if text.startswith("new file"):
            change.old_name = ""
        elif text.startswith("deleted file"):
            change.new_name = ""
        elif text.startswith("rename"):
            change.is_rename = True
    return change


def _parse_name(text: str) -> str:
    """Return the path in a diff's file header, or "" if the header says that the file does not exist."""
    name, _, date = text.partition("\t")
    if name == "/dev/null" or _EPOCH.match(date):
        return ""
    if name.startswith('"'):  # Unusual characters are escaped as in C, byte by byte.
        escaped = name.strip('"').encode(errors="surrogateescape")
        name = escaped.decode("unicode_escape", "replace").encode("latin-1", "replace").decode(errors="replace")
    return name.replace("\\", "/")


def _parse_hunk(where: Location, header: str, lines: deque[_Line]) -> Hunk:
    """Consume as many lines as the `@@` header announces, and return them as the old and the new lines."""
    numbers = _HUNK.match(header)
    if not numbers:
        raise diff_error(where, "A hunk starts with a line like `@@ -12,7 +12,8 @@`.")
    start, old_length, new_length = (int(number or 1) for number in numbers.groups())
    hunk = Hunk(where, start - 1 if old_length else start, [], [])
    sides = {" ": [hunk.old, hunk.new], "-": [hunk.old], "+": [hunk.new]}
    while (len(hunk.old), len(hunk.new)) != (old_length, new_length):
        if not lines:
            raise diff_error(where, _MISCOUNTED)
        text = lines.popleft().text or " "  # Editors strip the space from an empty line.
        if text[0] not in sides:
            raise diff_error(where, _MISCOUNTED)
        ending = "\n"
        if lines and lines[0].text.startswith("\\"):  # "\ No newline at end of file"
            lines.popleft()
            ending = ""
        for side in sides[text[0]]:
            side.append(text[1:] + ending)
    return hunk

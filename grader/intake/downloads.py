"""Reads a class's submissions, from a folder or from a platform's download."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from grader import platforms
from grader.intake.team_names import parse_team_name
from grader.model.attempts import FOLDER, Attempt, Download
from grader.model.errors import UsageError
from grader.model.people import Person
from grader.submission import archives
from grader.submission.paths import ARCHIVE_SUFFIXES, is_ignored, is_too_long, sanitize_path
from grader.submission.reader import MAX_BYTES

_MAX_TEAMS = 2  # A word in the names of more teams is no student's id, but something like `cs101`.


def read(path: Path, scratch: Path, known_ids: Collection[str], exclude: Collection[Path]) -> Download:
    """Find out who handed in what in the folder or archive `path`, leaving out the paths in `exclude`.

    An archive is unpacked into `scratch`. The roster's `known_ids` decide where a name can be read in two ways.
    """
    if not path.exists():
        raise UsageError(f"There is no file or folder `{path}`.")
    warnings: list[str] = []
    damaged = {} if path.is_dir() else _unpack(path, scratch, warnings)
    folder = path.resolve() if path.is_dir() else scratch
    entries = _find_submissions(folder, not path.is_dir(), exclude, warnings)
    if not entries:
        raise UsageError(f"`{path}` holds no submissions.")

    attempts = []
    platform = platforms.detect_download(entries)
    if platform:
        attempts = platform.list_attempts(entries, known_ids)
        used = {part for attempt in attempts for part in attempt.parts.values()}
        entries = [entry for entry in entries if entry not in used and not platform.recognizes(entry)]
        for entry in entries:
            warnings.append(f"{entry.name} is not named as {platform.name} names submissions. It has a row of its own.")
    attempts += _attempts_by_name(entries, {each.lower() for each in known_ids}, warnings)

    name = platform.name if platform else FOLDER
    attempts = [replace(each, platform=name, names=_list_names(each)) for each in attempts]
    return Download(name, [_mark_if_damaged(attempt, damaged) for attempt in attempts], warnings)


def _list_names(attempt: Attempt) -> tuple[str, ...]:
    """Return the names of an attempt's parts, and then of all that lies directly in one."""
    folders = [part for part in attempt.parts.values() if part.is_dir()]
    return (*attempt.parts, *(entry.name for folder in folders for entry in sorted(folder.iterdir())))


def _find_submissions(folder: Path, was_packed: bool, exclude: Collection[Path], warnings: list[str]) -> list[Path]:
    """Return the entries of `folder`, or those of a single folder inside it that only wraps the class."""
    entries = _list_entries(folder, exclude, warnings)
    while len(entries) == 1 and entries[0].is_dir() and not platforms.detect_download(entries):
        inner = _list_entries(entries[0], exclude, warnings)
        all_containers = all(entry.is_dir() or entry.name.endswith(ARCHIVE_SUFFIXES) for entry in inner)
        is_packed_class = was_packed and len(inner) > 1 and all_containers
        if not is_packed_class and not platforms.detect_download(inner):
            break
        entries = inner
    return entries


def _list_entries(folder: Path, exclude: Collection[Path], warnings: list[str]) -> list[Path]:
    """Return a folder's entries by name, except ignored and excluded ones. Warn about broken links."""
    entries = []
    for entry in sorted(folder.iterdir()):
        if is_ignored(entry.name) or entry in exclude:
            continue
        if entry.exists():
            entries.append(entry)
        else:
            warnings.append(f"{entry.name} is a link or a special file, so it was left out.")
    return entries


def _attempts_by_name(entries: list[Path], known_ids: Collection[str], warnings: list[str]) -> Iterator[Attempt]:
    """Yield an attempt for each name without its extension, so that ann.py and ann.pdf are one submission.

    Its owner is that name, or the partners in a name like hw1_ab123_cd456.
    """
    parts_by_stem: dict[str, dict[str, Path]] = {}
    for entry in entries:
        stem = entry.name if entry.is_dir() else entry.stem.removesuffix(".tar")
        parts_by_stem.setdefault(stem, {})[entry.name] = entry
    teams = {stem: parse_team_name(stem, known_ids).ids for stem in parts_by_stem}
    team_counts = Counter(word for team in set(map(frozenset, teams.values())) if len(team) > 1 for word in team)
    labels = {word for word, number in team_counts.items() if number > _MAX_TEAMS and word not in known_ids}
    for word in sorted(labels):
        warnings.append(
            f"`{word}` is in the names of {team_counts[word]} teams, so it was not taken for a student's id. "
            "If it is one, give a --roster that has it."
        )
    for stem, parts in parts_by_stem.items():
        keys = [word for word in teams[stem] if word not in labels] or [stem]
        yield Attempt(tuple(Person(key, ids=(key,)) for key in keys), parts)


def _mark_if_damaged(attempt: Attempt, damaged: dict[Path, str]) -> Attempt:
    """Return the attempt with its `read_error` set if one of its files is among the `damaged`."""
    for file, message in damaged.items():
        if any(file.is_relative_to(part) for part in attempt.parts.values()):
            return replace(attempt, read_error=message)
    return attempt


def _unpack(path: Path, scratch: Path, warnings: list[str]) -> dict[Path, str]:
    """Unpack the archive `path` into `scratch`. Return a message for each file that is damaged."""
    damaged = {}
    try:
        with path.open("rb") as file:
            for member in archives.list_members(file, path.name, 2**40):
                name = sanitize_path(member.name)
                if not name or not member.open or is_too_long(name):
                    warnings.append(f"{member.name} is a link, or has an impossible path, so it was left out.")
                    continue
                try:
                    # One byte past the limit is enough for the file to be found too large.
                    data = member.open().read(min(member.size, MAX_BYTES) + 1)
                except archives.READ_ERRORS:
                    data = b""
                    damaged[scratch / name] = f"{name} is damaged in the download. Download it again."
                try:
                    (scratch / name).parent.mkdir(parents=True, exist_ok=True)
                    with (scratch / name).open("xb") as target:
                        target.write(data)
                except (FileExistsError, NotADirectoryError):
                    warnings.append(f"{name} is in the download twice; the first was taken.")
    except archives.READ_ERRORS as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise UsageError(f"`{path}` is not a folder, or an archive that can be opened ({error}).") from None
    return damaged

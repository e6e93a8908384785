"""What to call a student's files while names are hidden."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from grader.model.normalization import normalize_text
from grader.model.students import Student

_WORD = re.compile(r"[^\W_]+")
_MIN_INFIX = 3  # A shorter name in Latin letters would be found inside many words.


def aliases(paths: Iterable[str], team: Iterable[Student]) -> list[tuple[str, str]]:
    """Return each file's or folder's name that has part of a member's name or id, and its alias. Longest first."""
    people = [person for each in team for person in (each.person, each.member and each.member.person) if person]
    names = [text.partition("@")[0] for person in people for text in (person.key, person.name, *person.ids)]
    words = {word for name in names for word in _WORD.findall(normalize_text(name)) if len(word) > 1}
    found: dict[str, str] = {}
    for path in map(PurePosixPath, paths):
        for folder in path.parts[:-1]:
            if _mentions(folder, words):
                found.setdefault(f"{folder}/", f"folder-{len(found) + 1}/")
        if _mentions(path.stem, words):
            found.setdefault(path.name, f"file-{len(found) + 1}{path.suffix}")
    return sorted(found.items(), key=lambda pair: -len(pair[0]))


def _mentions(name: str, words: set[str]) -> bool:
    text = normalize_text(name)
    infixes = (word for word in words if len(word) >= _MIN_INFIX or not word.isascii())
    return not words.isdisjoint(_WORD.findall(text)) or any(word in text for word in infixes)

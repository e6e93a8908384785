"""What to call a student's files while names are hidden."""

import re
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from grader.model.normalization import normalize_text
from grader.model.students import Student

_WORD = re.compile(r"[^\W_]+")
_MIN_INFIX = 3  # A shorter name in Latin letters would be found inside many words.


def file_aliases(paths: Iterable[str], team: Collection[Student]) -> list[tuple[str, str]]:
    """Return (name, neutral alias) for each file or folder in `paths` that gives away a member of `team`.

    The longest names come first, so that they can be replaced in this order.
    """
    people = [each.person for each in team] + [each.member.person for each in team if each.member]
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
    """Return whether a file name contains one of `words`: as a word, or anywhere if the word is distinctive."""
    text = normalize_text(name)
    infixes = (word for word in words if len(word) >= _MIN_INFIX or not word.isascii())
    return not words.isdisjoint(_WORD.findall(text)) or any(word in text for word in infixes)

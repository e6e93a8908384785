"""Autolab: the names in its download of submissions."""

import re
from collections.abc import Collection, Sequence
from itertools import product
from pathlib import Path, PurePosixPath

from grader.model.attempts import Attempt
from grader.model.people import Person
from grader.model.text import decode
from grader.platforms.protocol import Platform
from grader.submission.paths import ARCHIVE_SUFFIXES

# Autolab splits `version_file` at its underscores, and puts the email address third from the end.
_EMAIL_FIRST = re.compile(r"(?P<email>[^@\s]+@[^_\s]+)_(?P<version>\d+)_(?P<file>.+)")
_VERSION_FIRST = re.compile(r"(?P<version>\d{1,3})_(?P<email>[^@\s]+@[^_\s]+)_(?P<file>[^_]+_[^_]+)")

_SAMPLE_BYTES = 2**16
_ARCHIVE_MAGIC = re.compile(rb"PK\x03\x04|\x1f\x8b|BZh\d1AY|\xfd7zXZ|Rar!\x1a|7z\xbc\xaf|.{257}ustar[\0 ]", re.DOTALL)
# Lines that only a source file with this extension is likely to have.
_TYPICAL_LINES = {
    ".py": re.compile(r"(def|class|for|if|while|with) .*:|(from \S+ )?import [\w., *]+|print\(.*\)|\w+ = .*[^;,{]"),
    ".java": re.compile(r"(public|private) .*[{;)]|(import|package) .*;|.*System\.(out|in)\b.*"),
    ".c": re.compile(r"# ?(include ?[<\"]|define ).*|(int|void) main ?\(.*|(printf|scanf) ?\(.*;"),
}


class Autolab(Platform):
    name = "Autolab"

    def recognizes(self, entry: Path) -> bool:
        """Whether the entry is named like `ann@x.edu_2_handin.py`, or with the version first."""
        return bool(_EMAIL_FIRST.fullmatch(entry.name) or _VERSION_FIRST.fullmatch(entry.name))

    def is_download(self, entries: list[Path]) -> bool:
        """Whether at least half of the entries have Autolab's names."""
        recognized = sum(map(self.recognizes, entries))
        return recognized > 0 and 2 * recognized >= len(entries)

    def list_attempts(self, entries: list[Path], known_ids: Collection[str]) -> list[Attempt]:
        """Return an attempt for each of Autolab's files, with the student's address as its owner."""
        # A name like 2_ann@x.edu_7_handin.py fits both patterns, but one assignment has one hand-in name.
        all_version_first = all(_VERSION_FIRST.fullmatch(entry.name) for entry in filter(self.recognizes, entries))
        patterns = [_VERSION_FIRST] if all_version_first else [_EMAIL_FIRST, _VERSION_FIRST]
        handins: dict[Path, re.Match[str]] = {}
        for pattern, entry in product(patterns, entries):
            if found := pattern.fullmatch(entry.name):
                handins.setdefault(entry, found)
        prefix = _file_name_prefix({each["email"] for each in handins.values() if each.re is _VERSION_FIRST}, known_ids)

        attempts = []
        for entry, found in handins.items():
            misplaced = prefix if found.re is _VERSION_FIRST else ""
            email = found["email"].removeprefix(misplaced).lower()
            name = name_by_content(misplaced + found["file"], entry, list(_TYPICAL_LINES), may_be_other=True)
            attempts.append(Attempt((Person(email, ids=(email,)),), {name: entry}, version=int(found["version"]) + 1))
        return attempts


def name_by_content(name: str, path: Path, suffixes: Sequence[str], may_be_other: bool = False) -> str:
    """Give an upload the extension that fits its content, because Autolab gives every upload the same name.

    `suffixes` are the extensions of the languages that it may be in. With `may_be_other`, that list is not complete,
    so a name is only changed on evidence.
    """
    if not path.is_file():
        return name
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES)
    suffix = PurePosixPath(name).suffix.lower()
    stem = PurePosixPath(name).stem.removesuffix(".tar")
    is_named_archive = suffix in ARCHIVE_SUFFIXES
    if _ARCHIVE_MAGIC.match(sample):
        return name if is_named_archive else f"{name}.tar"  # The reader finds out which kind it is.

    lines = [line.strip() for line in decode(sample).splitlines()]

    def likelihood(candidate: str) -> tuple[int, bool]:
        """Rank an extension by how many lines are typical of its language, and then by being the file's own."""
        pattern = _TYPICAL_LINES.get(candidate)
        typical = sum(1 for line in lines if pattern and pattern.fullmatch(line))
        return typical, candidate == suffix

    if suffix not in _TYPICAL_LINES and (suffix in suffixes or (may_be_other and not is_named_archive)):
        return name  # Staff chose it for a language that we cannot recognise.
    best = max(suffixes, key=likelihood)
    typical_lines, _ = likelihood(best)
    if best == suffix or (may_be_other and not typical_lines):
        return name
    return stem + best


def _file_name_prefix(emails: set[str], known_ids: Collection[str]) -> str:
    """Return the `my_` of `2_my_ann@x.edu_hw7_handin.py`, which belongs to the hand-in name and not to the address.

    Addresses may hold underscores too, so the roster decides. Without one, it is the words that all students share.
    """
    prefixes = [""]
    login = min(emails, default="").partition("@")[0]
    for underscore in re.finditer("_", login):
        prefix = login[: underscore.end()]
        if all(email.startswith(prefix) for email in emails):
            prefixes.append(prefix)
    for prefix in prefixes:
        if any(email.removeprefix(prefix).lower() in known_ids for email in emails):
            return prefix
    return prefixes[-1] if len(emails) > 1 else ""

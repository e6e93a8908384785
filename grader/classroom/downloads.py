"""A class's submissions, as a folder or as a platform's download → who handed in what."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

import yaml

from grader.model.errors import UsageError
from grader.model.text import decode
from grader.submission.read import ARCHIVE_SUFFIXES, MOST_BYTES, is_clutter, safe_path

_METADATA = "submission_metadata.yml"
_MOODLE = re.compile(r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)_?(?P<file>.*)", re.DOTALL)
_AUTOLAB = re.compile(r"(?P<email>[^@\s]+@[^_\s]+)_(?P<version>\d+)_(?P<file>.+)")
_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_(?P<number>\d+)_(?P<file>.+)")
_CANVAS_IDS = re.compile(r"(?=_([1-9]\d*)_(?:([1-9]\d*)_(.+)|((?:text|link)\.html))$)")
_CLASH = re.compile(r"-(\d{1,2}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.tar)?\.[^.]+$)")
_TEAM = re.compile(r"(?:project|proj|assignment|homework|hw|lab|pset|p)\d+((?:_[a-z]+\d+[a-z]?)+)", re.IGNORECASE)


@dataclass(frozen=True)
class Person:
    key: str  # what the `student` column says
    name: str = ""
    ids: tuple[str, ...] = ()  # the platform's own first


@dataclass(frozen=True, eq=False)
class Attempt:
    owners: tuple[Person, ...]
    parts: Mapping[str, Path] = field(default_factory=dict)  # by the names that the student gave them
    version: int = 0  # where the download has every attempt
    earlier: int = 0  # attempts that the download counts but does not hold
    time: datetime | None = None
    late: bool = False
    lost: str = ""  # why its files cannot be had, through no fault of the student's

    @property
    def partners(self) -> tuple[str, ...]:
        """The ids in a name like Project3_ab123_cd456."""
        inner = [each.name for part in self.parts.values() if part.is_dir() for each in sorted(part.iterdir())]
        return next(filter(None, map(_team, [*self.parts, *inner])), ())


@dataclass
class Download:
    platform: str
    attempts: list[Attempt]
    warnings: list[str]


def _team(name: str) -> tuple[str, ...]:
    found = _TEAM.fullmatch(re.sub(r"(-\d+| \(\d+\))?(\..*)?$", "", name, count=1))
    return tuple(found[1].lower().split("_")[1:]) if found else ()


def read(path: Path, scratch: Path, known_ids: Collection[str], exclude: Collection[Path]) -> Download:
    """An archive is unpacked into `scratch`."""
    if not path.exists():
        raise UsageError(f"There is no file or folder `{path}`.")
    warnings: list[str] = []
    lost = {} if path.is_dir() else _unpack(path, scratch, warnings)
    folder = path.resolve() if path.is_dir() else scratch
    entries = _entries(folder, exclude, warnings)
    while len(entries) == 1 and entries[0].is_dir() and _platform(entries) == "folder":
        inner = _entries(entries[0], exclude, warnings)
        packed_whole = not path.is_dir() and all(
            each.is_dir() or each.name.endswith(ARCHIVE_SUFFIXES) for each in inner
        )
        if not inner or (_platform(inner) == "folder" and not (packed_whole and inner[1:])):
            break
        entries = inner
    if not entries:
        raise UsageError(f"`{path}` holds no submissions.")
    platform = _platform(entries)
    readers: dict[str, Callable[[list[Path]], Iterator[Attempt]]] = {
        "Gradescope": _gradescope,
        "Moodle": _moodle,
        "Autolab": _autolab,
        "Canvas": lambda e: _canvas(e, known_ids),
    }
    attempts = list(readers[platform](entries)) if platform in readers else []
    taken = {part for attempt in attempts for part in attempt.parts.values()} | {
        each for each in entries if _claims(platform, each)
    }
    others = [entry for entry in entries if entry not in taken]
    if platform != "folder":
        warnings += [
            f"{each.name} is not named as {platform} names submissions. It has a row of its own." for each in others
        ]
    attempts += _plain(others)
    for index, attempt in enumerate(attempts):
        for why in (
            why for file, why in lost.items() if any(file.is_relative_to(part) for part in attempt.parts.values())
        ):
            attempts[index] = replace(attempt, lost=why)
    return Download(platform, attempts, warnings)


def _entries(folder: Path, exclude: Collection[Path], warnings: list[str]) -> list[Path]:
    entries = [each for each in sorted(folder.iterdir()) if not is_clutter(each.name) and each not in exclude]
    warnings += [
        f"{each.name} is a link or a special file, so it was left out." for each in entries if not each.exists()
    ]
    return [each for each in entries if each.exists()]


def _unpack(path: Path, scratch: Path, warnings: list[str]) -> dict[Path, str]:
    from grader.submission import archives

    lost = {}
    try:
        with path.open("rb") as file:
            for member in archives.members(file, path.name, 2**40):
                name = safe_path(member.name)
                if (
                    not name
                    or not member.open
                    or max(len(part.encode(errors="replace")) for part in name.split("/")) > 250
                ):
                    warnings.append(f"{member.name} is a link, or has an impossible path, so it was left out.")
                    continue
                try:
                    data = member.open().read(MOST_BYTES + 1)  # Enough for it to be found too large.
                except archives.DAMAGE:
                    data, lost[scratch / name] = b"", f"{name} is damaged in the download. Download it again."
                try:
                    (scratch / name).parent.mkdir(parents=True, exist_ok=True)
                    with (scratch / name).open("xb") as target:
                        target.write(data)
                except (FileExistsError, NotADirectoryError):
                    warnings.append(f"{name} is in the download twice; the first was taken.")
    except archives.DAMAGE as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise UsageError(f"`{path}` is not a folder, or an archive that can be opened ({error}).") from None
    return lost


def _claims(platform: str, entry: Path) -> bool:
    match platform:
        case "Gradescope":
            return entry.name == _METADATA
        case "Moodle":
            return bool(_MOODLE.fullmatch(entry.name))
        case "Autolab":
            return bool(_AUTOLAB.fullmatch(entry.name))
        case "Canvas":
            return entry.is_file() and bool(_ANONYMOUS.fullmatch(entry.name) or _CANVAS_IDS.search(entry.name))
    return False


def _platform(entries: list[Path]) -> str:
    for platform in ("Gradescope", "Moodle", "Autolab", "Canvas"):
        claimed = sum(_claims(platform, entry) for entry in entries)
        if platform == "Canvas" and any(
            len({each[1] for each in files}) > 1 for files in _uploads(entries, ()).values()
        ):
            break  # One number stands beside several names, so it is a date or the like, and no id.
        if claimed and (platform in ("Gradescope", "Moodle") or 2 * claimed >= len(entries)):
            return platform
    return "folder"


def _plain(entries: list[Path]) -> Iterator[Attempt]:
    stems = [entry.name if entry.is_dir() else entry.stem.removesuffix(".tar") for entry in entries]
    uses = Counter(stems)
    for entry, stem in zip(entries, stems, strict=True):
        key = stem if uses[stem] == 1 else entry.name
        owners = [Person(each, ids=(each,)) for each in _team(entry.name)] or [Person(key, ids=(key,))]
        yield Attempt(tuple(owners), {entry.name: entry})


def _uploads(entries: list[Path], known_ids: Collection[str]) -> dict[str, list[tuple[int, str, bool, str, Path]]]:
    """By user: each upload's number, the name beside it, whether it is late, its file's name, and the file."""
    uploads: dict[str, list[tuple[int, str, bool, str, Path]]] = {}
    for entry in (each for each in entries if _claims("Canvas", each)):
        if found := _ANONYMOUS.fullmatch(entry.name):
            user, upload = found["id"], (int(found["number"]), "anon", bool(found["late"]), found["file"], entry)
        else:  # A name or a file may have numbers of its own. The ids are the ones on the roster, or the longest.
            splits = _CANVAS_IDS.finditer(entry.name)
            ids = max(splits, key=lambda each: (each[1] in known_ids, min(len(each[1]), len(each[2] or each[1]))))
            name, late = re.subn("_(LATE|late)$", "", entry.name[: ids.start()])
            user, upload = ids[1], (int(ids[2] or 0), name, bool(late), ids[3] or ids[4], entry)
        uploads.setdefault(user, []).append(upload)
    return uploads


def _canvas(entries: list[Path], known_ids: Collection[str]) -> Iterator[Attempt]:
    for user, files in _uploads(entries, known_ids).items():
        files.sort()  # Of two files with one name, the later upload stays.
        parts = {_CLASH.sub("", file): entry for *_, file, entry in files}
        name = files[-1][1]
        yield Attempt((Person(f"{name}_{user}", name, (user,)),), parts, late=any(late for _, _, late, _, _ in files))


def _moodle(entries: list[Path]) -> Iterator[Attempt]:
    parts: dict[Person, dict[str, Path]] = {}
    for entry in entries:
        if found := _MOODLE.fullmatch(entry.name):
            person = Person(f"{found['name']}_{found['id']}", found["name"], (found["id"],))
            parts.setdefault(person, {})[found["file"] or entry.name] = entry
    return (Attempt((person,), files) for person, files in parts.items())


def _autolab(entries: list[Path]) -> Iterator[Attempt]:
    for entry in entries:
        if found := _AUTOLAB.fullmatch(entry.name):
            email = found["email"].lower()
            yield Attempt((Person(email, ids=(email,)),), {found["file"]: entry}, version=int(found["version"]) + 1)


def _gradescope(entries: list[Path]) -> Iterator[Attempt]:
    file = next(entry for entry in entries if entry.name == _METADATA)
    try:
        listed = yaml.load(decode(file.read_bytes()), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        for name, about in listed.items():
            owners = []
            for each in about[":submitters"]:
                ids = tuple(filter(None, (each.get(":sid"), each.get(":email"))))
                owners.append(
                    Person(
                        each.get(":email") or each.get(":sid") or f"{each[':name']}_{name}", each.get(":name", ""), ids
                    )
                )
            folder = next((entry for entry in entries if entry.name == name), None)
            yield Attempt(
                owners=tuple(owners) or (Person(name),),
                parts={name: folder} if folder else {},
                earlier=len(about.get(":history") or ()),
                time=moment(about[":created_at"]) if about.get(":created_at") else None,
                lost="" if folder else f"The download has no folder {name}. Download it again.",
            )
    except (yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise UsageError(f"Cannot read {_METADATA} ({type(error).__name__}: {error}). Download it again.") from None


def moment(text: str) -> datetime:
    """A time as Ruby or ISO 8601 writes it; in UTC if it names no zone."""
    parsed = datetime.fromisoformat(re.sub(r" (Z|UTC)$", "Z", re.sub(r" (?=[+-]\d\d:?\d\d$)", "", text.strip())))
    return parsed if parsed.tzinfo else datetime.fromisoformat(f"{parsed.isoformat()}Z")

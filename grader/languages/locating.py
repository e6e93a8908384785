"""Choosing the file that a student meant, and saying why."""

import re
from collections.abc import Callable, Collection, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.languages.language import Located
from grader.model.text import count

_SET_ASIDE = re.compile(
    r"(?<![a-z])(backups?|bak|ipynb_checkpoints|old|copy|unused|starter|template|skeleton|trash)(?![a-z])"
    r"|(^|/)(bin|out|build|target|tests?)(/|$)",
    re.I,
)
_TESTS = re.compile(r"(?<![a-z])tests?(?![a-z])", re.I)
_LONGEST_LIST = 100  # characters
EXACT, OTHER_CASE, RENAMED, BY_CONTENT = range(4)


class _Rank(NamedTuple):
    set_aside: bool
    unnamed: bool
    lacks_all: bool
    name: int
    lacking: int
    other_kind: bool
    short: bool
    misplaced: int
    depth: int
    copy: int


_REASONS = (  # for each field of a rank
    "the other seems to be a backup, a test or a starter file",
    "its name is closest",
    "it defines what the assignment asks for",
    "its name is closest",
    "it defines more of what the assignment asks for",
    "it is the kind of file that the assignment asks for",
    "it has much more code",
    "it is in the folder that the assignment names",
    "it is nearest the top",
    "it is the latest download",
)


def _likeness(name: str, wanted: PurePosixPath) -> int:
    if name == wanted.name:
        return EXACT
    if name.casefold() == wanted.name.casefold():
        return OTHER_CASE
    has_stem = re.search(rf"(?<![a-z]){re.escape(wanted.stem)}(?![a-z0-9])", name, re.I)
    return RENAMED if has_stem and not _TESTS.search(name) else BY_CONTENT


def _has_suffix(path: str, suffixes: Collection[str]) -> bool:
    return path.lower().removesuffix(".txt").endswith(tuple(suffix.lower() for suffix in suffixes))


def choose(
    files: Mapping[str, bytes], wanted: str, asked: int, defines: Callable[[str], int], suffixes: Collection[str] = ()
) -> Located | None:
    """The best of one language's source files, which have the suffix of `wanted` or one of `suffixes`.

    `defines` counts how many of the `asked` names a file has.
    """
    target = PurePosixPath(wanted)
    sources = [path for path in files if _has_suffix(path, [target.suffix, *suffixes])]
    same_kind = [path for path in sources if _has_suffix(path, [target.suffix])]
    homes = [f"/{target.parent}", f"/src/{target.parent}"] if target.parent.name else []
    ranked = []
    for path in sources:
        folder, _, name = path.rpartition("/")
        likeness, defined = _likeness(name, target), defines(path)
        is_only = (same_kind or sources) == [path]
        if likeness < BY_CONTENT or (defined and not _TESTS.search(name)) or (is_only and not asked):
            copy = re.search(r"(?:\((\d{1,6})\)|-(\d{1,6}))\.[^/]*$", name)
            rank = _Rank(
                set_aside=bool(_SET_ASIDE.search(folder)),
                unnamed=likeness == BY_CONTENT,
                lacks_all=bool(asked and not defined),
                name=likeness,
                lacking=asked - defined,
                other_kind=not _has_suffix(path, [target.suffix]),
                misplaced=sum(not f"/{folder}".endswith(home) for home in homes),
                short=2 * len(files[path]) < max(len(files[other]) for other in sources if other.endswith(name)),
                depth=path.count("/"),
                copy=-int(copy[1] or copy[2]) if copy else 0,
            )
            ranked.append((rank, path))
    if not ranked:
        return None
    (best, path), *others = sorted(ranked)
    rivals = [(rank, other) for rank, other in others if best.unnamed or not rank.unnamed or best.lacks_all]
    if rivals:
        differences = (why for why, mine, theirs in zip(_REASONS, best, rivals[0][0], strict=True) if mine != theirs)
        names = ", ".join(other for _, other in rivals)
        if len(names) > _LONGEST_LIST and len(rivals) > 1:
            names = f"{rivals[0][1]} or {count(len(rivals) - 1, 'other file')}"
        return Located(path, best, (f"{path} was graded, not {names}: {next(differences, 'it is first by name')}.",))
    expected = path == wanted or bool(target.parent.name and path.endswith(f"/{wanted}"))
    return Located(path, best, () if expected else (f"{path} was taken as {wanted}.",))

"""A suite's data files and JUnit's settings: which ones its sources name, and where they lie in the working folder."""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from grader.languages.java.junit import RESOURCES

_LITERAL = re.compile(r'"/?(?:\./)?([^"\\\n]{1,200}?)/?"(\s*\+)?')
_MIN_PREFIX_LENGTH = 3  # characters of a name that the code completes
_CODE = (".java", ".class", ".jar")
# The resources that JUnit reads unasked.
_SETTING = re.compile(r"(?:^|/)(junit-platform\.properties|META-INF/services/org\.junit\.[^/]+)$")

Layout = Mapping[str, str]  # the name of the suite's file that lies at each path of the working folder


def named(files: Mapping[str, bytes], sources: Iterable[str]) -> dict[str, list[str]]:
    """Return the data files that string literals in `sources` name, each with the paths by which they do.

    A literal may be the end of a file's path. On a line with none such, it may name a folder, or be the start of a
    file's name that the code completes.
    """
    ends = {name: _ends(name) for name in files if not name.endswith(_CODE)}
    known = {end for each in ends.values() for end in each}
    paths, folders, prefixes = set[str](), set[str](), set[str]()
    for literals in map(_LITERAL.findall, "\n".join(sources).split("\n")):
        if found := known.intersection(text for text, _ in literals):
            paths |= found
        else:
            folders |= {text for text, _ in literals}
            prefixes |= {text for text, is_continued in literals if is_continued and len(text) >= _MIN_PREFIX_LENGTH}
    code_folders = {folder for name in files if name.endswith(".java") for folder in PurePosixPath(name).parents}

    def is_named(name: str, end: str) -> bool:
        """Return whether a literal stands for this `end` of a file's path. A folder with sources does not count."""
        pairs = zip(PurePosixPath(end).parents[:-1], PurePosixPath(name).parents, strict=False)
        is_in_folder = any(str(short) in folders and whole not in code_folders for short, whole in pairs)
        return end in paths or is_in_folder or any(_completes(end, prefix) for prefix in prefixes)

    aliases = {name: sorted(end for end in each if is_named(name, end)) for name, each in ends.items()}
    return {name: each for name, each in aliases.items() if each}


def _ends(path: str) -> list[str]:
    """Return `a/b/c`, `b/c` and `c` for the path `a/b/c`."""
    return [path.split("/", skipped)[-1] for skipped in range(path.count("/") + 1)]


def _completes(path: str, prefix: str) -> bool:
    """Return whether `path` is `prefix` followed by the rest of a file's name, with no further folder."""
    return path.startswith(prefix) and "/" not in path[len(prefix) :]


def is_setting(name: str) -> bool:
    """Return whether a file configures JUnit: junit-platform.properties, or a list of its services."""
    return bool(_SETTING.search(name))


def settings(files: Iterable[str], tests: Sequence[str]) -> dict[str, str]:
    """Return the files that configure JUnit, by their names as resources."""
    return {found[1]: name for name in _nearest_last(files, tests) if (found := _SETTING.search(name))}


def layout(names: Collection[str], aliases: Mapping[str, Sequence[str]], tests: Sequence[str]) -> Layout:
    """Return where the data files among `names` lie: at their `aliases`, as resources, and at their own paths.

    The resources are what lies below the folder of one of the `tests`, or below a folder `resources`. Of several
    files for one place, that nearest the tests gets it.
    """
    data = [name for name in _nearest_last(names, tests) if not name.endswith(_CODE) and not is_setting(name)]
    placed = {f"{top}{path}": name for name in data for path in aliases.get(name, ()) for top in ("", f"{RESOURCES}/")}
    for folder in sorted({f"{posixpath.dirname(test)}/" for test in tests}):
        placed |= {f"{RESOURCES}/{name.removeprefix(folder)}": name for name in data if name.startswith(folder)}
    placed |= {f"{RESOURCES}/{name.rpartition('resources/')[2]}": name for name in data if "/resources/" in f"/{name}"}
    placed |= {f"{RESOURCES}/{path}": name for path, name in settings(names, tests).items()}
    return placed | {name: name for name in data}


def _nearest_last(names: Iterable[str], tests: Sequence[str]) -> list[str]:
    """Sort files by how much of their path they share with a test's folder, so that the nearest comes last."""
    folders = {posixpath.dirname(test) for test in tests}

    def nearness(name: str) -> tuple[int, int]:
        return max((len(posixpath.commonpath([name, folder])) for folder in folders), default=0), -len(name)

    return sorted(names, key=nearness)


def files_at(paths: Iterable[str], placed: Layout) -> frozenset[str]:
    """Return the suite's files that these paths, URLs or names of resources mean."""
    found = set()
    for path in map(_relative, paths):
        if path in placed:
            found.add(placed[path])
        else:  # A resource may be named from its class's package.
            found |= {name for place, name in placed.items() if place.endswith(f"/{path}")}
    return frozenset(found)


def folders_at(paths: Iterable[str], placed: Layout) -> frozenset[str]:
    """Return the suite's folders whose files lie in these. One that ends in `/**` stands for all below it too."""
    folders = set(map(_relative, paths))
    trees = tuple(folder.removesuffix("**") for folder in folders if folder.endswith("**"))
    names = [name for place, name in placed.items() if _folder(place) in folders or place.startswith(trees)]
    return frozenset(map(_folder, names))


def _folder(path: str) -> str:
    """Return the folder of a path, or "." for one at the top."""
    return posixpath.dirname(path) or "."


def _relative(path: str) -> str:
    """Normalise a path, and remove a leading slash."""
    return posixpath.normpath(str(path)).lstrip("/") or "."

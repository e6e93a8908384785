"""A suite's data files and JUnit's settings: which ones its sources name, and where they lie in the working folder."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.languages.java.junit import RESOURCES

_LITERAL = re.compile(r'"/?(?:\./)?([^"\\\n]{1,200}?)/?"(\s*\+)?')
_MIN_PREFIX_LENGTH = 3  # characters of a name that the code completes
_CODE = (".java", ".class", ".jar")
# The resources that JUnit reads unasked.
_SETTING = re.compile(r"(?:^|/)(junit-platform\.properties|META-INF/services/org\.junit\.[^/]+)$")

Layout = Mapping[str, str]  # the name of the suite's file that lies at each path of the working folder


class _Alias(NamedTuple):
    name: str  # of a file in the suite
    path: str  # an end of that name, by which a test may open it


def named(files: Mapping[str, bytes], sources: Iterable[str]) -> dict[str, list[str]]:
    """Return the data files that string literals in `sources` name, each with the paths by which they do.

    A literal may be the end of a file's path. On a line with none such, it may name a folder, or be the start of a
    file's name that the code completes.
    """
    by_path, by_folder = _index_aliases(files)
    found: defaultdict[str, set[str]] = defaultdict(set)
    for line in {line for source in sources for line in source.split("\n") if '"' in line}:
        literals = _LITERAL.findall(line)
        aliases = [alias for text, _ in literals for alias in by_path.get(text, ())]
        if not aliases:
            aliases = [alias for text, _ in literals for alias in by_folder.get(text, ())]
            for text, is_continued in literals:
                if is_continued and len(text) >= _MIN_PREFIX_LENGTH:
                    aliases += [alias for path in by_path if _completes(path, text) for alias in by_path[path]]
        for alias in aliases:
            found[alias.name].add(alias.path)
    return {name: sorted(paths) for name, paths in found.items()}


def _index_aliases(files: Collection[str]) -> tuple[dict[str, list[_Alias]], dict[str, list[_Alias]]]:
    """Return every alias of every data file, by its path, and by each of its folders that holds no source."""
    code_folders = {folder for name in files if name.endswith(".java") for folder in PurePosixPath(name).parents}
    by_path: dict[str, list[_Alias]] = {}
    by_folder: dict[str, list[_Alias]] = {}
    for name in files:
        path = PurePosixPath(name)
        if path.suffix in _CODE:
            continue
        for start in range(len(path.parts)):
            alias = _Alias(name, "/".join(path.parts[start:]))
            by_path.setdefault(alias.path, []).append(alias)
            for folder in path.parents:
                if folder not in code_folders and folder.parts[start:]:
                    by_folder.setdefault("/".join(folder.parts[start:]), []).append(alias)
    return by_path, by_folder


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
    return posixpath.dirname(path) or "."


def _relative(path: str) -> str:
    """Normalise a path, and remove a leading slash."""
    return posixpath.normpath(str(path)).lstrip("/") or "."

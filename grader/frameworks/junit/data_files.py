"""A suite's data files and JUnit's settings: which ones its sources name, and where they lie in the working folder."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from grader.languages.java.junit import RESOURCES

_LITERAL = re.compile(r'"/?(?:\./)?([^"\\\n]{1,200}?)/?"(\s*\+)?')
_SHORTEST_START = 3  # characters of a name that the code completes
_CODE = (".java", ".class", ".jar")
# The resources that JUnit reads unasked.
_SETTING = re.compile(r"(?:^|/)(junit-platform\.properties|META-INF/services/org\.junit\.[^/]+)$")

Layout = Mapping[str, str]  # the name of the suite's file that lies at each path of the working folder


def named(files: Mapping[str, bytes], sources: Iterable[str]) -> dict[str, list[str]]:
    """The files that strings in `sources` name, each with the paths by which they do.

    A string may be the end of a file's path, or that without the end of its name. If a line names no file, it may name
    a folder.
    """
    code_folders = {folder for name in files if name.endswith(".java") for folder in PurePosixPath(name).parents}
    whole: defaultdict[str, list[tuple[str, str]]] = defaultdict(
        list
    )  # by each end of a file's path: the file, and that
    by_folder: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for name in files:
        path = PurePosixPath(name)
        for start in range(len(path.parts)) if path.suffix not in _CODE else ():
            end = "/".join(path.parts[start:])
            whole[end].append((name, end))
            for folder in path.parents:
                if folder not in code_folders and folder.parts[start:]:
                    by_folder["/".join(folder.parts[start:])].append((name, end))

    found: dict[str, list[str]] = {}
    for line in {line for source in sources for line in source.split("\n") if '"' in line}:
        literals = _LITERAL.findall(line)
        meant = [each for text, _ in literals for each in whole.get(text, ())]
        if not meant:
            meant = [each for text, _ in literals for each in by_folder.get(text, ())]
            starts = tuple(text for text, goes_on in literals if goes_on and len(text) >= _SHORTEST_START)
            meant += [each for end in whole if _completes(end, starts) for each in whole[end]] if starts else []
        for name, end in meant:
            found[name] = sorted({*found.get(name, ()), end})
    return found


def _completes(path: str, starts: tuple[str, ...]) -> bool:
    return any(path.startswith(start) and "/" not in path[len(start) :] for start in starts)


def is_setting(name: str) -> bool:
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
    return posixpath.normpath(str(path)).lstrip("/") or "."

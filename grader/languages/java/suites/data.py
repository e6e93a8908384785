"""A suite's data files. They lie where the code under test can read them, so it gets only those that it names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

RESOURCES = ".class-path"  # in the working folder
_LITERAL = re.compile(r'"/?(?:\./)?([^"\\\n]{1,200}?)/?"(\s*\+)?')
_SHORTEST_START = 3  # characters of a name that the code completes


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
        for start in range(len(path.parts)) if path.suffix not in (".java", ".class", ".jar") else ():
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


def laid_out(files: Mapping[str, bytes], sources: Iterable[str]) -> dict[str, bytes]:
    """For the working folder: each under its own path and under those that name it, and as a resource."""
    placed = {}
    for name, paths in named(files, sources).items():
        for path in (name, *paths, name.rpartition("resources/")[2]):
            placed[path] = placed[f"{RESOURCES}/{path}"] = files[name]
    return placed

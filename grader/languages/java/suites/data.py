"""A suite's data files. They lie where the code under test can read them, so it gets only those that it names."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

RESOURCES = ".class-path"  # in the working folder
_LITERAL = re.compile(r'"/?(?:\./)?([^"\\\n]{1,200}?)/?"')


def named(files: Mapping[str, bytes], sources: Iterable[str]) -> dict[str, list[str]]:
    """The files whose path or folder a string in `sources` ends like, each with the paths by which it is named."""
    literals = {literal for source in sources for literal in _LITERAL.findall(source)}
    code_folders = {folder for name in files if name.endswith(".java") for folder in PurePosixPath(name).parents}
    found = {}
    for name in files:
        path = PurePosixPath(name)
        names = []
        for end in (path, *(folder for folder in path.parents if folder not in code_folders)):
            starts = [start for start in range(len(end.parts)) if "/".join(end.parts[start:]) in literals]
            names += ["/".join(path.parts[start:]) for start in starts]
        if names and path.suffix not in (".java", ".class", ".jar"):
            found[name] = names
    return found


def laid_out(files: Mapping[str, bytes], sources: Iterable[str]) -> dict[str, bytes]:
    """For the working folder: each under its own path and under those that name it, and as a resource."""
    placed = {}
    for name, paths in named(files, sources).items():
        for path in (name, *paths, name.rpartition("resources/")[2]):
            placed[path] = placed[f"{RESOURCES}/{path}"] = files[name]
    return placed

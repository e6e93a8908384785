"""The folder walker, for the course's and the grader's own files. Students' folders are untrusted: see `submission`."""

import os
from collections.abc import Collection
from pathlib import Path


def list_files(
    top: Path, skip: Collection[str] = (), private: Collection[Path] = (), follow_links: bool = True
) -> dict[str, Path]:
    """Return the files in and below `top`, sorted and keyed by relative path with forward slashes.

    Files and folders whose names are in `skip` are left out. Even with `follow_links`, no link to a folder is followed
    that forms a cycle, or that leads from outside one of the `private` folders to any part of it.
    """
    paths = []
    for folder, subfolders, names in os.walk(top, followlinks=follow_links):
        subfolders[:] = [name for name in subfolders if name not in skip and _may_enter(Path(folder, name), private)]
        paths += [Path(folder, name) for name in names if name not in skip]
    return {path.relative_to(top).as_posix(): path for path in sorted(paths) if path.is_file()}


def read_files(top: Path, private: Collection[Path] = ()) -> dict[str, bytes]:
    """Read all that `list_files` finds, except Python's bytecode caches."""
    return {name: path.read_bytes() for name, path in list_files(top, ["__pycache__"], private).items()}


def read_course_files(top: Path, private: Collection[Path] = ()) -> dict[str, bytes]:
    """Read all that `list_files` finds, except dotfiles and Python's bytecode caches."""
    files = list_files(top, private=private)
    return {name: path.read_bytes() for name, path in files.items() if not is_clutter(Path(name))}


def is_clutter(relative: Path) -> bool:
    """Return whether a path is, or lies in, a dotfile or `__pycache__`, as editors and interpreters leave behind."""
    return any(part.startswith(".") or part == "__pycache__" for part in relative.parts)


def _may_enter(folder: Path, private: Collection[Path]) -> bool:
    """Return False for a link that forms a cycle, or that exposes a `private` folder from outside."""
    if not folder.is_symlink() or folder in private:
        return True
    target = folder.resolve()
    parents = [path.resolve() for path in folder.absolute().parents]
    forbidden = [path for path in map(Path.resolve, private) if path not in parents]
    contains_any = any(path.is_relative_to(target) for path in (*parents, *forbidden))
    return not contains_any and not any(map(target.is_relative_to, forbidden))

"""Paths of a student's own computer, or of Colab, lead into the working folder.

This file lies beside a notebook's code as `_notebook_paths.py`, and runs with it, if that code names such a path.
The functions that take paths are wrapped. `pathlib`, `os.path`, `glob` and `shutil` are built on those.
"""

import builtins
import io
import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps
from typing import Any, Literal

# What a function needs at a path: something that exists, that or an expected folder, any folder, or a new place.
_Need = Literal["existing", "expected", "folder", "new"]
_NEEDS: dict[tuple[_Need, ...], tuple[str, ...]] = {  # for each path of these functions of `os`
    ("expected",): ("stat", "lstat", "access"),
    ("folder",): ("listdir", "scandir", "chdir"),
    ("existing",): ("chmod", "utime", "remove", "unlink", "rmdir"),
    ("new",): ("mkdir",),
    ("existing", "new"): ("rename", "replace"),
}
_WORK = os.getcwd()
_PARENT = os.path.dirname(_WORK)  # It is also the home folder, and that for temporary files.
_exists, _copyfile = partial(os.access, mode=os.F_OK), shutil.copyfile  # as they are before being wrapped
_roots: list[str] = []
_folders: set[str] = set()


def redirect(roots: list[str], folders: list[str]) -> None:
    """From now on, look in the working folder for what is missing above it, or below one of `roots`.

    There, a missing folder with one of the names `folders` exists: it is the working folder.
    """
    if not _roots:
        _install()
    _roots.extend(roots)
    _roots.extend(os.path.abspath(os.path.expanduser(root)) for root in roots if root.startswith(("../", "~")))
    _folders.update(folders)


def _install() -> None:
    """Wrap `open` and the functions of `os` and `shutil` that take paths, so that they redirect outside ones."""
    for needs, names in _NEEDS.items():
        for name in names:
            setattr(os, name, _wrap(getattr(os, name), *needs))
    _replace_open()
    shutil.copyfile = _copy_file  # type: ignore[assignment]
    if sys.platform == "win32":
        os.environ.setdefault("USERPROFILE", _PARENT)


def _replace_open() -> None:
    """Wrap `open`, also in libraries that hold their own reference, as they may have been preloaded."""
    original = open
    reading, writing = _wrap(open, "existing"), _wrap(open, "new")

    @wraps(original)
    def redirected(file: Any, mode: str = "r", *args: Any, **keywords: Any) -> Any:
        return (reading if "r" in mode else writing)(file, mode, *args, **keywords)

    holders = [vars(module) for module in (builtins, io, *map(sys.modules.get, ("bz2", "tarfile"))) if module]
    with suppress(KeyError, AttributeError):  # `numpy.loadtxt` has no public way to say how files are opened.
        holders.append(sys.modules["numpy.lib._datasource"]._file_openers._file_openers)
    for holder in holders:
        holder.update({name: redirected for name, value in holder.items() if value is original})


def _copy_file(source: Any, target: Any, **options: bool) -> Any:
    """Do `shutil.copyfile`, but accept that an outside path has been redirected to the very same file."""
    try:
        return _copyfile(source, target, **options)
    except shutil.SameFileError:
        if not _outside_parts(source) and not _outside_parts(target):
            raise
        return target


def _wrap(function: Callable[..., Any], *needs: _Need) -> Callable[..., Any]:
    """Return `function` with its first arguments redirected if they are outside paths, each by one of `needs`."""

    @wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        paths = [keywords.pop("path")] if not args and "path" in keywords else list(args)
        if all(value is None for name, value in keywords.items() if name.endswith("dir_fd")):
            paths[: len(needs)] = map(_redirected, paths, needs)
        return function(*paths, **keywords)

    # Libraries ask these sets what a function can do.
    for supporting in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
        if function in supporting:
            supporting.add(call)
    return call


def _outside_parts(path: object) -> list[str]:
    """Return the components of a path that must be redirected into the working folder, or [] for any other."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str):
        return []
    text = text.replace("\\", "/")
    is_named = any(f"{text}/".startswith(root.replace("\\", "/") + "/") for root in _roots if root[:2] != "..")
    if not is_named and not text.removeprefix("./").startswith("..") and not _is_computed_from_parent(text):
        return []
    full = os.path.abspath(text)
    is_inside = (full + os.sep).startswith(_WORK + os.sep) and text[1:2] != ":"
    is_above = (_WORK + os.sep).startswith(full + os.sep) and not is_named
    if is_inside or (_exists(full) and not is_above):
        return []
    names = [name for name in os.path.normpath(text).split(os.sep) if name not in ("", "..") and ":" not in name]
    return names or ["."]


def _is_computed_from_parent(path: str) -> bool:
    """Return whether a path is like `Path.home() / "data"`. Temporary files lie there too, but in real folders."""
    if ".." not in _roots or not path.startswith(_PARENT.replace("\\", "/") + "/"):
        return False
    inner = os.path.relpath(path, _PARENT)
    if inner.startswith("."):
        return False
    return inner in _folders or not _exists(os.path.dirname(path)) or _exists(os.path.join(_WORK, inner))


def _redirected(path: object, need: _Need) -> object:
    """Return the place in the working folder that shares the longest ending with an outside path, or else `path`."""
    if not (names := _outside_parts(path)):
        return path
    places = [os.path.join(_WORK, *names[start:]) for start in range(len(names))]
    if need == "new":
        return next(place for place in places if _exists(os.path.dirname(place)))
    is_folder = need == "folder" or (need == "expected" and names[-1] in _folders)
    return next(filter(_exists, places), _WORK if is_folder else path)

"""Reading the folder or zip file that is imported."""

import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from grader.model.errors import UsageError
from grader.model.text import format_size
from grader.storage.folders import list_files
from grader.submission.archives import READ_ERRORS
from grader.submission.paths import sanitize_path
from grader.visibility.folder import CLUTTER

Files = dict[PurePosixPath, bytes]

_MAX_FILES = 5000
_MAX_BYTES = 256 * 2**20
_MAX_LISTED = 8


def read_source(source: Path) -> tuple[Files, list[str]]:
    """Return the files of a folder or zip file, and notes on what was not read. Raises `UsageError`.

    Paths start below any folders that only wrap the rest.
    """
    links = []
    try:
        if source.is_dir():
            paths = list_files(source, CLUTTER)
            links = [name for name, path in paths.items() if not path.resolve().is_relative_to(source.resolve())]
            sizes = {name: paths[name].stat().st_size for name in paths.keys() - links}
            files = {path: paths[name].read_bytes() for name, path in _choose_files(sizes).items()}
        else:
            with zipfile.ZipFile(source) as archive:
                sizes = {each.filename: each.file_size for each in archive.infolist() if not each.is_dir()}
                files = {path: archive.read(name) for name, path in _choose_files(sizes).items()}
    except READ_ERRORS as error:
        raise UsageError(f"Cannot read `{source}` as a folder or a zip file: {error}.") from None
    return _strip_wrappers(files), [f"Links that lead outside were not read: {format_list(links)}."] if links else []


def _choose_files(sizes: Mapping[str, int]) -> dict[str, PurePosixPath]:
    """Map each of these file names that is no clutter to its clean path. Raises `UsageError` if they are too much."""
    paths = {}
    virtualenvs = tuple(name.removesuffix("pyvenv.cfg") for name in sizes if name.endswith("/pyvenv.cfg"))
    for name in sizes:
        if not (path := sanitize_path(name)):
            raise UsageError(f"The path {name} may lead out of the zip file. Pack it again.")
        if CLUTTER.isdisjoint(path.split("/")) and not name.startswith(virtualenvs):
            paths[name] = PurePosixPath(path)
    if len(paths) > _MAX_FILES or sum(sizes[name] for name in paths) > _MAX_BYTES:
        limit = f"{_MAX_FILES:,} files or {format_size(_MAX_BYTES)}"
        raise UsageError(f"That has over {limit}. Give a folder with one assignment's tests and solution.")
    return dict(sorted(paths.items(), key=lambda pair: pair[1]))


def format_list(names: Iterable[object]) -> str:
    """Return the first few names, sorted and joined with commas, and how many more there are."""
    texts = sorted(set(map(str, names)))
    more = f" and {len(texts) - _MAX_LISTED} more" if len(texts) > _MAX_LISTED else ""
    return ", ".join(texts[:_MAX_LISTED]) + more


def files_in(files: Files, folder: PurePosixPath) -> Files:
    """Return the files in and below `folder`, by their paths from it."""
    return {path.relative_to(folder): data for path, data in files.items() if path.is_relative_to(folder)}


def is_dotfile(path: PurePosixPath) -> bool:
    """Return whether a file, or a folder that it lies in, has a name that starts with a dot."""
    return any(part.startswith(".") for part in path.parts)


def _strip_wrappers(files: Files) -> Files:
    """Remove top folders that hold all the files, unless one is `tests` or a Python package."""
    while len(tops := {path.parts[0] for path in files}) == 1:
        top = PurePosixPath(tops.pop())
        if top in files or top.name == "tests" or top / "__init__.py" in files:
            break
        files = files_in(files, top)
    return files

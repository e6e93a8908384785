"""Names of files and folders."""

from collections.abc import Sequence
from pathlib import Path

from grader.model.assignment import OWN_FILES
from grader.model.errors import suggest
from grader.parsing.nodes import Node
from grader.storage.files import is_clutter


def file_name(node: Node) -> str:
    """The name of a file in a case's working folder."""
    name = node.word()
    if name in (".", "..") or any(character in name for character in "/\\:\0"):
        raise node.mismatch("a file's name, without a folder")
    return name


def inner_path(node: Node) -> str:
    """A path that stays inside the assignment's folder, with forward slashes."""
    name = node.word().replace("\\", "/")
    path = Path(name)
    if path.is_absolute() or path.anchor or ".." in path.parts:
        raise node.error(f"`{name}` is outside the assignment's folder. Move it to data/.")
    return name


def matching_files(node: Node, folder: Path, in_folders: Sequence[str] = ()) -> list[str]:
    """The files in the assignment's `folder` that a path or pattern names. A folder stands for its `in_folders`."""
    pattern = Path(inner_path(node)).as_posix()
    if (folder / pattern).is_file():
        return [pattern]
    is_folder = (folder / pattern).is_dir()
    if is_folder and not in_folders:
        raise node.error(f"`{pattern}` is a folder. Name its files, like `{pattern}/*.txt`.")
    try:
        patterns = [f"{pattern}/{each}" for each in in_folders] if is_folder else [pattern]
        matches = sorted({name for each in patterns for name in _files_like(each, folder)})
    except ValueError:
        raise node.error(f"Cannot read the pattern `{pattern}`. `**` must stand alone between slashes.") from None
    if not matches and is_folder:
        raise node.error(f"The folder `{pattern}` has no file like {' or '.join(in_folders)}.")
    if not matches:
        advice = suggest(pattern, sorted(_files_like("**/*", folder)))
        raise node.error(f"There is no file `{pattern}` in the assignment's folder. {advice}")
    return matches


def _files_like(pattern: str, folder: Path) -> list[str]:
    found = [path.relative_to(folder) for path in folder.glob(pattern) if path.is_file()]
    names = [path.as_posix() for path in found if not is_clutter(path)]
    return [name for name in names if name not in OWN_FILES]

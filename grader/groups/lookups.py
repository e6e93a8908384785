"""Finding the functions and the files that an assignment's YAML names."""

from collections.abc import Sequence
from pathlib import Path

from grader.hooks.client import Hooks
from grader.hooks.messages import Parameters
from grader.model.assignment import DEFINITION_FILES
from grader.model.errors import AuthorError, suggest
from grader.parsing.nodes import Node, YamlError
from grader.parsing.values import parse_inner_path
from grader.storage.folders import is_clutter


def find_function(hooks: Hooks, file: str, node: Node) -> Parameters:
    """Return the parameters of the function in `file` that `node` names. Raises `YamlError` if there is none."""
    name = node.word()
    if not (hooks.folder / file).is_file():
        raise node.error(f"`{name}` must be a function in {file}, but there is no such file beside this one.")
    try:
        found = hooks.describe(file, name)
    except AuthorError as error:
        raise YamlError(*error.problems[0]) from None
    if isinstance(found, list):
        raise node.error(f"{file} has no function `{name}`. {suggest(name, found)}")
    return found


def find_files(node: Node, folder: Path, in_folders: Sequence[str] = ()) -> list[str]:
    """Return the files in the assignment's `folder` that a path or glob names. Raises `YamlError` if there are none.

    The path of a folder stands for the globs `in_folders` inside it.
    """
    pattern = Path(parse_inner_path(node)).as_posix()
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
    """Return the relative paths that match a glob, without dotfiles and the files that define the assignment."""
    found = [path.relative_to(folder) for path in folder.glob(pattern) if path.is_file()]
    names = [path.as_posix() for path in found if not is_clutter(path)]
    return [name for name in names if name not in DEFINITION_FILES]

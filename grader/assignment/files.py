"""The keys `files` and `provided`, which name what student code may read."""

from pathlib import Path

from grader.model.assignment import YAML_FILES, Entry
from grader.model.errors import suggest
from grader.parsing import values
from grader.parsing.nodes import Node, Problems
from grader.storage.folders import read_course_files
from grader.visibility.folder import leads_to_hidden

_SECRETS = (*YAML_FILES, "checks.py", "generators.py")


def parse_data_files(folder: Path, node: Node, problems: Problems) -> tuple[str, ...]:
    """Parse the key `files`. Each must exist, hold no answers, and have a base name of its own."""
    names: dict[str, str] = {}  # by the name in the working folder
    for item in node.one_or_more():
        with problems.collect():
            name = values.parse_inner_path(item)
            path = Path(name)
            if not (folder / name).is_file():
                present = [file.relative_to(folder).as_posix() for file in sorted(folder.glob("data/*"))]
                raise item.error(f"There is no file `{name}`. {suggest(name, present)}")
            if path.as_posix() in _SECRETS or leads_to_hidden(folder, name):
                raise item.error(f"Student code can read `files`, and `{name}` holds answers. Remove it.")
            if names.setdefault(path.name, name) != name:
                raise item.error(f"Two files would be called `{path.name}` in the working folder. Rename one.")
    return tuple(names.values())


def parse_provided(folder: Path, node: Node, entries: tuple[Entry, ...]) -> str:
    """Parse the key `provided`: a folder that is not empty, is not hidden, and would not replace an entry's file."""
    name = Path(values.parse_inner_path(node)).as_posix()
    path = folder / name
    if not path.is_dir():
        present = [each.name for each in sorted(folder.iterdir()) if each.is_dir() and each.name[0] not in "._"]
        raise node.error(f"There is no folder `{name}` in the assignment's folder. {suggest(name, present)}")
    if folder.resolve().is_relative_to(path.resolve()):
        raise node.error("Students can read all that is provided, so it must be a folder of its own, like `support`.")
    if leads_to_hidden(folder, name):
        raise node.error(f"Students can read all that is provided, and `{name}` is for hidden groups only. Move it.")
    files = read_course_files(path)
    if not files:
        raise node.error(f"The folder `{name}` is empty. Put the course's code into it, or remove `provided`.")
    for entry in entries:
        if entry.file in files:
            raise node.error(f"`{name}/{entry.file}` would replace every student's own {entry.file}. Remove it.")
    return name

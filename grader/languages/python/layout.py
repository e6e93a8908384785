"""Where a Python submission's source root is, and what its entry module is called."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.languages.files import files_beside, files_in
from grader.model.assignment import Assignment, Entry
from grader.model.submission import Submission

_IMPORT = re.compile(rb"^[ \t]*(?:from|import)[ \t]+(\.|\w+)", re.MULTILINE)


class SourceLayout(NamedTuple):
    module: str
    file: str
    files: dict[str, bytes]  # by path from the source root


def find_layout(submission: Submission, path: str, root: str, entry: Entry, assignment: Assignment) -> SourceLayout:
    """Return the entry's module name and the files of its source root.

    The entry is at `path`, and `root` is the folder above its package, if it is in the one that `entry` names. The
    folder in an entry like `shop/core.py` is a package only if something needs it to be. Otherwise the entry runs as a
    script would, from its own folder.
    """
    package = entry.file.rpartition("/")[0]
    module = PurePosixPath(entry.file).stem.replace(".", "_")
    name = PurePosixPath(path).name
    script = SourceLayout(module, name, files_beside(submission, path))
    if not all(part.isidentifier() for part in package.split("/")):
        return script

    if path == f"{root}{package}/{name}":
        files = files_in(submission, root)
    else:  # The package's files were handed in without its folder.
        files = {f"{package}/{each}": data for each, data in script.files.items()}
    # The course's tests may import it under its full name.
    may_be_imported = assignment.has_suites or (assignment.calls_code and not assignment.api)
    if may_be_imported and module == "__init__":
        return SourceLayout(package.replace("/", "."), f"{package}/{name}", files)
    if may_be_imported or assignment.provided or assignment.api.modules or _imports_from_root(script.files, files):
        return SourceLayout(f"{package.replace('/', '.')}.{module}", f"{package}/{name}", files)
    return script


def _imports_from_root(siblings: dict[str, bytes], files: dict[str, bytes]) -> bool:
    """Return whether a module among `siblings` has a relative import, or one that only the source root satisfies."""
    from_root = {"."} | _top_names(files) - _top_names(siblings)
    for name, data in siblings.items():
        if name.endswith(".py") and "/" not in name:
            imported = {each.decode() for each in _IMPORT.findall(data)}
            if imported & from_root:
                return True
    return False


def _top_names(files: dict[str, bytes]) -> set[str]:
    """Return the names of the top-level modules and packages among `files`."""
    return {name.partition("/")[0].removesuffix(".py") for name in files if name.endswith(".py")}

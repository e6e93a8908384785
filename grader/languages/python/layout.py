"""Where a Python submission's source root is, and what its entry module is called."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from grader.languages.files import files_beside, files_in
from grader.languages.python.entry import EntryFile
from grader.model.assignment import Assignment, Entry
from grader.model.submission import Submission

_IMPORT = re.compile(rb"^[ \t]*(?:from|import)[ \t]+(\.|\w+)", re.MULTILINE)


def find_layout(submission: Submission, path: str, root: str, entry: Entry, assignment: Assignment) -> EntryFile:
    """Return the entry, with its module name and the files of its source root.

    The entry is at `path`, and `root` is the folder above its package, if it is in the one that `entry` names. The
    folder in an entry like `shop/core.py` is a package only if something needs it to be. Otherwise the entry runs as a
    script would, from its own folder.
    """
    package = entry.file.rpartition("/")[0]
    stem, name = PurePosixPath(entry.file).stem, PurePosixPath(path).name
    module = stem.replace(".", "_")
    script = EntryFile(module, name, f"{stem}.py", files_beside(submission, path), path, submission.files)
    if not all(part.isidentifier() for part in package.split("/")):
        return script

    if path == f"{root}{package}/{name}":
        files = files_in(submission, root)
    else:  # The package's files were handed in without its folder.
        files = {f"{package}/{each}": data for each, data in script.own.items()}
    # The course's tests may import it under its full name.
    may_be_imported = assignment.has_suites or (assignment.calls_code and not assignment.api)
    if may_be_imported or assignment.provided or assignment.api.modules or _imports_from_root(script.own, files):
        dotted = package if may_be_imported and module == "__init__" else f"{package}/{module}"
        return EntryFile(
            dotted.replace("/", "."), f"{package}/{name}", f"{package}/{stem}.py", files, path, submission.files
        )
    return script


def _imports_from_root(siblings: Mapping[str, bytes], files: Mapping[str, bytes]) -> bool:
    """Return whether a module among `siblings` has a relative import, or one that only the source root satisfies."""
    from_root = {"."} | _top_names(files) - _top_names(siblings)
    for name, data in siblings.items():
        if name.endswith(".py") and "/" not in name:
            imported = {each.decode() for each in _IMPORT.findall(data)}
            if imported & from_root:
                return True
    return False


def _top_names(files: Mapping[str, bytes]) -> set[str]:
    """Return the names of the top-level modules and packages among `files`."""
    return {name.partition("/")[0].removesuffix(".py") for name in files if name.endswith(".py")}

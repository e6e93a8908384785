"""Whether what a student is about to hand in has the name, the files and the layout that the assignment asks for."""

from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch

from grader.engine.builder import Builder
from grader.model import notebook
from grader.model.submission import Submission, missing_files


def find_problems(builder: Builder, name: str, archive: Submission, working: Submission | None = None) -> Iterator[str]:
    """`working` is the folder that the archive should have been made from."""
    wanted = builder.assignment.handin
    if wanted.names and not any(fnmatch(name, pattern) for pattern in wanted.names):
        yield f"its name must be like {' or '.join(wanted.names)}"
    if not (found := builder.locate(archive)):
        yield (
            archive.problem.rstrip(".")
            or f"it has no {' or '.join(entry.file for entry in builder.assignment.entries)}"
        )
        return
    entry, located = found
    if lacking := missing_files(wanted.files, archive.files):
        yield f"it has no {', '.join(lacking)}"
    place = wanted.layout.get(entry.language, entry.file)
    if not fnmatch(located.path, place) and not fnmatch(located.path.partition("/")[2], place):
        yield f"{located.path} should be at {place}"
    if working and (current := builder.locate(working)):
        inner, outer = (path.removesuffix(path.rpartition("/")[2]) for path in (located.path, current[1].path))
        pairs = {
            path: working.files.get(outer + path.removeprefix(inner))
            for path in archive.files
            if path.startswith(inner)
        }
        if stale := [
            path for path, data in pairs.items() if data is not None and _differs(path, data, archive.files[path])
        ]:
            yield f"its {stale[0]} differs from the one in your folder, so pack it again"


def _differs(path: str, one: bytes, other: bytes) -> bool:
    """Running a notebook again changes its file, but not the work in it."""
    if one != other and notebook.is_notebook(path, one):
        with suppress(notebook.NotebookError):
            return notebook.read(one) != notebook.read(other)
    return one != other

"""Selects the files to read when there are too many, or they are too large. Their order makes no difference."""

import re
from collections import Counter

from grader.model import notebook
from grader.submission.listing import ListedFile
from grader.submission.paths import is_source

_MAX_SOURCE_BYTES = 2 * 2**20  # Anything larger is data, whatever its name.
_MANY = 100  # files with one name pattern, or in one folder


def limit_count(files: list[ListedFile], max_files: int) -> list[ListedFile]:
    """Return at most `max_files` of the files, in the order given.

    What a program generated is dropped first: long series like out1.txt, out2.txt, and then data in crowded folders.
    """
    if len(files) <= max_files:
        return files
    patterns = Counter(_name_pattern(file) for file in files)
    folders = Counter(_folder(file) for file in files)

    def rank(file: ListedFile) -> tuple[int, bool, int, int, int, str]:
        """Return a sort key that puts the files that are most worth keeping first."""
        return (
            patterns[_name_pattern(file)] // _MANY,
            _is_data(file),
            folders[_folder(file)] // _MANY,
            file.name.count("/"),
            file.size,
            file.name,
        )

    selected = set(sorted(files, key=rank)[:max_files])
    return [file for file in files if file in selected]


def limit_size(files: list[ListedFile], max_bytes: int) -> list[ListedFile]:
    """Return the files that fit in `max_bytes`, in the order given. Source code is taken first, then small files."""
    selected = set()
    for file in sorted(files, key=lambda file: (_is_data(file), file.size, file.name)):
        if file.size <= max_bytes:
            selected.add(file)
            max_bytes -= file.size
    return [file for file in files if file in selected]


def _is_data(file: ListedFile) -> bool:
    """Whether the file is not source code, by its name or by its size."""
    is_notebook = file.name.lower().endswith(notebook.SUFFIX)  # Its outputs make it large.
    return (file.size > _MAX_SOURCE_BYTES and not is_notebook) or not is_source(file.name)


def _name_pattern(file: ListedFile) -> str:
    """Return the file's path with each number replaced by 0, so that out1.txt and out2.txt are alike."""
    return re.sub(r"\d+", "0", file.name)


def _folder(file: ListedFile) -> str:
    return file.name.rpartition("/")[0]

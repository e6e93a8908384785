"""Choosing which files to keep when there are too many, or they are too large. Their order makes no difference."""

import re
from collections import Counter

from grader.model import notebook
from grader.submission.listing import ListedFile
from grader.submission.paths import is_source

_LARGEST_SOURCE = 2 * 2**20  # Anything larger is data, whatever its name.
_CROWD = 100


def within_count(files: list[ListedFile], most: int) -> list[ListedFile]:
    """At most `most` of the files, in the order given.

    What a program generated goes first: long series like out1.txt, out2.txt, and then data in crowded folders.
    """
    if len(files) <= most:
        return files
    series = Counter(_series(file) for file in files)
    folders = Counter(_folder(file) for file in files)

    def rank(file: ListedFile) -> tuple[int, bool, int, int, int, str]:
        return (
            series[_series(file)] // _CROWD,
            _is_data(file),
            folders[_folder(file)] // _CROWD,
            file.name.count("/"),
            file.size,
            file.name,
        )

    kept = set(sorted(files, key=rank)[:most])
    return [file for file in files if file in kept]


def within_size(files: list[ListedFile], room: int) -> list[ListedFile]:
    """The files that fit in `room` bytes, in the order given. Source code has first claim, and then small files."""
    kept = set()
    for file in sorted(files, key=lambda file: (_is_data(file), file.size, file.name)):
        if file.size <= room:
            kept.add(file)
            room -= file.size
    return [file for file in files if file in kept]


def _is_data(file: ListedFile) -> bool:
    is_notebook = file.name.lower().endswith(notebook.SUFFIX)  # Its outputs make it large.
    return (file.size > _LARGEST_SOURCE and not is_notebook) or not is_source(file.name)


def _series(file: ListedFile) -> str:
    return re.sub(r"\d+", "0", file.name)


def _folder(file: ListedFile) -> str:
    return file.name.rpartition("/")[0]

"""Copies of an assignment's data files, at the paths by which a student's code opens them."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import PurePath, PurePosixPath

from grader.languages.files import FilesWithNotes, can_be_created

_MAX_COPIES = 8
_MAX_BYTES = 32 * 2**20  # of all copies together
_MAX_LINE_LENGTH = 1000
_MAX_PATH_LENGTH = 200
_LITERAL = re.compile(r"""(["'])(.*?)\1""")
_COMMENT = re.compile(r"\s*(#|//|/\*|\*)")
_JOINING_CALL = re.compile(r"\b(join|joinpath|Path|Paths\.get|Path\.of|File)\(")
# What may stand between two literals of one path. The last counts only after a call that joins its arguments.
_PLUS = re.compile(r"\s*\+\s*")
_SEPARATOR = re.compile(r"\s*\+\s*[\w.]*(sep|separator|separatorChar)\s*\+\s*|\)?\s*/\s*|\)\.(resolve|joinpath)\(")
_COMMA = re.compile(r"\)?\s*,\s*")
_LOOKUP = re.compile(r"(getProperty|getenv)\($")  # Its argument is no part of a path.


def with_data_copies(given: Mapping[str, bytes], data: Mapping[str, bytes], sources: Iterable[str]) -> FilesWithNotes:
    """Return the `given` files, plus a copy of each `data` file at every relative path by which `sources` name it."""
    files = dict(given)
    notes: list[str] = []
    room = _MAX_BYTES
    for path in _candidate_paths(sources, data):
        name = path.replace("\\", "/").rpartition("/")[2]
        # Except on Windows, a backslash is a character of a file's name like any other.
        target = PurePath(path).as_posix()
        if name in data and len(data[name]) <= room and _is_safe_relative(path) and _is_free(target, files):
            files[target] = data[name]
            room -= len(data[name])
            notes.append(f"Your code names {path}, so {name} was supplied there too. It belongs in the working folder.")
        if len(notes) == _MAX_COPIES:
            break
    return FilesWithNotes(files, tuple(notes))


def _candidate_paths(sources: Iterable[str], names: Collection[str]) -> Iterator[str]:
    """Yield the string literals, joined into paths, on each line of code that mentions one of `names`."""
    for source in sources:
        for line in source.split("\n"):
            if len(line) <= _MAX_LINE_LENGTH and any(name in line for name in names) and not _COMMENT.match(line):
                yield from _joined_literals(line)


def _joined_literals(line: str) -> list[str]:
    """Return a line's string literals, with those joined that `+`, `/` or a call like `join` makes one path of."""
    texts: list[str] = []
    end = 0
    for literal in _LITERAL.finditer(line):
        before = line[: literal.start()]
        if _LOOKUP.search(before):
            continue
        between = before[end:].rstrip("rf")  # A prefix belongs to the literal.
        text = literal[2].replace("\\\\", "\\")
        if texts and _PLUS.fullmatch(between):
            texts[-1] += text
        elif texts and (_SEPARATOR.fullmatch(between) or (_COMMA.fullmatch(between) and _JOINING_CALL.search(before))):
            texts[-1] += f"/{text}"
        elif between.rstrip().endswith("+") or text.startswith("{"):  # It follows a folder that the code computes.
            texts.append(re.sub(r"^(\{.*\})?/", "", text))
        else:
            texts.append(text)
        end = literal.end()
    return texts


def _is_safe_relative(path: str) -> bool:
    """Return whether a path is short, printable and relative, and stays inside the working folder."""
    parts = re.split(r"[/\\]", path)
    is_plain = path.isprintable() and len(path.encode()) <= _MAX_PATH_LENGTH and ":" not in path
    return is_plain and parts[0] != "" and ".." not in parts and can_be_created(path)


def _is_free(target: str, files: Mapping[str, bytes]) -> bool:
    """Return whether a file can be added at `target`: nothing is there, and no folder on the way is a file."""
    is_folder = any(name.startswith(f"{target}/") for name in files)
    is_below_a_file = any(str(folder) in files for folder in PurePosixPath(target).parents)
    return target not in files and not is_folder and not is_below_a_file

"""Telling a student's work from the template that they were given, and from any other stub."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from grader.model import notebook
from grader.model.assignment import Assignment, Entry
from grader.model.text import decode
from grader.storage.digests import digest
from grader.storage.folders import is_clutter, list_files

_MAX_LENGTH = 2**20  # of the code that is looked at
_PYTHON_SUFFIXES = (".py", notebook.SUFFIX)
_PYTHON_COMMENT = re.compile(r"#.*")
_LONG_STRING = re.compile(r"""(?sm)(^[ \t]*)?("{3}|'{3}).*?(?:\2|\Z)""")  # A docstring starts its line.
_TOKEN = re.compile(r"\w+|\S")
_MAIN = re.compile(r"\b(?:int|void|def|fn|func)\s+main\s*\(")
_C_COMMENT = re.compile(r"//.*|(?s:/\*.*?(?:\*/|\Z))")
_PYTHON_HEADER = re.compile(r"^[ \t]*(?:def|class) \w+(?:\([^()]{0,2000}\))?[^:\n]{0,200}:", re.MULTILINE)
_C_HEADER = re.compile(r"^[ \t]*+(?!(?:if|for|while|switch)\b)\w[^;{}=\n]{0,300}\s{0,80}\{", re.MULTILINE)
_IMPORT = re.compile(r"(?:import|from|package|using|#include)\b.*|@\w+|if __name__.{0,20}:|main\(\)")
_PLACEHOLDER = re.compile(
    r"""pass|\.\.\.|return(?: +(?:None|null|NULL|0|[Ff]alse|""))?|raise NotImplemented.*|throw new Unsupported.*"""
)


class Template:
    """An assignment's template in one language."""

    def __init__(self, assignment: Assignment, entry: Entry) -> None:
        # By path. A file that students need not change has no digest.
        self.digests = (
            assignment.bundle_data.template if assignment.bundle_data else _template_digests(assignment, entry)
        )

    def is_unfinished(self, path: str, data: bytes) -> bool:
        """Return whether a file is still as the template had it, though it had to be filled in, or is only a stub."""
        code = bare_code(path, data)
        return _token_digest(code) in self.digests.values() or _is_stub(path, code)

    def has_other_use(self, path: str, wanted: str) -> bool:
        """Return whether the template has a file named like `path`, other than the entry `wanted` in any form."""
        file = PurePosixPath(path)
        is_given = any(PurePosixPath(name).name == file.name for name in self.digests)
        return is_given and file.stem != PurePosixPath(wanted).stem


def code_digest(path: str, data: bytes) -> str:
    """Return a digest that is the same for files which differ only in comments, docstrings and spacing."""
    return _token_digest(bare_code(path, data))


def words_of(path: str, data: bytes) -> set[str]:
    """Return the names in a file's code, which include those of the modules that it uses."""
    return set(_TOKEN.findall(bare_code(path, data)))


def defines_main(path: str, data: bytes) -> bool:
    return bool(_MAIN.search(bare_code(path, data)))


def template_sources(assignment: Assignment, entry: Entry) -> dict[str, bytes]:
    """Return the template's source files in the entry's language, by their paths from that language's folder."""
    return _read_sources(assignment.template / entry.language, entry)


def course_sources(assignment: Assignment, entry: Entry) -> list[tuple[str, bytes]]:
    """Return the path and content of each source file of the template, the reference and the provided code."""
    folders = [assignment.template / entry.language, assignment.reference / entry.language]
    if assignment.provided:
        folders.append(assignment.folder / assignment.provided)
    return [each for folder in folders for each in _read_sources(folder, entry).items()]


def _read_sources(folder: Path, entry: Entry) -> dict[str, bytes]:
    """Return the files below `folder` that are in the entry's language, by their paths from it."""
    suffixes = _PYTHON_SUFFIXES if _is_python(entry.file) else (PurePosixPath(entry.file).suffix,)
    files = list_files(folder, follow_links=False)
    return {
        name: path.read_bytes()
        for name, path in files.items()
        if path.suffix in suffixes and not is_clutter(Path(name))
    }


def _template_digests(assignment: Assignment, entry: Entry) -> Mapping[str, str]:
    """Map each source file of the template to its `code_digest`, or to "" if the reference has the same code."""
    digests = {name: code_digest(name, data) for name, data in template_sources(assignment, entry).items()}
    reference = _read_sources(assignment.reference / entry.language, entry) if digests else {}
    complete = {code_digest(name, data) for name, data in reference.items()}
    return {name: "" if each in complete else each for name, each in digests.items()}


def _is_python(path: str) -> bool:
    return path.lower().removesuffix(".txt").endswith(_PYTHON_SUFFIXES)


def bare_code(path: str, data: bytes) -> str:
    """Return a file's code without comments and docstrings, where students put their names, or a notebook's text."""
    if notebook.is_notebook(path, data):
        with suppress(notebook.NotebookError):
            text = "\n".join(cell.source for cell in notebook.read(data).code_cells)
            return _strip_python_comments(text[:_MAX_LENGTH])
    text = decode(data)[:_MAX_LENGTH]
    return _strip_python_comments(text) if _is_python(path) else _C_COMMENT.sub("", text)


def _strip_python_comments(text: str) -> str:
    """Return Python source without its comments and docstrings. The source need not be valid."""
    return _PYTHON_COMMENT.sub("", _LONG_STRING.sub(lambda found: found[0] if found[1] is None else "", text))


def _token_digest(code: str) -> str:
    return digest({}, _TOKEN.findall(code))


def _is_stub(path: str, code: str) -> bool:
    """Return whether code has only imports, headers of definitions, and placeholders such as `pass`."""
    if _is_python(path):
        bodies, headers = _PYTHON_HEADER.subn("", code)
    else:
        bodies, headers = _C_HEADER.subn("", code.replace("{", "{\n"))
    statements = [each for each in map(str.strip, re.split(r"[;}\n]", bodies)) if each]
    if not headers:  # Imports alone can be all that an entry needs.
        return not statements
    return all(_IMPORT.fullmatch(each) or _PLACEHOLDER.fullmatch(each) for each in statements)

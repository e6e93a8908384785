"""The solution's code, and staff's own, in a student bundle."""

import re
from collections.abc import Iterator
from pathlib import Path

from grader.authoring.leaks.snippets import MIN_TEXT_LENGTH, BundleIndex, Snippet, read_snippets, report_copies
from grader.model import notebook
from grader.model.api import bare_name
from grader.model.assignment import Assignment, Entry
from grader.model.errors import Location, Problem
from grader.model.text import decode
from grader.storage.assignment_files import read_provided_files
from grader.storage.folders import list_files, read_course_files
from grader.visibility.folder import STAFF_FILES
from grader.visibility.syntax import names_in, walk_source

_EXAMPLE = re.compile(r"^[ \t]*(?:>>>|\.\.\.) (.*)", re.MULTILINE)
_JAVA_CALL = re.compile(r"(?:\.|::)\s*([a-z]\w*)")


def find_leaks(assignment: Assignment, bundle: BundleIndex) -> Iterator[Problem]:
    """Yield a problem for each piece of the reference, or of staff's own files, that the bundle holds.

    A template may share given code with the reference, but not what students are asked to write.
    """
    declared = {*map(bare_name, assignment.api.functions), *assignment.api.attributes}
    asked = declared | _tested_names(assignment)
    provided = tuple(f"/{name}" for name in read_provided_files(assignment))
    for file in filter(Path.is_file, (assignment.folder / name for name in STAFF_FILES)):
        for secret in read_snippets(file):
            yield from report_copies(Location(str(file)), _title(file, secret), bundle.files_with_text(secret.text))
    for file, secret in _secret_snippets(assignment, asked, has_api=bool(declared)):
        found = bundle.files_with_text(secret.text)
        if len(secret.text) >= MIN_TEXT_LENGTH:
            found |= bundle.files_with_shape(secret)
        elif secret.computes and secret.name in asked:
            # The course's own classes have many short methods, which any class of the kind would have too.
            found |= {name for name in bundle.files_with_shape(secret) if not f"/{name}".endswith(provided)}
        mark = "# given" if file.suffix in (".py", notebook.SUFFIX) else "// given"
        advice = f" If students are meant to get it, end its first line in the reference with `{mark}`."
        yield from report_copies(Location(str(file)), _title(file, secret), found, advice if secret.name else "")


def _title(file: Path, secret: Snippet) -> str:
    """Return what a message calls a snippet of `file`."""
    return f"`{secret.name}` from {file.name}" if secret.name else file.name


def _secret_snippets(assignment: Assignment, asked: set[str], has_api: bool) -> Iterator[tuple[Path, Snippet]]:
    """Yield the parts of the references that students must not get, each with its file.

    Those are the entry as a whole, the definitions that are `asked` for and, without an `api`, every helper that the
    template does not have too.
    """
    entries = {Path(entry.file).stem + suffix for entry in assignment.entries for suffix in _suffixes(entry)}
    helpers = _template_snippets(assignment)
    for file in _reference_files(assignment):
        for snippet in read_snippets(file):
            if not snippet.name:
                is_answer = file.name in entries
            elif snippet.is_marked_given:
                is_answer = False
            else:
                is_helper = has_api or (snippet.name, snippet.shape or snippet.text) in helpers
                is_answer = snippet.name in asked or not is_helper
            if is_answer:
                yield file, snippet


def _tested_names(assignment: Assignment) -> set[str]:
    """Return the names that the assignment's suites and doctests use."""
    names = set()
    for name, data in read_course_files(assignment.folder).items():
        if name.endswith(".py") and b"def test" in data:
            names |= names_in(walk_source(decode(data)))
        if name.endswith(".java") and b"junit" in data:
            names.update(_JAVA_CALL.findall(decode(data)))
        if b">>> " in data:
            names.update(re.findall(r"\w+", " ".join(_EXAMPLE.findall(decode(data)))))
    return {name for name in names if not name.startswith("__")}  # Any class may need those, like `__init__`.


def _template_snippets(assignment: Assignment) -> set[tuple[str, str]]:
    """Return the name and code of each definition in the template's versions of the references' files."""
    stems = {file.stem for file in _reference_files(assignment)}
    files = [path for path in list_files(assignment.template, follow_links=False).values() if path.stem in stems]
    return {(each.name, each.shape or each.text) for file in files for each in read_snippets(file)}


def _suffixes(entry: Entry) -> tuple[str, ...]:
    """Return the suffixes of an entry's source files. For Python, those are both .py and .ipynb."""
    suffix = Path(entry.file).suffix
    return (".py", notebook.SUFFIX) if suffix in (".py", notebook.SUFFIX) else (suffix,)


def _reference_files(assignment: Assignment) -> Iterator[Path]:
    """Yield the source files of the references, except their copies of provided ones and their JUnit tests."""
    provided = read_provided_files(assignment)
    for entry in assignment.entries:
        for name, path in list_files(assignment.reference / entry.language, follow_links=False).items():
            is_own_source = name.endswith(_suffixes(entry)) and not any(map(path.match, provided))
            if is_own_source and b"org.junit" not in path.read_bytes():
                yield path

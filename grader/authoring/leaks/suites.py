"""What the files of a public suite still hold for hidden tests, once those are cut."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path, PurePosixPath

from grader.authoring.leaks import tables
from grader.authoring.leaks.snippets import GIVEN_MARK, BundleIndex
from grader.groups.kind import LoadedAssignment
from grader.model.assignment import BUNDLE_FOLDER
from grader.model.errors import Location, Problem
from grader.model.text import decode
from grader.visibility.files import is_source
from grader.visibility.syntax import names_in, walk_source

Texts = dict[str, str]  # by path from the assignment's folder
Leak = tuple[str, int, str]  # a file, a line, and what it gives away

_ROWS = (
    "the rows of `{}` that only hidden tests use. Give those a table of their own, which nothing public uses. "
    "If students may read all of this one, end this line with the comment `given`."
)
_HOOK_ADVICE = "Move them to a `@pytest.mark.parametrize` on those tests."
_COMMENTS = {
    ".py": re.compile(r"(?m)^(?:[ \t]*#.*\n?)+"),
    ".java": re.compile(r"(?m)^(?:[ \t]*//.*\n?)+|/\*(?s:.*?)\*/"),
}
_TEST = r"\b(?:def|void) +"
_MARK = r"(?:visibility *[(=][\w. '\"]*?(?:hidden|after_)|@[\w.(\"]*hidden)"
_HIDDEN_TEST = re.compile(rf"(?is)(?:{_MARK}.*?{_TEST}\w+|{_TEST}\w*hidden\w*) *\(.*assert")


def find_leaks(assignment: LoadedAssignment, bundle: BundleIndex, public_files: Collection[str]) -> Iterator[Problem]:
    """Yield a problem for each table, hook and comment of a public suite that gives a hidden test away."""
    cases = bundle.folder / BUNDLE_FOLDER
    public = {name.replace(".py.txt", ".py"): cases / name for name in public_files}
    named = {name for group in assignment.groups for name in group.kind.needs.files}
    whole = {name: assignment.folder / name for name in {*named, *public}}
    data = sorted(name for name in public_files if not is_source(name) and name not in assignment.files)
    public_python, whole_python = _read_sources(public, ".py"), _read_sources(whole, ".py")
    public_java, whole_java = _read_sources(public, ".java"), _read_sources(whole, ".java")
    # A file that is named twice may also be an input of the code under test, which needs all of it.
    data = [name for name in data if sum(text.count(PurePosixPath(name).name) for text in public_python.values()) < 2]
    for file, line, text in (
        *_hidden_rows(public_python, tables.python_usage(public_python, data), tables.python_usage(whole_python)),
        *_hidden_rows(public_java, tables.java_usage(public_java), tables.java_usage(whole_java)),
        *_hidden_parameters(public_python, whole_python),
        *_commented_tests(public_python | public_java),
    ):
        yield Problem(Location(str(assignment.folder / file), line), f"The bundle would give away {text}")


def _read_sources(paths: Mapping[str, Path], suffix: str) -> Texts:
    """Return the text of each of these files that exists and whose name has this suffix."""
    wanted = [name for name in sorted(paths) if name.endswith(suffix) and paths[name].is_file()]
    return {name: decode(paths[name].read_bytes()) for name in wanted}


def _hidden_rows(texts: Texts, public: tables.TableUsage, whole: tables.TableUsage) -> Iterator[Leak]:
    """Yield each table in the public `texts` that may have rows for hidden tests alone, unless it is marked `given`."""
    for table in tables.tables_with_hidden_rows(public, whole):
        line = public.tables[table]
        if not GIVEN_MARK.search(texts[table.file].split("\n")[line - 1]):
            yield table.file, line, _ROWS.format(table.name)


def _hidden_parameters(public: Texts, whole: Texts) -> Iterator[Leak]:
    """Yield the calls of `parametrize`, as in `pytest_generate_tests`, for parameters that only hidden tests take."""
    only_hidden = _parameter_names(whole) - _parameter_names(public)
    for file, text in public.items():
        for node in walk_source(text):
            match node:
                case ast.Call(ast.Attribute(attr="parametrize"), [names, *_]) if not names_in([names]):
                    for name in sorted(only_hidden.intersection(re.findall(r"\w+", ast.unparse(names)))):
                        yield file, node.lineno, f"the values of `{name}`, which only hidden tests take. {_HOOK_ADVICE}"


def _parameter_names(texts: Texts) -> set[str]:
    """Return the name of every parameter of every function in these Python sources."""
    return {node.arg for text in texts.values() for node in walk_source(text) if isinstance(node, ast.arg)}


def _commented_tests(public: Texts) -> Iterator[Leak]:
    """Yield the commented-out tests that are marked or named as hidden."""
    for file, text in public.items():
        for comment in _COMMENTS[PurePosixPath(file).suffix].finditer(text):
            if _HIDDEN_TEST.search(comment[0]):
                line = text.count("\n", 0, comment.start()) + 1
                yield file, line, "the hidden test in this comment. Delete it, or move it to hidden/."

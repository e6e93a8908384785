"""What the files of a public suite still hold for hidden tests, once those are cut."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from grader.authoring.leaks import data_tables
from grader.authoring.leaks.java_tables import JavaTables
from grader.authoring.leaks.python_keys import parametrized_names
from grader.authoring.leaks.python_tables import ExternalTable, PythonTables
from grader.authoring.leaks.rows import ADVICE, RowTree, first_hidden_row
from grader.authoring.leaks.snippets import BundleIndex
from grader.groups.kind import LoadedAssignment
from grader.model.assignment import BUNDLE_FOLDER
from grader.model.errors import Location, Problem
from grader.model.text import decode
from grader.visibility.files import is_source
from grader.visibility.syntax import walk_source

Texts = dict[str, str]  # by path from the assignment's folder

_ROWS = "the rows of `{}` that only hidden tests use. {}"
_DATA_ADVICE = "Move the hidden ones to hidden/ or, if students may read them, list this file under `files`."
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
    for row, text in (
        *_python_rows(public_python, whole_python, cases, data),
        *_java_rows(public_java, whole_java),
        *_hidden_parameters(public_python, whole_python),
        *_commented_tests(public_python | public_java),
    ):
        yield Problem(Location(str(assignment.folder / row.file), row.line), f"The bundle would give away {text}")


def _read_sources(paths: Mapping[str, Path], suffix: str) -> Texts:
    """Return the text of each of these files that exists and whose name has this suffix."""
    wanted = [name for name in sorted(paths) if name.endswith(suffix) and paths[name].is_file()]
    return {name: decode(paths[name].read_bytes()) for name in wanted}


def _python_rows(public: Texts, whole: Texts, cases: Path, data: list[str]) -> Iterator[tuple[RowTree, str]]:
    """Yield the first row that only hidden tests read of each table in the `public` Python files, with a message.

    `whole` has the suites before hidden tests were cut. A table may also be loaded from the `data` files in `cases`.
    """
    shown, original = PythonTables(public), PythonTables(whole)
    # A file that is named twice may also be an input of the code under test, which needs all of it.
    data = [name for name in data if sum(text.count(PurePosixPath(name).name) for text in public.values()) < 2]
    for name, table in shown.tables():
        public_uses, all_uses = shown.uses(name.name), original.uses_of(name)
        if () in public_uses or all(keys in public_uses for keys in all_uses):
            continue
        tables: Iterable[RowTree]
        if isinstance(table, RowTree):
            tables, advice = [table], ADVICE
        elif table is ExternalTable.DOCUMENT:
            tables, advice = data_tables.from_documents(cases, data), _DATA_ADVICE
        else:
            tables, advice = data_tables.from_folders(data), _DATA_ADVICE
        for each in tables:
            if row := first_hidden_row(each, public_uses, all_uses):
                yield row, _ROWS.format(name.name, advice)


def _java_rows(public: Texts, whole: Texts) -> Iterator[tuple[RowTree, str]]:
    """Yield the first row that only hidden tests read of each table in the `public` Java files, with a message."""
    shown = {file: JavaTables(file, text) for file, text in public.items()}
    original = {file: JavaTables(file, text) for file, text in whole.items()}
    for file, source in shown.items():
        for name, table in source.tables():
            readers = [each for other, each in original.items() if other == file or not each.declares(name)]
            public_uses = [keys for each in shown.values() for keys in each.uses(name)]
            if row := first_hidden_row(table, public_uses, [keys for each in readers for keys in each.uses(name)]):
                yield row, _ROWS.format(name, ADVICE)


def _hidden_parameters(public: Texts, whole: Texts) -> Iterator[tuple[RowTree, str]]:
    """Yield the calls of `parametrize`, as in `pytest_generate_tests`, for parameters that only hidden tests take."""
    only_hidden = _parameter_names(whole) - _parameter_names(public)
    for file, text in public.items():
        for call in (node for node in walk_source(text) if isinstance(node, ast.Call)):
            if names := only_hidden.intersection(parametrized_names(call)):
                what = f"the values of `{min(names)}`, which only hidden tests take. {_HOOK_ADVICE}"
                yield RowTree(file, call.lineno), what


def _parameter_names(texts: Texts) -> set[str]:
    return {node.arg for text in texts.values() for node in walk_source(text) if isinstance(node, ast.arg)}


def _commented_tests(public: Texts) -> Iterator[tuple[RowTree, str]]:
    """Yield the commented-out tests that are marked or named as hidden."""
    for file, text in public.items():
        for comment in _COMMENTS[PurePosixPath(file).suffix].finditer(text):
            if _HIDDEN_TEST.search(comment[0]):
                line = text.count("\n", 0, comment.start()) + 1
                yield RowTree(file, line), "the hidden test in this comment. Delete it, or move it to hidden/."

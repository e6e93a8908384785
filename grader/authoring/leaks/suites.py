"""What the files of a public suite still hold for hidden tests, once those are cut."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from grader.authoring.leaks import data_tables
from grader.authoring.leaks.code import Bundle
from grader.authoring.leaks.java_tables import JavaSource
from grader.authoring.leaks.python_keys import parametrized
from grader.authoring.leaks.python_tables import Loaded, PythonSuite
from grader.authoring.leaks.rows import ADVICE, Row, first_hidden_row
from grader.model.assignment import BUNDLE_FOLDER, Assignment
from grader.model.errors import Location, Problem
from grader.model.text import decode
from grader.visibility.files import is_source
from grader.visibility.syntax import parse

Texts = Mapping[str, str]  # by path from the assignment's folder

_DATA_ADVICE = "Move the hidden ones to hidden/ or, if students may read them, list this file under `files`."
_HOOK_ADVICE = "Move them to a `@pytest.mark.parametrize` on those tests."
_COMMENTS = {
    ".py": re.compile(r"(?m)^(?:[ \t]*#.*\n?)+"),
    ".java": re.compile(r"(?m)^(?:[ \t]*//.*\n?)+|/\*(?s:.*?)\*/"),
}
_TEST = r"\b(?:def|void) +"
_MARK = r"(?:visibility *[(=][\w. '\"]*?(?:hidden|after_)|@[\w.(\"]*hidden)"
_HIDDEN_TEST = re.compile(rf"(?is)(?:{_MARK}.*?{_TEST}\w+|{_TEST}\w*hidden\w*) *\(.*assert")


def leaks(assignment: Assignment, bundle: Bundle, public_files: Collection[str]) -> Iterator[Problem]:
    """Yield a problem for each table, hook and comment that gives a hidden test away."""
    cases = bundle.folder / BUNDLE_FOLDER
    public = _sources({name.replace(".py.txt", ".py"): cases / name for name in public_files})
    named = {name for group in assignment.groups for name in group.kind.needs.files}
    whole = _sources({name: assignment.folder / name for name in {*named, *public}})
    data = sorted(name for name in public_files if not is_source(name) and name not in assignment.files)
    python = _in_language(public, ".py"), _in_language(whole, ".py")
    for row, text in (
        *_python_rows(*python, cases, data),
        *_java_rows(_in_language(public, ".java"), _in_language(whole, ".java")),
        *_parameters(*python),
        *_comments(public),
    ):
        yield Problem(Location(str(assignment.folder / row.file), row.line), f"The bundle would give away {text}")


def _sources(paths: Mapping[str, Path]) -> Texts:
    return {
        name: decode(path.read_bytes()) for name, path in sorted(paths.items()) if is_source(name) and path.is_file()
    }


def _in_language(texts: Texts, suffix: str) -> Texts:
    return {name: text for name, text in texts.items() if name.endswith(suffix)}


def _about_rows(name: str, advice: str) -> str:
    return f"the rows of `{name}` that only hidden tests use. {advice}"


def _python_rows(public: Texts, whole: Texts, cases: Path, data: list[str]) -> Iterator[tuple[Row, str]]:
    shown, original = PythonSuite(public), PythonSuite(whole)
    # A file that is named twice may also be an input of the code under test, which needs all of it.
    data = [name for name in data if sum(text.count(PurePosixPath(name).name) for text in public.values()) < 2]
    for name, table in shown.tables():
        public_uses, all_uses = shown.uses(name.name), original.uses_of(name)
        if () in public_uses or all(keys in public_uses for keys in all_uses):
            continue
        tables: Iterable[Row]
        if isinstance(table, Row):
            tables, advice = [table], ADVICE
        elif table is Loaded.DOCUMENT:
            tables, advice = data_tables.documents(cases, data), _DATA_ADVICE
        else:
            tables, advice = data_tables.folders(data), _DATA_ADVICE
        for each in tables:
            if row := first_hidden_row(each, public_uses, all_uses):
                yield row, _about_rows(name.name, advice)


def _java_rows(public: Texts, whole: Texts) -> Iterator[tuple[Row, str]]:
    shown, original = ({file: JavaSource(file, text) for file, text in texts.items()} for texts in (public, whole))
    for file, source in shown.items():
        for name, table in source.tables():
            readers = [each for other, each in original.items() if other == file or not each.declares(name)]
            public_uses = [keys for each in shown.values() for keys in each.uses(name)]
            if row := first_hidden_row(table, public_uses, [keys for each in readers for keys in each.uses(name)]):
                yield row, _about_rows(name, ADVICE)


def _parameters(public: Texts, whole: Texts) -> Iterator[tuple[Row, str]]:
    """Yield the calls of `parametrize`, as in `pytest_generate_tests`, for parameters that only hidden tests take."""
    only_hidden = _parameter_names(whole) - _parameter_names(public)
    for file, text in public.items():
        for node in ast.walk(parse(text) or ast.Pass()):
            if isinstance(node, ast.Call) and (names := sorted(only_hidden.intersection(parametrized(node)))):
                yield (
                    Row(file, node.lineno),
                    f"the values of `{names[0]}`, which only hidden tests take. {_HOOK_ADVICE}",
                )


def _parameter_names(texts: Texts) -> set[str]:
    nodes = (node for text in texts.values() for node in ast.walk(parse(text) or ast.Pass()))
    return {node.arg for node in nodes if isinstance(node, ast.arg)}


def _comments(public: Texts) -> Iterator[tuple[Row, str]]:
    """Yield the commented-out tests that are marked or named as hidden."""
    for file, text in public.items():
        for comment in _COMMENTS[PurePosixPath(file).suffix].finditer(text):
            if _HIDDEN_TEST.search(comment[0]):
                line = text.count("\n", 0, comment.start()) + 1
                yield Row(file, line), "the hidden test in this comment. Delete it, or move it to hidden/."

"""The keys `doctests` and `doctest` → `Doctest`s."""

from collections import Counter
from pathlib import Path

from grader.groups.context import ParseContext
from grader.groups.doctests import docstrings, examples
from grader.groups.lookups import find_files
from grader.languages import Feature
from grader.model.assignment import DEFINITION_FILES, Assignment, Group
from grader.model.doctests import Doctest, Example
from grader.model.errors import Location
from grader.model.text import decode
from grader.parsing import paths
from grader.parsing.nodes import Node, Problems, YamlError

_ADVICE = "Write one like `>>> f(2)`, with its output on the line below."


def parse_inline_examples(node: Node, ctx: ParseContext) -> tuple[Example, ...]:
    """The examples that are written under `doctest`."""
    ctx.require(Feature.DOCTESTS, node, "Doctests")
    found = examples.parse(node.text(), Location(node.file, node.line + 1 if node.is_block else node.line))
    if not found:
        raise node.error(f"There is no example to run here. {_ADVICE}")
    if not node.is_block:  # Its line breaks are escapes.
        return tuple(example._replace(where=node.where) for example in found)
    return found


def parse_doctest_files(node: Node, group: Group, ctx: ParseContext) -> tuple[tuple[Doctest, ...], dict[str, str]]:
    """The doctests in the files that `doctests` names, and what students may see of each of those files."""
    ctx.require(Feature.DOCTESTS, node, "Doctests")
    if not node.one_or_more():
        raise node.error("`doctests` is empty. Name a file, or remove the group.")
    files = _Files(group, ctx.assignment, ctx.problems)
    for item in node.one_or_more():
        with ctx.problems.collect():
            files.add(item)
    return _with_distinct_names(files.doctests), files.excerpts


class _Files:
    """Collects the doctests of one group."""

    def __init__(self, group: Group, assignment: Assignment, problems: Problems) -> None:
        self.doctests: list[Doctest] = []
        self.excerpts: dict[str, str] = {}
        self._group = group
        self._assignment = assignment
        self._problems = problems

    def add(self, item: Node) -> None:
        """Read the file that `item` names, or those that fit it as a pattern."""
        folder = self._assignment.folder
        name = Path(paths.parse_inner_path(item)).as_posix()
        if (folder / name).is_file():
            if name in DEFINITION_FILES:
                raise item.error(f"`{name}` is one of the grader's own files. Move the examples to another file.")
            if not self._read(name, item):
                raise YamlError(Location(str(folder / name), 1), f"This file has no example to run. {_ADVICE}")
            return

        matches = find_files(item, folder)
        empty = [each for each in matches if not self._read(each, item)]
        if empty == matches:
            raise item.error(f"No file that fits `{name}` has an example to run. {_ADVICE}")
        for each in empty:
            self._problems.warn_ignored(item.where, each, "it has no example to run")

    def _read(self, name: str, item: Node) -> bool:
        """Returns whether the file has examples."""
        if name in self.excerpts:
            return True
        path = self._assignment.folder / name
        try:
            text = decode(path.read_bytes())
        except OSError as error:
            raise YamlError(Location(str(path)), f"Cannot read this file: {error.strerror}.") from None
        if path.suffix == ".py":
            doctests, excerpt = self._in_docstrings(name, text)
        else:
            doctests, excerpt = self._in_text(name, text), text
        if not doctests:
            return False
        if self._assignment.is_handed_to_code(name):
            raise item.error(f"Student code can read `files` and `provided`, and `{name}` holds answers. Move it out.")
        self.doctests += doctests
        self.excerpts[name] = excerpt
        return True

    def _in_text(self, name: str, text: str) -> list[Doctest]:
        start = Location(str(self._assignment.folder / name), 1)
        found = examples.parse(text, start)
        return [Doctest(start, name, name, found, self._group.limits, self._group.hint)] if found else []

    def _in_docstrings(self, name: str, text: str) -> tuple[list[Doctest], str]:
        file = str(self._assignment.folder / name)
        try:
            tree = examples.syntax_tree(text)
        except SyntaxError as error:
            raise YamlError(Location(file, error.lineno or 1), f"This is not valid Python: {error.msg}.") from None
        group = self._group
        doctests = []
        used = []
        for docstring in docstrings.find(tree, text):
            start = Location(file, docstring.first_line)
            if docstring.is_local:
                if ">>>" in docstring.text:
                    self._problems.warn_ignored(start, ">>>", "doctest does not look at definitions inside a function")
            elif found := examples.parse(docstring.text, start):
                title = docstring.name or name
                doctests.append(Doctest(start, title, name, found, group.limits, group.hint, is_docstring=True))
                used.append(docstring)
        return doctests, docstrings.excerpt(used)


def _with_distinct_names(doctests: list[Doctest]) -> tuple[Doctest, ...]:
    """Two files may define the same name, and a property's getter and setter share one."""
    has_one_file = len({doctest.file for doctest in doctests}) == 1
    seen: Counter[str] = Counter()
    named = []
    for doctest in doctests:
        name = doctest.name
        if not has_one_file and name != doctest.file:
            name = f"{doctest.file}: {name}"
        seen[name] += 1
        named.append(doctest._replace(name=name if seen[name] == 1 else f"{name} #{seen[name]}"))
    return tuple(named)

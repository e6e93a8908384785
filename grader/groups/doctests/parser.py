"""Parsing the YAML keys `doctests` and `doctest`."""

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
from grader.parsing import values
from grader.parsing.nodes import Node, Problems, YamlError

_ADVICE = "Write one like `>>> f(2)`, with its output on the line below."


def parse_inline_examples(node: Node, ctx: ParseContext) -> tuple[Example, ...]:
    """Return the examples that are written in the YAML itself, under `doctest`."""
    ctx.require(Feature.DOCTESTS, node, "Doctests")
    found = examples.parse(node.text(), Location(node.file, node.line + 1 if node.is_block else node.line))
    if not found:
        raise node.error(f"There is no example to run here. {_ADVICE}")
    if not node.is_block:  # Its line breaks are escapes.
        return tuple(example._replace(where=node.where) for example in found)
    return found


def parse_doctest_files(node: Node, group: Group, ctx: ParseContext) -> tuple[tuple[Doctest, ...], dict[str, str]]:
    """Return the doctests in the files that `doctests` names, and what students may see of each of those files."""
    ctx.require(Feature.DOCTESTS, node, "Doctests")
    if not node.one_or_more():
        raise node.error("`doctests` is empty. Name a file, or remove the group.")
    collector = _DoctestCollector(group, ctx.assignment, ctx.problems)
    for item in node.one_or_more():
        with ctx.problems.collect():
            collector.add(item)
    return _make_names_unique(collector.doctests), collector.excerpts


class _DoctestCollector:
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
        name = Path(values.parse_inner_path(item)).as_posix()
        if (folder / name).is_file():
            if name in DEFINITION_FILES:
                raise item.error(f"`{name}` is one of the grader's own files. Move the examples to another file.")
            if not self._add_file(name, item):
                raise YamlError(Location(str(folder / name), 1), f"This file has no example to run. {_ADVICE}")
            return

        matches = find_files(item, folder)
        empty = [each for each in matches if not self._add_file(each, item)]
        if empty == matches:
            raise item.error(f"No file that fits `{name}` has an example to run. {_ADVICE}")
        for each in empty:
            self._problems.warn_ignored(item.where, each, "it has no example to run")

    def _add_file(self, name: str, item: Node) -> bool:
        """Collect the doctests of the file `name`, unless that has been done. Return whether it has any."""
        if name in self.excerpts:
            return True
        path = self._assignment.folder / name
        try:
            text = decode(path.read_bytes())
        except OSError as error:
            raise YamlError(Location(str(path)), f"Cannot read this file: {error.strerror}.") from None
        if path.suffix == ".py":
            doctests, excerpt = self._parse_python_file(name, text)
        else:
            doctests, excerpt = self._parse_text_file(name, text), text
        if not doctests:
            return False
        if self._assignment.is_handed_to_code(name):
            raise item.error(f"Student code can read `files` and `provided`, and `{name}` holds answers. Move it out.")
        self.doctests += doctests
        self.excerpts[name] = excerpt
        return True

    def _parse_text_file(self, name: str, text: str) -> list[Doctest]:
        """Return one doctest with all the examples of a text file, or none if it has no example."""
        start = Location(str(self._assignment.folder / name), 1)
        found = examples.parse(text, start)
        return [Doctest(start, name, name, found, self._group.limits, self._group.hint)] if found else []

    def _parse_python_file(self, name: str, text: str) -> tuple[list[Doctest], str]:
        """Return a doctest for each docstring with examples, and a copy of the file that has only those docstrings."""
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


def _make_names_unique(doctests: list[Doctest]) -> tuple[Doctest, ...]:
    """Put the file before each name if there are several files, and number repeats, such as a property's setter."""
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

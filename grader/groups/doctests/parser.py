"""Parsing the YAML keys `doctests` and `doctest`."""

from collections import Counter

from grader.groups.context import ParseContext
from grader.groups.doctests import docstrings, examples
from grader.groups.lookups import find_files
from grader.languages import Feature
from grader.model.assignment import DEFINITION_FILES, Group
from grader.model.doctests import Doctest, Example
from grader.model.errors import Location
from grader.parsing.nodes import Node, YamlError, read_text
from grader.visibility.syntax import syntax_tree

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
    doctests: list[Doctest] = []
    excerpts: dict[str, str] = {}
    for item in node.one_or_more():
        with ctx.problems.collect():
            names = find_files(item, ctx.assignment.folder)
            for name in (name for name in names if name not in excerpts):
                found, excerpt = _parse_file(name, item, group, ctx)
                if found:
                    doctests += found
                    excerpts[name] = excerpt
            empty = [name for name in names if name not in excerpts]
            if empty == names:
                raise item.error(f"There is no example to run in `{item.word()}`. {_ADVICE}")
            for name in empty:
                ctx.problems.warn_ignored(item.where, name, "it has no example to run")
    return _make_names_unique(doctests), excerpts


def _parse_file(name: str, item: Node, group: Group, ctx: ParseContext) -> tuple[list[Doctest], str]:
    """Return the doctests in the assignment's file `name`, which `item` names, and what students may see of it."""
    if name in DEFINITION_FILES:
        raise item.error(f"`{name}` is one of the grader's own files. Move the examples to another file.")
    path = ctx.assignment.folder / name
    text = read_text(path)
    if path.suffix == ".py":
        doctests, text = _parse_docstrings(name, text, group, ctx)
    else:
        start = Location(str(path), 1)
        found = examples.parse(text, start)
        doctests = [Doctest(start, name, name, found, group.limits, group.hint)] if found else []
    if doctests and ctx.assignment.is_handed_to_code(name):
        raise item.error(f"Student code can read `files` and `provided`, and `{name}` holds answers. Move it out.")
    return doctests, text


def _parse_docstrings(name: str, source: str, group: Group, ctx: ParseContext) -> tuple[list[Doctest], str]:
    """Return a doctest for each docstring with examples in a Python file, and a copy of it that has only those."""
    file = str(ctx.assignment.folder / name)
    try:
        tree = syntax_tree(source)
    except SyntaxError as error:
        raise YamlError(Location(file, error.lineno or 1), f"This is not valid Python: {error.msg}.") from None
    doctests = []
    used = []
    for docstring in docstrings.find(tree, source):
        start = Location(file, docstring.first_line)
        if docstring.is_local:
            if ">>>" in docstring.text:
                ctx.problems.warn_ignored(start, ">>>", "doctest does not look at definitions inside a function")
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

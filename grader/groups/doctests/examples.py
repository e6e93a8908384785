"""Finding the doctest examples in a text. Their source is parsed here, and never run."""

import ast
import doctest
import re

from grader.model.doctests import Example
from grader.model.errors import Location
from grader.parsing.nodes import YamlError
from grader.visibility.syntax import last_name, syntax_tree

_DOCTEST_ERROR = re.compile(r"line (\d+) of the \w+ for \S+ (.*)", re.DOTALL)


def parse(text: str, start: Location) -> tuple[Example, ...]:
    """Return the examples that are not skipped in `text`, whose first line is at `start`. Raise `YamlError`."""
    try:
        found = doctest.DocTestParser().get_examples(text)
    except ValueError as error:
        match = _DOCTEST_ERROR.match(str(error))
        if not match:
            raise YamlError(start, f"doctest cannot read this: {error}.") from None
        where = Location(start.file, start.line + max(int(match[1]) - 1, 0))
        raise YamlError(where, f"This line {match[2]}. Write it as doctest reads it.") from None
    unskipped = [each for each in found if not each.options.get(doctest.SKIP)]
    return tuple(_convert_example(each, Location(start.file, start.line + each.lineno)) for each in unskipped)


def _convert_example(found: doctest.Example, where: Location) -> Example:
    """Convert an example of the doctest module. Raise `YamlError` for a syntax error that it does not expect."""
    calls = []
    try:
        tree = syntax_tree(found.source, "single")
        calls = [last_name(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)]
    except SyntaxError as error:
        if found.exc_msg is None:
            raise YamlError(where, f"This example is not valid Python: {error.msg}.") from None
    flags = sum(flag for flag, is_on in found.options.items() if is_on)
    return Example(where, found.source, found.want, found.exc_msg, flags, tuple(calls))

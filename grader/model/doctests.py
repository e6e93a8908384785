"""Examples in the style of Python's doctest."""

from collections.abc import Mapping
from typing import NamedTuple

from grader.model.assignment import Limits
from grader.model.errors import Location
from grader.model.hints import Hint


class Example(NamedTuple):
    where: Location
    source: str
    output: str  # as it is written below the source
    exception: str | None  # the end of `output`, if that is a traceback
    flags: int  # of its directives, as the doctest module numbers them
    calls: tuple[str, ...]  # the names that it calls, the outermost first


class Doctest(NamedTuple):
    """The examples of one case, which share an instance."""

    where: Location
    name: str
    file: str  # by its path in the assignment's folder
    examples: tuple[Example, ...]
    limits: Limits
    hint: Hint
    files: Mapping[str, str] = {}  # for its working folder
    is_docstring: bool = False

"""Exceptions by name, across languages."""

from grader.model.api import bare_name
from grader.model.observation import Raised
from grader.model.terms import Terms

# One YAML file serves every language, so under `raises` the names of a row stand for each other.
# The first is the built-in exception that the grader itself would raise.
_EQUIVALENTS = (
    ("ValueError", "IllegalArgumentException"),
    ("IndexError", "IndexOutOfBoundsException", "NoSuchElementException", "EmptyStackException"),
    ("KeyError", "NoSuchElementException"),
    ("ZeroDivisionError", "ArithmeticException"),
    ("RuntimeError", "IllegalStateException"),
    ("NotImplementedError", "UnsupportedOperationException"),
    ("OSError", "IOException", "IOError", "EnvironmentError"),
    ("FileNotFoundError", "FileNotFoundException", "NoSuchFileException"),
)


def builtin_names(raised: Raised) -> list[str]:
    """Return an exception's class and its bases, each followed by the Python built-ins that are equivalent to it."""
    names = []
    for name in raised.names:
        names.append(name)
        names += [builtin for builtin, *others in _EQUIVALENTS if name in others]
    return names


def could_not_be_called(raised: Raised) -> bool:
    """Return whether the exception is about the call's arguments, so that no line of the student's ever ran."""
    return raised.names[0] == "TypeError" and not raised.frames


def is_expected(raised: Raised, wanted: str) -> bool:
    """Return whether an exception is of the class `wanted`, of a subclass, or of an equivalent in another language."""
    if could_not_be_called(raised):
        return False
    name = bare_name(wanted)
    return name in builtin_names(raised) or any(row[0] in raised.names for row in _EQUIVALENTS if name in row)


def name_in_language(name: str, terms: Terms) -> str:
    """Translate an exception's name into the student's language, like `ValueError` to `IllegalArgumentException`."""
    if name in terms.exceptions:
        return name
    for row in _EQUIVALENTS:
        own = [each for each in row if each in terms.exceptions]
        if own and name in row[:2]:
            return own[0]
    return name

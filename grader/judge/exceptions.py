"""Exceptions by name, across languages."""

from grader.model.observation import Raised

# One YAML file serves every language, so these names stand for each other. Java's usual one is second.
_SAME = (
    ("ValueError", "IllegalArgumentException"),
    ("IndexError", "IndexOutOfBoundsException", "NoSuchElementException", "EmptyStackException"),
    ("KeyError", "NoSuchElementException"),
    ("ZeroDivisionError", "ArithmeticException"),
    ("RuntimeError", "IllegalStateException"),
    ("NotImplementedError", "UnsupportedOperationException"),
    ("OSError", "IOException", "IOError", "EnvironmentError"),
    ("FileNotFoundError", "FileNotFoundException", "NoSuchFileException"),
)


def python_names(raised: Raised) -> list[str]:
    """Its class and those that it inherits from, each followed by what Python calls it."""
    return [each for name in raised.names for each in (name, *(row[0] for row in _SAME if name in row[1:]))]


def is_expected(raised: Raised, wanted: str) -> bool:
    if raised.names[0] == "TypeError" and not raised.frames:  # The function could not even be called.
        return False
    name = wanted.rpartition(".")[2]
    return name in python_names(raised) or any(row[0] in raised.names for row in _SAME if name in row)


def usual_name(name: str, in_java: bool) -> str:
    return next((row[in_java] for row in _SAME if name in row[:2]), name)

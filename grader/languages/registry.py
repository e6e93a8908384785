"""The built-in languages, and those that other packages register in the entry-point group `rungrader.languages`."""

from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from grader.languages.language import Language
from grader.model.assignment import Entry
from grader.model.errors import GraderError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT_GROUP = "rungrader.languages"
_BUILT_IN = {"python": "grader.languages.python:Python", "java": "grader.languages.java:Java"}


@cache
def language_plugins() -> "dict[str, EntryPoint]":
    """Return the entry point of each language that another package adds, by its name under `entry`."""
    from importlib import metadata  # It is slow to load, and an assignment in a built-in language does not need it.

    points = metadata.entry_points(group=ENTRY_POINT_GROUP)
    return {name: points[name] for name in sorted(points.names - _BUILT_IN.keys())}


def language_names() -> list[str]:
    return [*_BUILT_IN, *language_plugins()]


def is_language(name: str) -> bool:
    return name in _BUILT_IN or name in language_plugins()


@cache
def language_named(name: str) -> Language:
    """Load a language by its name under `entry`. Raises `GraderError` if it is missing or broken."""
    if not is_language(name):
        raise GraderError(f"The language `{name}` is not installed on this machine.")
    target = _BUILT_IN.get(name) or language_plugins()[name].value
    try:
        language_class = resolve_name(target) if name in _BUILT_IN else language_plugins()[name].load()
        language = language_class()
    except Exception as error:
        raise GraderError(f"The language `{name}` ({target}) does not load: {error}") from error
    if not isinstance(language, Language):
        raise GraderError(f"The language `{name}` ({target}) is not a subclass of grader.languages.Language.")
    return language


def language_of(entry: Entry) -> Language:
    """Return the language of an entry. One that has a `run` command is built and run by its own commands."""
    if entry.run:
        from grader.languages.command import Commands

        return Commands()
    return language_named(entry.language)

"""For each language: finding the code, building it, facts about its source, and starting instances of it."""

from functools import cache
from importlib import metadata

from grader.languages.language import Feature, Language, Located, Runner
from grader.model.assignment import Entry
from grader.model.errors import GraderError

__all__ = ["ENTRY_POINTS", "Feature", "Language", "Located", "Runner", "installed", "language_named", "language_of"]

ENTRY_POINTS = "rungrader.languages"


@cache
def installed() -> dict[str, metadata.EntryPoint]:
    """The entry point of each language, by the name that it has under `entry`."""
    return {point.name: point for point in metadata.entry_points(group=ENTRY_POINTS)}


@cache
def language_named(name: str) -> Language:
    if name not in installed():
        raise GraderError(f"The language `{name}` is not installed on this machine.")
    point = installed()[name]
    try:
        language = point.load()()
    except Exception as error:
        raise GraderError(f"The language `{name}` ({point.value}) does not load: {error}") from error
    if not isinstance(language, Language):
        raise GraderError(f"The language `{name}` ({point.value}) is no subclass of grader.languages.Language.")
    return language


def language_of(entry: Entry) -> Language:
    if entry.run:
        from grader.languages.command import Commands

        return Commands()
    return language_named(entry.language)

"""For each language: finding the code, building it, facts about its source, and starting instances of it."""

from functools import cache

from grader.languages.language import Feature, Language, Located, Runner
from grader.languages.registry import ENTRY_POINTS, installed
from grader.model.assignment import Entry
from grader.model.errors import GraderError

__all__ = ["ENTRY_POINTS", "Feature", "Language", "Located", "Runner", "installed", "language_named", "language_of"]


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
        raise GraderError(f"The language `{name}` ({point.value}) is not a subclass of grader.languages.Language.")
    return language


def language_of(entry: Entry) -> Language:
    if entry.run:
        from grader.languages.command import Commands

        return Commands()
    return language_named(entry.language)

"""For each language: finding the code, building it, analysing its source, and starting instances of it."""

from grader.languages.language import Feature, Language, Located, Runner
from grader.languages.registry import is_language, language_named, language_names, language_of

__all__ = ["Feature", "Language", "Located", "Runner", "is_language", "language_named", "language_names", "language_of"]

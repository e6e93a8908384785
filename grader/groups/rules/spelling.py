"""Finding the calls in `forbid` that exist nowhere, and so are misspelt."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from functools import cached_property
from pathlib import PurePosixPath

from grader.languages import Language
from grader.languages.templates import course_sources, words_of
from grader.model.assignment import Assignment


class SpellChecker:
    """Knows the names of an assignment's own code, and of its languages' libraries."""

    def __init__(self, assignment: Assignment, languages: Collection[Language]) -> None:
        self._assignment = assignment
        self._languages = languages

    def why_unknown(self, name: str) -> str:
        """Return an error message if neither a library nor the course's code has `name`, and "" if one does."""
        call = name.removesuffix("(System.in)").lstrip(".")
        common = {word for language in self._languages for word in language.common_names()}
        unknown = [word for word in call.split(".") if word not in common and word not in self._course_words]
        if not unknown or self._libraries_have(call) or self._libraries_have(".".join(unknown)):
            return ""
        near = get_close_matches(unknown[0], sorted(common | self._course_words), n=1, cutoff=0.75)
        if name.startswith(".") and not near:  # Students may give a method any name.
            return ""
        advice = (
            "Check its spelling. Write a method of any object with a dot before it, and limit libraries with `imports`."
        )
        if near:
            advice = f"Did you mean `{name.replace(unknown[0], near[0])}`?"
        return f"`{name}` is in no library that the code can use, and not in the assignment's own code. {advice}"

    def _libraries_have(self, name: str) -> bool:
        """Return whether a library that student code can use, in any of the languages, has this name."""
        return any(language.libraries_have(name, self._assignment) for language in self._languages)

    @cached_property
    def _course_words(self) -> set[str]:
        """The identifiers in `api`, and in the text and the paths of the course's own source files."""
        api = self._assignment.api
        words = set(re.findall(r"[\w$]+", " ".join([*api.functions, *api.members, *api.modules])))
        for entry in self._assignment.entries:
            for path, data in course_sources(self._assignment, entry):
                words |= words_of(path, data) | set(PurePosixPath(path).with_suffix("").parts)
        return words

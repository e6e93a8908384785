"""Errors that are not a student's. A student's mistake is a verdict, never an exception that reaches the user."""

import difflib
from collections.abc import Collection, Iterable
from typing import NamedTuple


class Location(NamedTuple):
    """A line of a file; line 0 stands for the whole file."""

    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Problem(NamedTuple):
    """An error or a warning about a line of a file that staff wrote."""

    where: Location
    text: str

    def __str__(self) -> str:
        return f"{self.where}: {self.text}"


class UsageError(Exception):
    """The command or function was called wrongly: exit status 2."""


class AuthorError(UsageError):
    """Files that staff wrote have errors, all of which are in `problems`."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(sorted(set(problems)))
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class ReferenceFails(AuthorError):
    """The reference cannot give the answers that cases ask it for."""


def merge_errors(errors: Collection[AuthorError]) -> AuthorError:
    """Return one error with the problems of all these. It is a `ReferenceFails` if each of them is."""
    kind = ReferenceFails if all(isinstance(error, ReferenceFails) for error in errors) else AuthorError
    return kind(problem for error in errors for problem in error.problems)


class GraderError(Exception):
    """The grader's or the machine's own fault: exit status 3, and no score."""


class NotInstalled(GraderError):
    """This machine lacks a program that the assignment needs. The text says how to get it."""


class CodeTimeout(GraderError):
    """An assignment's own code passed its time limit while a submission was being graded."""


def closest_match(word: str, choices: Iterable[str]) -> str | None:
    """Return the choice that `word` may be a misspelling of, ignoring letter case; None if none is close."""
    known = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(word.casefold(), known, n=1)
    return known[near[0]] if near else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return advice for an unknown `word`: a sentence that names the closest choice, or else lists the choices."""
    known = list({choice.casefold(): choice for choice in choices}.values())
    if near := closest_match(word, known):
        return f"Did you mean `{near}`?"
    if not known:
        return "There are none to choose from."
    return f"Choose from: {', '.join(known[:30])}{', …' if len(known) > 30 else ''}."

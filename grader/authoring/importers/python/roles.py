"""What the name of a file or a folder says about the code in it."""

import re
from enum import Enum, auto
from pathlib import PurePosixPath


class Role(Enum):
    FAULTY = auto()
    STARTER = auto()
    SOLUTION = auto()
    UNKNOWN = auto()


_WORDS = {
    Role.FAULTY: {"incorrect", "incomplete", "wrong", "bad", "buggy", "broken", "faulty", "partial"},
    Role.STARTER: {"starter", "template", "stub", "skeleton", "framework", "handout", "scaffold"},
    Role.SOLUTION: {"solution", "solutions", "soln", "sol", "reference", "answer", "answers", "correct"},
}


def role_of(path: PurePosixPath, entry_name: str = "") -> Role:
    """The words of `entry_name` say nothing, as every version may have them."""
    words = _words(str(path)) - _words(entry_name)
    return next((role for role, its_words in _WORDS.items() if words & its_words), Role.UNKNOWN)


def is_only_a_role(name: str, entry_name: str) -> bool:
    """Like `framework`, or `calc_solution` for the entry `calc`."""
    words = _words(name) - _words(entry_name)
    return bool(words) and words <= set().union(*_WORDS.values())


def _words(text: str) -> set[str]:
    return set(re.findall("[a-z]+", text.lower()))

"""How messages and rules speak of things in one programming language."""

from collections.abc import Callable
from typing import NamedTuple


class Terms(NamedTuple):
    """The words and the advice that feedback uses for one language."""

    none: str = "nothing"  # the value that stands for no value
    returned_none: str = "It must return a result."  # advice, for when that value came back
    printed_instead: str = "Return the result instead."
    inside_class: str = "Move it out of that class."  # advice, for a function that was written as a method
    outside_class: str = "Move it into that class."  # advice, for a method that was written as a function
    print_calls: frozenset[str] = frozenset()  # as rules name them
    exceptions: frozenset[str] = frozenset()  # its own among the names that stand for each other under `raises`
    advice: tuple[tuple[str, str], ...] = ()  # a regular expression for an error's text, and what to do about it


class RuleWords(NamedTuple):
    """The words of a language that `forbid` and `require` take for something other than a call."""

    constructs: frozenset[str] = frozenset()  # that its builds report as uses, like `for`
    reserved: frozenset[str] = frozenset()  # that no function can be called
    respelled: Callable[[str], str] = str  # gives a name as its builds report it, if that differs

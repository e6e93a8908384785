"""The part of the tested code that a suite can see. Where that is the same, the suite need not be compiled again."""

import re
from collections.abc import Iterable, Mapping, Set

from grader.frameworks.junit.classfiles import ABSTRACT, PRIVATE, SYNTHETIC, ClassFile, ClassMember, simple_name

# The compiler calls these for `new`, `for`, `try`, `switch` and `+`, and a table calls the last.
_CALLED_IMPLICITLY = {"<init>", "iterator", "close", "values", "toString", "hashCode"}
_CLASS_NAME = re.compile(r"L([\w.$]+)[;<]|(?<![^ ])([\w.$]+)(?![^ ])")


def words_in(sources: Iterable[str]) -> set[str]:
    return set(re.findall(r"\w+", "\n".join(sources)))


def outline(classes: Mapping[str, ClassFile], words: Set[str]) -> list[list[ClassMember]]:
    """Return the heading and members of each class that a suite with these words may name, or reach through those."""
    names = [name for name in sorted(classes) if is_named(name, words)]
    found = []
    for name in names:  # The list grows meanwhile.
        seen = [classes[name].heading, *sorted(each for each in classes[name].members if _is_visible(each, words))]
        found.append(seen)
        for member in seen:
            mentioned = [first or second for first, second in _CLASS_NAME.findall(member.types)]
            names += [each for each in dict.fromkeys(mentioned) if each in classes and each not in names]
    return found


def is_named(name: str, words: Set[str]) -> bool:
    """Return whether a class's simple name is among `words`. The number of an anonymous class does not count."""
    simple = simple_name(name)
    return simple in words and not simple.isdigit()


def _is_visible(member: ClassMember, words: Set[str]) -> bool:
    """Return whether a member can affect how a suite with these words compiles."""
    is_used = member.name in words or member.name in _CALLED_IMPLICITLY or bool(member.flags & ABSTRACT)
    return is_used and not member.flags & (PRIVATE | SYNTHETIC)


def shapes(classes: Mapping[str, ClassFile], owner: str, name: str) -> list[str]:
    """Return the flags and types of each member of `owner` with this name or, for "", of the class itself.

    They have no constant's value, so a student bundle may hold them.
    """
    if owner not in classes:
        return []
    if not name:
        heading = classes[owner].heading
        return [f"{heading.flags} {re.sub(r'T[A-Z];|[A-Z]:', '', heading.types)}"]
    return [f"{each.flags} {each.types}" for each in classes[owner].members if each.name == name]

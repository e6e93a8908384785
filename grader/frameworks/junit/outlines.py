"""What a suite sees of the code under test. For code that it sees alike, it need not be compiled again."""

import re
from collections.abc import Mapping, Set

from grader.frameworks.junit.classfiles import ABSTRACT, PRIVATE, SYNTHETIC, ClassFile, Member

# The compiler calls these for `new`, `for`, `try`, `switch` and `+`, and a table calls the last.
_UNNAMED = {"<init>", "iterator", "close", "values", "toString", "hashCode"}
_CLASS_NAME = re.compile(r"L([\w.$]+)[;<]|(?<![^ ])([\w.$]+)(?![^ ])")


def outline(classes: Mapping[str, ClassFile], words: Set[str]) -> list[list[Member]]:
    """The classes and members that a suite with these words may name, and the classes that those lead to."""
    names = [name for name in sorted(classes) if is_named(name, words)]
    found = []
    for name in names:  # The list grows meanwhile.
        seen = [classes[name].heading, *sorted(each for each in classes[name].members if _is_seen(each, words))]
        found.append(seen)
        for member in seen:
            mentioned = [first or second for first, second in _CLASS_NAME.findall(member.types)]
            names += [each for each in dict.fromkeys(mentioned) if each in classes and each not in names]
    return found


def is_named(name: str, words: Set[str]) -> bool:
    """An anonymous class has a number for a name."""
    simple = re.split(r"[.$]", name)[-1]
    return simple in words and not simple.isdigit()


def _is_seen(member: Member, words: Set[str]) -> bool:
    is_used = member.name in words or member.name in _UNNAMED or bool(member.flags & ABSTRACT)
    return is_used and not member.flags & (PRIVATE | SYNTHETIC)


def shapes(classes: Mapping[str, ClassFile], owner: str, name: str) -> list[str]:
    """How each member of that name is declared or, with no name, the class. It holds nothing that is a secret."""
    if owner not in classes:
        return []
    if not name:
        heading = classes[owner].heading
        return [f"{heading.flags} {re.sub(r'T[A-Z];|[A-Z]:', '', heading.types)}"]
    return [f"{each.flags} {each.types}" for each in classes[owner].members if each.name == name]

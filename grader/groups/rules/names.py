"""The names in `forbid` and `require`: which uses they match, and which can match none."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import PurePosixPath

from grader.languages import Language, language_named, language_names
from grader.languages.templates import course_sources, words_of
from grader.model.assignment import Assignment
from grader.model.errors import GraderError
from grader.model.submission import Use
from grader.model.terms import RuleWords

_CALL = re.compile(r"\.?[\w$]+(\.[\w$]+)*(\(System\.in\))?")
_RECURSION = "Use the rule `not_recursive: true`, or `recursive: NAME`."
_IMPORTS = "Use the rule `imports`, which lists what may be imported."
_ADVICE_FOR_WRONG_NAME = {
    "recursion": _RECURSION,
    "recursive": _RECURSION,
    "import": _IMPORTS,
    "imports": _IMPORTS,
    "loops": "Write `loop`.",
    "comprehensions": "Write `comprehension`.",
    "lambdas": "Write `lambda`.",
    "classes": "Write `class`.",
    "slices": "Write `slicing`.",
    "for_loop": "Write `for`.",
    "while_loop": "Write `while`.",
    "list_comprehension": "Write `comprehension`.",
    "case": "Write `match` for Python, or `switch` for Java.",
    "catch": "Write `try`.",
    "ternary": "Write `if`.",
}


def matches(name: str, use: Use, constructs: Collection[str]) -> bool:
    """Return whether a use in the code is certainly one of the rule's `name`.

    `sort` matches the function and the method, and `.sort` only the method. A construct like `match` matches no method.
    """
    return name in use.names or (f".{name}" in use.names and name not in constructs)


def may_match(name: str, use: Use) -> bool:
    """Return whether a use could be one of `name`: `n.size()` may be `Tree.size`, and `match` may be `re.match`."""
    owner, _, method = name.rpartition(".")
    return matches(name, use, ["exit"]) or (owner[:1].isupper() and use.names == (f".{method}",))


def why_never_used(name: str, languages: Mapping[str, RuleWords]) -> str:
    """Return why no code in these languages can use `name`, with advice. Return "" if some can."""
    constructs = {construct for words in languages.values() for construct in words.constructs}
    if name in constructs:
        return ""
    if advice := _ADVICE_FOR_WRONG_NAME.get(name.lower()):
        return f"`{name}` is no call and no construct. {advice}"
    if name.lower() in constructs:
        return f"`{name}` is no call and no construct. Write `{name.lower()}`."
    if spellings := {words.respelled(name) for words in languages.values()} - {name}:
        return f"`{name}` would not be found in the code. Write `{min(spellings)}`."
    is_reserved = all(name in words.reserved for words in languages.values()) or _is_construct_anywhere(name)
    if _CALL.fullmatch(name) and not is_reserved:
        return ""
    return (
        f"`{name}` is no call and no construct in {' or '.join(languages)}. "
        f"Name a call, like `sorted`, `.sort` or `math.sqrt`, or one of: {', '.join(sorted(constructs))}."
    )


def _is_construct_anywhere(name: str) -> bool:
    """Return whether `name` is a construct in any installed language. An author who forbids `switch` means that."""
    for language in language_names():
        with suppress(GraderError):
            if name in language_named(language).rule_words.constructs:
                return True
    return False


def why_unknown(name: str, assignment: Assignment, languages: Collection[Language]) -> str:
    """Return an error message if neither a library nor the course's code has the call `name`, and "" if one does."""
    call = name.removesuffix("(System.in)").lstrip(".")
    known = {word for language in languages for word in language.common_names()}
    if known.issuperset(call.split(".")):
        return ""
    known |= _course_words(assignment)
    unknown = [word for word in call.split(".") if word not in known]
    spellings = (call, ".".join(unknown))
    if not unknown or any(language.libraries_have(each, assignment) for each in spellings for language in languages):
        return ""
    near = get_close_matches(unknown[0], sorted(known), n=1, cutoff=0.75)
    if name.startswith(".") and not near:  # Students may give a method any name.
        return ""
    advice = (
        "Check its spelling. Write a method of any object with a dot before it, and limit libraries with `imports`."
    )
    if near:
        advice = f"Did you mean `{name.replace(unknown[0], near[0])}`?"
    return f"`{name}` is in no library that the code can use, and not in the assignment's own code. {advice}"


def _course_words(assignment: Assignment) -> set[str]:
    """Return the identifiers in `api`, and in the text and the paths of the course's own source files."""
    words = set(re.findall(r"[\w$]+", " ".join([*assignment.api.members, *assignment.api.modules])))
    for entry in assignment.entries:
        for path, data in course_sources(assignment, entry):
            words |= words_of(path, data) | set(PurePosixPath(path).with_suffix("").parts)
    return words

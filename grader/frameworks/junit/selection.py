"""`select`, which is written like pytest's `-k`: parts of names with `and`, `or`, `not` and brackets."""

import re
from collections.abc import Callable

_WORD = re.compile(r"[()]|[^\s()]+")
_OPERATORS = ("and", "or", "not", "(", ")")
_MAX_WORDS = 200


def matcher(expression: str) -> Callable[[str], bool]:
    """Return a function that says whether a name matches the expression. Raise `ValueError` if that is malformed."""
    words = _WORD.findall(expression)
    if len(words) > _MAX_WORDS:
        raise ValueError(f"`select` has over {_MAX_WORDS} words")
    # In Python's syntax, with `parts[3] in name` for the word at index 3. None of the author's text is evaluated.
    terms = [word if word in _OPERATORS else f"parts[{index}] in name" for index, word in enumerate(words)]
    try:
        if re.search(r"\( \)|(name|\)) \(", " ".join(terms)):  # Python would take these for a tuple and a call.
            raise SyntaxError
        code = compile(" ".join(terms) or "True", "select", "eval")
    except SyntaxError:
        raise ValueError("`select` is malformed. Join names with `and` or `or`, and close each bracket") from None
    parts = [word.casefold() for word in words]
    return lambda name: bool(eval(code, {"parts": parts, "name": name.casefold()}))

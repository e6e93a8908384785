"""Output for a stream that lacks some characters, like a pipe on Windows."""

import codecs
import io
from typing import TextIO

_HANDLER = "grader-stand-ins"
# `?` marks what is pending and `!` a warning, so neither stands in for anything.
_STAND_INS = {
    "✓": "+",
    "✗": "x",
    "→": "->",
    "←": "<-",
    "…": "...",
    "×": "x",
    "−": "-",
}


def use_ascii_fallbacks(stream: TextIO) -> None:
    """Have `stream` write ASCII for the signs that it cannot encode, and an escape for any other character."""
    if isinstance(stream, io.TextIOWrapper):
        codecs.register_error(_HANDLER, _replace)
        stream.reconfigure(errors=_HANDLER)


def _replace(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    text = error.object[error.start : error.end].translate(str.maketrans(_STAND_INS))
    # Escapes keep two texts apart where question marks would make them look equal.
    return text.encode("ascii", "backslashreplace").decode(), error.end

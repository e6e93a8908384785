"""Output for a stream that lacks some characters, like a pipe on Windows."""

import codecs
import io
from typing import TextIO

_HANDLER = "grader-ascii-fallbacks"
# `?` marks what is pending and `!` a warning, so neither replaces another sign.
_FALLBACKS = {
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
        codecs.register_error(_HANDLER, _replace_unencodable)
        stream.reconfigure(errors=_HANDLER)


def _replace_unencodable(error: UnicodeError) -> tuple[str, int]:
    """Handle an encoding error: replace known signs by their ASCII forms, and escape other characters."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    text = error.object[error.start : error.end].translate(str.maketrans(_FALLBACKS))
    # Escapes keep two texts apart where question marks would make them look equal.
    return text.encode("ascii", "backslashreplace").decode(), error.end

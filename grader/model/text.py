"""Text as people save it, and text made safe to show."""

import math
import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from grader.model.errors import UsageError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_UNICODE = ("ascii", "utf_8", "utf_16", "utf_32")  # The last two need a byte-order mark.
_HARMLESS = "\n\t\u200c\u200d"  # Some scripts and emoji need the two joiners.

# One accent in a page of code is too little to tell code pages apart: among many, "niño" is taken for Big5.
WESTERN = ("cp1252",)

NOT_TEXT = "is not text in an encoding that the grader can read. Save it as UTF-8"


class NotText(UsageError):
    """A file that is in none of the encodings that it may have. The message names it."""


def best_match(data: bytes, name: str, code_pages: Sequence[str] = WESTERN) -> "CharsetMatch":
    """Return the reading of the file `name` in Unicode or in one of the `code_pages`. Raises `NotText`."""
    from charset_normalizer import from_bytes

    # With no threshold every encoding that fits the bytes is a match, however odd its text looks.
    matches = from_bytes(data, cp_isolation=[*_UNICODE, *code_pages], threshold=math.inf, preemptive_behaviour=False)
    if not matches:
        raise NotText(f"{name} {NOT_TEXT}.")
    # No argument makes the library rank UTF-8 first when its text is odd, like "×÷±".
    return next((match for match in matches if "utf_8" in match.could_be_from_charset), matches[0])


def decode(data: bytes, name: str = "A file", code_pages: Sequence[str] = WESTERN) -> str:
    """Return the text of the file `name`, with lines that end in a line feed. Raises `NotText`."""
    return plain_lines(str(best_match(data, name, code_pages)))


def searchable(data: bytes) -> str:
    """Return a file that may be binary in a form to search, compare or show: its text, or else its escaped bytes."""
    try:
        return decode(data)
    except NotText:
        return unix_lines(data.decode("ascii", "backslashreplace"))


def plain_lines(text: str) -> str:
    """Return it with line feeds only, and without the marks that Windows puts at a file's start and end."""
    return unix_lines(text).lstrip("\ufeff").removesuffix("\x1a")


def composed(text: str) -> str:
    """Return it with each accent joined to its letter. That is for comparing: it changes the text's length."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def unix_lines(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def escaped(text: str) -> str:
    """For a value that is compared: spell out every character that an eye would miss, line feeds too."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def visible(text: str) -> str:
    """For names and prose: spell out every character that a terminal would act on, or that XML forbids."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(c if c in _HARMLESS or unicodedata.category(c) == "Zs" else escaped(c) for c in text)


def one_line(text: str) -> str:
    return visible(text).replace("\n", "\\n")


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def more_points_are(value: Fraction) -> str:
    """The start of a sentence."""
    return "1 more point is" if value == 1 else f"{points(value)} more points are"


def points(value: Fraction, places: int = 2) -> str:
    """A score as it is shown: rounded half away from zero, with no trailing zeros."""
    units = int(abs(value) * 10**places + Fraction(1, 2))
    whole, rest = divmod(units, 10**places)
    return f"{'-' if value < 0 and units else ''}{whole}.{rest:0{places}}".rstrip("0").rstrip(".")


def signed_points(value: Fraction) -> str:
    return f"+{points(value)}" if value > 0 else points(value)


def size(number: int) -> str:
    for unit, factor in (("GB", 2**30), ("MB", 2**20), ("KB", 2**10)):
        if number >= factor:
            return f"{number / factor:.4g} {unit}"
    return count(number, "byte")


def without_escapes(text: str) -> str:
    """Remove a terminal's escape sequences, which set colours, move the cursor or clear the screen."""
    return re.sub(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[()][0-B]|[c78=>])", "", text)


def without_addresses(text: str, instead: str = "") -> str:
    """An object's address differs from run to run."""
    return re.sub(r" at 0x[0-9a-fA-F]+", instead, text)


def duration(seconds: float) -> str:
    """Rounded as a person would say it."""
    if seconds < 100:
        return f"{seconds:.2g} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"

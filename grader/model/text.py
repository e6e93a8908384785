"""Decoding text files, escaping text for display, and formatting numbers."""

import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from fractions import Fraction

import charset_normalizer

_UNICODE = ("ascii", "utf_8", "utf_16", "utf_32")
_HARMLESS = "\n\t\u200c\u200d"  # Some scripts and emoji need the two joiners.
_MAX_NAMED = 3
_MAX_LISTED = 20

# One accent in a page of code is too little to tell code pages apart: among many, "niño" is taken for Big5.
# Latin-1 fits any bytes, so a comment in another code page does not make a source file unreadable.
WESTERN = ("cp1252", "latin_1")


def detect_encoding(
    data: bytes, code_pages: Sequence[str], sample_size: int = 0
) -> charset_normalizer.CharsetMatch | None:
    """Return a file's reading as Unicode or in one of `code_pages`, or None if its bytes fit none of them.

    Code pages are rated by how natural the first `sample_size` bytes look in each; in a tie the library takes them in
    alphabetical order. The rating does not count against UTF-8, as the bytes of "×÷±" look more natural in GBK.
    """
    matches = charset_normalizer.from_bytes(
        data,
        cp_isolation=[*_UNICODE, *code_pages],
        steps=1,
        chunk_size=sample_size,
        threshold=math.inf,  # No text looks too odd.
        preemptive_behaviour=False,
    )
    return next((match for match in matches if match.encoding == "utf_8"), matches.best())


def decode_verbatim(data: bytes) -> str:
    """Decode a file in its detected encoding, dropping only its byte-order mark."""
    return str(detect_encoding(data, WESTERN))


def decode(data: bytes) -> str:
    """Decode a file in its detected encoding, and normalize its line ends to line feeds."""
    return normalize_text_file(decode_verbatim(data))


def normalize_text_file(text: str) -> str:
    """Convert line ends to line feeds, and drop a leading byte-order mark and a trailing Ctrl-Z."""
    return normalize_newlines(text).lstrip("\ufeff").removesuffix("\x1a")


def compose_accents(text: str) -> str:
    """Normalize to Unicode NFC, which joins each accent to its letter. It can change the text's length."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def normalize_newlines(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def escape_unprintable(text: str) -> str:
    """Escape every unprintable character, line feeds too, so that the differences between two values can be seen."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def escape_controls(text: str) -> str:
    """Escape the characters that a terminal would act on, or that XML forbids. Line feeds and tabs stay."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(c if c in _HARMLESS or unicodedata.category(c) == "Zs" else escape_unprintable(c) for c in text)


def list_names(names: Sequence[str]) -> str:
    """Join names with commas for a message, and say how many more there are if that is long."""
    shown, others = ", ".join(names[:_MAX_LISTED]), len(names) - _MAX_LISTED
    return f"{shown} and {others:,} more" if others > 0 else shown


def one_line(text: str) -> str:
    """Escape control characters and line feeds, so that the text shows on one line."""
    return escape_controls(text).replace("\n", "\\n")


def clip(text: str, length: int) -> str:
    """Cut text to at most `length` characters, with an ellipsis if it was longer."""
    return text if len(text) <= length else text[: length - 1] + "…"


def pluralize(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, like "1 case" or "1,200 cases"."""
    plural = plural or f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def more_points_are(value: Fraction) -> str:
    """Return "1 more point is" or "N more points are", to start a sentence."""
    return "1 more point is" if value == 1 else f"{format_points(value)} more points are"


def format_points(value: Fraction, places: int = 2) -> str:
    """Format a score, rounded half away from zero, with no trailing zeros."""
    units = int(abs(value) * 10**places + Fraction(1, 2))
    whole, rest = divmod(units, 10**places)
    sign = "-" if value < 0 and units else ""
    return f"{sign}{whole}.{rest:0{places}}".rstrip("0").rstrip(".")


def format_signed_points(value: Fraction) -> str:
    return f"+{format_points(value)}" if value > 0 else format_points(value)


def format_size(number: int) -> str:
    """Format a number of bytes, like "512 MB"."""
    for unit, factor in (("GB", 2**30), ("MB", 2**20), ("KB", 2**10)):
        if number >= factor:
            return f"{number / factor:.4g} {unit}"
    return pluralize(number, "byte")


def without_escapes(text: str) -> str:
    """Remove a terminal's escape sequences, which set colours, move the cursor or clear the screen."""
    return re.sub(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[()][0-B]|[c78=>])", "", text)


def without_addresses(text: str, instead: str = "") -> str:
    """Replace each " at 0x..." with `instead`, as an object's address differs from run to run."""
    return re.sub(r" at 0x[0-9a-fA-F]+", instead, text)


def format_duration(seconds: float) -> str:
    """Format a time, rounded as a person would say it, like "1.5 s" or "12 min"."""
    if seconds < 100:
        return f"{seconds:.2g} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def describe_left_out(names: Collection[str]) -> str:
    """Return a clause like "a, b, c and 7 more were left out", which stays short however many names there are."""
    shown = sorted(names)[:_MAX_NAMED]
    if len(names) == 1:
        return f"{shown[0]} was left out"
    if len(names) > len(shown):
        shown.append(f"{len(names) - len(shown):,} more")
    return f"{', '.join(shown[:-1])} and {shown[-1]} were left out"

"""The forms in which names, ids and headings that people have typed are compared."""

import re
import unicodedata


def normalize_text(text: str) -> str:
    """Fold case, Unicode variants and white space. Drop the `'` with which a spreadsheet marks a cell as text."""
    text = unicodedata.normalize("NFKC", text).replace("\u200b", "").replace("’", "'")
    return " ".join(text.split()).casefold().removeprefix("'")


def normalize_heading(text: str) -> str:
    """Normalize a column's heading, so that `Student_ID` and `student-id` both become `student id`."""
    return normalize_text(text.replace("_", " ").replace("-", " "))


def normalize_id(text: str) -> str:
    """Normalize a student's id, so that `007`, `7` and `7.0` are equal: spreadsheets turn one into another."""
    return re.sub(r"^0*(\d+)(?:[.,]0+)?$", r"\1", normalize_text(text))


def compact_name(name: str) -> str:
    """Return only the letters and digits of a name, in lower case, as Canvas writes it into file names."""
    return "".join(filter(str.isalnum, normalize_text(name)))

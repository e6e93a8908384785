"""Source code as lines of coloured pieces."""

from functools import cache
from typing import Any

from pygments import token
from pygments.lexers import get_lexer_for_filename
from pygments.util import ClassNotFound

from grader.model.notebook import split_cell_name
from grader.model.text import escape_controls

Piece = tuple[str, str]  # the name of a colour, and text
_LONGEST_COLOURED = 300_000  # characters
_COLOURS = (
    (token.Comment, "comment"),
    (token.String, "string"),
    (token.Number, "digits"),
    (token.Keyword, "keyword"),
    (token.Operator.Word, "keyword"),
    (token.Name.Function, "name"),
    (token.Name.Class, "name"),
    (token.Name.Builtin, "name"),
)
# Other lexers have not been tried on text that is meant to be slow to match.
_SUFFIXES = (".py", ".java", ".c", ".h", ".cc", ".cpp", ".hpp", ".js", ".sh", ".html", ".css", ".rs", ".go", ".sql")


def coloured(name: str, text: str) -> list[list[Piece]]:
    lines: list[list[Piece]] = [[]]
    for colour, piece in _pieces(name, text):
        for position, part in enumerate(piece.split("\n")):
            if position:
                lines.append([])
            if part:
                lines[-1].append((colour, "\t".join(map(escape_controls, part.split("\t")))))
    return lines


def _pieces(name: str, text: str) -> list[Piece]:
    name = "cell.py" if split_cell_name(name)[1] else name.lower()
    if len(text) > _LONGEST_COLOURED or not name.endswith(_SUFFIXES):
        return [("", text)]
    try:
        lexer = get_lexer_for_filename(name)
    except ClassNotFound:
        return [("", text)]
    tokens = lexer.get_tokens_unprocessed(text)
    return [(_colour_of(kind), piece) for _, kind, piece in tokens]


@cache
def _colour_of(kind: Any) -> str:
    return next((colour for family, colour in _COLOURS if token.is_token_subtype(kind, family)), "")

"""Syntax highlighting for the marking page."""

from pygments import token
from pygments.lexers import get_lexer_for_filename
from pygments.lexers.special import TextLexer

from grader.model.notebook import split_cell_name
from grader.model.text import escape_controls

Span = tuple[str, str]  # a CSS class, and text
_MAX_LENGTH = 300_000  # characters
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


def highlight_lines(name: str, text: str) -> list[list[Span]]:
    """Split the file `name` into lines, each a list of (CSS class, text), with control characters escaped."""
    name = "cell.py" if split_cell_name(name)[1] else name.lower()
    is_plain = len(text) > _MAX_LENGTH or not name.endswith(_SUFFIXES)
    lexer = TextLexer() if is_plain else get_lexer_for_filename(name)
    lines: list[list[Span]] = [[]]
    for _, kind, span_text in lexer.get_tokens_unprocessed(text):
        colour = next((colour for family, colour in _COLOURS if token.is_token_subtype(kind, family)), "")
        for position, part in enumerate(span_text.split("\n")):
            if position:
                lines.append([])
            if part:
                lines[-1].append((colour, "\t".join(map(escape_controls, part.split("\t")))))
    return lines

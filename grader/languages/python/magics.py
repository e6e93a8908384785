"""A notebook's cell, in IPython's language → Python, with every line where it was."""

import re

_CELL_MAGIC = re.compile(r"[ \t]*%%(\w*)(.*)")
_RUN_THEIR_BODY = ("time", "capture", "prun")
_CAPTURED = re.compile(r"\s([A-Za-z_]\w*)\s*$")
_PROMPT = re.compile(r"^(?:>>>|\.\.\.)(?: |$)", re.MULTILINE)
# In a cell of one line, IPython takes these for magics even without their `%`.
_BARE_MAGIC = re.compile(r"(?:pip3?|conda|cd|ls|cat|matplotlib) +[\w~/.'\"-].*|ls|pwd")

# These are tried where a statement may start.
_TARGETS = r"[\w.,()\[\]'\"* \t]+="
_TIMED = re.compile(r"([ \t]*(?:\w[\w., \t]*=[ \t]*)?)%(?:time|prun)[ \t]+(?=[^\s#%!-])")
_REST = r"(?:\\\n|[^\n])*"
_RUN = re.compile(r"([ \t]*)%run[ \t]+(?:-i[ \t]+)?(?:\./)?([A-Za-z_]\w*)(?:\.py)?[ \t]*$", re.MULTILINE)
_MAGIC = re.compile(rf"([ \t]*)(?:[%!?]{_REST}|[\w.*%]+\?\??[ \t]*(?:#.*)?$)", re.MULTILINE)
_ASSIGNED_MAGIC = re.compile(rf"({_TARGETS})[ \t]*(!(?!=)|%(?=\w)){_REST}")
_TOKEN = re.compile(
    r"""\#[^\n]*|(?P<long>\"{3}|'{3})(?:\\.|[^\\])*?(?:(?P=long)|\\?\Z)|(?P<short>["'])(?:\\.|[^\\\n])*?(?:(?P=short)|$|\\\Z)"""
    r"""|\\\n|[()\[\]{}\n]""",
    re.DOTALL | re.MULTILINE,
)


def as_python(source: str) -> str:
    """Magics, shell lines and requests for help do nothing, except that code which they would run is kept."""
    lines = source.split("\n")
    for index, line in enumerate(lines):
        if magic := _CELL_MAGIC.match(line):
            if magic[1] not in _RUN_THEIR_BODY:
                return "\n" * (len(lines) - 1)
            name = _CAPTURED.search(magic[2]) if magic[1] == "capture" else None
            lines[index] = f"{name[1]} = get_ipython().captured" if name else ""
        elif line.strip() and not line.lstrip().startswith("#"):
            break
    text = _without_margin(lines)
    if text.lstrip().startswith(">>>"):
        text = _PROMPT.sub("", text)
    if _BARE_MAGIC.fullmatch(text.strip()):
        return "\n" * (len(lines) - 1)
    return _without_line_magics(text)


def _without_margin(lines: list[str]) -> str:
    """IPython accepts a cell that is indented as a whole."""
    first = next((line for line in lines if line.strip() and not line.lstrip().startswith("#")), "")
    margin = first[: len(first) - len(first.lstrip(" \t"))]
    return "\n".join(line.removeprefix(margin) for line in lines)


def _without_line_magics(text: str) -> str:
    pieces = []
    start = 0
    while start < len(text):
        if timed := _TIMED.match(text, start):
            pieces.append(timed[1])
            start = timed.end()
        if found := _magic_at(text, start):
            stand_in, end = found
            pieces.append(stand_in + "\n" * text.count("\n", start, end))
        else:
            end = _end_of_statement(text, start)
            pieces.append(text[start:end])
        start = end
    return "".join(pieces)


def _magic_at(text: str, start: int) -> tuple[str, int] | None:
    """The statement that stands in for it, and where it ends."""
    if found := _RUN.match(text, start):
        return f"{found[1]}from {found[2]} import *", found.end()
    if found := _MAGIC.match(text, start):
        return f"{found[1]}pass", found.end()
    found = _ASSIGNED_MAGIC.match(text, start)
    if found and _is_complete(found[1]):
        return f"{found[1]} {'[]' if found[2] == '!' else 'None'}", found.end()
    return None


def _is_complete(code: str) -> bool:
    """Whether it ends outside any string and bracket."""
    return _end_of_statement(f"{code}\n.", 0) == len(code) + 1 and not code.count('"') % 2 and not code.count("'") % 2


def _end_of_statement(text: str, start: int) -> int:
    """After the first line end that is in no string or bracket, and has no backslash before it."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] in ("(", "[", "{"):
            depth += 1
        elif token[0] in (")", "]", "}"):
            depth -= 1
        elif token[0] == "\n" and depth <= 0:
            return token.end()
    return len(text)

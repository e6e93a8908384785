"""Translating a notebook's cell from IPython's syntax into Python, with every line where it was."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

NOTHING = "..."  # what a magic without an effect becomes. A rule may forbid `pass`.

_CELL_MAGIC = re.compile(r"[ \t]*%%(\w*)(.*)")
RUN_THEIR_BODY = ("time", "capture", "prun")
_ONLY_SHOW = ("timeit", "html", "HTML", "markdown", "latex", "svg", "javascript", "js")
_CAPTURED = re.compile(r"\s([A-Za-z_]\w*)\s*$")
_WRITTEN = re.compile(r"""\s*(-a\s+|--append\s+)?["']?(?:\./)?([\w/-]+\.py)["']?\s*""")
_PROMPT = re.compile(r"^(?:>>>|\.\.\.)(?: |$)", re.MULTILINE)
# In a cell of one line, IPython takes these for magics even without their `%`, unless a variable has that name.
_BARE_NAMES = "pip3?|conda|cd|ls|cat|matplotlib|mkdir|env|run|pwd"
_BARE_MAGIC = re.compile(rf"({_BARE_NAMES}) +(?![/-]+=)[\w~/.'\"$-].*|(ls|pwd)")
_SHADOWING = re.compile(rf"(?<![\w.%!])({_BARE_NAMES})[ \t]*(?:[=,:]|in\b)")
_COLAB_IMPORT = re.compile(r"^from google\.colab import (\w+(?:, *\w+)*)[ \t]*(?:#.*)?$", re.MULTILINE)

_WITH_EFFECT = (
    re.compile(r"%(cd|env|set_env|pwd)(?:\s++(.*))?"),
    re.compile(r"[%!](mkdir)\s++([^|&;<>*]*)"),
    re.compile(r"%(run)\s++(?!.*\.ipy(?:nb)?\b)((?:-[inetG]+\s++)*+[^-].*)"),
)
# Leaving these out changes no variable and no file that the code could need.
_HARMLESS = re.compile(
    r"[^%!].*|%(?:matplotlib|(?:re|un)?load_ext|autoreload|aimport|config|timeit|time|precision|who|whos|history"
    r"|lsmagic|pinfo2?|pdoc|xmode|pdb|autosave|tensorflow_version)\b.*"
    r"|[%!]\s*(?:python3? -m )?(?:pip3?|conda|mamba|apt|apt-get)\s.*"
    r"|[%!]\s*(?:ls|dir|pwd|cat|head|tail|wc|echo|which|date|tree|nvidia-smi|python3? (?:-V|--version))\b[^>&;]*",
    re.DOTALL,
)

# These are tried where a statement may start.
_TARGETS = r"[\w.,()\[\]'\"* \t]+="
_TIMED = re.compile(
    r"([ \t]*(?:\w[\w., \t]*=[ \t]*)?)%(?:time(?:[ \t]+--no-raise-error)?|prun(?:[ \t]+-(?:[qr]+|[lsTD][ \t]*\S+))*)"
    r"[ \t]+(?=[^\s#-])"
)
_REST = r"(?:\\\n|[^\n])*"
_MAGIC = re.compile(rf"([ \t]*)([%!?]{_REST}|[\w.*%]+\?\??[ \t]*(?:#.*)?$)", re.MULTILINE)
_ASSIGNED_MAGIC = re.compile(rf"({_TARGETS})[ \t]*((?:!(?!=)|%(?=\w)){_REST})")
_TOKEN = re.compile(
    r"""\#[^\n]*|(?P<long>\"{3}|'{3})(?:\\.|[^\\])*?(?:(?P=long)|\\?\Z)|(?P<short>["'])(?:\\.|[^\\\n])*?(?:(?P=short)|$|\\\Z)"""
    r"""|\\\n|[()\[\]{}\n]""",
    re.DOTALL | re.MULTILINE,
)


class SkippedMagic(NamedTuple):
    """A magic or a shell command that is not run, though the code may need what it does."""

    line: int
    text: str


class WrittenModule(NamedTuple):
    """A module that `%%writefile` writes."""

    path: str
    text: str
    is_appended: bool


class Translation(NamedTuple):
    python: str
    skipped: list[SkippedMagic]
    written: WrittenModule | None = None


def translate(source: str, variables: Collection[str] = ()) -> Translation:
    """Return a cell as Python. `variables` are what `shadowed_magics` has found in the cells before it."""
    lines = source.split("\n")
    for index, line in enumerate(lines):
        if magic := _CELL_MAGIC.match(line):
            if magic[1] not in RUN_THEIR_BODY:
                return _translate_cell_magic(magic[1], magic[2], lines, index)
            name = _CAPTURED.search(magic[2])
            target = f"{name[1]} = " if name else ""
            lines[index] = f"{target}_notebook.Capture({magic[2].strip()!r})" if magic[1] == "capture" else ""
        elif line.strip() and not line.lstrip().startswith("#"):
            break
    text = _dedent(lines)
    if text.lstrip().startswith(">>>"):
        text = _PROMPT.sub("", text)
    bare = _BARE_MAGIC.fullmatch(text.strip())
    if bare and (bare[1] or bare[2]) not in variables:
        text = text.replace(bare[0], f"%{bare[0]}")
    # An import inside `try` is a test for Colab, and must fail.
    text = _COLAB_IMPORT.sub(lambda found: f"{re.sub(', *', ' = ', found[1])} = _notebook.Inert()", text)
    return _translate_line_magics(text)


def shadowed_magics(python: str) -> set[str]:
    """Return the names of magics that this code may give to variables."""
    return set(_SHADOWING.findall(python))


def written_modules(cells: Iterable[Translation], submitted: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the Python files that `%%writefile` leaves, so that they are compiled and read like any other."""
    files: dict[str, bytes] = {}
    for written in filter(None, (cell.written for cell in cells)):
        before = files.get(written.path, submitted.get(written.path, b"")) if written.is_appended else b""
        files[written.path] = before + written.text.encode()
    return files


def _translate_cell_magic(name: str, options: str, lines: list[str], index: int) -> Translation:
    """Translate a cell whose line `index` has a cell magic, like `%%writefile`, that does not run the rest."""
    python = lines[:index] + [""] * (len(lines) - index)
    if name not in ("writefile", "file"):
        return Translation("\n".join(python), [] if name in _ONLY_SHOW else [SkippedMagic(index + 1, f"%%{name}")])
    body = "\n".join(lines[index + 1 :]).removesuffix("\n") + "\n"
    python[index] = f"_notebook.shell.run_cell_magic('writefile', {options.strip()!r}, {body!r})"
    module = _WRITTEN.fullmatch(options)
    if not module or module[2].startswith("/"):
        return Translation("\n".join(python), [])
    return Translation("\n".join(python), [], WrittenModule(module[2], body, is_appended=bool(module[1])))


def _dedent(lines: list[str]) -> str:
    """Join the lines without the first statement's indentation, as IPython accepts a wholly indented cell."""
    first = next((line for line in lines if line.strip() and not line.lstrip().startswith("#")), "")
    margin = first[: len(first) - len(first.lstrip(" \t"))]
    return "\n".join(line.removeprefix(margin) for line in lines)


def _translate_line_magics(text: str) -> Translation:
    """Replace each line magic and shell command by Python, and list those whose omission may matter."""
    pieces = []
    skipped = []
    start, line = 0, 1
    while start < len(text):
        while timed := _TIMED.match(text, start):
            pieces.append(timed[1])
            start = timed.end()
        if found := _magic_at(text, start):
            statement, end, not_run = found
            pieces.append(statement + "\n" * text.count("\n", start, end))
            if not_run:
                skipped.append(SkippedMagic(line, not_run))
        else:
            end = _end_of_statement(text, start)
            pieces.append(text[start:end])
        line += text.count("\n", start, end)
        start = end
    return Translation("".join(pieces), skipped)


def _magic_at(text: str, start: int) -> tuple[str, int, str] | None:
    """If a magic starts at `start`, return its Python, its end, and its text if skipping it may matter."""
    if found := _MAGIC.match(text, start):
        magic = found[2].strip()
        call = _call_if_supported(magic)
        is_harmless = call or magic.endswith("?") or _HARMLESS.fullmatch(magic)
        return f"{found[1]}{call or NOTHING}", found.end(), "" if is_harmless else magic
    found = _ASSIGNED_MAGIC.match(text, start)
    if found and _is_complete(found[1]):
        magic = found[2].strip()
        call = _call_if_supported(magic)
        return f"{found[1]} {call or ('[]' if magic[0] == '!' else 'None')}", found.end(), "" if call else magic
    return None


def _call_if_supported(magic: str) -> str:
    """Return the Python call that performs a line magic, or "" if the grader does not imitate that one."""
    found = next(filter(None, (pattern.fullmatch(magic) for pattern in _WITH_EFFECT)), None)
    return f"_notebook.shell.run_line_magic({found[1]!r}, {found[2] or ''!r})" if found else ""


def _is_complete(code: str) -> bool:
    """Return whether `code` ends outside any string and bracket."""
    return _end_of_statement(f"{code}\n.", 0) == len(code) + 1 and not code.count('"') % 2 and not code.count("'") % 2


def _end_of_statement(text: str, start: int) -> int:
    """Return the index after the first line end from `start` that is in no string or bracket, and not escaped."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] in ("(", "[", "{"):
            depth += 1
        elif token[0] in (")", "]", "}"):
            depth -= 1
        elif token[0] == "\n" and depth <= 0:
            return token.end()
    return len(text)

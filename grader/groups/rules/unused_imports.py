"""Telling from the text of a file that an import is not used."""

import re

from grader.model.submission import Build, Use

_IMPORT = re.compile(r"(?:from\s+\S+\s+)?import\s+([\w.,\s]+);?\s*(?:(?:#|//).*)?")


def is_unused(imported: Use, build: Build) -> bool:
    """Return whether no other line of the file has a name that the import binds. If in doubt, as with `*`, False."""
    statement = _IMPORT.fullmatch(build.source_line(imported.where)[:1000])
    if not statement:
        return False
    lines = build.whole_source(imported.where.file).split("\n")
    rest = "\n".join(line for line in lines if not line.lstrip().startswith(("import ", "from ")))
    for item in statement[1].split(","):
        words = re.findall(r"\w+", item)
        if not words or re.search(rf"\b{words[-1]}\b|\b{words[0]}\.", rest):
            return False
    return True

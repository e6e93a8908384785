"""The names that students must define themselves, because the reference does. No provided code may supply them."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress

from grader.languages.java import types
from grader.languages.java.provided import ProvidedFiles
from grader.model.assignment import Assignment, Entry
from grader.model.text import decode
from grader.storage.assignment_files import read_provided_files
from grader.storage.folders import read_course_files

LITERAL_OR_COMMENT = re.compile(r""""{3}[\s\S]*?"{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|//.*|/\*[\s\S]*?\*/""")
_PACKAGE = re.compile(r"\bpackage\s+([\w.]+)")
_PARTS = re.compile(
    r"[{}]|(?<![.\w])(?:class|interface|enum|record)\s+(?P<type>\w+)"
    r"|\bstatic\s(?![\w\s]*\b(?:class|interface|enum|record)\s)[^;(){}=]*?(?P<member>\w+)[\s\[\]]*[(=;]"
)


def find_required_names(assignment: Assignment, entry: Entry) -> tuple[str, ...]:
    """Return the names in `api` or in a provided jar that the reference declares and the provided sources do not.

    A top-level class has its full name. A nested class, or a static member of the entry, is a dot and its simple name.
    """
    if assignment.bundle_data:
        return assignment.bundle_data.own_names
    reference = assignment.reference / entry.language
    if not assignment.provided or not reference.is_dir():
        return ()
    provided = ProvidedFiles.of(read_provided_files(assignment))
    given = {name for data in provided.sources.values() for name in _declared(decode(data), "")}
    given |= {f".{name.rpartition('.')[2]}" for name in given}
    sources = [decode(data) for name, data in read_course_files(reference).items() if name.endswith(".java")]
    declared = {name for source in sources for name in _declared(source, entry.name)} - given
    # A student bundle holds these, so it must not learn what the reference's own helpers are called.
    words = {word for member in assignment.api.members.values() for word in member.name.split(".")}
    words |= {types.module_class(module).rpartition(".")[2] for module in assignment.api.modules}
    in_jars = _classes_in(provided.jars.values())
    return tuple(sorted(name for name in declared if name in in_jars or name.rpartition(".")[2] in words))


def _classes_in(jars: Iterable[bytes]) -> set[str]:
    """Return the qualified names of the classes in these jars."""
    names: set[str] = set()
    for jar in jars:
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(jar)) as archive:
            names |= {path.removesuffix(".class").replace("/", ".") for path in archive.namelist()}
    return names


def _declared(source: str, entry: str) -> Iterator[str]:
    """Yield the classes that a source declares, and the static members of the class `entry`, without using a JDK."""
    code = LITERAL_OR_COMMENT.sub(" ", source)
    declaration = _PACKAGE.search(code)
    package = f"{declaration[1]}." if declaration else ""
    depth, outer = 0, ""
    for part in _PARTS.finditer(code):
        depth += {"{": 1, "}": -1}.get(part[0], 0)
        if part["type"] and depth == 0:
            outer = package + part["type"]
            yield outer
        elif part["type"]:
            yield f".{part['type']}"
        elif part["member"] and depth == 1 and outer == entry:
            yield f".{part['member']}"

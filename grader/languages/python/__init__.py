"""The Python language: finding a submission's entry, and creating the runner that builds and starts it."""

import re
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

from grader.languages.language import Feature, Language, Located, Mutant, Runner, Sample
from grader.languages.locator import choose_entry
from grader.languages.python import libraries, mutations, source
from grader.languages.python.constructs import RULE_WORDS
from grader.languages.python.runner import PythonRunner
from grader.languages.templates import Template, bare_code
from grader.languages.toolchains import PYTHON, Tool
from grader.model import notebook
from grader.model.assignment import Assignment, Entry
from grader.model.errors import UsageError
from grader.model.submission import Submission
from grader.model.terms import Terms
from grader.sandbox import Isolation
from grader.storage.files import atomic_write
from grader.storage.folders import read_course_files

_SUFFIXES = (".py", notebook.SUFFIX)
_SELF = "A method needs `self` as its first parameter, before the others."
_TERMS = Terms(
    none="None",
    returned_none="Every path through the function must return a result.",
    printed_instead="Use `return`.",
    inside_class="It must be a plain function: move it out of the class, remove `self`, and do not indent its `def`.",
    outside_class="Move it into that class, and indent its `def` like those of the other methods.",
    print_calls=frozenset({"print"}),
    exceptions=frozenset(
        {
            "ValueError",
            "IndexError",
            "KeyError",
            "ZeroDivisionError",
            "RuntimeError",
            "NotImplementedError",
            "OSError",
            "FileNotFoundError",
        }
    ),
    advice=(
        (r"RecursionError", "The recursion never reaches a base case, or visits the same values again and again."),
        (r"^TypeError: \w+\(\) takes no arguments", "Check the spelling of `__init__`: two underscores on each side."),
        (r"^TypeError: \w+\.\w+\(\) takes \d+ positional", _SELF),
        (r"NameError: name 'self'", _SELF),
        (
            r"UnboundLocalError",
            "That variable has no value yet. If you mean an attribute, write `self.` before it. "
            "If you mean a global variable, declare it with `global`.",
        ),
        (r"EOFError: EOF when", "It asked for more input than there was."),
        (
            r"NameError: name '(xrange|raw_input|unicode|long|basestring)'"
            r"|no attribute '(has_key|iteritems|itervalues)'",
            "That is Python 2, and the course uses Python 3.",
        ),
    ),
)
# Like `python -m`, with the source root and the entry's own folder on the path.
_RUN_MODULE = """
import runpy, sys
_, root, folder, *sys.argv = sys.argv
sys.path[:0] = root, folder
runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
"""
_RUN_IN_FOLDER = """
import os, runpy, sys
_, folder, *sys.argv = sys.argv
os.chdir(folder)
sys.path[:0] = folder, os.path.dirname(sys.argv[0])
runpy.run_path(sys.argv[0], run_name="__main__")
"""
_SAMPLE = """
import time

def twice(n):
    end = time.monotonic() + n / 10000
    while time.monotonic() < end:
        pass
    return 2 * n

def sees(path):
    try:
        return bool(open(path).read())
    except OSError:
        return False
"""


class Python(Language):
    features = (
        Feature.CALLS
        | Feature.KEYWORDS
        | Feature.SYNTAX
        | Feature.SCRIPTS
        | Feature.MUTANTS
        | Feature.DOCTESTS
        | Feature.SUITES
        | Feature.PROXIES
        | Feature.STUDENT_TESTS
    )
    terms = _TERMS
    rule_words = RULE_WORDS
    keys = ("packages", "lenient", "cut_at", "mutant_floor")
    sample = Sample("main.py", _SAMPLE)

    def entry_file(self, name: str) -> str:
        if not name.endswith(_SUFFIXES):
            raise ValueError("a file name that ends in .py or .ipynb")
        return name

    def locate(self, submission: Submission, entry: Entry, assignment: Assignment) -> Located | None:
        """Return the file that best fits the entry, by its name and by how many names of `api` it defines."""
        asked = {name.partition(".")[0] for name in assignment.api.entry_names}

        def defines(path: str) -> int:
            """Count the names of `api` that a file seems to define."""
            return len(asked.intersection(_guess_defined_names(path, submission.files[path])))

        return choose_entry(submission.files, entry.file, len(asked), defines, _SUFFIXES, Template(assignment, entry))

    def common_names(self) -> Collection[str]:
        return libraries.common_names()

    def libraries_have(self, name: str, assignment: Assignment) -> bool:
        return libraries.may_have(name, assignment.packages)

    def toolchain(self, assignment: Assignment, entry: Entry) -> list[Tool]:
        return [PYTHON]

    def runner(self, assignment: Assignment, entry: Entry, isolation: Isolation) -> Runner:
        return PythonRunner(assignment, entry, isolation, self)

    def typed_command(self, entry: Entry) -> tuple[str, ...]:
        return ("python3", entry.file) if entry.file.endswith(".py") else ()

    def play_command(self, source: Path, entry: Entry, folder: Path) -> list[str]:
        """Return the command that runs the entry in `source` outside the sandbox, as a script, module or notebook."""
        wanted = source / entry.file
        script = next(filter(Path.is_file, (wanted, *map(wanted.with_suffix, _SUFFIXES))), wanted)
        if script.suffix == notebook.SUFFIX:
            return _notebook_command(script, source, folder)
        if script.parent == source:
            return [sys.executable, "-B", str(script)]
        module = entry.file.removesuffix(wanted.suffix).replace("/", ".")
        return [sys.executable, "-B", "-c", _RUN_MODULE, str(source), str(script.parent), module]

    def mutants(self, text: str, lines: Collection[int], assignment: Assignment) -> Iterator[Mutant]:
        """Yield variants of the graded part of `text`, with one small change each."""
        from grader.languages.python.notebooks import magics

        graded, _ = source.cut(text, assignment.cut_at)
        if source.parse(graded)[1]:  # It is a notebook's cell, with magics.
            graded = magics.translate(graded).python
        return mutations.mutants(graded, lines)


def _guess_defined_names(path: str, data: bytes) -> list[str]:
    """Return the names that a file seems to define. This only ranks candidate entries, which may not even parse."""
    text = bare_code(path, data)
    variables = re.findall(r"^(\w+) *=", text, re.MULTILINE) if notebook.is_notebook(path, data) else []
    lines = re.findall(r"^[ \t]*(?:def|class|from .* import) (.*)", text, re.MULTILINE)
    return variables + re.findall(r"\w+", " ".join(line.partition("(")[0] for line in lines))


def _notebook_command(path: Path, root: Path, folder: Path) -> list[str]:
    """Write a notebook into `folder` as a script, with copies of the files beside it. Return the command to run it."""
    from grader.languages.python.notebooks.code import script_files

    script = path.with_suffix(".py").relative_to(root)
    try:
        files = script_files(path.relative_to(root).as_posix(), read_course_files(root), script.as_posix())
    except notebook.NotebookError as error:
        raise UsageError(f"{path} {error}.") from None
    for name, data in files.items():
        atomic_write(folder / name, data)
    return [sys.executable, "-B", "-c", _RUN_IN_FOLDER, str(folder), str(folder / script)]

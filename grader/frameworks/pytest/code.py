"""The code under test, as a suite's run needs it."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Any

from grader.languages.python.harness.suite_requests import Modules, PlainSetup
from grader.languages.python.modules import module_name
from grader.model.assignment import Assignment, Limits, RunSettings
from grader.protocol.instance import Instance


class CodeUnderTest(ABC):
    """Code that tests can use through proxies."""

    entry: str  # a module's name
    modules: Modules
    files: Mapping[str, bytes]  # of its working folder, which the tests see too
    provided: Collection[str] = ()  # the real names of the course's modules
    student_files: Collection[str] = ()  # those of `files` that are not the course's
    submitted: list[str]  # the paths of the files that were handed in
    packages: Collection[str] = ()  # in which a student's tests expect a solution's modules
    is_solution: bool = False  # Its source is a secret, and the tests are a student's.

    @abstractmethod
    def start(
        self, settings: RunSettings, limits: Limits, slot: int, unread: bytes, imports_plainly: bool | None
    ) -> AbstractContextManager[Instance]:
        """Start a fresh instance that serves proxies under `limits`, and answers the lines in `unread` first.

        `imports_plainly` is True if the code is imported along with the tests, None if a test may import it, and False
        if it is only run with input.
        """

    def objection(self, slot: int) -> str:
        """Return why a pass with the instance on that slot proves nothing, or "" if it stands."""
        return ""


class SubmittedCode(CodeUnderTest):
    """A submission, which a course's tests can also load into their own process."""

    notes: tuple[str, ...] = ()  # about the statements that a lenient import leaves out
    functions: Collection[str] = ()  # the names of those that it defines
    hangs_on_import: bool = False
    has_snapshot: bool = False  # Its instances are forks of one that has loaded it.
    reserves_addresses: bool = False  # as in `Launch`

    @abstractmethod
    def plain_setup(self, settings: RunSettings, slot: int) -> PlainSetup:
        """Return what a plain run's test process needs in order to import this code."""


def importable_modules(entry: str, entry_file: str, paths: Iterable[str]) -> Modules:
    """Return the modules in these files and their packages, by each name that tests may import.

    Those beside the entry have a bare name too, unless the standard library has it.
    """
    files = {module_name(path): path for path in paths if path.endswith(".py") and path != "__init__.py"}
    files[entry] = entry_file
    modules = {name: [name, file] for name, file in files.items()}
    package = entry.rpartition(".")[0]
    for name, file in files.items():
        parent, _, bare = name.rpartition(".")
        if parent == package and (name == entry or bare not in sys.stdlib_module_names):
            modules.setdefault(bare, [name, file])
        while parent:
            modules.setdefault(parent, [parent, f"{parent.replace('.', '/')}/__init__.py"])
            parent = parent.rpartition(".")[0]
    return modules


def make_proxy_request(assignment: Assignment, entry: str, unread: bytes, is_solution: bool = False) -> dict[str, Any]:
    """Return the request that makes a harness serve proxies, starting with the requests in `unread`."""
    return {
        "op": "proxies",
        "usual_recursion": True,
        "guarded": is_solution,
        "setup": find_setup_function(assignment, entry),
        "unread": unread.decode(errors="replace"),
    }


def find_setup_function(assignment: Assignment, entry: str) -> list[str]:
    """Return the module and the name of the assignment's `setup` function, or nothing."""
    setup = assignment.api.functions.get(assignment.setup)
    return [setup.module or entry, setup.name] if setup else []

"""The code under test, as a suite's run needs it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Any

from grader.languages.instance import Instance
from grader.languages.python.modules import module_name
from grader.model.assignment import Assignment, Conditions

Modules = dict[str, list[str]]  # by each name that tests may import: the module's real name, and its file


class Subject(ABC):
    entry: str  # a module's name
    modules: Modules
    provided: Collection[str]  # the real names of the course's modules among them
    files: Mapping[str, bytes]  # of its working folder, which the tests see too
    submitted: list[str]  # the paths of the files that were handed in
    is_solution: bool = False  # Its source is a secret, and the tests are a student's.
    notes: tuple[str, ...]  # about statements that an import leaves out

    @abstractmethod
    def start(
        self, conditions: Conditions, lane: int, unread: bytes, imports_plainly: bool | None
    ) -> AbstractContextManager[Instance]:
        """A fresh instance that serves stand-ins, and answers the lines in `unread` first.

        `imports_plainly` is True if the code is imported along with the tests, None if a test may import it, and False
        if it is only run with input.
        """

    def in_same_process(self, conditions: Conditions, lane: int) -> tuple[str, dict[str, Any]]:
        """The stage from which a test process can load a submission itself, and the request that would load it."""
        raise NotImplementedError


def importable(entry: str, entry_file: str, paths: Iterable[str]) -> Modules:
    """The modules in these files, with their packages. Those beside the entry have a bare name too."""
    files = {module_name(path): path for path in paths if path.endswith(".py") and path != "__init__.py"}
    files[entry] = entry_file
    modules = {name: [name, file] for name, file in files.items()}
    package = entry.rpartition(".")[0]
    for name, file in files.items():
        parent, _, bare = name.rpartition(".")
        if parent == package:
            modules.setdefault(bare, [name, file])
        while parent:
            modules.setdefault(parent, [parent, f"{parent.replace('.', '/')}/__init__.py"])
            parent = parent.rpartition(".")[0]
    return modules


def handing_over(assignment: Assignment, entry: str, unread: bytes, is_solution: bool = False) -> dict[str, Any]:
    """The members of the request that makes a harness serve stand-ins."""
    setup = assignment.api.functions.get(assignment.setup)
    return {
        "op": "stand-ins",
        "usual_recursion": True,
        "guarded": is_solution,
        "setup": [setup.module or entry, setup.name] if setup else [],
        "unread": unread.decode(errors="replace"),
    }

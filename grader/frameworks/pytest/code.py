"""The code under test, as a suite's run needs it: a Python submission, or a program in any language."""

import json
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from grader.languages.command import driver_watch
from grader.languages.command.runner import EMPTY_MODULE, CommandRunner
from grader.languages.python.harness.suite_requests import Modules, PlainSetup
from grader.languages.python.modules import module_name
from grader.languages.python.runner import PythonRunner
from grader.model.assignment import Assignment, Limits, RunSettings
from grader.model.observation import StepOutcome
from grader.protocol.instance import Instance
from grader.sandbox import Launch, Process
from grader.storage.assignment_files import read_data_files, read_provided_files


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
    is_notebook: bool = False
    _assignment: Assignment

    @abstractmethod
    def start(self, settings: RunSettings, limits: Limits, slot: int, loaded: bool) -> AbstractContextManager[Instance]:
        """Start a fresh instance that serves proxies. With `loaded`, it may have imported the code already."""

    @property
    def setup_function(self) -> list[str]:
        """The module and the name of the assignment's `setup` function, or nothing."""
        setup = self._assignment.api.functions.get(self._assignment.setup)
        return [setup.module or self.entry, setup.name] if setup else []

    @property
    def _proxy_request(self) -> dict[str, Any]:
        """The request that makes a harness serve proxies for this code."""
        return {"op": "proxies", "usual_recursion": True, "guarded": self.is_solution, "setup": self.setup_function}

    @contextmanager
    def _serve_proxies(self, process: Process, limits: Limits, **members: object) -> Iterator[Instance]:
        """Make a new harness serve proxies, with further `members` in that request. Close it afterwards."""
        with process:
            process.send(json.dumps(self._proxy_request | members).encode())
            yield Instance(process, limits, StepOutcome())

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


class PythonCode(SubmittedCode):
    """The Python submission that `runner` built last."""

    def __init__(self, runner: PythonRunner) -> None:
        assert runner.importable
        self._code = code = runner.importable
        self._assignment = runner.assignment
        self._stage = str(runner.sandbox.stage)
        self.entry = code.entry
        self.modules = importable_modules(code.entry, code.entry_file, [*code.student_files, *code.provided_files])
        self.files = code.starter.working
        self.provided = [module_name(path) for path in code.provided_files if path.endswith(".py")]
        self.student_files = code.student_files
        self.submitted = code.submitted
        self.notes = code.notes
        self.functions = code.functions
        self.hangs_on_import = code.starter.has_slow_failure
        self.has_snapshot = code.starter.has_snapshot
        self.is_notebook = code.is_notebook

    def start(self, settings: RunSettings, limits: Limits, slot: int, loaded: bool) -> AbstractContextManager[Instance]:
        return self._code.starter.start_serving(settings, limits, slot, self._proxy_request, loaded)

    def plain_setup(self, settings: RunSettings, slot: int) -> PlainSetup:
        return PlainSetup(
            modules=self.modules,
            provided=self._code.provided_files,
            stage=self._stage,
            loading=json.loads(self._code.starter.load_request(settings, slot)),
            is_notebook=self.is_notebook,
            is_cut=self._code.is_cut,
            setup=self.setup_function,
        )


class BuiltProgram(SubmittedCode):
    """The program that `runner` built last, for hidden or for public tests that run it with `subprocess`."""

    reserves_addresses = True

    def __init__(self, runner: CommandRunner, hidden: bool) -> None:
        self._assignment = assignment = runner.assignment
        self._sandbox = runner.sandbox
        self._folder = runner.folder(hidden)
        self.entry = EMPTY_MODULE
        self.modules = importable_modules(EMPTY_MODULE, f"{EMPTY_MODULE}.py", [])
        self.files = self._folder.files
        self.student_files = (
            self.files.keys() - read_provided_files(assignment).keys() - read_data_files(assignment).keys()
        )
        self.submitted = runner.submitted

    def start(self, settings: RunSettings, limits: Limits, slot: int, loaded: bool) -> AbstractContextManager[Instance]:
        """Start a harness in the program's sandbox, through which the tests start the program."""
        launch = Launch(("calls", str(self._sandbox.stage)), preloaded=True, reserves_addresses=True)
        variables = driver_watch.environment(self._sandbox, self._folder, slot)
        process = self._sandbox.slot(slot).start(launch, limits, self.files)
        return self._serve_proxies(process, limits, variables=variables)

    def objection(self, slot: int) -> str:
        return driver_watch.objection(self._sandbox, self._folder, slot)

    def plain_setup(self, settings: RunSettings, slot: int) -> PlainSetup:
        return PlainSetup({}, [], str(self._sandbox.stage), {"skip": []}, is_notebook=False, is_cut=False, setup=[])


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

"""A program in any language, as the subject of a Python suite that runs it with `subprocess`."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from grader.frameworks.pytest.subject import Submitted, handing_over, importable
from grader.languages.python import environment, modules, staging
from grader.languages.python.harness.suite_requests import PlainSetup
from grader.model.assignment import Assignment, Limits, RunSettings
from grader.model.observation import StepOutcome
from grader.protocol.instance import Instance
from grader.sandbox import Launch, Sandbox, SandboxConfig
from grader.storage.assignment_files import read_data_files, read_provided_files

_ENTRY = "_program"  # The harness needs a module, so it gets an empty one.


def with_harness(needs: SandboxConfig) -> SandboxConfig:
    """For a sandbox in which a `BuiltProgram` can start."""
    python = environment.needs([], serves_stand_ins=True)
    variables, readable = {**python.environment, **needs.environment}, (*python.readable, *needs.readable)
    return needs._replace(environment=variables, readable=readable, preload=python.preload)


class Watch(ABC):
    """Sees what a suite cannot, in the programs that it starts on the slot `number`."""

    @abstractmethod
    def environment(self, number: int) -> dict[str, str]:
        """Return the variables that those programs need. The slot must be free."""

    @abstractmethod
    def objection(self, number: int) -> str:
        """As `Subject.objection`."""


class BuiltProgram(Submitted):
    """`files` are those of its working folder after the build. Making one takes over the sandbox's stage."""

    reserves_addresses = True

    def __init__(
        self, assignment: Assignment, sandbox: Sandbox, files: Mapping[str, bytes], submitted: list[str], watch: Watch
    ) -> None:
        self.entry = _ENTRY
        self.modules = importable(_ENTRY, f"{_ENTRY}.py", [])
        self.student_files = files.keys() - read_provided_files(assignment).keys() - read_data_files(assignment).keys()
        self.files = files
        self.submitted = submitted
        self._assignment = assignment
        self._sandbox = sandbox
        self._watch = watch
        empty = modules.compile_module(f"{_ENTRY}.py", "", str(sandbox.stage))
        sandbox.replace_staged({"for-calls": staging.pack(_ENTRY, {_ENTRY: empty}, assignment.api, [])})
        environment.stage_interpreter(sandbox.stage)

    @contextmanager
    def start(
        self, conditions: RunSettings, limits: Limits, slot: int, unread: bytes, imports_plainly: bool | None
    ) -> Iterator[Instance]:
        launch = Launch(("calls", str(self._sandbox.stage)), preloaded=True, reserves_addresses=True)
        request = handing_over(self._assignment, _ENTRY, unread) | {"variables": self._watch.environment(slot)}
        with self._sandbox.slot(slot).start(launch, limits, self.files) as process:
            process.send(json.dumps(request).encode())
            yield Instance(process, limits, StepOutcome())

    def objection(self, slot: int) -> str:
        return self._watch.objection(slot)

    def plain_setup(self, conditions: RunSettings, slot: int) -> PlainSetup:
        return PlainSetup({}, [], str(self._sandbox.stage), {"skip": []}, is_notebook=False, is_cut=False, setup=[])

"""A program in any language, as the code under test of a Python suite that runs it with `subprocess`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from grader.frameworks.pytest.code import SubmittedCode, importable_modules, make_proxy_request
from grader.languages.command.python_harness import EMPTY_MODULE
from grader.languages.command.runner import CommandRunner
from grader.languages.python.harness.suite_requests import PlainSetup
from grader.model.assignment import Limits, RunSettings
from grader.model.observation import StepOutcome
from grader.protocol.instance import Instance
from grader.sandbox import Launch
from grader.storage.assignment_files import read_data_files, read_provided_files


class BuiltProgram(SubmittedCode):
    """The program that `runner` built last, for hidden or for public tests."""

    reserves_addresses = True

    def __init__(self, runner: CommandRunner, hidden: bool) -> None:
        self._assignment = assignment = runner.assignment
        self._sandbox = runner.sandbox
        self._watch = runner.driver_watch(hidden)
        self.entry = EMPTY_MODULE
        self.modules = importable_modules(EMPTY_MODULE, f"{EMPTY_MODULE}.py", [])
        self.files = runner.built_files(hidden)
        self.student_files = (
            self.files.keys() - read_provided_files(assignment).keys() - read_data_files(assignment).keys()
        )
        self.submitted = runner.submitted

    @contextmanager
    def start(
        self, settings: RunSettings, limits: Limits, slot: int, unread: bytes, imports_plainly: bool | None
    ) -> Iterator[Instance]:
        launch = Launch(("calls", str(self._sandbox.stage)), preloaded=True, reserves_addresses=True)
        request = make_proxy_request(self._assignment, EMPTY_MODULE, unread) | {
            "variables": self._watch.environment(slot)
        }
        with self._sandbox.slot(slot).start(launch, limits, self.files) as process:
            process.send(json.dumps(request).encode())
            yield Instance(process, limits, StepOutcome())

    def objection(self, slot: int) -> str:
        return self._watch.objection(slot)

    def plain_setup(self, settings: RunSettings, slot: int) -> PlainSetup:
        return PlainSetup({}, [], str(self._sandbox.stage), {"skip": []}, is_notebook=False, is_cut=False, setup=[])

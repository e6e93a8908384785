"""A Python submission, as the code under test of a course's suite."""

import json
from contextlib import AbstractContextManager

from grader.frameworks.pytest.code import SubmittedCode, find_setup_function, importable_modules, make_proxy_request
from grader.languages.python.harness.suite_requests import PlainSetup
from grader.languages.python.modules import module_name
from grader.languages.python.runner import PythonRunner
from grader.model.assignment import Limits, RunSettings
from grader.protocol.instance import Instance


class PythonCode(SubmittedCode):
    """The submission that `runner` built last."""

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

    def start(
        self, settings: RunSettings, limits: Limits, slot: int, unread: bytes, imports_plainly: bool | None
    ) -> AbstractContextManager[Instance]:
        request = make_proxy_request(self._assignment, self.entry, unread)
        may_be_loaded = self._code.is_notebook if imports_plainly is None else imports_plainly
        return self._code.starter.start_serving(settings, limits, slot, request, may_be_loaded)

    def plain_setup(self, settings: RunSettings, slot: int) -> PlainSetup:
        return PlainSetup(
            modules=self.modules,
            provided=self._code.provided_files,
            stage=self._stage,
            loading=json.loads(self._code.starter.load_request(settings, slot)),
            is_notebook=self._code.is_notebook,
            is_cut=self._code.is_cut,
            setup=find_setup_function(self._assignment, self.entry),
        )

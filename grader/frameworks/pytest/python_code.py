"""A Python submission, as the subject of a course's suite."""

import json
from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass

from grader.frameworks.pytest.subject import Submitted, handing_over, setup_of
from grader.languages.python.harness.suite_requests import Modules, PlainSetup
from grader.languages.python.modules import module_name
from grader.languages.python.starting import Starter
from grader.model.assignment import Assignment, Limits, RunSettings
from grader.protocol.instance import Instance


@dataclass(kw_only=True)
class PythonCode(Submitted):
    assignment: Assignment
    entry: str
    modules: Modules
    provided_files: list[str]
    student_files: Collection[str]
    submitted: list[str]
    notes: tuple[str, ...]
    functions: Collection[str]
    is_notebook: bool
    is_cut: bool
    stage: str
    starter: Starter

    def __post_init__(self) -> None:
        self.files = self.starter.working
        self.provided = [module_name(path) for path in self.provided_files if path.endswith(".py")]
        self.hangs_on_import = self.starter.has_slow_failure
        self.has_snapshot = self.starter.has_snapshot

    def start(
        self, conditions: RunSettings, limits: Limits, slot: int, unread: bytes, imports_plainly: bool | None
    ) -> AbstractContextManager[Instance]:
        request = handing_over(self.assignment, self.entry, unread)
        may_be_loaded = self.is_notebook if imports_plainly is None else imports_plainly
        return self.starter.start_serving(conditions, limits, slot, request, may_be_loaded)

    def plain_setup(self, conditions: RunSettings, slot: int) -> PlainSetup:
        return PlainSetup(
            modules=self.modules,
            provided=self.provided_files,
            stage=self.stage,
            loading=json.loads(self.starter.load_request(conditions, slot)),
            is_notebook=self.is_notebook,
            is_cut=self.is_cut,
            setup=setup_of(self.assignment, self.entry),
        )

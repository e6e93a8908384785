"""A submission, as the subject of a course's suite."""

import json
from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from grader.languages.instance import Instance
from grader.languages.python.starting import Starter
from grader.languages.python.suites.subject import Modules, Subject, handing_over
from grader.model.assignment import Assignment, Conditions


@dataclass
class Submitted(Subject):
    assignment: Assignment
    entry: str
    modules: Modules
    provided: Collection[str]
    submitted: list[str]
    notes: tuple[str, ...]
    is_notebook: bool
    stage: str
    starter: Starter

    def __post_init__(self) -> None:
        self.files = self.starter.working

    def start(
        self, conditions: Conditions, lane: int, unread: bytes, imports_plainly: bool | None
    ) -> AbstractContextManager[Instance]:
        request = handing_over(self.assignment, self.entry, unread)
        may_be_loaded = self.is_notebook if imports_plainly is None else imports_plainly
        return self.starter.start_serving(conditions, lane, request, may_be_loaded)

    def in_same_process(self, conditions: Conditions, lane: int) -> tuple[str, dict[str, Any]]:
        return self.stage, json.loads(self.starter.load_request(conditions, lane))

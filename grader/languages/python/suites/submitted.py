"""A submission, as the subject of a course's suite."""

import json
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from grader.languages.instance import Instance
from grader.languages.python.suites.subject import Modules, Subject, handing_over
from grader.model.assignment import Assignment, Conditions


@dataclass
class Submitted(Subject):
    assignment: Assignment
    entry: str
    modules: Modules
    provided: Collection[str]
    files: Mapping[str, bytes]
    submitted: list[str]
    notes: tuple[str, ...]
    is_notebook: bool
    stage: str
    load_request: Callable[[Conditions, int], bytes]
    # Is given the conditions, the lane, the first request, and whether the instance may be a fork of a snapshot.
    start_harness: Callable[[Conditions, int, dict[str, Any], bool], AbstractContextManager[Instance]]

    def start(
        self, conditions: Conditions, lane: int, unread: bytes, imports_plainly: bool | None
    ) -> AbstractContextManager[Instance]:
        may_be_loaded = self.is_notebook if imports_plainly is None else imports_plainly
        return self.start_harness(conditions, lane, handing_over(self.assignment, self.entry, unread), may_be_loaded)

    def in_same_process(self, conditions: Conditions, lane: int) -> tuple[str, dict[str, Any]]:
        return self.stage, json.loads(self.load_request(conditions, lane))

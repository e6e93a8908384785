"""One driver for each kind of group. A new kind is a folder here, and a line in `KINDS`."""

from importlib import import_module
from typing import Any

from grader.groups.kind import GroupKind

# By the key that makes a group one of that kind. A run imports only those that its assignment has.
KINDS = {
    "tests": "grader.groups.cases:CasesKind",
    "suite": "grader.groups.suites:SuiteKind",
    "doctests": "grader.groups.doctests:DoctestsKind",
    "inputs": "grader.groups.inputs:InputsKind",
    "student_tests": "grader.groups.student_tests:StudentTestsKind",
    "lint": "grader.groups.lint:LintKind",
    "rule": "grader.groups.rules:RuleKind",
    "manual": "grader.groups.manual:ManualKind",
}


def driver_for(key: str) -> type[GroupKind[Any]]:
    module, _, name = KINDS[key].partition(":")
    driver: type[GroupKind[Any]] = getattr(import_module(module), name)
    return driver


def all_drivers() -> list[type[GroupKind[Any]]]:
    return list(map(driver_for, KINDS))

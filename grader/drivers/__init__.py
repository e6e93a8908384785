"""One driver for each kind of group. A new kind is a folder here, and a line in `DRIVERS`."""

from importlib import import_module
from typing import Any

from grader.drivers.driver import Driver

# By the key that makes a group one of that kind. A run imports only those that its assignment has.
DRIVERS = {
    "tests": "grader.drivers.cases:CasesDriver",
    "suite": "grader.drivers.suites:SuiteDriver",
    "doctests": "grader.drivers.doctests:DoctestsDriver",
    "inputs": "grader.drivers.inputs:InputsDriver",
    "student_tests": "grader.drivers.student_tests:StudentTestsDriver",
    "lint": "grader.drivers.lint:LintDriver",
    "rule": "grader.drivers.rules:RuleDriver",
    "manual": "grader.drivers.manual:ManualDriver",
}


def driver_for(key: str) -> type[Driver[Any]]:
    module, _, name = DRIVERS[key].partition(":")
    driver: type[Driver[Any]] = getattr(import_module(module), name)
    return driver


def all_drivers() -> list[type[Driver[Any]]]:
    return list(map(driver_for, DRIVERS))

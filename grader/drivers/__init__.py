"""One driver for each kind of group. A new kind is a folder here, and a line in `DRIVERS`."""

from typing import Any

from grader.drivers.cases import CasesDriver
from grader.drivers.doctests import DoctestsDriver
from grader.drivers.driver import Driver
from grader.drivers.manual import ManualDriver
from grader.drivers.rules import RuleDriver
from grader.drivers.student_tests import StudentTestsDriver
from grader.drivers.suites import SuiteDriver

DRIVERS: list[type[Driver[Any]]] = [
    CasesDriver,
    SuiteDriver,
    DoctestsDriver,
    StudentTestsDriver,
    RuleDriver,
    ManualDriver,
]

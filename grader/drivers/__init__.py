"""One driver for each kind of group. A new kind is a folder here, and a line in `DRIVERS`."""

from typing import Any

from grader.drivers.cases import CasesDriver
from grader.drivers.doctests import DoctestsDriver
from grader.drivers.driver import Driver
from grader.drivers.manual import ManualDriver
from grader.drivers.rules import RuleDriver

DRIVERS: list[type[Driver[Any]]] = [CasesDriver, DoctestsDriver, RuleDriver, ManualDriver]

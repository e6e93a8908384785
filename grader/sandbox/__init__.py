"""Runs a process under limits and reports facts. Knows no language and no answer."""

from grader.sandbox.child import Isolation, Launch, Level, Needs
from grader.sandbox.process import Ending, Process
from grader.sandbox.slots import Sandbox, Slot

__all__ = ["Ending", "Isolation", "Launch", "Level", "Needs", "Process", "Sandbox", "Slot"]

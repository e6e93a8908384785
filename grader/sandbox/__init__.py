"""Runs a process under limits and reports facts. Knows no language and no answer."""

from grader.sandbox.child import Isolation, Launch, Level, Needs
from grader.sandbox.lanes import Lane, Sandbox
from grader.sandbox.process import Ending, Process

__all__ = ["Ending", "Isolation", "Lane", "Launch", "Level", "Needs", "Process", "Sandbox"]

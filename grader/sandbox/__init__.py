"""Runs a process under limits and reports what it did. Knows no language and no expected answer."""

from grader.sandbox.child import Isolation, Launch, Level, SandboxConfig
from grader.sandbox.process import Process, ProcessResult
from grader.sandbox.slots import Sandbox, Slot

__all__ = ["Isolation", "Launch", "Level", "Process", "ProcessResult", "Sandbox", "SandboxConfig", "Slot"]

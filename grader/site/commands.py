"""Running the grader's own commands for the site. In a process of their own, they can neither stall nor end it."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from grader.site.mail import PASSWORD_VARIABLE

PROXY_SECRET_VARIABLE = "GRADER_PROXY_SECRET"
_MAX_OUTPUT = 8000  # characters


class CommandResult(NamedTuple):
    succeeded: bool
    output: str  # its end


def python_command(module: str, *args: str) -> list[str]:
    """Return the command that runs a module, without the working folder on its path."""
    return [sys.executable, "-P", "-m", module, *args]


def child_environment() -> dict[str, str]:
    """Return this process's environment without the site's secrets."""
    return {name: value for name, value in os.environ.items() if name not in (PASSWORD_VARIABLE, PROXY_SECRET_VARIABLE)}


def start_command(course: Path, args: Sequence[str], author: str = "") -> subprocess.Popen[bytes]:
    """Start `grader` in the course's folder. The gradebook records its changes under `author`, if one is given."""
    environment = child_environment() | ({"LOGNAME": author} if author else {})
    return subprocess.Popen(
        python_command("grader", *args),
        cwd=course,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


def finish_command(process: subprocess.Popen[bytes]) -> CommandResult:
    """Wait for a command's end."""
    output = process.communicate()[0].decode(errors="replace")
    lines = [line for line in output.splitlines() if not line.startswith("Grading: ")]
    return CommandResult(process.returncode == 0, "\n".join(lines)[-_MAX_OUTPUT:])

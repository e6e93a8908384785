"""The program that an exported bundle runs inside Gradescope or Autolab."""

import json
import os
import sys
import time
import traceback
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from grader import assignment as assignments
from grader.engine.plan import resolve_points
from grader.hosted.autolab import AutolabHost
from grader.hosted.gradescope import GradescopeHost
from grader.hosted.job import BundleSettings, HostedJob
from grader.model.errors import GraderError
from grader.model.text import escape_controls


class Host(Protocol):
    """How a platform hands a submission to an autograder, and takes its result."""

    hides_stderr: bool  # Only staff see what the bundle writes to standard error.

    def run(self, job: HostedJob, root: Path) -> int:
        """Grade the submission that the platform put under `root`, and report. Return the exit status."""

    def report_failure(self, message: str, root: Path) -> int:
        """Tell the student that the grader failed. Return the exit status."""


HOSTS: dict[str, Host] = {"gradescope": GradescopeHost(), "autolab": AutolabHost()}  # by `grader export --for`


def main(platform_name: str, source: str, root: str) -> int:
    """Grade the submission under `root` with the bundle in `source`. Return the exit status."""
    started = time.monotonic()
    host = HOSTS[platform_name]
    if not host.hides_stderr:
        # An author's code may print hidden inputs, and an error in the assignment may quote them.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())

    def fail(error: Exception) -> int:
        """Log the error, tell the student that the grader failed, and return the exit status."""
        traceback.print_exception(error)
        message = "The grader failed. This is not your fault: tell your course's staff."
        if isinstance(error, GraderError):  # Any other error may quote a hidden case.
            message += f" {error}"
        return host.report_failure(escape_controls(message), Path(root))

    try:
        settings = BundleSettings(**json.loads(Path(source, "settings.json").read_bytes()))
        with redirect_stdout(sys.stderr):
            assignment = resolve_points(assignments.load(Path(source, "course", "testcases", settings.assignment)))
        assignment = replace(assignment, policy=assignment.policy._replace(hidden_results=settings.hidden_results))
        isolation = os.environ.get("GRADER_ISOLATION", "auto")
        return host.run(HostedJob(assignment, settings, isolation, started, fail), Path(root))
    except Exception as error:  # Whatever went wrong, the student must not take it for their grade.
        return fail(error)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

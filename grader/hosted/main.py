"""The program that an exported bundle runs inside Gradescope or Autolab."""

import json
import os
import sys
import time
import traceback
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from grader import assignment as assignments
from grader import platforms
from grader.engine.plan import with_points
from grader.hosted.job import Job, Settings
from grader.model.errors import GraderError
from grader.model.text import escape_controls


def main(platform_name: str, source: str, root: str) -> int:
    """Grade the submission under `root` with the bundle in `source`. Return the exit status."""
    started = time.monotonic()
    platform = platforms.host_named(platform_name)
    if not platform.hides_errors:
        # An author's code may print hidden inputs, and an error in the assignment may quote them.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())

    def fail(error: Exception) -> int:
        traceback.print_exception(error)
        message = "The grader failed. This is not your fault: tell your course's staff."
        if isinstance(error, GraderError):  # Any other error may quote a hidden case.
            message += f" {error}"
        return platform.report_failure(escape_controls(message), Path(root))

    try:
        settings = Settings(**json.loads(Path(source, "settings.json").read_bytes()))
        with redirect_stdout(sys.stderr):
            assignment = with_points(assignments.load(Path(source, "course", "testcases", settings.assignment)))
        assignment = replace(assignment, policy=assignment.policy._replace(hidden_results=settings.hidden_results))
        isolation = os.environ.get("GRADER_ISOLATION", "auto")
        return platform.host(Job(assignment, settings, isolation, started, fail), Path(root))
    except Exception as error:  # Whatever went wrong, the student must not take it for their grade.
        return fail(error)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

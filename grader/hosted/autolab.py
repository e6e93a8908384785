"""The autograder's side of Autolab: it prints feedback, and the score as its last line."""

import json
import sys
from pathlib import Path, PurePosixPath

from grader import submission as submissions
from grader.hosted.feedback import failures_text, held_banner
from grader.hosted.job import HostedJob
from grader.model.result import Result
from grader.model.text import escape_controls, format_points
from grader.platforms.autolab import name_by_content
from grader.reports import markup

_BUNDLE_FILES = ("autograde", "autograde.tar", "autograde-Makefile", "Makefile")
_FAILURE_BANNER = (
    "*** THE GRADER FAILED. Autolab shows 0 for this, but THE 0 IS THE GRADER'S FAULT, NOT YOUR GRADE. ***"
)
# Students see all of the output, so the reason cannot be in it.
_WHY_HELD = "Staff: `grader grade` on this submission, or `grader class` on all of them, shows why."


class AutolabHost:
    hides_stderr = False

    def run(self, job: HostedJob, root: Path) -> int:
        """Grade the files in `root` that are not the bundle's own, and print the feedback and the score."""
        suffixes = [PurePosixPath(entry.file).suffix for entry in job.assignment.entries]
        parts = {}
        for path in sorted(root.iterdir()):
            if path.name not in _BUNDLE_FILES and not path.name.startswith("."):
                parts[name_by_content(path.name, path, suffixes)] = path

        stdout = sys.stdout  # It is redirected while cases run.

        def print_result(result: Result) -> None:
            print(format_output(result, job.settings.problem), file=stdout, flush=True)

        job.grade(submissions.read_parts(parts), print_result)
        return 0

    def report_failure(self, message: str, root: Path) -> int:
        """Print the message under a banner, because Autolab releases a 0 when the last line has no scores."""
        print(_FAILURE_BANNER)
        print(message)
        print("Staff: fix the cause, then regrade this submission.")
        return 0


def format_output(result: Result, problem: str) -> str:
    """Return the feedback for the student's view of a result. Its last line gives Autolab the score for `problem`."""
    score = format_points(result.provisional_total)
    lines = [held_banner(result), _WHY_HELD] if result.held else []
    lines += [escape_controls(markup.backticks_to_quotes(note)) for note in result.for_student().notes]
    lines.append(failures_text(result))
    lines += result.remarks
    lines.append(f"Score: {score} / {format_points(result.max_score)}")
    lines.append(json.dumps({"scores": {problem: float(score)}}))
    return "\n".join(filter(None, lines))

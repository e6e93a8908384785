"""Grading one submission inside Gradescope or Autolab. An exported bundle runs this module."""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader import assignment as assignments
from grader import submission as submissions
from grader.classroom.downloads import moment
from grader.engine import Grader, expand
from grader.model.assignment import Assignment
from grader.model.errors import GraderError, UsageError
from grader.model.files import write_whole
from grader.model.result import ZERO, Result, Verdict, earned, possible
from grader.model.submission import Submission
from grader.model.text import clip, points, visible
from grader.reports import causes

_NOBODY = 65534
_UNCONFINED = (
    "This platform gives no isolation, so student code could give away the hidden cases. Nothing was graded. "
    "Staff: remove the hidden cases, or accept the risk by exporting with --allow-basic."
)


def _grade(
    assignment: Assignment,
    submission: Submission,
    settings: dict[str, Any],
    partial: Callable[[Callable[[], Result]], None] | None,
) -> Result:
    level, user = settings["isolation"], _NOBODY if os.geteuid() == 0 else None
    with redirect_stdout(sys.stderr), Grader(assignment, level, lanes=1, user=user) as grader:
        if (
            grader.builder.level() == "basic"
            and any(group.hidden for group in assignment.groups)
            and not settings["allow_basic"]
        ):
            raise GraderError(_UNCONFINED)
        found = grader.builder.locate(submission)
        if found and settings["language"] not in (None, found[0].language):
            submission = Submission("", problem=f"This assignment must be handed in in {settings['language']}.")
        result = grader.grade(submission, expand(assignment), partial=partial).for_student()
    if result.withheld:
        raise GraderError(next(case.message for case in result.cases if case.verdict is Verdict.GRADER_ERROR))
    return result


def _failures(result: Result) -> str:
    return visible("\n\n".join(f"{each.title}\n{each.message}".strip() for each in causes.failures(result)[:25]))


def _counted(assignment: Assignment, earlier: list[float], current: float | None) -> float:
    scores = [*earlier, *([] if current is None else [current])][: assignment.policy.attempts]
    return {"last": scores[-1], "first": scores[0], "best": max(scores)}[assignment.policy.counts]


def gradescope(assignment: Assignment, settings: dict[str, Any], root: Path) -> int:
    def write(**fields: object) -> None:
        write_whole(
            root / "results" / "results.json",
            json.dumps({"output_format": "text", "stdout_visibility": "hidden", **fields}),
        )

    (root / "results").mkdir(exist_ok=True)
    for name in ("source", "results", "submission"):
        (root / name).chmod(0o700)
    about = json.loads((root / "submission_metadata.json").read_bytes())
    previous = sorted(about.get("previous_submissions") or [], key=lambda each: moment(each["submission_time"]))
    earlier = [float(each.get("score") or 0) for each in previous if not each.get("autograder_error")]
    policy = assignment.policy
    if policy.attempts and len(earlier) >= policy.attempts:
        text = f"This is not graded: you have used all {policy.attempts} attempts. The {policy.counts} of them counts."
        write(score=_counted(assignment, earlier, None), output=text)
        return 0
    # The platform's own date comes first, as it knows of a student's extension.
    dates = [(each.get("assignment") or {}).get("due_date") for each in about.get("users") or []]
    due = max(map(moment, filter(None, dates)), default=None) or policy.due
    due = due or next(map(moment, filter(None, [(about.get("assignment") or {}).get("due_date")])), None)
    late = policy._replace(due=due).penalty(moment(about["created_at"]), False, assignment.points)
    started = written = time.monotonic()

    def report(result: Result, *notes: str) -> None:
        result = replace(result, late_penalty=late)
        tests = []
        for name, cases in causes.by_group(
            [case for case in result.cases if case.verdict is not Verdict.PENDING]
        ).items():
            status = "failed" if any(case.verdict is not Verdict.PASSED for case in cases) else "passed"
            text = clip(_failures(replace(result, cases=tuple(cases))), 20_000)
            numbers = {"score": float(earned(cases)), "max_score": float(possible(cases))}
            tests.append(
                {
                    "name": name,
                    **numbers,
                    "status": status,
                    "output": text,
                    "output_format": "text",
                    "visibility": "visible",
                }
            )
        attempt = [f"This is attempt {len(earlier) + 1} of {policy.attempts}."] if policy.attempts else []
        score = _counted(assignment, earlier, float(result.automatic_total or ZERO))
        output = visible("\n".join([*notes, *attempt, *result.notes, *result.remarks]))
        write(score=score, output=output, tests=tests, execution_time=round(time.monotonic() - started))

    def partial(so_far: Callable[[], Result]) -> None:
        nonlocal written
        if time.monotonic() - written > 0.2 and not (result := so_far()).withheld:
            report(result.for_student(), "The platform's time ran out before every case was run.")
            written = time.monotonic()

    try:
        report(_grade(assignment, submissions.read(root / "submission"), settings, partial))
    except (GraderError, UsageError) as error:  # No score, so the platform shows an error and not a zero.
        print(error, file=sys.stderr)
        write(output=_excuse(error))
        return 3
    return 0


def _excuse(error: Exception) -> str:
    """An error in the assignment may quote a hidden case."""
    why = error if isinstance(error, GraderError) else ""
    return f"The grader failed. This is not your fault: tell your course's staff. {why}"


def autolab(assignment: Assignment, settings: dict[str, Any], root: Path) -> int:
    """Students see all that is printed, and the last line holds the score."""
    ours = ("autograde", "autograde.tar", "autograde-Makefile", "Makefile")
    handed_in = {path.name: path for path in sorted(root.iterdir()) if path.name not in ours and path.name[0] != "."}
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # An author's code may print hidden inputs.
    try:
        result = _grade(assignment, submissions.read_parts(handed_in), settings, None)
    except (GraderError, UsageError) as error:
        print(visible(_excuse(error)))
        return 0
    score = result.automatic_total or Fraction(0)
    lines = [
        *map(visible, result.notes),
        _failures(result),
        *result.remarks,
        f"Score: {points(score)} / {points(result.max_score)}",
    ]
    print("\n".join(filter(None, lines)))
    print(json.dumps({"scores": {settings["problem"]: float(points(score))}}))
    return 0


def main(platform: str, source: str, root: str) -> int:
    settings = json.loads(Path(source, "settings.json").read_bytes())
    settings["isolation"] = os.environ.get("GRADER_ISOLATION", "auto")
    assignment = assignments.load(Path(source, "course", "testcases", settings["assignment"]))
    return (gradescope if platform == "gradescope" else autolab)(assignment, settings, Path(root))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

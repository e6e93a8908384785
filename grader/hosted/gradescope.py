"""The autograder's side of Gradescope: it reads `submission_metadata.json`, and writes `results.json`."""

import json
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from grader import submission as submissions
from grader.hosted.feedback import failures_text, held_banner, revealed_text
from grader.hosted.job import HostedJob
from grader.model import holds
from grader.model.policy import Policy
from grader.model.result import ZERO, CaseResult, Result, Verdict, sum_max_scores, sum_scores
from grader.model.text import clip, escape_controls, format_points, pluralize
from grader.platforms.gradescope import DUE_KEY, EARLY_DUE_KEY, SCORE_KEY, parse_time, time_under
from grader.reports import causes, markup
from grader.storage.files import atomic_write

_MAX_GROUP_OUTPUT = 20_000  # characters for each group
_MAX_STAFF_OUTPUT = 200_000
_MAX_REVEALED_OUTPUT = 200_000  # for each group
_WHEN_VISIBLE = {
    "after_due_date": "You will see the results of the hidden cases after the due date.",
    "after_published": "You will see the results of the hidden cases when grades are published.",
    "hidden": "The results of the hidden cases are not shown.",
}
_WHEN_REVEALED = {
    "failed": "You will see any hidden cases that failed in full when grades are published.",
    "all": "You will see the hidden cases in full when grades are published.",
}


class GradescopeHost:
    hides_stderr = True

    def run(self, job: HostedJob, root: Path) -> int:
        """Grade the submission under `root`, unless it is too late or no attempt is left, and write `results.json`."""
        (root / "results").mkdir(exist_ok=True)
        for name in ("source", "results", "submission"):
            (root / name).chmod(0o700)  # Student code may run as another user.

        policy = job.assignment.policy
        history = SubmissionHistory.read(json.loads((root / "submission_metadata.json").read_bytes()), policy)
        if history.is_too_late(policy):
            _write_results(root, too_late(history, policy))
            return 0
        if policy.attempts and len(history.scores) >= policy.attempts:
            _write_results(root, over_the_limit(history, policy))
            return 0

        late_penalty = history.late_penalty(policy, job.assignment.points)
        started = time.monotonic()

        def report(result: Result) -> None:
            """Write `results.json` for the result, with the late penalty taken off."""
            result = replace(result, late_penalty=late_penalty, notes=(*history.late_notes(policy), *result.notes))
            fields = build_results(result, history.scores, policy, history.due)
            _write_results(root, fields | {"execution_time": round(time.monotonic() - started)})

        # Gradescope reads the last results that were written even if the autograder crashes.
        job.grade(submissions.read(root / "submission"), report, checkpoint=report, reveal=policy.reveal)
        return 0

    def report_failure(self, message: str, root: Path) -> int:
        """Write the message as a result without a score, which Gradescope shows as an error and not as a zero."""
        _write_results(root, {"output": message})
        return 3


class AttemptScore(NamedTuple):
    """An attempt's own score. Gradescope hands it back to later attempts, in the `extra_data` of its results."""

    points: float
    if_accepted: float | None = None  # None unless it has held cases
    late_penalty: float = 0  # as much of it as was taken off `points`

    @classmethod
    def from_result(cls, result: Result) -> "AttemptScore":
        """Return a result's provisional total, its total if held cases are accepted, and the late penalty."""
        claimed = float(holds.accept_all(result).provisional_total) if result.held else None
        before_penalty = replace(result, late_penalty=ZERO).provisional_total
        return cls(float(result.provisional_total), claimed, float(before_penalty - result.provisional_total))

    @classmethod
    def parse(cls, attempt: Mapping[str, Any]) -> "AttemptScore":
        """Parse one of `previous_submissions`. Prefer our `extra_data`: its `score` may be another attempt's."""
        stored = ((attempt.get("results") or {}).get("extra_data") or {}).get(SCORE_KEY)
        return cls(**stored) if stored else cls(float(attempt.get("score") or 0))


@dataclass(frozen=True)
class SubmissionHistory:
    """What `submission_metadata.json` says about this submission and the earlier ones."""

    time: datetime
    due: datetime | None
    scores: tuple[AttemptScore, ...]  # of the earlier attempts, oldest first

    @classmethod
    def read(cls, metadata: Mapping[str, Any], policy: Policy) -> "SubmissionHistory":
        """Parse the metadata. Earlier attempts on which the autograder failed do not count."""
        previous = metadata.get("previous_submissions") or []
        previous = sorted(previous, key=lambda attempt: parse_time(attempt["submission_time"]))
        scores = [AttemptScore.parse(attempt) for attempt in previous if not attempt.get("autograder_error")]
        return cls(parse_time(metadata["created_at"]), _latest_due_date(metadata, policy), tuple(scores))

    def late_penalty(self, policy: Policy, max_score: Fraction) -> Fraction:
        """Return the policy's penalty for this submission, counted from its submitters' own due date.

        With free days it is 0, as only the gradebook knows how many a student has left.
        """
        return ZERO if policy.free_days else policy._replace(due=self.due).penalty(self.time, max_score)

    def late_notes(self, policy: Policy) -> list[str]:
        """Return what to tell a student who is late, and whose penalty is left to the gradebook."""
        days = policy._replace(due=self.due).days_late(self.time)
        if not days or not policy.free_days:
            return []
        return [
            f"This is {pluralize(days, 'day')} late. This score has no late penalty yet: staff settle your free late "
            "days, and take off a penalty for any time that those do not cover."
        ]

    def is_too_late(self, policy: Policy) -> bool:
        """Return whether the assignment had closed for its submitters."""
        return policy._replace(due=self.due).is_closed(self.time)


def _latest_due_date(metadata: Mapping[str, Any], policy: Policy) -> datetime | None:
    """Return the latest due date among the submitters.

    Gradescope repeats the assignment's date for each user, so a user's date is an extension only where it differs.
    """
    common = time_under(metadata, "assignment", "due_date")
    default = policy.due or common
    own_dates = [time_under(user, "assignment", "due_date") for user in metadata.get("users") or []]
    dates = [default if own in (None, common) else own for own in own_dates]
    return max(filter(None, dates), default=default)


def build_results(
    result: Result, earlier_scores: tuple[AttemptScore, ...], policy: Policy, due: datetime | None = None
) -> dict[str, object]:
    """Return the fields of `results.json` for the student's view of a result. Each group is one test.

    Revealed cases are shown in full only in further tests, which have no points and wait until grades are published.
    """
    will_reveal = (
        policy.reveal != "none" and policy.hidden_results != "hidden" and any(case.hidden for case in result.cases)
    )
    revealed_tests = _revealed_tests(result) if will_reveal else []
    result = replace(result.for_student(), staff_notes=result.staff_notes)

    automatic = [case for case in result.cases if not case.is_pending]
    deferred = [case for case in automatic if case.hidden and policy.hidden_results != "visible"]
    shown = [case for case in automatic if not (deferred and case.hidden)]
    tests = [_group_test(group, cases, result, "visible") for group, cases in causes.by_group(shown).items()]
    for group, cases in causes.by_group(deferred).items():
        tests.append(_group_test(f"{group} (hidden cases)", cases, result, policy.hidden_results))
    tests += revealed_tests

    scores = (*earlier_scores, AttemptScore.from_result(result))
    tests += _held_attempt_tests([number for number in _held_attempts(scores, policy) if number < len(scores)], policy)
    if result.staff_notes:
        output = clip(escape_controls("\n".join(result.staff_notes)), _MAX_STAFF_OUTPUT)
        tests.append({"name": "For staff", "output": output, "output_format": "text", "visibility": "hidden"})

    remarks = [held_banner(result), *result.remarks] if result.held else result.remarks
    if deferred:  # Gradescope then hides the score too.
        remarks = [f"Late penalty: {format_points(result.late_penalty)}."] if result.late_penalty else []
        remarks.append(_WHEN_VISIBLE[policy.hidden_results])
    lines = [*map(markup.backticks_to_quotes, result.notes), *remarks]
    if will_reveal:
        if not deferred:  # The tests that wait make Gradescope hide the score.
            score = f"{format_points(result.provisional_total)} / {format_points(result.max_score)}"
            lines.append(f"Score of this attempt: {score}.")
        lines.append(_WHEN_REVEALED[policy.reveal])
    if policy.attempts:
        lines.insert(0, f"This is attempt {len(earlier_scores) + 1} of {policy.attempts}.")
    return {
        "score": _counted_score(scores, policy),
        "output": escape_controls("\n".join(lines)),
        "tests": tests,
        "extra_data": {SCORE_KEY: scores[-1]._asdict(), **_due_extra_data(due, policy)},
    }


def over_the_limit(history: SubmissionHistory, policy: Policy) -> dict[str, object]:
    """Return the fields of `results.json` for an attempt beyond the number that is allowed."""
    reason = f"you have no attempt left. The limit is {policy.attempts}. The {policy.counts} of them counts."
    return _not_graded(reason, history, policy)


def too_late(history: SubmissionHistory, policy: Policy) -> dict[str, object]:
    """Return the fields of `results.json` for an attempt that was made after the assignment closed."""
    stands = " Your earlier score stands." if history.scores else ""
    return _not_graded(f"it was handed in after the assignment closed.{stands}", history, policy)


def _not_graded(reason: str, history: SubmissionHistory, policy: Policy) -> dict[str, object]:
    """Return the fields of `results.json` for an attempt that is not graded. The earlier attempts' score stands."""
    return {
        "score": _counted_score(history.scores, policy),
        "output": f"This is not graded: {reason}",
        "tests": _held_attempt_tests(_held_attempts(history.scores, policy), policy),
        "extra_data": _due_extra_data(history.due, policy),
    }


def _due_extra_data(due: datetime | None, policy: Policy) -> dict[str, str]:
    """Return the `extra_data` that records a student's own due date, as Gradescope's export would lack it."""
    if not due or due == policy.due:
        return {}
    is_early = policy.due and policy.to_utc(due) < policy.to_utc(policy.due)
    return {EARLY_DUE_KEY if is_early else DUE_KEY: due.isoformat()}


def _group_test(name: str, cases: list[CaseResult], result: Result, visibility: str) -> dict[str, object]:
    """Return the entry of `tests` in `results.json` for one group's cases."""
    return {
        "name": f"{name}: held for review" if any(case.is_held for case in cases) else name,
        "score": float(sum_scores(cases)),
        "max_score": float(sum_max_scores(cases)),
        "status": "passed" if all(case.verdict is Verdict.PASSED for case in cases) else "failed",
        "output": clip(failures_text(replace(result, cases=tuple(cases))), _MAX_GROUP_OUTPUT),
        "output_format": "text",
        "visibility": visibility,
    }


def _revealed_tests(result: Result) -> list[dict[str, object]]:
    """Return a test without points for each group that has revealed cases."""
    failing = {case.group for case in result.cases if case.is_revealed and case.verdict is not Verdict.PASSED}
    return [
        {
            "name": f"{group} (hidden cases in full)",
            "status": "failed" if group in failing else "passed",
            "output": clip(text, _MAX_REVEALED_OUTPUT),
            "output_format": "text",
            "visibility": "after_published",  # After the due date, a student with an extension may still be working.
        }
        for group, text in revealed_text(result).items()
    ]


def _held_attempt_tests(numbers: list[int], policy: Policy) -> list[dict[str, object]]:
    """Return a test without points for each of these earlier attempts, which says that it is still held."""
    return [
        {
            "name": f"Attempt {number}: held for review",
            "status": "failed",
            "output": f"This score is not final: attempt {number} has held cases, and they may change it.",
            "output_format": "text",
            "visibility": policy.hidden_results,
        }
        for number in numbers
    ]


def _counted_score(scores: tuple[AttemptScore, ...], policy: Policy) -> float:
    """Return the score of the attempt that counts under the policy: the first, the last or the best; else 0."""
    return max((score.points for score in policy.counted(scores)), default=0)


def _held_attempts(scores: tuple[AttemptScore, ...], policy: Policy) -> list[int]:
    """Return the numbers of the attempts whose held cases can change the score that counts."""
    counted = policy.counted(list(enumerate(scores, 1)))
    best_final = max((score.points for _, score in counted if score.if_accepted is None), default=-math.inf)
    return [number for number, score in counted if score.if_accepted is not None and score.if_accepted > best_final]


def _write_results(root: Path, fields: Mapping[str, object]) -> None:
    """Write `results.json`, with its output marked as text: Gradescope would render it as HTML."""
    content = {"output_format": "text", "stdout_visibility": "hidden", **fields}
    atomic_write(root / "results" / "results.json", json.dumps(content))

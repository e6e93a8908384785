"""Parsing a test process's reports. That process may hold a student's tests or code, so nothing in them is trusted."""

import json
import math
import re
from dataclasses import dataclass, replace
from typing import Any

from grader.model.errors import Location
from grader.model.observation import StepOutcome, Stop
from grader.model.suites import Statement, Test, TestOutcome, TestStatus
from grader.protocol import replies
from grader.sandbox.folders import PREFIX

_STOPS = {"memory": Stop.MEMORY, "garbled": Stop.GARBLED}
_MAX_TEXT_LENGTH = 4000
# It differs from run to run.
_SANDBOX_FOLDER = re.compile(rf"[^\s'\"(]{{0,200}}{PREFIX}\w+[/\\]+(stage[/\\]+\w+|slot-\d+([/\\]+work)?)[/\\]*")


@dataclass(frozen=True)
class PytestOutcome(TestOutcome):
    """A test's outcome, with what it says about the test process."""

    is_last: bool = False  # The process can run no further test.
    was_lenient: bool = False  # The code was imported without the statements that fail.
    waited: float = 0.0  # seconds for which a busy machine held it up

    def with_code(self, code: StepOutcome) -> "PytestOutcome":
        """Return a copy with this account of the code under test. The test fails if the code was stopped."""
        return replace(self, code=code, status=TestStatus.FAILED if code.stop else self.status)


GARBLED = PytestOutcome(TestStatus.FAILED, StepOutcome(stop=Stop.GARBLED), is_last=True)


def _text(members: dict[str, Any], name: str) -> str:
    """Return a member of a report as text of limited length, without the sandbox's paths."""
    return _strip_sandbox_paths(str(members.get(name, ""))[:_MAX_TEXT_LENGTH])


def _strip_sandbox_paths(text: str) -> str:
    return _SANDBOX_FOLDER.sub("", text) if PREFIX in text else text


def with_output(outcome: StepOutcome, printed: tuple[bytes, bytes]) -> StepOutcome:
    """Return the outcome with the end of what a test process has printed."""
    stdout, stderr = (_strip_sandbox_paths(data[-_MAX_TEXT_LENGTH:].decode(errors="replace")) for data in printed)
    return replace(outcome, stdout=stdout.replace("\r\n", "\n"), stderr=stderr)


def parse_report(line: bytes) -> PytestOutcome:
    """Return the outcome in a line from a test process, or `GARBLED` if the line is not a valid report."""
    try:
        return parse_outcome(json.loads(line)["report"])
    except replies.PARSE_ERRORS:
        return GARBLED


def parse_test(members: dict[str, Any]) -> Test:
    """Return the test that a test process has described with these members."""
    return Test(
        id=str(members["id"]),
        where=Location(_text(members, "file"), int(members["line"])),
        title=_text(members, "title"),
        weight=_text(members, "weight"),
        time=float(members["time"]),
        is_secret=bool(members["is_secret"]),
        can_set_score=bool(members["can_set_score"]),
        in_place_of_errors=_text(members, "in_place_of_errors"),
    )


def parse_outcome(members: dict[str, Any]) -> PytestOutcome:
    """Return the outcome that the members of a report describe. Raises any of `replies.PARSE_ERRORS`."""
    members = dict(members)
    code = replies.parse(f"{{{members['raised']}}}") if "raised" in members else StepOutcome()
    if "stop" in members:
        code = StepOutcome(stop=_STOPS[members["stop"]])
    score = None if members.get("score") is None else float(members["score"])
    statements = tuple(
        Statement(Location(str(file), int(line)), _strip_sandbox_paths(str(source)[:1000]))
        for file, line, source in list(members.get("places", ()))[:5]
    )
    return PytestOutcome(
        status=TestStatus[str(members.get("status", "failed")).upper()],
        code=code,
        missing=_text(members, "missing"),
        message=_text(members, "message"),
        error=_text(members, "error"),
        statements=statements,
        explanations=tuple(str(each)[:1000] for each in list(members.get("explanations", ()))[:2]),
        score=score if score is None or math.isfinite(score) else 0.0,
        uses=tuple(sorted(map(str, members.get("uses", ())))),
        used_files=frozenset(map(str, members.get("used", ()))),
        listed_folders=frozenset(map(str, members.get("listed", ()))),
        leftover=_text(members, "leftover"),
        is_last=bool(members.get("is_last")),
        was_lenient=bool(members.get("was_lenient")),
    )

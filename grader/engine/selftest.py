"""Trying this machine for real: which level starts, and whether each language can be graded at it."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

from grader import assignment as assignments
from grader.engine.pipeline import Grader
from grader.engine.plan import make_plan
from grader.languages.language import Sample
from grader.model.result import Verdict
from grader.model.submission import Submission
from grader.sandbox import Isolation, Level, Sandbox, SandboxConfig

_ASSIGNMENT = """
format: 1
title: Self-test
entry: ENTRY
api: |
  twice(n: int) -> int
  sees(path: str) -> bool
"""
_CASES = """
- group: Self-test
  points: 1
  tests:
    - {name: a right answer passes, call: twice, args: {n: 21}, returns: 42}
    - {name: a wrong one fails, call: twice, args: {n: 1}, returns: 3}
    - {name: a long loop is stopped, call: twice, args: {n: 100000}, returns: 200000, limits: {time: 300ms}}
    - {name: the answers cannot be read, call: sees, args: {path: 'CASES'}, returns: false}
"""


class SelfTestResult(NamedTuple):
    works: bool
    detail: str


def strongest_level() -> tuple[str, dict[str, str]]:
    """The level that `auto` takes, and why each stronger one is not available."""
    with Sandbox(SandboxConfig({}), Isolation()) as sandbox:
        return sandbox.level(), {str(level): why for level, why in sandbox.refusals.items()}


def self_test_suite(language: str, sample: Sample, tests: tuple[str, str], level: str) -> SelfTestResult:
    """`tests` are the name and text of a file with two. Raises `NotInstalled` if their framework is not."""
    name, text = tests
    with tempfile.TemporaryDirectory() as course:
        folder = Path(course, "testcases", "self-test")
        reference = Path(course, "reference", "self-test", language)
        folder.mkdir(parents=True)
        reference.mkdir(parents=True)
        (folder / "assignment.yaml").write_text(_ASSIGNMENT.replace("ENTRY", json.dumps({language: sample.entry})))
        (folder / "public.yaml").write_text(f"- {{group: Self-test, points: 1, suite: {name}}}")
        (folder / name).write_text(text)
        assignment = assignments.load(folder)
        (reference / assignment.entries[0].file).write_text(sample.source)
        wrong = sample.source.replace("2 * n", "21 + n")
        with Grader(assignment, level) as grader:
            result = grader.grade(Submission("sample", {assignment.entries[0].file: wrong.encode()}), grader.plan())
    if [case.verdict for case in result.cases] != [Verdict.PASSED, Verdict.WRONG]:
        return SelfTestResult(False, " ".join(case.message for case in result.cases) or "a wrong answer passes a test")
    return SelfTestResult(True, "a right answer passes a test; a wrong one fails")


def self_test_language(language: str, sample: Sample, level: str) -> SelfTestResult:
    """`sample` has `twice(n)`, which first computes for n / 10 ms, and `sees(path)`, which tries to read a file."""
    with tempfile.TemporaryDirectory() as course:
        folder = Path(course, "testcases", "self-test")
        folder.mkdir(parents=True)
        cases = folder / "public.yaml"
        (folder / "assignment.yaml").write_text(_ASSIGNMENT.replace("ENTRY", json.dumps({language: sample.entry})))
        cases.write_text(_CASES.replace("CASES", str(cases).replace("'", "''")), encoding="utf-8")
        assignment = assignments.load(folder)
        submission = Submission("sample", {assignment.entries[0].file: sample.source.encode()})
        with Grader(assignment, level) as grader:
            result = grader.grade(submission, make_plan(assignment))
    expected = [Verdict.PASSED, Verdict.WRONG, Verdict.TIME_LIMIT]
    if level != Level.BASIC:
        expected.append(Verdict.PASSED)
    checked = list(zip(result.cases, expected, strict=False))
    for case, verdict in checked:
        if case.verdict is not verdict:
            return SelfTestResult(
                False, case.message if result.withheld else f"it is not true that {case.name}. {case.message}"
            )
    return SelfTestResult(True, "; ".join(case.name for case, _ in checked))

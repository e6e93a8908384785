"""The self-tests of `grader doctor`: which isolation level works, and whether each language can be graded at it."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

from grader import assignment as assignments
from grader.engine.pipeline import Grader
from grader.languages.language import Sample
from grader.model.result import Result, Verdict
from grader.model.submission import Submission
from grader.sandbox import Isolation, Level, Sandbox, SandboxConfig
from grader.storage.files import atomic_write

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
    - {name: the answers cannot be read, call: sees, args: {path: 'PUBLIC_YAML'}, returns: false}
"""


class SelfTestResult(NamedTuple):
    works: bool
    detail: str


def strongest_level() -> tuple[str, dict[str, str]]:
    """Return the isolation level that `auto` chooses, and why each stronger one is not available."""
    with Sandbox(SandboxConfig({}), Isolation()) as sandbox:
        return sandbox.level(), {str(level): why for level, why in sandbox.refusals.items()}


def self_test_suite(language: str, sample: Sample, tests: tuple[str, str], level: str) -> SelfTestResult:
    """Grade a partly wrong `sample` with a suite of two tests. Raise `NotInstalled` if their framework is missing.

    `tests` has the name and the text of the suite's file.
    """
    name, text = tests
    files = {"public.yaml": f"- {{group: Self-test, points: 1, suite: {name}}}", name: text}
    result = _grade_sample(language, sample, sample.source.replace("2 * n", "21 + n"), files, level)
    if [case.verdict for case in result.cases] != [Verdict.PASSED, Verdict.WRONG]:
        return SelfTestResult(False, " ".join(case.message for case in result.cases) or "a wrong answer passes a test")
    return SelfTestResult(True, "a right answer passes a test; a wrong one fails")


def self_test_language(language: str, sample: Sample, level: str) -> SelfTestResult:
    """Grade `sample` on four cases, to test right and wrong answers, the time limit and the isolation.

    `sample` has `twice(n)`, which first computes for n / 10 ms, and `sees(path)`, which tries to read a file.
    """
    result = _grade_sample(language, sample, sample.source, {"public.yaml": _CASES}, level)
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


def _grade_sample(language: str, sample: Sample, source: str, files: dict[str, str], level: str) -> Result:
    """Grade `source` against a temporary assignment that has these `files`, and `sample` as its reference."""
    with tempfile.TemporaryDirectory() as course:
        folder = Path(course, "testcases", "self-test")
        quoted_path = str(folder / "public.yaml").replace("'", "''")
        files = files | {"assignment.yaml": _ASSIGNMENT.replace("ENTRY", json.dumps({language: sample.entry}))}
        for name, text in files.items():
            atomic_write(folder / name, text.replace("PUBLIC_YAML", quoted_path), durable=False)
        assignment = assignments.load(folder)
        entry_file = assignment.entries[0].file
        atomic_write(assignment.reference / language / entry_file, sample.source, durable=False)
        with Grader(assignment, level) as grader:
            return grader.grade(Submission("sample", {entry_file: source.encode()}), grader.plan())

"""The same cases get the same verdicts in every language, however processes are started."""

import os

import pytest

from grader import assignment, engine
from tests.support import CONFORMANCE, SAMPLES, need_program

# A case for each thing that depends on how a process is started, talked to, measured and ended.
PROCESS_CASES = ["state within", "an exit status", "a hard exit", "a loop", "steady growth", "endless printing"]
# Each start of a JVM is dear, and these do not depend on the language.
MORE_PROCESS_CASES = ["fresh", "plain values", "deep recursion", "a program", "files", "a sleep", "huge", "complaining"]


@pytest.fixture(params=["python", "java"])
def language(request):
    if request.param == "java":
        need_program("javac")
    return request.param


def graded_cases(language, *names):
    with engine.Grader(assignment.load(CONFORMANCE), slots=1) as grader:
        plan = grader.plan().matching(*names) if names else grader.plan()
        return grader.grade(grader.read(SAMPLES / "conformance" / language), plan).cases


def misjudged(cases):
    return {case.name: (case.verdict.value, case.message) for case in cases if case.verdict != case.group}


def test_each_fault_fails_its_own_case_with_the_matching_verdict(language):
    cases = graded_cases(language)
    assert len(cases) > 40
    assert misjudged(cases) == {}


def test_the_verdicts_are_the_same_where_there_is_no_fork(language, monkeypatch):
    monkeypatch.delattr(os, "fork")
    assert (
        misjudged(graded_cases(language, *PROCESS_CASES, *(MORE_PROCESS_CASES if language == "python" else []))) == {}
    )

"""The same cases get the same verdicts in every language, however processes are started."""

import os

import pytest

from tests.support import CONFORMANCE, SAMPLES, grade, need_program


@pytest.fixture(params=["python", "java"])
def language(request):
    if request.param == "java":
        need_program("javac")
    return request.param


def misjudged(result):
    assert len(result.cases) > 40
    return {case.name: (case.verdict.value, case.message) for case in result.cases if case.verdict != case.group}


def test_each_fault_fails_its_own_case_with_the_matching_verdict(language):
    assert misjudged(grade(CONFORMANCE, SAMPLES / "conformance" / language, slots=1)) == {}


def test_the_verdicts_are_the_same_where_there_is_no_fork(language, monkeypatch):
    monkeypatch.delattr(os, "fork")
    assert misjudged(grade(CONFORMANCE, SAMPLES / "conformance" / language, slots=1)) == {}

"""Whether a pass can be believed: what the screening finds, and what Audit.java saw in a second run of the test."""

import re
from collections.abc import Sequence

from grader.frameworks.junit import allow_list, classfiles, data_files, outlines
from grader.frameworks.junit.build import Prepared
from grader.frameworks.junit.client import Answer
from grader.frameworks.junit.info import JUnitInfo
from grader.frameworks.junit.order import Address
from grader.model.suites import Test, TestOutcome, TestStatus

_EVADES = "the code cannot be watched for a false `equals` or for reading the tests' files"


def learn(reference: Prepared) -> JUnitInfo:
    """Return what an audit of other code must know of the reference.

    A student bundle holds it, so it has no class of the reference's that the tests do not name.
    """
    words = set(re.findall(r"\w+", "\n".join(reference.sources.values())))
    stateful = [name for name in classfiles.with_fields(reference.classes) if outlines.is_named(name, words)]
    return JUnitInfo(stateful=stateful, libraries=sorted(_by_library(reference)))


def _by_library(prepared: Prepared) -> dict[str, str]:
    own = prepared.own_classes
    provided = {name: file for name, file in prepared.classes.items() if name not in own}
    return allow_list.findings_by_library(own, provided, prepared.program["jars"])


def screen(prepared: Prepared, info: JUnitInfo) -> str:
    """Return what the screening finds, for staff, or nothing. A library that the reference uses is part of the task."""
    found = allow_list.findings_in_code(prepared.own_classes, prepared.tests.classes)
    found += [use for library, use in _by_library(prepared).items() if library not in info.libraries]
    if prepared.program["evades_audit"]:
        found.append(_EVADES)
    if not found:
        return ""
    return f"The screening found that {allow_list.listed(found)}. Such code can read the tests or set their verdicts."


def needs_rerun(answer: Answer) -> bool:
    """Return whether a plain run has reached anything that the audit watches."""
    return bool(answer.report.get("has_compared") or answer.items("read_by_code"))


def judge(
    test: Test, outcome: TestOutcome, answers: Sequence[Answer], files: data_files.Layout, is_reference: bool
) -> TestOutcome:
    """Return the audit's outcome. The reference's has, after the test's address, the files that its code reads."""

    def seen(key: str) -> list[str]:
        return sorted({str(item) for answer in answers for item in answer.items(key)})

    read = data_files.files_at(seen("read_by_code"), files)
    allowed = read if is_reference else set((test.uses or ())[len(Address._fields) :])
    if answer_files := (read & data_files.files_at(seen("read_by_tests"), files)) - allowed:
        names = ", ".join(sorted(answer_files))
        return TestOutcome(
            TestStatus.FAILED, message=f"The code reads the test's own file {names}. The reference does not."
        )
    if outcome.status is not TestStatus.PASSED and (blind := seen("blind")):
        names = ", ".join(re.sub(r"^.*\.", "", name) for name in blind)
        message = f"The test passes only because the `equals` of {names} accepts objects that differ in every way."
        return TestOutcome(TestStatus.FAILED, message=message, statements=outcome.statements)
    if outcome.status is not TestStatus.PASSED:
        return outcome
    return TestOutcome(TestStatus.PASSED, uses=(*Address.of(test), *sorted(read)))

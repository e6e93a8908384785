"""Deciding whether a pass can be believed, from the screening and from what Audit.java saw in a second run."""

from collections.abc import Sequence

from grader.frameworks.junit import allow_list, data_files
from grader.frameworks.junit.build import BuiltSuite, words_in
from grader.frameworks.junit.client import HarnessResponse
from grader.frameworks.junit.info import JUnitInfo
from grader.frameworks.junit.order import JUnitAddress
from grader.languages.java.symbols import simple_name
from grader.model.suites import Test, TestOutcome, TestStatus

_EVADES = "the code cannot be watched for a false `equals` or for reading the tests' files"


def record_reference(reference: BuiltSuite) -> JUnitInfo:
    """Return what an audit of other code must know of the reference.

    A student bundle holds it, so it has no class of the reference's that the tests do not name.
    """
    words = {word for word in words_in(reference.sources.values()) if not word.isdigit()}  # as in `Box$1`
    stateful = sorted(name for name in reference.code.symbols.with_fields if simple_name(name) in words)
    return JUnitInfo(stateful=stateful, libraries=sorted(_reflecting_libraries(reference)))


def _reflecting_libraries(built: BuiltSuite) -> dict[str, str]:
    """Return each provided class or jar that the code uses and that uses reflection, with a description of one use."""
    return allow_list.findings_by_library(built.code.symbols, built.own_classes, built.program.jars)


def screen(built: BuiltSuite, info: JUnitInfo) -> str:
    """Check the code against the allow-list. Return a message for staff, or "" if there is no finding.

    A library that the reference uses too is part of the task, and is allowed.
    """
    found = allow_list.findings_in_code(built.code.symbols, built.own_classes, built.tests.classes)
    found += [use for library, use in _reflecting_libraries(built).items() if library not in info.libraries]
    if built.code.evades_audit:
        found.append(_EVADES)
    if not found:
        return ""
    return (
        f"The screening found that {allow_list.summarize(found)}. Such code can read the tests or set their verdicts."
    )


def needs_rerun(response: HarnessResponse) -> bool:
    """Return whether a plain run has reached anything that the audit watches."""
    return bool(response.report.get("has_compared") or response.items("read_by_code"))


def judge(
    test: Test, outcome: TestOutcome, responses: Sequence[HarnessResponse], files: data_files.Layout, is_reference: bool
) -> TestOutcome:
    """Return a test's audit outcome, given the `outcome` and the replies of its second run.

    It fails if the code reads one of the test's files that the reference does not, or if an `equals` accepts anything.
    A pass lists in `uses`, after the test's address, the files that the code has read.
    """

    def seen(key: str) -> list[str]:
        """Return all that the replies list under `key`."""
        return sorted({str(item) for response in responses for item in response.items(key)})

    read = data_files.files_at(seen("read_by_code"), files)
    allowed = read if is_reference else set((test.uses or ())[len(JUnitAddress._fields) :])
    if answer_files := (read & data_files.files_at(seen("read_by_tests"), files)) - allowed:
        names = ", ".join(sorted(answer_files))
        return TestOutcome(
            TestStatus.FAILED, message=f"The code reads the test's own file {names}. The reference does not."
        )
    if outcome.status is not TestStatus.PASSED and (blind := seen("blind")):
        names = ", ".join(name.rpartition(".")[2] for name in blind)
        message = f"The test passes only because the `equals` of {names} accepts objects that differ in every way."
        return TestOutcome(TestStatus.FAILED, message=message, statements=outcome.statements)
    if outcome.status is not TestStatus.PASSED:
        return outcome
    return TestOutcome(TestStatus.PASSED, uses=(*JUnitAddress.of(test), *sorted(read)))

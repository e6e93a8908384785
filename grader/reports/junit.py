"""The result as JUnit XML that Jenkins, GitLab and GitHub's reporters all read alike."""

from collections.abc import Iterable
from xml.etree import ElementTree

from junit_xml import TestCase, TestSuite

from grader.model.result import CaseResult, Part, Result, Verdict, sum_max_scores, sum_scores
from grader.model.text import clip, escape_controls, format_points, one_line
from grader.reports.causes import by_group
from grader.reports.markup import with_quotes

_MAX_FAILURE_TEXT = 6000
_MAX_TOTAL_TEXT = 8_000_000  # in all failures together; GitLab stops at 30 MB a file


def render(result: Result) -> str:
    return render_class({result.assignment: result if result.for_staff else with_quotes(result)}, result.assignment)


def render_class(results: dict[str, Result], name: str) -> str:
    """Return several results as one JUnit XML document, with a suite named `key.group` for each group of each."""
    failed = sum(case.verdict is not Verdict.PASSED for result in results.values() for case in result.cases)
    max_length = max(60, min(_MAX_FAILURE_TEXT, _MAX_TOTAL_TEXT // max(failed, 1)))
    root = ElementTree.Element("testsuites", name=_sanitize(name))
    for prefix, result in results.items():
        groups = by_group(result.cases)
        for label, cases in zip(_unique_names(f"{prefix}.{group}" for group in groups), groups.values(), strict=True):
            root.append(_suite_element(label, cases, result, max_length))
    for key in ("tests", "failures", "errors"):
        root.set(key, str(sum(int(suite.attrib[key]) for suite in root)))
    root.set("time", f"{sum(float(suite.attrib['time']) for suite in root):.3f}")
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _sanitize(text: str) -> str:
    """Escape the characters that XML forbids, and break up `[[ATTACHMENT|`, which GitLab acts on."""
    return escape_controls(text).replace("[[ATTACHMENT", "[ [ATTACHMENT")


def _unique_names(names: Iterable[str]) -> list[str]:
    """Return the names on one line each, with " (2)", " (3)" and so on after repeated ones."""
    taken: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for name in (_sanitize(one_line(each)) for each in names):
        label = name
        while label in taken:
            repeats[name] = repeats.get(name, 1) + 1
            label = f"{name} ({repeats[name]})"
        taken[label] = None
    return list(taken)


def _suite_element(label: str, cases: list[CaseResult], result: Result, max_length: int) -> ElementTree.Element:
    """Return the `testsuite` element for a group's cases, with its score among the properties."""
    tests = [
        _test_case(name, label, case, max_length)
        for name, case in zip(_unique_names(c.name for c in cases), cases, strict=True)
    ]
    unknown = result.withheld or any(case.verdict is Verdict.PENDING for case in cases)
    properties = {
        "score": "" if unknown else format_points(sum_scores(cases), 4),
        "max_score": format_points(sum_max_scores(cases), 4),
        "submission": _sanitize(result.submission),
        "isolation": result.isolation,
    }
    element: ElementTree.Element = TestSuite(label, tests, properties=properties).build_xml_doc()
    del element.attrib["disabled"]  # Jenkins' schema rejects it, and more than three decimals.
    element.set("time", f"{sum(case.cpu_seconds or 0 for case in cases):.3f}")
    return element


def _test_case(name: str, label: str, case: CaseResult, max_length: int) -> TestCase:
    """Convert a case to a JUnit test case: passed, failed, an error, or skipped if it is pending or a bonus."""
    test = TestCase(name, label, round(case.cpu_seconds or 0, 3))
    if case.verdict is Verdict.PASSED or (case.part is Part.MANUAL and case.verdict is not Verdict.PENDING):
        return test
    text = clip(_sanitize(case.message or case.verdict.words), max_length)
    summary = clip(
        _sanitize(one_line(case.feedback.reason or case.feedback.cause or case.verdict.words)), min(max_length, 300)
    )
    if case.verdict is Verdict.GRADER_ERROR:
        test.add_error_info(summary, text, case.verdict.value)
    elif case.verdict is Verdict.PENDING:
        test.add_skipped_info("marked by hand", text)
    elif case.part is Part.BONUS and not case.is_held:
        test.add_skipped_info("bonus not earned", text)
    else:
        test.add_failure_info(summary, text, case.verdict.value)
    return test

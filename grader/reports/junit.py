"""The result as JUnit XML that Jenkins, GitLab and GitHub's reporters all read alike."""

from collections.abc import Iterable
from xml.etree import ElementTree

from junit_xml import TestCase, TestSuite

from grader.model.result import CaseResult, Part, Result, Verdict, sum_max_scores, sum_scores
from grader.model.text import clip, escape_controls, format_points, one_line
from grader.reports.causes import by_group
from grader.reports.markup import with_quotes

LONGEST_TEXT = 6000
MAX_TEXT = 8_000_000  # in all failures together; GitLab stops at 30 MB a file


def render(result: Result) -> str:
    return render_class({result.assignment: result if result.for_staff else with_quotes(result)}, result.assignment)


def render_class(results: dict[str, Result], name: str) -> str:
    """Each key starts the class names of its result."""
    failed = sum(case.verdict is not Verdict.PASSED for result in results.values() for case in result.cases)
    room = max(60, min(LONGEST_TEXT, MAX_TEXT // max(failed, 1)))
    root = ElementTree.Element("testsuites", name=_safe(name))
    for prefix, result in results.items():
        groups = by_group(list(result.cases))
        for label, cases in zip(_unique(f"{prefix}.{group}" for group in groups), groups.values(), strict=True):
            root.append(_suite(label, cases, result, room))
    for key in ("tests", "failures", "errors"):
        root.set(key, str(sum(int(suite.attrib[key]) for suite in root)))
    root.set("time", f"{sum(float(suite.attrib['time']) for suite in root):.3f}")
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _safe(text: str) -> str:
    """junit-xml drops or trips over characters that XML forbids, and GitLab acts on `[[ATTACHMENT|`."""
    return escape_controls(text).replace("[[ATTACHMENT", "[ [ATTACHMENT")


def _unique(names: Iterable[str]) -> list[str]:
    taken: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for name in (_safe(one_line(each)) for each in names):
        label = name
        while label in taken:
            repeats[name] = repeats.get(name, 1) + 1
            label = f"{name} ({repeats[name]})"
        taken[label] = None
    return list(taken)


def _suite(label: str, cases: list[CaseResult], result: Result, room: int) -> ElementTree.Element:
    tests = [_test(name, label, case, room) for name, case in zip(_unique(c.name for c in cases), cases, strict=True)]
    unknown = result.withheld or any(case.verdict is Verdict.PENDING for case in cases)
    properties = {
        "score": "" if unknown else format_points(sum_scores(cases), 4),
        "max_score": format_points(sum_max_scores(cases), 4),
        "submission": _safe(result.submission),
        "isolation": result.isolation,
    }
    element: ElementTree.Element = TestSuite(label, tests, properties=properties).build_xml_doc()
    del element.attrib["disabled"]  # Jenkins' schema rejects it, and more than three decimals.
    element.set("time", f"{sum(case.cpu_seconds or 0 for case in cases):.3f}")
    return element


def _test(name: str, label: str, case: CaseResult, room: int) -> TestCase:
    test = TestCase(name, label, round(case.cpu_seconds or 0, 3))
    if case.verdict is Verdict.PASSED or (case.part is Part.MANUAL and case.verdict is not Verdict.PENDING):
        return test
    text = clip(_safe(case.message or case.verdict.words), room)
    summary = clip(_safe(one_line(case.feedback.reason or case.feedback.cause or case.verdict.words)), min(room, 300))
    if case.verdict is Verdict.GRADER_ERROR:
        test.add_error_info(summary, text, case.verdict.value)
    elif case.verdict is Verdict.PENDING:
        test.add_skipped_info("marked by hand", text)
    elif case.part is Part.BONUS and not case.is_held:
        test.add_skipped_info("bonus not earned", text)
    else:
        test.add_failure_info(summary, text, case.verdict.value)
    return test

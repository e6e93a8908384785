"""The report that a person reads in a terminal."""

from collections.abc import Iterator
from fractions import Fraction

import click

from grader.model.result import CaseResult, Part, Result, Verdict, sum_max_scores
from grader.model.text import escape_controls, format_points, one_line, pluralize
from grader.reports.causes import FailureGroup, by_group, deduplicate_hints, format_score, group_failures, group_held
from grader.reports.groups import format_tally
from grader.reports.markup import with_quotes

_COLOURS = {"✓": "green", "?": "yellow", "✗": "red"}
WIDTH = 80
MAX_FAILURES = 25
_FEW_FAILURES = 3  # They are still on the screen, so the summary need not repeat their titles.


def render(result: Result) -> str:
    """Return the report, with colour codes that `click.echo` removes where there is no terminal."""
    if not result.for_staff:
        result = with_quotes(result)
    failures = deduplicate_hints(group_failures(result))
    lines = [*_header_lines(result), *_detail_lines(result, failures)]
    if result.score is None:
        return "\n".join([*lines, click.style("Score: withheld, because the grader failed", fg="red", bold=True)])
    if summary := _summary_lines(result, failures):
        lines += [*summary, ""]
    return "\n".join([*lines, *result.remarks, _score_line(result, result.score)])


def _row(mark: str, text: str, score: str) -> str:
    """Return a line with a coloured mark, the text, and the score at the right margin."""
    text = one_line(text)
    gap = " " * max(2, WIDTH - 2 - len(text) - len(score))
    return f"{click.style(mark, fg=_COLOURS[mark])} {click.style(text, bold=mark == '✗')}{gap}{score}"


def _header_lines(result: Result) -> Iterator[str]:
    """Yield the title with the language and, for staff, the isolation; and then the notes."""
    details = ", ".join(filter(None, [result.language, f"isolation: {result.isolation}" if result.for_staff else ""]))
    heading = click.style(one_line(f"{result.title}: {result.submission}"), bold=True)
    yield f"{heading} ({one_line(details)})" if details else heading
    yield ""
    for note in result.notes:
        yield f"{click.style('Note:', fg='yellow')} {one_line(note)}"
    for note in result.staff_notes:
        yield f"{click.style('For staff:', fg='yellow')} {one_line(note)}"
    if result.notes or result.staff_notes:
        yield ""


def _detail_lines(result: Result, failures: list[FailureGroup]) -> Iterator[str]:
    """Yield the first failures and held cases in full, and how many more there are."""
    for failure in failures[:MAX_FAILURES]:
        yield from failure_lines(failure, "" if result.withheld else failure.points)
    if len(failures) > MAX_FAILURES:
        yield f"… and {pluralize(len(failures) - MAX_FAILURES, 'other failure')}. Fix these first, or see --json.\n"
    held = group_held(result.cases)
    for each in held[:MAX_FAILURES]:
        yield from failure_lines(each, "")
    if rest := sum(len(each.cases) for each in held[MAX_FAILURES:]):
        yield f"… and {pluralize(rest, 'other held case')}. See --json.\n"


def _summary_lines(result: Result, failures: list[FailureGroup]) -> list[str]:
    """Return each group's rows of points with its evidence, except a row that repeats one of a few failures' titles."""
    titles = [_row("✗", each.title, each.points) for each in failures] if len(failures) <= _FEW_FAILURES else []
    lines = []
    for name, cases in by_group(result.cases).items():
        graded = [case for case in cases if not case.is_pending]
        pending = [case for case in cases if case.is_pending]
        lines += [_group_row(name, part) for part in (graded, pending) if part]
        lines += [f"    {one_line(text)}" for case in cases for text in _evidence_lines(case)]
    return [line for line in lines if line not in titles]


def failure_lines(failure: FailureGroup, score: str) -> Iterator[str]:
    """Yield a failure's title with `score`, its indented message, and a blank line."""
    yield _row("?" if failure.cases[0].is_held else "✗", failure.title, score).rstrip()
    yield from (f"    {line}" for line in escape_controls(failure.message).split("\n") if line)
    yield ""


def _evidence_lines(case: CaseResult) -> list[str]:
    """Return a line for each piece of a case's evidence, or a single line if none of it could be decided."""
    if len(case.evidence) > 1 and all(each.holds is None for each in case.evidence):
        reasons = "; ".join(dict.fromkeys(each.detail for each in case.evidence if each.detail))
        return [f"Cannot tell: {pluralize(len(case.evidence), 'question')}" + (f" ({reasons})" if reasons else "")]
    return list(map(str, case.evidence))


def _group_row(name: str, cases: list[CaseResult]) -> str:
    """Return the line with a group's mark, name, number of passed cases and points."""
    name += " (bonus)" if cases[0].part is Part.BONUS else ""
    if cases[0].is_pending:
        return _row("?", f"{name}: marked by hand", f"? / {format_points(sum_max_scores(cases))}")
    passed = [case for case in cases if case.verdict is Verdict.PASSED]
    if len(passed) == len(cases):
        return _row("✓", name, format_score(cases))
    if tally := format_tally(cases):
        name += f": {tally}"
    if any(case.is_held for case in cases):
        return _row("?", name, format_score(cases))
    if any(case.score < case.max_score for case in passed):
        name += " (all or nothing)"
    return _row("✗", name, format_score(cases))


def _score_line(result: Result, score: Fraction) -> str:
    """Return the report's last line, which is red if a case failed and yellow if one is held."""
    colour = "yellow" if result.held else "green"
    if any(case.failed for case in result.cases):
        colour = "red"
    scope = " on the public cases" if result.unseen else ""
    text = f"Score: {format_points(score)} / {format_points(result.max_score)}{scope}"
    return click.style(text, fg=colour, bold=True)

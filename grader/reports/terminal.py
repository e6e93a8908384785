"""The report that a person reads in a terminal."""

from collections.abc import Iterator

import click

from grader.model.result import CaseResult, Part, Result, Verdict, sum_max_scores
from grader.model.text import escape_controls, format_points, one_line, pluralize
from grader.reports.causes import FailureGroup, by_group, deduplicate_hints, format_score, group_failures, group_held
from grader.reports.groups import held_tally
from grader.reports.markup import with_quotes

WIDTH = 80
MAX_FAILURES = 25
_FEW_FAILURES = 3  # They are still on the screen, so the summary need not repeat their titles.


def render(result: Result) -> str:
    """With colour codes, which `click.echo` removes where they do not belong."""
    return "\n".join(_lines(result if result.for_staff else with_quotes(result)))


def _row(mark: str, colour: str, text: str, score: str) -> str:
    text = one_line(text)
    gap = " " * max(2, WIDTH - 2 - len(text) - len(score))
    return f"{click.style(mark, fg=colour)} {click.style(text, bold=mark == '✗')}{gap}{score}"


def _lines(result: Result) -> Iterator[str]:
    facts = ", ".join(filter(None, [result.language, f"isolation: {result.isolation}" if result.for_staff else ""]))
    heading = click.style(one_line(f"{result.title}: {result.submission}"), bold=True)
    yield f"{heading} ({one_line(facts)})" if facts else heading
    yield ""
    for note in result.notes:
        yield f"{click.style('Note:', fg='yellow')} {one_line(note)}"
    for note in result.staff_notes:
        yield f"{click.style('For staff:', fg='yellow')} {one_line(note)}"
    if result.notes or result.staff_notes:
        yield ""
    found = deduplicate_hints(group_failures(result))
    for failure in found[:MAX_FAILURES]:
        yield from failure_lines(failure, "" if result.withheld else failure.points)
    if len(found) > MAX_FAILURES:
        yield f"… and {pluralize(len(found) - MAX_FAILURES, 'other failure')}. Fix these first, or see --json.\n"
    waiting = group_held(result.cases)
    for each in waiting[:MAX_FAILURES]:
        yield from failure_lines(each, "")
    if rest := sum(len(each.cases) for each in waiting[MAX_FAILURES:]):
        yield f"… and {pluralize(rest, 'other held case')}. See --json.\n"
    if not result.withheld:
        groups = by_group(list(result.cases))
        told = [_row("✗", "red", each.title, each.points) for each in found] if len(found) <= _FEW_FAILURES else []
        rows = []
        for name, cases in groups.items():
            rows += [row for part in _parts(cases) if (row := _group(name, part)) not in told]
            rows += [f"    {one_line(text)}" for case in cases for text in _evidence(case)]
        yield from [*rows, ""] if rows else []
    yield from _score(result)


def failure_lines(failure: FailureGroup, score: str) -> Iterator[str]:
    mark, colour = ("?", "yellow") if failure.cases[0].is_held else ("✗", "red")
    yield _row(mark, colour, failure.title, score).rstrip()
    yield from (f"    {line}" for line in escape_controls(failure.message).split("\n") if line)
    yield ""


def _evidence(case: CaseResult) -> list[str]:
    if len(case.evidence) > 1 and all(each.holds is None for each in case.evidence):
        reasons = "; ".join(dict.fromkeys(each.detail for each in case.evidence if each.detail))
        return [f"Cannot tell: {pluralize(len(case.evidence), 'question')}" + (f" ({reasons})" if reasons else "")]
    return list(map(str, case.evidence))


def _parts(cases: list[CaseResult]) -> list[list[CaseResult]]:
    """A group may be automatic in one YAML file and manual in the other. What awaits a person gets its own row."""
    graded = [case for case in cases if case.verdict is not Verdict.PENDING]
    pending = [case for case in cases if case.verdict is Verdict.PENDING]
    return [part for part in (graded, pending) if part]


def _group(name: str, cases: list[CaseResult]) -> str:
    name += " (bonus)" if cases[0].part is Part.BONUS else ""
    if any(case.verdict is Verdict.PENDING for case in cases):
        return _row("?", "yellow", f"{name}: marked by hand", f"? / {format_points(sum_max_scores(cases))}")
    if any(case.is_held for case in cases):
        return _row("?", "yellow", f"{name}: {held_tally(cases)}", format_score(cases))
    passed = [case for case in cases if case.verdict is Verdict.PASSED]
    if len(passed) == len(cases):
        return _row("✓", "green", name, format_score(cases))
    tally = f": {len(passed)} of {len(cases)} passed" if len(cases) > 1 else ""
    forfeited = any(case.score < case.max_score for case in passed)
    return _row("✗", "red", name + tally + " (all or nothing)" * forfeited, format_score(cases))


def _score(result: Result) -> Iterator[str]:
    if result.score is None:
        yield click.style("Score: withheld, because the grader failed", fg="red", bold=True)
        return
    yield from result.remarks
    colour = "red" if any(case.failed for case in result.cases) else "yellow" if result.held else "green"
    scope = " on the public cases" if result.unseen else ""
    yield click.style(
        f"Score: {format_points(result.score)} / {format_points(result.max_score)}{scope}", fg=colour, bold=True
    )

"""A result's failures as plain text, for the platforms that show it to the student."""

from grader.model import holds
from grader.model.result import Result
from grader.model.text import escape_controls, format_points
from grader.reports import causes, markup

_MAX_FAILURES = 25


def held_banner(result: Result) -> str:
    """Return the notice above a score that leaves out held cases. The platform records that score like any other."""
    claimed = format_points(holds.accept_all(result).provisional_total)
    return (
        f"HELD FOR REVIEW: THIS SCORE IS NOT FINAL. If staff accept what is held, it is {claimed}. "
        "Ask them to look at this submission."
    )


def failures_text(result: Result) -> str:
    """Return the titles and messages of the first held cases and failures, as paragraphs of plain text."""
    result = markup.with_quotes(result)
    failed = causes.deduplicate_hints(causes.group_failures(result)[:_MAX_FAILURES])
    failures = [*causes.group_held(result.held)[:_MAX_FAILURES], *failed]
    paragraphs = [f"{failure.title}\n{failure.message}".strip() for failure in failures]
    return escape_controls("\n\n".join(paragraphs))


def revealed_text(result: Result) -> dict[str, str]:
    """Return, for each group, the names and messages of all its revealed cases as paragraphs of plain text."""
    texts = {}
    for group, lists in causes.group_revealed(markup.with_quotes(result).cases).items():
        paragraphs = [[*(f"{case.name}: {case.verdict.words}" for case in cases), cases[0].message] for cases in lists]
        texts[group] = escape_controls("\n\n".join("\n".join(filter(None, lines)) for lines in paragraphs))
    return texts

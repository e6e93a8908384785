"""A result's failures as plain text, for the platforms that show it to the student."""

from grader.model.result import Result
from grader.model.text import visible
from grader.reports import causes

_MOST_FAILURES = 25


def failures_text(result: Result) -> str:
    failures = causes.failures(result)[:_MOST_FAILURES]
    paragraphs = [f"{failure.title}\n{failure.message}".strip() for failure in failures]
    return visible("\n\n".join(paragraphs))

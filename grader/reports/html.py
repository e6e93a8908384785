"""The result as one self-contained page."""

import re
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from grader.model.result import Feedback, Result
from grader.model.text import duration, points, visible
from grader.reports import causes
from grader.reports.compiled import CompiledTemplates

MOST_FAILURES = 50
MOST_LINES = 3000
Pieces = list[tuple[str, bool]]


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.filters |= {"points": points, "fraction": causes.fraction, "diff": _diff, "by_group": causes.by_group}
    environment.filters["duration"] = duration
    return environment


def keep_compiled_templates(folder: Path) -> None:
    """From now on, look for them there first. They also depend on the settings in this file."""
    templates().bytecode_cache = CompiledTemplates(folder, Path(__file__).read_bytes())


def render(result: Result) -> str:
    failures = causes.failures(result)
    marked = {where for failure in failures for where in failure.cases[0].feedback.lines}
    sources = {
        name: [
            (line, (name, number) in marked)
            for number, line in enumerate(text.expandtabs(4).split("\n")[:MOST_LINES], 1)
        ]
        for name, text in result.sources.items()
    }
    page = templates().get_template("result.html")
    return page.render(
        result=result, failures=failures[:MOST_FAILURES], more=len(failures[MOST_FAILURES:]), sources=sources
    )


def _diff(feedback: Feedback) -> tuple[Pieces, Pieces]:
    """What was expected and what came, each as pieces that say whether the other lacks them."""
    wanted, got = (re.findall(r"\w+|\W", text) for text in (feedback.expected, feedback.got or feedback.printed))
    steps = SequenceMatcher(None, wanted, got, autojunk=False).get_opcodes()
    return (
        [("".join(wanted[start:end]), tag != "equal") for tag, start, end, _, _ in steps if end > start],
        [("".join(got[start:end]), tag != "equal" and bool(wanted)) for tag, _, _, start, end in steps if end > start],
    )

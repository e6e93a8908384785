"""Warnings of `grader verify`, about cases that demand too much or too little."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

from grader.groups.cases.script import Expected, Script, ScriptStep
from grader.groups.kind import Case
from grader.judge.texts import output_lines
from grader.model.actions import RunProgram
from grader.model.assignment import Assignment
from grader.model.matches import MatchKind
from grader.model.objects import Object, attributes_of
from grader.model.observation import Answer
from grader.model.text import decode
from grader.model.values import show
from grader.model.verify_checks import CheckStatus, VerifyCheck

_LITERAL = re.compile(r"""(?P<call>\binput\(\s*f?)?(?P<quote>["'])(?P<text>(?:\\.|(?!(?P=quote))[^\\\n])*)(?P=quote)""")
_ENDS_LIKE_PROMPT = re.compile(r"[:?>] *$")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[ds]")  # in a format string
_SAYS_NOTHING = re.compile(rf"(?:{_PLACEHOLDER.pattern})\W*")  # Any label in the output would fit it.
_TOLERANCE_ADVICE = "Use a `relative` tolerance, like `tolerance: {relative: 1e-6}`."
_PROMPT_ADVICE = (
    "Show it in a public case with an exact `stdout`, or match only the answer, with `contains` or `regex`."
)


def check_prompts(
    assignment: Assignment, cases: Sequence[Case[Script]], answers: Mapping[str, Answer]
) -> Iterator[VerifyCheck]:
    """Warn of each prompt that runs into the next output in a hidden case, and in no public one."""
    hidden = [(case, _exact_lines(case, answers)) for case in cases if case.group.hidden and _has_input(case)]
    if not hidden:
        return
    shown = {line for case in cases if not case.group.hidden for line in _exact_lines(case, answers)}
    for prompt in _find_prompts(assignment):
        if any(_runs_into_text(prompt, line) for line in shown):
            continue
        demanding = (case for case, lines in hidden if any(_runs_into_text(prompt, line) for line in lines))
        if case := next(demanding, None):
            text = f"{case.where}: A hidden case needs the exact spacing of {show(prompt)}, which no public case shows"
            yield VerifyCheck(CheckStatus.WARNING, text, _PROMPT_ADVICE)


def _has_input(case: Case[Script]) -> bool:
    """Return whether a case gives the student's code anything on standard input."""
    first = case.spec.steps[0].action
    return first.has_input if isinstance(first, RunProgram) else any(step.input for step in case.spec.steps)


def _exact_lines(case: Case[Script], answers: Mapping[str, Answer]) -> list[str]:
    """Return the lines of expected output in which spacing counts."""
    matches = [expected.stdout for _, expected in _expectations(case, answers) if expected.stdout]
    texts = [match.text for match in matches if match.kind in (MatchKind.TEXT, MatchKind.CONTAINS)]
    return [line for text in texts for line in output_lines(text)]


def _expectations(case: Case[Script], answers: Mapping[str, Answer]) -> Iterator[tuple[ScriptStep, Expected]]:
    """Yield each step of a case with what it expects, once the reference's answers are filled in."""
    for step, reference in zip_longest(case.spec.steps, answers.get(case.key, ())):
        yield step, step.expected_given(reference)


def _find_prompts(assignment: Assignment) -> list[str]:
    """Return the string literals in the references' entries that look like prompts."""
    prompts = set()
    for entry in assignment.entries:
        for path in (assignment.reference / entry.language).glob(f"**/*{Path(entry.file).suffix}"):
            for literal in _LITERAL.finditer(decode(path.read_bytes()) if path.is_file() else ""):
                last_line = literal["text"].rpartition("\\n")[2]
                if len(last_line) > 1 and (literal["call"] or _ENDS_LIKE_PROMPT.search(last_line)):
                    prompts.add(last_line)
    return sorted(prompt for prompt in prompts if prompt.strip() and not _SAYS_NOTHING.fullmatch(prompt))


def _runs_into_text(prompt: str, line: str) -> bool:
    """Return whether a line has the prompt, with anything for its placeholders, and more text after it."""
    found = re.search(r"[^:?>]{1,40}?".join(map(re.escape, _PLACEHOLDER.split(prompt))), line)
    return bool(found and line[found.end() :])


def check_tolerances(cases: Sequence[Case[Script]], answers: Mapping[str, Answer]) -> Iterator[VerifyCheck]:
    """Warn of each step whose expected floats are not all 0, but are within the tolerance of 0."""
    warned = set()
    for step, expected in (each for case in cases for each in _expectations(case, answers)):
        for value in (expected.returns, *expected.leaves.values()):
            floats = _find_floats(value)
            if step.where not in warned and any(floats) and all(expected.tolerance.accepts(each, 0) for each in floats):
                warned.add(step.where)
                text = f"{step.where}: 0 passes for {show(value, 60)}, as it is within the tolerance"
                yield VerifyCheck(CheckStatus.WARNING, text, _TOLERANCE_ADVICE)


def _find_floats(value: object) -> list[float]:
    """Return every float in a value, through its collections and its objects' attributes."""
    floats = []
    pending = [value]
    visited = set()
    while pending:
        part = pending.pop()
        if isinstance(part, float):
            floats.append(part)
        elif isinstance(part, dict):
            pending += part.values()
        elif isinstance(part, list | tuple | set | frozenset):
            pending += part
        elif isinstance(part, Object) and part not in visited:
            visited.add(part)
            pending += attributes_of(part).values()
    return floats

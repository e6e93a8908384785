"""What a linter prints → a verdict."""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from grader.groups.context import BuiltSubmission
from grader.groups.kind import CaseOutcome
from grader.languages.linters import LinterOutput
from grader.model import notebook
from grader.model.assignment import Group, Limits
from grader.model.errors import GraderError, Location
from grader.model.hints import hint_keys_of
from grader.model.observation import Stop
from grader.model.result import PASSED, ZERO, Feedback, Judgement, Verdict
from grader.model.text import clip, format_points, pluralize
from grader.storage.assignment_files import read_data_files, read_provided_files

_LIMITS = Limits(time=120, memory=2**30, output=8 * 2**20, processes=256)
_MAX_SHOWN = 50
_FINDING = re.compile(r"^(?:\[\w+\] )?(?:\.[/\\])?([^:\n]+):(\d{1,9})(?::\d+)*:? +(?!note:)(.+)", re.MULTILINE)
_CRASH = re.compile(r"^(Traceback \(most recent call last\)|Exception in thread)", re.MULTILINE)
_JUPYTERS = re.compile(r"^\s*[%!].*", re.MULTILINE)


class _File(NamedTuple):
    text: str
    places: list[Location]  # of each of its lines in the submission


def run_linter(
    command: tuple[str, ...], per_finding: Fraction | None, group: Group, built: BuiltSubmission
) -> CaseOutcome:
    """Raises `GraderError` if the linter is missing or crashes."""
    own = _files(built.build.sources)
    assignment = built.assignment
    # Of the student's files it gets only the sources, and so none of their settings.
    files = {name: file.text.encode(errors="replace") for name, file in own.items()}
    files |= read_provided_files(assignment) | read_data_files(assignment)
    lint = built.linters().run(command, files, list(own), _LIMITS, built.runner.sandbox)
    findings = sorted(set(_findings(f"{lint.stdout}\n{lint.stderr}", own)))
    _check_run(command[0], lint, bool(findings))
    if not findings:
        return CaseOutcome(PASSED)

    reason = f"{command[0]} has {pluralize(len(findings), 'finding')}."
    credit = ZERO
    if per_finding is not None and group.amount:
        reason += f" Each costs {format_points(per_finding)}."
        credit = max(ZERO, 1 - len(findings) * per_finding / group.amount)
    shown = []
    for where, text in findings[:_MAX_SHOWN]:
        shown.append(f"{where.file} line {where.line}: {clip(text, 200)}")
        if line := built.build.source_line(where):
            shown.append(f"    {clip(line, 140)}")
    if len(findings) > _MAX_SHOWN:
        shown.append(f"… and {len(findings) - _MAX_SHOWN:,} more")
    lines = tuple(dict.fromkeys(where for where, _ in findings[:_MAX_SHOWN]))
    feedback = Feedback(reason, f"has findings of {command[0]}", trace=tuple(shown), lines=lines)
    return CaseOutcome(Judgement(Verdict.WRONG, feedback, hint_keys_of(Verdict.WRONG), credit))


def _files(sources: Mapping[str, str]) -> dict[str, _File]:
    """A notebook's cells become one file, without the lines that are for Jupyter."""
    files: dict[str, _File] = {}
    for name, text in sources.items():
        file, cell = notebook.split_cell_name(name)
        places = [Location(name, number) for number in range(1, text.count("\n") + 2)]
        if cell:
            file = f"{file.removesuffix(notebook.SUFFIX)}.py"
            text = _JUPYTERS.sub("", text).rstrip("\n") + "\n"
            places = places[: text.count("\n")]
        if file in files:
            text = f"{files[file].text}\n\n{text}"
            places = [*files[file].places, places[0], places[0], *places]
        files[file] = _File(text, places)
    return files


def _findings(output: str, files: Mapping[str, _File]) -> Iterator[tuple[Location, str]]:
    for path, line, text in _FINDING.findall(output):
        if file := files.get(path.replace("\\", "/")):
            yield file.places[min(max(int(line), 1), len(file.places)) - 1], text.strip()


def _check_run(name: str, lint: LinterOutput, has_findings: bool) -> None:
    """A status other than 0 is how a linter says that it has findings."""
    if lint.exceeded is Stop.OUTPUT and has_findings:
        return
    if lint.exceeded:
        raise GraderError(f"The linter `{name}` went over its limit of {lint.exceeded.name.lower()}.")
    if lint.status < 0 or (lint.status and (not has_findings or _CRASH.search(lint.stderr))):
        said = (lint.stderr.strip() or lint.stdout.strip())[-500:]
        raise GraderError(
            f"The linter `{name}` failed, with status {lint.status}. It must print file:line: text.\n{said}"
        )

"""Running a linter, and turning the findings that it prints into a verdict."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from grader.groups.context import BuiltSubmission
from grader.groups.kind import CaseOutcome
from grader.judge.texts import Difference
from grader.languages.linters import LinterOutput
from grader.model import notebook
from grader.model.assignment import Group, Limits
from grader.model.errors import GraderError, Location
from grader.model.observation import Stop
from grader.model.result import PASSED, ZERO
from grader.model.text import clip, format_points, pluralize
from grader.storage.assignment_files import read_data_files, read_provided_files

_LIMITS = Limits(time=120, memory=2**30, output=8 * 2**20, processes=256)
_MAX_SHOWN = 50
_FINDING = re.compile(r"^(?:\[\w+\] )?(?:\.[/\\])?([^:\n]+):(\d{1,9})(?::\d+)*:? +(?!note:)(.+)", re.MULTILINE)
_CRASH = re.compile(r"^(Traceback \(most recent call last\)|Exception in thread)", re.MULTILINE)
_JUPYTER_LINE = re.compile(r"^\s*[%!].*", re.MULTILINE)


class _LintedFile(NamedTuple):
    text: str
    places: list[Location]  # of each of its lines in the submission


def run_linter(
    command: tuple[str, ...], per_finding: Fraction | None, group: Group, built: BuiltSubmission
) -> CaseOutcome:
    """Lint the student's sources, and fail the case if there are findings. Raise `GraderError` if the linter fails.

    Each finding costs `per_finding` points or, if that is None, all of the group's.
    """
    sources = _files_to_lint(built.build.sources)
    assignment = built.assignment
    # Of the student's files it gets only the sources, and so none of their settings.
    files = {name: file.text.encode(errors="replace") for name, file in sources.items()}
    files |= read_provided_files(assignment) | read_data_files(assignment)
    output = built.linters().run(command, files, list(sources), _LIMITS, built.runner.sandbox)
    findings = sorted(set(_parse_findings(f"{output.stdout}\n{output.stderr}", sources)))
    _raise_if_linter_failed(command[0], output, bool(findings))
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
    failure = Difference(reason, f"has findings of {command[0]}").to_judgement(trace=tuple(shown), lines=lines)
    return CaseOutcome(replace(failure, credit=credit))


def _files_to_lint(sources: Mapping[str, str]) -> dict[str, _LintedFile]:
    """Return the files to give the linter. A notebook's cells become one .py file, without `%` and `!` lines."""
    files: dict[str, _LintedFile] = {}
    for name, text in sources.items():
        file, cell = notebook.split_cell_name(name)
        places = [Location(name, number) for number in range(1, text.count("\n") + 2)]
        if cell:
            file = f"{file.removesuffix(notebook.SUFFIX)}.py"
            text = _JUPYTER_LINE.sub("", text).rstrip("\n") + "\n"
            places = places[: text.count("\n")]
        if file in files:
            text = f"{files[file].text}\n\n{text}"
            places = [*files[file].places, places[0], places[0], *places]
        files[file] = _LintedFile(text, places)
    return files


def _parse_findings(output: str, files: Mapping[str, _LintedFile]) -> Iterator[tuple[Location, str]]:
    """Yield the place in the submission and the text of each `file:line: text` that is about one of `files`."""
    for path, line, text in _FINDING.findall(output):
        if file := files.get(path.replace("\\", "/")):
            number = min(max(int(line), 1), len(file.places))
            yield file.places[number - 1], text.strip()


def _raise_if_linter_failed(name: str, output: LinterOutput, has_findings: bool) -> None:
    """Raise `GraderError` if the linter crashed or went over a limit. A status above 0 may only mean findings."""
    if output.exceeded is Stop.OUTPUT and has_findings:
        return
    if output.exceeded:
        raise GraderError(f"The linter `{name}` went over its limit of {output.exceeded.name.lower()}.")
    if output.status < 0 or (output.status and (not has_findings or _CRASH.search(output.stderr))):
        message = (output.stderr.strip() or output.stdout.strip())[-500:]
        raise GraderError(
            f"The linter `{name}` failed, with status {output.status}. It must print file:line: text.\n{message}"
        )

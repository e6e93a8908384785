"""Digests of all that each part of a grade depends on. Points, hints, names and order are in none."""

import dataclasses
import hashlib
import sys
from collections import Counter
from collections.abc import Mapping, Set
from typing import Any

from grader.engine.builder import typical_run_settings
from grader.engine.cache.results import CaseKeys, Keys
from grader.engine.plan import Plan
from grader.frameworks import tool_versions
from grader.groups.context import Digests
from grader.groups.kind import Case, GradesOtherFiles, LoadedAssignment
from grader.languages.templates import Template
from grader.model.assignment import Assignment, Entry
from grader.model.errors import GraderError
from grader.storage.assignment_files import read_data_files, read_hidden_sources, read_provided_files
from grader.storage.digests import grader_files

# A change to any other package discards cached results. These only read YAML, whose meaning is in each key anyway, or
# handle results that exist already.
_NOT_GRADING_CODE = (
    "assignment/",
    "authoring/",
    "cli/",
    "course/",
    "exports/",
    "gradebook/",
    "hosted/",
    "intake/",
    "parsing/",
    "platforms/",
    "pytest_plugin/",
    "reports/",
    "sheets/",
    "web/",
)


def make_keys(plan: Plan, level: str) -> Keys:
    assignment = plan.assignment
    digests = Digests(assignment)
    digest = _Digester()
    build = digest(level, *_surroundings(assignment))
    allowances = [allowance.using for allowance in assignment.allowances]
    when_failed = digest(allowances, allowances and digests.hook_files)
    when_shrunk = digest(digests.reference, digests.hook_files) if plan.generated else ""
    repeats: Counter[str] = Counter()
    cases = {}
    for case in plan.cases:
        key = digest(build, *_circumstances(case, plan, digests), *case.kind.cache_key(case, digests))
        repeats[key] += 1  # A case may be repeated to catch code that is right only by chance.
        key += f"-{repeats[key]}"
        cases[case.key] = CaseKeys(key, f"{key}-{when_failed}", f"{key}-{when_failed}-{when_shrunk}")
    evidence = {
        group.number: digest(build, group.limits, group.manual.evidence, digests.hook_files)
        for group, _ in plan.groups
        if group.manual and group.manual.evidence
    }
    return Keys(build, cases, evidence)


def _surroundings(assignment: LoadedAssignment) -> tuple[object, ...]:
    """What finding the entry, building it and running any case depend on."""
    return (
        {name: data for name, data in sorted(grader_files().items()) if not name.startswith(_NOT_GRADING_CODE)},
        sys.version_info[:2],
        [
            (entry, _tool_versions(assignment, entry), read_hidden_sources(assignment, entry))
            for entry in assignment.entries
        ],
        [Template(assignment, entry).digests for entry in assignment.entries],
        sorted({group.kind.patterns for group in assignment.groups if isinstance(group.kind, GradesOtherFiles)}),
        assignment.api,
        read_data_files(assignment),
        dict(sorted(read_provided_files(assignment).items())),
        typical_run_settings(assignment),
        (assignment.limits, assignment.code_time, assignment.packages, assignment.setup),
        (assignment.calls_code, assignment.has_suites, assignment.lenient, assignment.cut_at),
    )


def _tool_versions(assignment: Assignment, entry: Entry) -> str:
    try:
        return tool_versions(assignment, entry)
    except GraderError:  # Only a submission in that language fails by it.
        return ""


def _circumstances(case: Case[Any], plan: Plan, digests: Digests) -> tuple[object, ...]:
    """A student bundle has the reference's answers in place of the reference."""
    answer = None
    if case.needs_answer:
        answer = plan.answer_for(case) if plan.assignment.bundle_data else digests.reference
    return case.kind.syntax.key, case.limits._replace(timeouts=0), case.group.hidden, answer


class _Digester:
    """Unlike `repr`, it gives the same in every process, and reads a part that many cases share only once."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[object, str]] = {}  # Holding each part keeps its id its own.

    def __call__(self, *parts: object) -> str:
        for part in parts:
            if id(part) not in self._known:
                self._known[id(part)] = part, _digest(_spelled(part).encode(errors="backslashreplace"))
        return _digest(" ".join(self._known[id(part)][1] for part in parts).encode())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def _spelled(value: object) -> str:
    if isinstance(value, str | int | float | None):
        return repr(value)
    if isinstance(value, bytes):
        parts = [_digest(value)]
    elif isinstance(value, tuple | list):
        parts = list(map(_spelled, value))
    elif isinstance(value, Mapping):
        parts = list(map(_spelled, value.items()))
    elif isinstance(value, Set):
        parts = sorted(map(_spelled, value))
    elif dataclasses.is_dataclass(value):
        parts = [_spelled(getattr(value, field.name)) for field in dataclasses.fields(value)]
    else:
        return repr(value)
    return f"{type(value).__name__}({','.join(parts)})"

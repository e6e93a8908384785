"""Cache keys: digests of all that each part of a grade depends on. Points, hints, names and order are in none."""

import dataclasses
import hashlib
import sys
from collections import Counter
from collections.abc import Mapping, Set
from typing import Any

from grader.engine.builder import typical_run_settings
from grader.engine.cache.results import CacheKeys, CaseKeys
from grader.engine.plan import Plan
from grader.frameworks import tool_versions
from grader.groups.context import Digests
from grader.groups.kind import Case, GradesOtherFiles, LoadedAssignment
from grader.languages.templates import Template
from grader.model import wire
from grader.model.assignment import Assignment, Entry
from grader.model.errors import GraderError
from grader.model.objects import Object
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
    "site/",
    "web/",
)


def make_keys(plan: Plan, level: str) -> CacheKeys:
    """Return the cache keys of the plan's build, cases and evidence, at the isolation level `level`."""
    assignment = plan.assignment
    digests = Digests(assignment)
    digest = _Digester()
    build = digest(level, *_build_inputs(assignment))
    allowances = [allowance.using for allowance in assignment.allowances]
    when_failed = digest(allowances, digests.hook_files if allowances else None)
    when_shrunk = digest(when_failed, digests.reference, digests.hook_files) if plan.generated else when_failed
    repeats: Counter[str] = Counter()
    cases = {}
    for case in plan.cases:
        key = digest(build, *_case_inputs(case, plan, digests), *case.kind.cache_key(case, digests))
        repeats[key] += 1  # A case may be repeated to catch code that is right only by chance.
        key += f"-{repeats[key]}"
        cases[case.key] = CaseKeys(f"passed {key}", f"judged {key}-{when_failed}", f"shrunk {key}-{when_shrunk}")
    evidence = {
        group.number: "gathered " + digest(build, group.limits, group.manual.evidence, digests.hook_files)
        for group in plan.groups
        if group.manual and group.manual.evidence
    }
    return CacheKeys(f"built {build}", cases, evidence)


def _build_inputs(assignment: LoadedAssignment) -> tuple[object, ...]:
    """Return everything, besides the submission, that locating the entry, building it and every case depend on."""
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
    """Return the versions of the tools that build and run the entry, or "" if they are not installed."""
    try:
        return tool_versions(assignment, entry)
    except GraderError:  # Only a submission in that language fails by it.
        return ""


def _case_inputs(case: Case[Any], plan: Plan, digests: Digests) -> tuple[object, ...]:
    """Return what a case of any kind depends on: its kind, limits, visibility and the reference's answer.

    The answer is represented by the reference's digest, except in a student bundle, which has only the answers.
    """
    answer = None
    if case.needs_answer:
        answer = plan.answer_for(case) if plan.assignment.bundle_data else digests.reference
    return case.kind.syntax.key, case.limits._replace(timeouts=0), case.group.hidden, answer


class _Digester:
    """Digests values the same way in every process. A value that many cases share is hashed only once."""

    def __init__(self) -> None:
        self._hash_by_id: dict[int, tuple[object, str]] = {}  # It keeps a reference, so that no id is reused.

    def __call__(self, *parts: object) -> str:
        """Return one digest of all the parts, in order."""
        for part in parts:
            if id(part) not in self._hash_by_id:
                self._hash_by_id[id(part)] = part, _short_hash(_canonical_text(part).encode(errors="backslashreplace"))
        return _short_hash(" ".join(self._hash_by_id[id(part)][1] for part in parts).encode())


def _short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def _canonical_text(value: object) -> str:
    """Return a text like `repr(value)` that is the same in every process: sets are sorted, and bytes hashed."""
    if isinstance(value, str | int | float | None):
        return repr(value)
    if isinstance(value, bytes):
        parts = [_short_hash(value)]
    elif isinstance(value, tuple | list):
        parts = list(map(_canonical_text, value))
    elif isinstance(value, Mapping):
        parts = list(map(_canonical_text, value.items()))
    elif isinstance(value, Set):
        parts = sorted(map(_canonical_text, value))
    elif isinstance(value, Object):  # Its `repr` has only its class.
        parts = [repr(wire.encode_with_objects(value))]
    elif dataclasses.is_dataclass(value):
        parts = [_canonical_text(getattr(value, field.name)) for field in dataclasses.fields(value)]
    else:
        return repr(value)
    return f"{type(value).__name__}({','.join(parts)})"

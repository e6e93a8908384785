"""The kinds of group. A new kind is a folder here, and a line in `KINDS`."""

from pkgutil import resolve_name

from grader.groups.kind import AnyKind

# By the YAML key that selects each kind. A run imports only the kinds that its assignment uses.
KINDS = {
    "tests": "grader.groups.cases:CasesKind",
    "suite": "grader.groups.suites:SuiteKind",
    "doctests": "grader.groups.doctests:DoctestsKind",
    "inputs": "grader.groups.inputs:InputsKind",
    "student_tests": "grader.groups.student_tests:StudentTestsKind",
    "lint": "grader.groups.lint:LintKind",
    "rule": "grader.groups.rules:RuleKind",
    "manual": "grader.groups.manual:ManualKind",
}


def import_kind(key: str) -> type[AnyKind]:
    """Import and return the `GroupKind` class that this YAML key selects."""
    kind: type[AnyKind] = resolve_name(KINDS[key])
    return kind


def import_all_kinds() -> list[type[AnyKind]]:
    return [import_kind(key) for key in KINDS]

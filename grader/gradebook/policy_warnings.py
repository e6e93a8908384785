"""Warnings for staff about a class's policy: the settings that have no effect, and the totals that it holds."""

from collections.abc import Iterable, Mapping

from grader.gradebook.book import StudentRecord
from grader.gradebook.lateness import TIMES_SHEET, HoldReason, has_lateness_data, platform_reports_lateness
from grader.model.policy import Policy
from grader.model.students import Student
from grader.model.text import clip

_MAX_NAMES_LENGTH = 300


def unused_setting_warnings(policy: Policy, records: Mapping[Student, StudentRecord]) -> list[str]:
    """Return a warning for each reason why a part of the policy, or a sheet, can have no effect on this class."""
    has_times_sheet = any(record.submitted for record in records.values())
    uncounted = _without_attempt_count(records) if policy.limits_attempts else []
    warnings = _missing_key_warnings(policy, records) if has_lateness_data(records) else []
    if uncounted and has_times_sheet:
        warnings.append(f"`attempts` has no effect on those whom --times leaves out: {_join_names(uncounted)}")
    return warnings + _missing_data_warnings(policy, records, lacks_counts=bool(uncounted) and not has_times_sheet)


def held_total_warnings(held: Iterable[tuple[str, HoldReason]]) -> list[str]:
    """Take students' keys with the reasons that hold their totals, and return one warning for each reason."""
    students: dict[HoldReason, list[str]] = {}
    for key, hold in held:
        students.setdefault(hold, []).append(key)
    return [f"Held, because {hold.reason}: {_join_names(keys)}. {hold.advice}" for hold, keys in students.items()]


def _missing_key_warnings(policy: Policy, records: Mapping[Student, StudentRecord]) -> list[str]:
    """Return a warning if a setting or a sheet has no effect because assignment.yaml lacks `due` or `late`."""
    has_own_dates = any(attempt.due or attempt.early_due for student in records for attempt in student.attempts)
    if not (policy.due or has_own_dates or platform_reports_lateness(records)):
        unused = []
        if policy.has_penalty:
            unused.append("`late`")
        if any(record.submitted for record in records.values()) and not policy.limits_attempts:
            unused.append("--times")
        return [f"{_no_effect_phrase(unused)} without `due`. Add that to assignment.yaml."] if unused else []
    if any(record.due for record in records.values()) and not policy.has_penalty:
        return ["--extensions changes no grade, as assignment.yaml has no `late`."]
    return []


def _missing_data_warnings(policy: Policy, records: Mapping[Student, StudentRecord], lacks_counts: bool) -> list[str]:
    """Return one warning about all the settings that have no effect as the download lacks times or attempt counts."""
    unused, lacking = [], []
    advice = f"Give {TIMES_SHEET}"
    if not has_lateness_data(records):
        if policy.due:
            unused.append("`due`")
        if policy.has_penalty:
            unused.append("`late`")
        if any(record.due for record in records.values()):
            unused.append("--extensions")
        if unused:
            lacking.append("when work was handed in")
    if lacks_counts:
        unused.append("`attempts`")
        lacking.append("how many attempts there were")
        advice += ", and a row for each attempt"
    if not unused:
        return []
    return [f"{_no_effect_phrase(unused)}: the download does not say {', or '.join(lacking)}. {advice}."]


def _without_attempt_count(records: Mapping[Student, StudentRecord]) -> list[str]:
    """Return the keys of the students of whom neither the download nor --times says how often they handed in."""
    dated = {attempt for student, record in records.items() if record.submitted for attempt in student.attempts}
    return [
        student.person.key
        for student in records
        if not all(each.version or each.time or each in dated for each in student.attempts)
    ]


def _join_names(keys: list[str]) -> str:
    return clip(", ".join(keys), _MAX_NAMES_LENGTH)


def _no_effect_phrase(names: list[str]) -> str:
    """Return "a has no effect", or "a, b and c have no effect"."""
    *others, last = names
    return f"{', '.join(others)} and {last} have no effect" if others else f"{last} has no effect"

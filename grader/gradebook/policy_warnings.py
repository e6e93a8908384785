"""Warnings for staff about a class's policy: the settings that have no effect, and the totals that it holds."""

from collections.abc import Iterable, Mapping

from grader.gradebook.book import StudentRecord
from grader.gradebook.lateness import TIMES_SHEET, has_lateness_data, platform_reports_lateness
from grader.gradebook.rows import GradeRow
from grader.model.grouping import group_pairs
from grader.model.policy import Policy
from grader.model.students import Student
from grader.model.text import list_names


def unused_setting_warnings(policy: Policy, records: Mapping[Student, StudentRecord]) -> list[str]:
    """Return a warning for each reason why a part of the policy, or a sheet, can have no effect on this class."""
    has_times_sheet = any(record.submitted for record in records.values())
    has_extensions = any(record.due for record in records.values())
    has_own_dates = any(attempt.due or attempt.early_due for student in records for attempt in student.attempts)
    warnings = []
    needing_times: dict[str, object] = {}
    if not has_lateness_data(records):
        needing_times = {"`due`": policy.due, "`late`": policy.has_late_rules, "--extensions": has_extensions}
    elif not (policy.due or has_own_dates or platform_reports_lateness(records)):
        needing_due = {"`late`": policy.has_late_rules, "--times": has_times_sheet and not policy.limits_attempts}
        warnings += _no_effect(needing_due, " without `due`. Add that to assignment.yaml.")
    elif has_extensions and not policy.has_late_rules:
        warnings.append("--extensions changes no grade, as assignment.yaml has no `late`.")

    uncounted = _without_attempt_count(records) if policy.limits_attempts else []
    if uncounted and has_times_sheet:
        warnings.append(f"`attempts` has no effect on those whom --times leaves out: {list_names(uncounted)}")
    needing_times["`attempts`"] = uncounted and not has_times_sheet
    cause = f": the download lacks the times of the attempts. Give {TIMES_SHEET}, and a row for each attempt."
    return warnings + _no_effect(needing_times, cause)


def held_total_warnings(rows: Iterable[GradeRow]) -> list[str]:
    """Return one warning for each reason that holds a total, with the students whom it holds."""
    students = group_pairs((hold, row.key) for row in rows for hold in row.hold_reasons)
    return [f"Held, because {hold.reason}: {list_names(keys)}. {hold.advice}" for hold, keys in students.items()]


def undated_work_warnings(policy: Policy, students: Iterable[Student], first_dated_arrival: int | None) -> list[str]:
    """Return a warning about those whose work came in downloads without times, if a later download has times."""
    keys = [
        student.person.key
        for student in students
        if student.attempts and all(each.arrival < (first_dated_arrival or 0) for each in student.attempts)
    ]
    text = f"No time was given with the work of these, so it counts as on time: {list_names(keys)}."
    return [f"{text} To date it, give {TIMES_SHEET}."] if keys and policy.has_late_rules else []


def _without_attempt_count(records: Mapping[Student, StudentRecord]) -> list[str]:
    """Return the keys of the students of whom neither the download nor --times says how often they handed in."""
    dated = {attempt for student, record in records.items() if record.submitted for attempt in student.attempts}
    return [
        student.person.key
        for student in records
        if not all(each.version or each.time or each in dated for each in student.attempts)
    ]


def _no_effect(settings: Mapping[str, object], cause: str) -> list[str]:
    """Return a warning like "a and b have no effect" + `cause`, about the settings whose value is true, if any is."""
    names = [name for name, is_set in settings.items() if is_set]
    if len(names) > 1:
        return [f"{', '.join(names[:-1])} and {names[-1]} have no effect{cause}"]
    return [f"{name} has no effect{cause}" for name in names]

"""What a student is told about an upload: its receipt, its place in the queue, and its result."""

from collections.abc import Collection
from dataclasses import replace

from grader.gradebook.site_records import Upload
from grader.model.result import ZERO, CaseResult, Feedback, Part, Result, Verdict, sum_max_scores
from grader.model.text import pluralize
from grader.site.grading.messages import EVERY_ASSIGNMENT
from grader.site.messages import UploadStatus
from grader.site.schedule import Schedule, describe_lateness, format_moment
from grader.site.state import Site
from grader.visibility.results import VISIBLE, latest_visibility

_WHEN_SHOWN = {
    "after_due_date": "you will see after the due date, and any time for late work",
    "after_published": "you will see with your released feedback",
    "hidden": "are not shown here",
}
_GRADED_PARTS = (Part.AUTOMATIC, Part.MANUAL)
_GRADER_FAILED = Feedback(
    "This cost no attempt. A hand-in that counts is graded again. If a check keeps failing, tell staff."
)


def upload_status(site: Site, schedule: Schedule, upload: Upload, paused: Collection[str] = ()) -> UploadStatus:
    """Return all that the student may know of an upload. The queue skips the `paused` assignments."""
    result = visible_result(site, schedule, upload)
    progress = _describe_outcome(site, schedule, upload, result) if result else _describe_place(site, upload, paused)
    return UploadStatus(upload.number, _write_receipt(site, schedule, upload), progress, result)


def visible_result(site: Site, schedule: Schedule, upload: Upload) -> Result | None:
    """Return the student's view of an upload's latest result, which a regrade or a fix may have changed."""
    if not (outcome := site.outcome_of(upload)):
        return None
    name, visibility = outcome.result, outcome.tests_visibility
    info = site.class_info(upload.assignment)
    if info and (in_class := site.result_digests.of(upload.assignment).get(upload.attempt_id)):
        name, visibility = in_class, info.tests_visibility
    result = replace(site.read_result(name), submission=schedule.student)

    if result.withheld:  # It is free, so it must tell nothing of the hidden cases. Its reason is for staff.
        entry = CaseResult("The grader", "The grader", False, Verdict.GRADER_ERROR, ZERO, ZERO, _GRADER_FAILED)
        return replace(result, cases=(entry,), notes=(), unseen=None).for_student()
    visibility = latest_visibility([visibility, schedule.policy.hidden_results])
    if not _are_hidden_results_shown(visibility, schedule):
        result = _without_hidden_cases(result, _WHEN_SHOWN[visibility])
    elif result.is_unbuilt:  # The verdicts could be made to spell out hidden inputs, at no cost.
        result = _without_hidden_cases(result, "are not shown for work that does not build")
    return result.for_student()


def _without_hidden_cases(result: Result, why: str) -> Result:
    if not (hidden := [case for case in result.cases if case.hidden]):
        return result
    automatic, manual = (sum_max_scores([each for each in hidden if each.part is part]) for part in _GRADED_PARTS)
    public = tuple(case for case in result.cases if not case.hidden)
    return replace(result, cases=public, unseen=(automatic, manual), why_unseen=why)


def released_result(site: Site, schedule: Schedule) -> Result | None:
    """Return the student's released feedback. It shows no hidden case in full while they can still hand in."""
    if not schedule.feedback:
        return None
    result = site.read_result(schedule.feedback.result)
    if schedule.is_closed or not any(case.is_revealed for case in result.cases):
        return result
    note = "Hidden cases are shown in full once you can no longer hand in."
    return replace(result.for_student(), notes=(*result.notes, note))


def _are_hidden_results_shown(visibility: str, schedule: Schedule) -> bool:
    """Return whether the time that `visibility` names has come. As on Gradescope, late work delays the due date."""
    if visibility == "after_due_date" and schedule.policy.due:
        return schedule.is_closed or (schedule.is_late and not schedule.closes)
    return visibility == VISIBLE or (visibility != "hidden" and bool(schedule.feedback))


def _write_receipt(site: Site, schedule: Schedule, upload: Upload) -> tuple[str, ...]:
    time = format_moment(upload.time, schedule.policy, seconds=True)
    if upload.is_check:
        return f"Checked at {time}. This is not handed in.", *upload.notes
    by = f" by {site.name_of(upload.student)}" if len(schedule.team) > 1 else ""
    lateness = describe_lateness(site, schedule, upload.time)
    late = [f"This is {lateness} if it is the one that counts. The score here is before that."] if lateness else []
    return f"Handed in{by} at {time}. Receipt: {upload.receipt}.", *late, *upload.notes


def _describe_place(site: Site, upload: Upload, paused: Collection[str]) -> str:
    if upload.assignment in paused or EVERY_ASSIGNMENT in paused:
        return "Grading is paused until staff have mended something. Your files and their time are safe."
    ahead = [each for each in site.waiting() if each.assignment not in paused].index(upload)
    return f"In the queue, behind {pluralize(ahead, 'other upload')}." if ahead else "It is being graded."


def _describe_outcome(site: Site, schedule: Schedule, upload: Upload, result: Result) -> str:
    """Return a sentence about the attempt that a graded upload has cost."""
    if upload.is_check or result.withheld:
        return ""
    if upload in schedule.attempts:
        number, limit = schedule.attempts.index(upload) + 1, schedule.policy.attempts or 0
        return f"This is attempt {number}{f' of {limit}' if number <= limit else ''}."  # Partners may have had more.
    if result.is_unbuilt:
        return "It does not build, so it cost no attempt. It counts only if you hand in nothing that builds."
    return "It cost no attempt."

"""Taking a student's files, within the limits that keep one student from filling the queue or the disk."""

from datetime import datetime, timedelta
from http import HTTPStatus

from grader.gradebook.site_records import Upload
from grader.gradebook.submissions import work_digest
from grader.model.submission import Submission
from grader.model.text import format_size
from grader.site.errors import Missing, Refusal
from grader.site.schedule import Schedule, open_schedule
from grader.site.state import Site

MAX_UPLOAD_BYTES = 20 * 2**20
MAX_UNPACKED_BYTES = 50 * 2**20
# These apply to one student in one assignment, and to hand-ins and checks separately.
MAX_STORED_BYTES = 200 * 2**20
_SMALL_UPLOAD = 2**20  # is taken even past that, so that nobody is locked out
MAX_PER_HOUR = 60
MAX_WAITING_HAND_INS, MAX_WAITING_CHECKS = 5, 1


def accept_upload(
    site: Site, student: str, assignment: str, submission: Submission, time: datetime, is_check: bool
) -> tuple[Upload, bool]:
    """Store the files that came at `time`, which puts them in the queue. Return the upload, and whether it is new.

    The team's latest hand-in is not stored again, so that repeating it after a lost receipt costs nothing.
    """
    schedule = open_schedule(site, student, assignment, time)
    if submission.problem or not submission.files:
        reason = submission.problem or " ".join(submission.notes[:3]) or "Compiled and hidden files do not count."
        raise Refusal(f"There is nothing to grade in this upload. {reason}", HTTPStatus.BAD_REQUEST)
    work = work_digest(submission.files)
    if not is_check and _repeats_latest(site, schedule, work):
        return schedule.hand_ins[-1], False
    if not is_check and schedule.why_no_hand_in:
        raise Refusal(schedule.why_no_hand_in)

    table = site.checks if is_check else site.hand_ins
    number = len(site.hand_ins.of(assignment)) + len(site.checks.of(assignment)) + 1
    size = sum(map(len, submission.files.values()))
    upload = Upload(assignment, number, student, time, work, size, submission.notes, is_check)
    _enforce_limits(site, upload, site.uploads_of(student, assignment, is_check))
    site.files.save(work, submission.files)
    table.put(assignment, str(number), upload)
    return upload, True


def _repeats_latest(site: Site, schedule: Schedule, work: str) -> bool:
    """Return whether these are the files of the team's latest hand-in, and no download has come after that."""
    if not schedule.hand_ins or schedule.hand_ins[-1].work != work:
        return False
    in_class = site.credits(schedule.assignment).get(schedule.student, ())
    on_site = {each.attempt_id for each in schedule.hand_ins}
    return schedule.hand_ins[-1].attempt_id not in in_class or in_class[-1] in on_site


def _enforce_limits(site: Site, new: Upload, earlier: list[Upload]) -> None:
    """Refuse an upload that is over a limit, given the student's `earlier` ones of its kind."""
    kind, max_waiting = ("checks", MAX_WAITING_CHECKS) if new.is_check else ("hand-ins", MAX_WAITING_HAND_INS)
    if sum(not site.outcome_of(each) for each in earlier) >= max_waiting:
        text = f"Only {max_waiting} of your {kind} can wait in the queue at a time. Wait for a result first."
        raise Refusal(text, HTTPStatus.TOO_MANY_REQUESTS)
    if sum(each.time > new.time - timedelta(hours=1) for each in earlier) >= MAX_PER_HOUR:
        raise Refusal(f"The limit is {MAX_PER_HOUR} {kind} in an hour. Try again later.", HTTPStatus.TOO_MANY_REQUESTS)
    stored = sum({each.work: each.size for each in earlier if each.work != new.work}.values())
    if stored + new.size > MAX_STORED_BYTES and new.size > _SMALL_UPLOAD:
        text = f"Your {kind} here have passed {format_size(MAX_STORED_BYTES)} in all. Leave out the large files."
        raise Refusal(text, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)


def find_upload(site: Site, schedule: Schedule, number: int) -> Upload:
    """Return one of the team's hand-ins, or of the student's checks. Raise Missing for any other."""
    for upload in (*schedule.hand_ins, *site.uploads_of(schedule.student, schedule.assignment, is_check=True)):
        if upload.number == number:
            return upload
    raise Missing

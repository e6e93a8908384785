"""Students' requests for regrades, and staff's flags. Both stay in the staff's queue until somebody settles them."""

from datetime import datetime

from grader.course.release import release_again
from grader.gradebook.marks import LATE_PENALTY
from grader.gradebook.site_records import Reply, Request
from grader.model.errors import UsageError
from grader.site.errors import Missing, Refusal, require_text
from grader.site.schedule import Schedule, open_schedule
from grader.site.state import Site

MAX_REQUESTS_PER_ITEM = 3


def requests_of(site: Site, assignment: str, student: str) -> dict[str, Request]:
    """Return the student's requests and the flags on their work by key, oldest first."""
    found = [pair for pair in site.requests.of(assignment).items() if site.current_id(pair[1].student) == student]
    return dict(sorted(found, key=lambda pair: pair[1].time))


def regrade_requests(site: Site, schedule: Schedule) -> list[Request]:
    """Return the student's own requests, without the flags."""
    return [each for each in requests_of(site, schedule.assignment, schedule.student).values() if each.item]


def disputable_items(site: Site, schedule: Schedule) -> list[str]:
    """Return the items of the student's released feedback for which they can ask for a regrade now."""
    if not schedule.feedback:
        return []
    result = site.read_result(schedule.feedback.result)
    items = [*dict.fromkeys(case.group for case in result.cases), *([LATE_PENALTY] if result.late_penalty else [])]
    earlier = regrade_requests(site, schedule)
    return [
        item
        for item in items
        if all(each.reply for each in earlier if each.item == item)
        and sum(each.item == item for each in earlier) < MAX_REQUESTS_PER_ITEM
    ]


def ask_for_regrade(site: Site, student: str, assignment: str, item: str, text: str, now: datetime) -> None:
    if item not in disputable_items(site, open_schedule(site, student, assignment, now)):
        raise Refusal(
            "You can ask about an item of your released feedback once your last request for it is settled, "
            f"up to {MAX_REQUESTS_PER_ITEM} times."
        )
    _add(site, assignment, Request(student, student, now, require_text(text, "Say what you think is wrong."), item))


def raise_flag(site: Site, author: str, assignment: str, student: str, text: str, now: datetime) -> None:
    _add(site, assignment, Request(student, author, now, require_text(text, "Say what needs a look.")))


def _add(site: Site, assignment: str, request: Request) -> None:
    site.requests.put(assignment, str(len(site.requests.of(assignment)) + 1), request)


def settle(site: Site, assignment: str, key: str, request: Request | None, reply: Reply) -> None:
    """Settle a request or a flag. With the reply to a request, the student gets their grade as it is now."""
    if not request:
        raise Missing
    if request.reply:
        raise Refusal(f"{site.name_of(request.reply.author)} has settled this meanwhile.")
    reply = reply._replace(text=require_text(reply.text, "Say what you decided, and why."))
    if request.item:
        try:
            release_again(site.records, assignment, site.current_id(request.student))
        except UsageError as error:
            raise Refusal(
                f"The student would get an outdated grade with your reply, so it is not sent. {error}"
            ) from None
    site.requests.put(assignment, key, request._replace(reply=reply))

"""Exceptions that an instructor grants on the site. They count as rows of the course's sheet do."""

from http import HTTPStatus

from grader.gradebook.database import COURSE
from grader.gradebook.exceptions import ALL
from grader.gradebook.site_records import Grant
from grader.model.errors import AuthorError
from grader.site.errors import Missing, Refusal, require_text
from grader.site.state import Site


def add_grant(site: Site, grant: Grant) -> None:
    """Store an exception, unless it is invalid or contradicts another."""
    if grant.assignment not in (ALL, *site.course.policies):
        raise Refusal("Choose an assignment.", HTTPStatus.BAD_REQUEST)
    student = require_text(grant.student, "Say whom it is for.")
    account = site.find_account(student)  # An id is kept when a name or an address changes.
    grant = grant._replace(
        student=account.id if account and not account.is_staff else student,
        change=require_text(grant.change, "Say what changes."),
        reason=grant.reason.strip() and require_text(grant.reason, ""),
    )
    number = str(site.grants.version + 1)  # It is never used again, so an old page cannot take back another.
    try:
        site.records.check_grants({**site.grants.of(COURSE), number: grant})
    except AuthorError as error:
        raise Refusal(" ".join(each.text for each in error.problems), HTTPStatus.BAD_REQUEST) from None
    site.grants.put(COURSE, number, grant)


def remove_grant(site: Site, number: str) -> None:
    if number not in site.grants.of(COURSE):
        raise Missing
    site.grants.put(COURSE, number, None)

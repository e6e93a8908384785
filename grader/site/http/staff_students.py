"""What staff do about one student: look at their attempts, settle requests, raise flags, and fix and regrade."""

from typing import Any

from aiohttp import web
from markupsafe import escape

from grader.gradebook.class_store import StoredSubmission
from grader.gradebook.database import now
from grader.gradebook.site_records import Reply
from grader.site import fixes, partners, progress, requests, staff_queue
from grader.site.errors import Missing
from grader.site.http.visit import Access, Routes, Visit, download
from grader.site.schedule import find_schedule
from grader.site.state import Site
from grader.storage.archives import zip_files
from grader.web.views import page_id

STUDENT = "/staff/{assignment}/students/{student}"
_ATTEMPT = STUDENT + "/attempts/{attempt}"
routes = Routes()


def student_of(visit: Visit, site: Site) -> str:
    """Return the key of the student whose page id the path has, even if they have dropped. Or raise Missing."""
    students = [account.id for account in site.accounts.values() if not account.is_staff]
    for key in (*students, *site.student_records.of(visit.require_assignment(site))):
        if page_id(key) == visit.request.match_info["student"]:
            return key
    raise Missing


def back_to_student(visit: Visit) -> web.Response:
    return visit.redirect("staff", visit.assignment, "students", visit.request.match_info["student"])


def _attempt_of(visit: Visit, site: Site) -> StoredSubmission:
    return fixes.find_attempt(site, visit.assignment, student_of(visit, site), visit.request.match_info["attempt"])


@routes.add("GET", STUDENT, Access.STAFF)
async def show_student(visit: Visit) -> web.Response:
    def read(site: Site) -> dict[str, Any]:
        key, name = student_of(visit, site), visit.assignment
        schedule, attempts = find_schedule(site, key, name, now()), fixes.attempts_of(site, name, key)
        graded = site.result_digests.of(name)
        return {
            "schedule": schedule,
            "page_id": page_id(key),
            "progress": progress.class_progress(site, name).students.get(key),
            "attempts": [each.attempt for each in attempts],
            "uploads": {each.attempt_id: each for each in schedule.hand_ins},
            "results": {each.attempt.id: site.read_result(graded[each.attempt.id]) for each in attempts},
            "fixes": dict(site.fixes.of(name)),
            "requests": staff_queue.requests_and_flags(site, name, key),
            "has_new_work": site.has_new_work(name),
            "has_agreed_pair": partners.has_agreed_pair(site, name, key),
            "name_of": {account.id: account.name for account in site.accounts.values()}.get,
        }

    return visit.page("student", **await visit.services.slow.read(read))


@routes.add("POST", STUDENT + "/requests/{key}", Access.STAFF)
async def settle_request(visit: Visit) -> web.Response:
    def write(site: Site) -> None:
        request = staff_queue.requests_and_flags(site, visit.assignment, student_of(visit, site)).get(key)
        requests.settle(site, visit.assignment, key, request, reply)

    key, reply = visit.request.match_info["key"], Reply(visit.account.id, now(), (await visit.form())["text"])
    await visit.services.slow.write(write)
    return back_to_student(visit)


@routes.add("POST", STUDENT + "/flags", Access.STAFF)
async def raise_flag(visit: Visit) -> web.Response:
    text = (await visit.form())["text"]
    await visit.services.write(
        lambda site: requests.raise_flag(site, visit.account.id, visit.assignment, student_of(visit, site), text, now())
    )
    return back_to_student(visit)


@routes.add("GET", _ATTEMPT + "/files", Access.STAFF)
async def download_attempt(visit: Visit) -> web.Response:
    def read(site: Site) -> web.Response:
        files = site.files.read(_attempt_of(visit, site).work)
        return download(zip_files(files), f"{visit.assignment}-{student_of(visit, site)}.zip")

    return await visit.services.slow.read(read)


@routes.add("GET", _ATTEMPT + "/fix", Access.STAFF)
async def show_fix_form(visit: Visit) -> web.Response:
    def read(site: Site) -> dict[str, Any]:
        key, stored = student_of(visit, site), _attempt_of(visit, site)
        files = fixes.editable_files(site.files.read(stored.work))
        return {
            "schedule": find_schedule(site, key, visit.assignment, now()),
            "page_id": page_id(key),
            "name": site.name_of(key),
            "attempt": stored.attempt,
            "fix": site.fixes.of(visit.assignment).get(stored.attempt.id),
            # As Markup, a text keeps its control characters, which the templates would show as escapes.
            "files": [(each.name, escape(fixes.shown_text(each)), each.text.count("\n") + 2) for each in files],
        }

    return visit.page("fix", **await visit.services.slow.read(read))


@routes.add("POST", _ATTEMPT + "/fix", Access.STAFF)
async def save_fix(visit: Visit) -> web.Response:
    def write(site: Site) -> None:
        stored = _attempt_of(visit, site)
        fixes.make_fix(site, visit.assignment, stored, edited, form["charge"], form["reason"], visit.account.id)

    form = await visit.form()
    count = sum(name.startswith("text-") for name in form)
    edited = [fixes.EditedFile(form[f"name-{number}"], form[f"text-{number}"]) for number in range(count)]
    await visit.services.write(write)
    return back_to_student(visit)


@routes.add("POST", _ATTEMPT + "/fix/remove", Access.STAFF)
async def remove_fix(visit: Visit) -> web.Response:
    await visit.services.write(lambda site: site.fixes.put(visit.assignment, _attempt_of(visit, site).attempt.id, None))
    return back_to_student(visit)

"""A student's pages: their assignments, their partner, and their released feedback."""

import mimetypes
from typing import Any

from aiohttp import web
from markupsafe import Markup

from grader.gradebook.database import now
from grader.gradebook.output_dir import file_version
from grader.reports import html
from grader.site import handouts, partners, requests, results
from grader.site.errors import Missing
from grader.site.http.visit import Access, Routes, Visit, download
from grader.site.messages import OpenAssignment
from grader.site.schedule import Schedule, describe_lateness, find_schedule, open_assignments, open_schedule
from grader.site.standing import find_standing
from grader.site.state import Site
from grader.site.uploads import MAX_UPLOAD_BYTES
from grader.storage.serialization import to_data
from grader.submission.paths import IGNORED_NAMES

_MAX_LISTED = 20  # of a student's latest uploads, with their scores
routes = Routes()


def schedule_of(visit: Visit, site: Site) -> Schedule:
    """Return the visitor's schedule in the assignment that the path names. Raise Missing unless that is open."""
    return open_schedule(site, visit.account.id, visit.assignment, now())


async def home(visit: Visit) -> web.Response:
    def read(site: Site) -> dict[str, Any]:
        time = now()
        schedules = [find_schedule(site, visit.account.id, name, time) for name in open_assignments(site, time)]
        return {"schedules": schedules, "standing": find_standing(site, visit.account.id, schedules)}

    return visit.page("student_home", **await visit.services.quick.read(read))


@routes.add("GET", "/api/assignments", Access.STUDENT)
async def list_assignments(visit: Visit) -> web.Response:
    def read(site: Site) -> list[OpenAssignment]:
        return [OpenAssignment(name, site.course.titles[name]) for name in open_assignments(site, now())]

    return web.json_response(to_data(await visit.services.quick.read(read)))


@routes.add("GET", "/assignments/{assignment}", Access.STUDENT)
async def show_assignment(visit: Visit) -> web.Response:
    def read(site: Site) -> dict[str, Any]:
        schedule = schedule_of(visit, site)
        checks = site.uploads_of(schedule.student, schedule.assignment, is_check=True)[-1:]
        uploads = sorted([*schedule.hand_ins, *checks], key=lambda each: (each.time, each.number), reverse=True)
        choice = partners.find_choice(site, schedule)
        people = (*schedule.team, *choice.invitations, choice.named, *(each.student for each in uploads))
        return {
            "schedule": schedule,
            "lateness": describe_lateness(site, schedule, schedule.now),
            "standing": find_standing(site, schedule.student, []),
            "uploads": uploads,
            "results": {each.number: results.visible_result(site, schedule, each) for each in uploads[:_MAX_LISTED]},
            "choice": choice,
            "names": {each: site.name_of(each) for each in people},
            "statement": _statement(visit, site),
            "languages": handouts.handout_languages(site.course.folder, schedule.assignment),
        }

    values = await visit.services.quick.read(read)
    return visit.page("assignment", max_bytes=MAX_UPLOAD_BYTES, ignored_names=sorted(IGNORED_NAMES), **values)


def _statement(visit: Visit, site: Site) -> Markup:
    path = handouts.statement_path(site.course.folder, visit.assignment)
    pictures = visit.url("assignments", visit.assignment, "pictures")
    return site.cached(path, file_version(path), lambda: handouts.render_statement(path, pictures))


@routes.add("GET", "/assignments/{assignment}/pictures/{name}", Access.STUDENT)
async def show_picture(visit: Visit) -> web.Response:
    def read(site: Site) -> web.Response:
        assignment = schedule_of(visit, site).assignment
        path = handouts.find_picture(site.course.folder, assignment, visit.request.match_info["name"])
        return web.Response(body=path.read_bytes(), content_type=mimetypes.guess_type(path)[0])

    return await visit.services.quick.read(read)


@routes.add("GET", "/assignments/{assignment}/handout/{language}", Access.STUDENT)
async def download_handout(visit: Visit) -> web.Response:
    schedule = await visit.services.quick.read(lambda site: schedule_of(visit, site))
    visit.services.count_request(visit.account.id, is_costly=True)
    data = await visit.services.handouts.read(schedule.assignment, visit.request.match_info["language"])
    return download(data, f"{schedule.assignment}.zip")


@routes.add("POST", "/assignments/{assignment}/partner", Access.STUDENT)
async def name_partner(visit: Visit) -> web.Response:
    login = (await visit.form())["partner"]
    await visit.services.write(
        lambda site: partners.name_partner(site, visit.account.id, visit.assignment, login, now())
    )
    return visit.redirect("assignments", visit.assignment)


@routes.add("GET", "/assignments/{assignment}/feedback", Access.STUDENT)
async def show_feedback(visit: Visit) -> web.Response:
    def read(site: Site) -> dict[str, Any]:
        schedule = schedule_of(visit, site)
        if not (result := results.released_result(site, schedule)):
            raise Missing
        asked = requests.regrade_requests(site, schedule)
        return {
            "schedule": schedule,
            "report": Markup(html.render(result, is_fragment=True)),
            "requests": asked,
            "names": {each.reply.author: site.name_of(each.reply.author) for each in asked if each.reply},
            "items": requests.disputable_items(site, schedule),
        }

    return visit.page("feedback", **await visit.services.quick.read(read))


@routes.add("POST", "/assignments/{assignment}/requests", Access.STUDENT)
async def ask_for_regrade(visit: Visit) -> web.Response:
    form = await visit.form()
    await visit.services.write(
        lambda site: requests.ask_for_regrade(
            site, visit.account.id, visit.assignment, form["item"], form["text"], now()
        )
    )
    return visit.redirect("assignments", visit.assignment, "feedback")

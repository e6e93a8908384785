"""What only an instructor can do: regrade, release, grant exceptions, and separate partners."""

import asyncio
from http import HTTPStatus
from typing import Any

from aiohttp import web

from grader.gradebook.database import COURSE
from grader.gradebook.site_records import Grant
from grader.model.policy import REVEALS
from grader.site import grants, partners
from grader.site.commands import finish_command, start_command
from grader.site.errors import Refusal
from grader.site.grading.messages import RegradeOrder
from grader.site.http.staff_students import STUDENT, back_to_student, student_of
from grader.site.http.visit import Access, Routes, Visit
from grader.site.state import Site

routes = Routes()


@routes.add("POST", "/staff/{assignment}/regrade", Access.INSTRUCTOR)
async def regrade(visit: Visit) -> web.Response:
    def read(site: Site) -> str:
        name = visit.require_assignment(site)
        if not site.class_info(name) and not site.hand_ins.of(name):
            raise Refusal("Nothing has been handed in, so there is nothing to grade.")
        return name

    order = RegradeOrder(await visit.services.quick.read(read), bool((await visit.form())["fresh"]), visit.account.id)
    if not visit.services.grading.order_regrade(order):
        raise Refusal("The grading process is starting. Try again in a moment.", HTTPStatus.SERVICE_UNAVAILABLE)
    return visit.redirect("staff", order.assignment)


@routes.add("POST", "/staff/{assignment}/release", Access.INSTRUCTOR)
async def release(visit: Visit) -> web.Response:
    """Run `grader release`, and keep what it printed for the assignment's page."""
    services, reveal = visit.services, (await visit.form())["reveal"]
    name = await services.quick.read(visit.require_assignment)
    args = ["release", *([f"--reveal={reveal}"] if reveal in REVEALS else []), "--", name]
    result = await asyncio.to_thread(finish_command, start_command(services.folder, args, visit.account.id))
    if not result.succeeded:
        raise Refusal(result.output)
    services.releases[name] = result
    return visit.redirect("staff", name)


@routes.add("GET", "/exceptions", Access.INSTRUCTOR)
async def show_exceptions(visit: Visit) -> web.Response:
    def read(site: Site) -> dict[str, Any]:
        return {
            "grants": dict(site.grants.of(COURSE)),
            "titles": site.course.titles,
            "accounts": site.accounts,
            "sheet": site.course.exceptions.name if site.course.exceptions else "",
            "warnings": site.records.warnings,
            "problems": site.problems,
        }

    return visit.page("exceptions", chosen=visit.request.query, **await visit.services.quick.read(read))


@routes.add("POST", "/exceptions", Access.INSTRUCTOR)
async def grant_exception(visit: Visit) -> web.Response:
    form = await visit.form()
    grant = Grant(form["student"], form["assignment"], form["change"], form["reason"], visit.account.id)
    await visit.services.write(lambda site: grants.add_grant(site, grant))
    return visit.redirect("exceptions")


@routes.add("POST", "/exceptions/{number}/remove", Access.INSTRUCTOR)
async def remove_exception(visit: Visit) -> web.Response:
    await visit.services.write(lambda site: grants.remove_grant(site, visit.request.match_info["number"]))
    return visit.redirect("exceptions")


@routes.add("POST", f"{STUDENT}/separate", Access.INSTRUCTOR)
async def separate_partners(visit: Visit) -> web.Response:
    await visit.services.write(lambda site: partners.separate_pair(site, visit.assignment, student_of(visit, site)))
    return back_to_student(visit)
